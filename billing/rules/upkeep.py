"""What to ask of the collector so that its books match the membership.

Each action holds on the facts alone, and none assumes that an earlier one worked: where order matters, the second
is only asked for once the ledger shows the first.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from billing.rules import recovery as recoveries
from billing.rules import retries
from billing.rules.actions import (
    Action,
    Cancel,
    Cause,
    ChangePlan,
    MoveRenewal,
    Outcome,
    Refund,
    Resume,
    ReturnFee,
    SetAutomatic,
    SetRenewal,
    Subscribe,
    UseCard,
    Void,
)
from billing.rules.declines import DeclineClass
from billing.rules.fees import owed_back
from billing.rules.ledger import Basis, Invoice, InvoiceState, Ledger, Phase, Subscription
from billing.rules.policy import PolicyKind
from billing.rules.position import Position
from billing.rules.state import Facts, Recovery, Wish

CHECKOUT_LIFE = timedelta(hours=2)
"""For one that holds a use of a promo code, and for a single payment's, which would stay open for ever."""
_SLACK = timedelta(minutes=1)
_SOON = timedelta(hours=1)
_DAY = timedelta(days=1)
_NOT_YET_REFUSED = DeclineClass.AUTHENTICATION, DeclineClass.NO_CARD


def actions_for(facts: Facts, position: Position, recovery: Recovery | None, now: datetime) -> Iterator[Action]:
    yield from _undo_strays(facts, position, now)
    if position.live:
        yield from _steer(position.live, facts, position, recovery, now)
    elif subscribe := successor(facts, position, now):
        yield subscribe
    for invoice in facts.ledger.invoices:
        yield from _rein_in(invoice, facts, position, recovery, now)
        owed_back_minor = owed_back(invoice.fee_minor, invoice.price.amount_minor, invoice.refunded_minor)
        if invoice.fee_returned_minor < owed_back_minor:
            yield ReturnFee(invoice.id, invoice.refunded_minor)
    takes_cards = position.subscription and not position.subscription.from_balance
    if facts.saved_card and takes_cards and facts.saved_card != position.card and not facts.order:
        yield UseCard(facts.saved_card.id, position.live.id if position.live else None)
    elif charge := recoveries.due_charge(recovery, facts, position, now):
        yield charge


def after_recovery(recovered: Recovery | None, facts: Facts, position: Position) -> Iterator[Action]:
    """A backup that has paid for a dead card takes its place, so that the dead one is not presented next month."""
    backup = facts.state.backup
    replaced = recovered is not None and recovered.cause is Cause.BACKUP and recovered.decline.is_final
    if replaced and backup and backup != position.card and (position.live or not facts.shared_customer):
        yield UseCard(backup.id, position.live.id if position.live else None)


def successor(facts: Facts, position: Position, now: datetime) -> Subscribe | None:
    """A subscription that costs nothing today: one that the member gave a card for, or the heir of a dropped one."""
    if position.live or _is_stopped(facts, position) or facts.ledger.left_to_pay:
        return None
    wanted = facts.order or _heir(facts, position)
    if wanted is None:
        return None
    first_charge_at = max(filter(None, [wanted.first_charge_at, position.paid_through]), default=now)
    if first_charge_at > now:
        return replace(wanted, first_charge_at=first_charge_at)
    return wanted if wanted.coupon_id else None


def checkout_deadlines(ledger: Ledger) -> Iterator[datetime]:
    yield from filter(None, (_checkout_deadline(invoice, ledger) for invoice in ledger.invoices))


def _checkout_deadline(invoice: Invoice, ledger: Ledger) -> datetime | None:
    if invoice.renewal or invoice.issued_at is None or not invoice.owed:
        return None
    with_code = any(each.promo for each in ledger.subscriptions if each.id == invoice.subscription_id)
    return invoice.issued_at + CHECKOUT_LIFE if with_code or invoice.subscription_id is None else None


def _undo_strays(facts: Facts, position: Position, now: datetime) -> Iterator[Action]:
    for subscription in facts.ledger.subscriptions:
        if subscription.live and subscription != position.subscription:
            yield Cancel(subscription.id)
        elif subscription.phase is Phase.STARTING and facts.ledger.failed_to_start(subscription):
            yield Cancel(subscription.id)  # A first debit failed, and it would renew all the same.
        elif _is_stopped(facts, position) and _renews_before_it_starts(subscription, now):
            yield SetRenewal(subscription.id, renews=False)
    for invoice in position.to_refund:
        yield Refund(invoice.id)


def _is_stopped(facts: Facts, position: Position) -> bool:
    return facts.barred or facts.state.wish is Wish.CANCEL or position.disputed or position.needs_no_collector


def _renews_before_it_starts(subscription: Subscription, now: datetime) -> bool:
    """A first debit can take longer than the plan. Until the last day, there is time for a change of mind."""
    return subscription.phase is Phase.STARTING and not subscription.ending and subscription.renews_at < now + _DAY


