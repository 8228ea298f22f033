"""What Stripe does as time passes. It is derived from the objects, so there is never a stale timer to cancel."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from sandbox.stripe.model import collection, dunning, statuses, subscriptions
from sandbox.stripe.model.resources import Invoice, Subscription
from sandbox.stripe.model.store import DAY, Store

TRIAL_NOTICE = 3 * DAY


class Timer(NamedTuple):
    due_at: int
    action: Callable[[], None]


def earliest(store: Store) -> Timer | None:
    """Of two timers that tie, the one yielded first wins: a cancellation comes before the renewal it prevents."""
    return min(_timers(store), key=lambda timer: timer.due_at, default=None)


def run_due(store: Store) -> None:
    while (timer := earliest(store)) and timer.due_at <= store.clock.unix():
        with store.at(timer.due_at):
            timer.action()


def _timers(store: Store) -> Iterator[Timer]:
    for invoice in store.all(Invoice):
        if invoice["status"] in ("draft", "open") and not invoice.processing:
            yield from _invoice_timers(store, invoice)
        elif invoice.intent is not None and invoice.intent.clears_at is not None:
            yield Timer(invoice.intent.clears_at, partial(collection.clear_debit, store, invoice.intent))
    for subscription in store.all(Subscription):
        if not subscription.ended:
            yield from _subscription_timers(store, subscription)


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
