"""What Stripe does as time passes. It is derived from the objects, so there is never a stale timer to cancel."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from sandbox.stripe.model import accounts, clocks, collection, disputes, dunning, statuses, subscriptions
from sandbox.stripe.model.resources import Dispute, Invoice, Subscription
from sandbox.stripe.model.store import DAY, Store

TRIAL_NOTICE = 3 * DAY
Subject = Invoice | Subscription | None
"""What a timer is derived from. None is the rest of the account."""


class Timer(NamedTuple):
    due_at: int
    action: Callable[[], None]


def earliest(store: Store, test_clock_id: str | None = None) -> Timer | None:
    """All that is due at the next moment, as one timer, so that a thousand renewals are not a thousand searches."""
    moments = (timer.due_at for subject in _subjects(store, test_clock_id) for timer in _timers(store, subject))
    due_at = min(moments, default=None)
    return None if due_at is None else Timer(due_at, partial(_run_moment, store, due_at, test_clock_id))


def _run_moment(store: Store, moment: int, test_clock_id: str | None) -> None:
    """Of two timers that tie, the one yielded first wins: a cancellation comes before the renewal it prevents."""
    for subject in _subjects(store, test_clock_id):
        while timer := next((each for each in _timers(store, subject) if each.due_at <= moment), None):
            timer.action()


def _run_until(store: Store, moment: int, test_clock: clocks.Clock) -> None:
    while (timer := earliest(store, test_clock.id)) and timer.due_at <= moment:
        with store.at(timer.due_at, test_clock):
            timer.action()


def _subjects(store: Store, test_clock_id: str | None) -> Iterator[Subject]:
    billed: list[Invoice | Subscription] = [*store.all(Invoice), *store.all(Subscription)]
    yield from (each for each in billed if each["test_clock"] == test_clock_id)
    if test_clock_id is None:
        yield None


def _timers(store: Store, subject: Subject) -> Iterator[Timer]:
    if subject is None:
        yield from _real_time_timers(store)
    elif isinstance(subject, Subscription):
        if not subject.ended:
            yield from _subscription_timers(store, subject)
    elif subject["status"] in ("draft", "open") and not subject.processing:
        yield from _invoice_timers(store, subject)
    elif subject.intent is not None and subject.intent.clears_at is not None:
        yield Timer(subject.intent.clears_at, partial(collection.clear_debit, store, subject.intent))


def _real_time_timers(store: Store) -> Iterator[Timer]:
    if store.account is not None and store.account.reviewed_at:
        yield Timer(store.account.reviewed_at, partial(accounts.set_status, store, "active"))
    for dispute in store.all(Dispute):
        if closes_at := disputes.closes_at(dispute):
            yield Timer(closes_at, partial(disputes.close, store, dispute, won=False))
    for clock in store.all(clocks.Clock):
        if clock.works_at:
            yield Timer(clock.works_at, partial(_work_through, store, clock))
        if clock.ready_at:
            yield Timer(clock.ready_at, partial(clocks.finish_advance, store, clock))
        yield Timer(clock["deletes_after"], partial(clocks.delete, store, clock))


def _work_through(store: Store, clock: clocks.Clock) -> None:
    clock.works_at = None
    _run_until(store, clock.target, clock)


def _invoice_timers(store: Store, invoice: Invoice) -> Iterator[Timer]:
    if invoice["auto_advance"] and invoice["next_payment_attempt"]:
        yield Timer(invoice["next_payment_attempt"], partial(collection.advance, store, invoice))
    if invoice.expires_at:
        yield Timer(invoice.expires_at, partial(collection.void, store, invoice))
    if invoice.final_action_at:
        yield Timer(invoice.final_action_at, partial(dunning.give_up, store, invoice))


def _subscription_timers(store: Store, subscription: Subscription) -> Iterator[Timer]:
    if subscription["cancel_at"]:
        yield Timer(subscription["cancel_at"], partial(statuses.cancel, store, subscription, "cancellation_requested"))
    if subscription["status"] not in ("incomplete", "paused"):
        yield from _notices(store, subscription)
        yield Timer(subscription.item["current_period_end"], partial(subscriptions.renew, store, subscription))


def _notices(store: Store, subscription: Subscription) -> Iterator[Timer]:
    start = max(subscription.item["current_period_start"], subscription.rescheduled_at)
    end = subscription.item["current_period_end"]
    days = store.switches.upcoming_days
    if days is not None and subscription.announced_renewal != end and not subscription["cancel_at"]:
        yield Timer(max(start, end - round(days * DAY)), partial(subscriptions.announce_renewal, store, subscription))
    if subscription["status"] == "trialing" and subscription.announced_trial_end != end:
        yield Timer(max(start, end - TRIAL_NOTICE), partial(subscriptions.announce_trial_end, store, subscription))