def _steer(
    live: Subscription, facts: Facts, position: Position, recovery: Recovery | None, now: datetime
) -> Iterator[Action]:
    state, paid_through = facts.state, position.paid_through
    behind = recovery or position.unpaid or live.phase is Phase.PAUSED or (paid_through and paid_through <= now)
    if position.cancelled and (behind or position.revoked) and not position.in_flight:
        yield Cancel(live.id)
    elif position.reversed or (recovery and now >= recovery.collection_ends_at and not position.in_flight):
        yield Cancel(live.id, unpaid=True)
    elif live.failed_at and (facts.order or (position.furthest and position.furthest.settled_at > live.failed_at)):
        yield Cancel(live.id, unpaid=True)  # A card or other time has taken its place, and it cannot be put off.
    elif live.ending:
        if not (facts.holds_renewal or position.disputed) and (state.wish is Wish.KEEP or state.renewal_held):
            yield SetRenewal(live.id, renews=True)
    elif position.cancelled or (facts.holds_renewal and recovery is None):
        yield SetRenewal(live.id, renews=False)
    elif paid_through and position.unpaid is None and not live.from_balance:
        yield from _keep_in_step(live, facts, paid_through, now)


def _keep_in_step(live: Subscription, facts: Facts, paid_through: datetime, now: datetime) -> Iterator[Action]:
    """It should next charge as the paid time ends, at the price that the member has chosen."""
    wanted = facts.state.wanted_price_id
    if live.phase is Phase.PAUSED:
        if paid_through > now:
            yield Resume(live.id)
    elif paid_through > now and wanted and wanted != live.price_id:
        yield ChangePlan(live.id, wanted, at=paid_through)
    elif paid_through > now and live.renews_at < paid_through - _SLACK:
        yield MoveRenewal(live.id, to=paid_through)
    elif live.renews_at > max(paid_through + _SLACK, now + 2 * _SOON) and _waits_too_long(live, facts.ledger, now):
        yield MoveRenewal(live.id, to=max(paid_through, now + _SOON))


def _waits_too_long(live: Subscription, ledger: Ledger, now: datetime) -> bool:
    """For time that has been taken back, or for a renewal whose place a shorter gift has taken."""
    gifted = any(each.basis is Basis.GIFT and now < each.period_end for each in ledger.invoices)
    latest = [each for each in ledger.invoices_of(live) if each.period_end == live.renews_at][-1:]
    return any(each.deferral or (gifted and each.state in (InvoiceState.VOID, InvoiceState.DRAFT)) for each in latest)


def _heir(facts: Facts, position: Position) -> Subscribe | None:
    last, card = position.subscription, position.card
    if last is None or card is None or last.phase is not Phase.DROPPED or position.reversed or position.revoked:
        return None
    is_ours_to_copy = position.basis is Basis.SUBSCRIPTION and not (last.followed or last.adjusted)
    if not is_ours_to_copy or facts.saved_card not in (None, card):
        return None
    refused = any(isinstance(each.action, Subscribe) and each.outcome is Outcome.REFUSED for each in facts.attempts)
    if last.adopted_at and refused:
        return None  # Its price has been archived.
    debit_currency = next((each.price.currency for each in facts.ledger.invoices_of(last) if last.takes_debits), None)
    return Subscribe(facts.state.wanted_price_id or last.price_id, card.id, debit_currency=debit_currency, fee=last.fee)


def _rein_in(
    invoice: Invoice, facts: Facts, position: Position, recovery: Recovery | None, now: datetime
) -> Iterator[Action]:
    """Void what must not be paid, and let the collector retry only what the policy leaves to it."""
    if not invoice.owed or invoice.state is InvoiceState.PROCESSING:
        return
    if _unwanted(invoice, facts, position, recovery, now) and not position.in_flight:
        if invoice.state is not InvoiceState.DRAFT:
            yield Void(invoice.id)
        elif invoice.automatic:
            yield SetAutomatic(invoice.id, False)
    elif invoice == position.unpaid:
        allowed = retries.collector_may_retry(recovery, facts, invoice, now) if recovery else not facts.barred
        if invoice.automatic and not allowed:
            yield SetAutomatic(invoice.id, False)
        elif allowed and not invoice.automatic and position.live and _is_ours_to_restart(invoice, facts, recovery):
            yield SetAutomatic(invoice.id, True)


def _is_ours_to_restart(invoice: Invoice, facts: Facts, recovery: Recovery | None) -> bool:
    """Where nobody else would try the new card. A schedule that ran out, or that the creator stopped, stays so."""
    if recovery is None or recovery.policy.kind is not PolicyKind.STRIPE:
        return False
    switched = [a for a in facts.attempts if isinstance(a.action, SetAutomatic) and a.action.invoice_id == invoice.id]
    return bool(switched) and switched[-1].action == SetAutomatic(invoice.id, False)


def _unwanted(invoice: Invoice, facts: Facts, position: Position, recovery: Recovery | None, now: datetime) -> bool:
    if invoice == position.unpaid:
        closed = recovery is not None and not recoveries.collecting(recovery, position, now)
        over = position.cancelled or position.reversed or closed
        # Cancel first: voiding the invoice of a live subscription would set it running again.
        return over and position.live is None
    subscription = facts.ledger.subscription(invoice.subscription_id)
    if subscription and subscription.phase is not Phase.STARTING:
        return invoice.renewal or not subscription.live
    if facts.state.unclaimed and invoice.decline and invoice.decline.kind not in _NOT_YET_REFUSED:
        return True  # Whoever holds its secret could try card after card, and no limit of ours would see them.
    deadline = _checkout_deadline(invoice, facts.ledger)
    given_up = invoice.id in facts.state.unwanted or (deadline and now >= deadline)
    if facts.barred or facts.order or position.needs_no_collector or given_up:
        return True
    # Time that has come since it was opened would be paid for again.
    overtaken = position.paid_through is not None and position.paid_through > max(invoice.period_start + _SLACK, now)
    return invoice.basis is not Basis.LIFETIME and (overtaken or bool(subscription and position.live))
