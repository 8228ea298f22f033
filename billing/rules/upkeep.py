"""What to ask of the collector so that its books match the membership.

Each action holds on the facts alone, and none assumes that an earlier one worked: where order matters, the second
is only asked for once the ledger shows the first.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta

from billing.rules import recovery as recoveries
from billing.rules import retries
from billing.rules.actions import (
    Action,
    Cancel,
    Cause,
    MoveRenewal,
    Refund,
    Resume,
    SetAutomatic,
    SetRenewal,
    Subscribe,
    UseCard,
    Void,
)
from billing.rules.ledger import Invoice, InvoiceState, Phase, Subscription
from billing.rules.policy import PolicyKind
from billing.rules.position import Position
from billing.rules.state import Facts, Recovery, Wish


def actions_for(facts: Facts, position: Position, recovery: Recovery | None, now: datetime) -> Iterator[Action]:
    yield from _undo_strays(facts, position)
    if position.live:
        yield from _steer(position.live, facts, position, recovery, now)
    elif successor := _successor(facts, position, now):
        yield successor
    for invoice in facts.ledger.invoices:
        yield from _rein_in(invoice, facts, position, recovery, now)
    if facts.saved_card and facts.saved_card != position.card:
        yield UseCard(facts.saved_card.id, position.live.id if position.live else None)
    elif charge := recoveries.due_charge(recovery, facts, position, now):
        yield charge


def after_recovery(recovered: Recovery | None, facts: Facts, position: Position) -> Iterator[Action]:
    """A backup that has paid for a dead card takes its place, so that the dead one is not presented next month."""
    backup = facts.state.backup
    replaced = recovered is not None and recovered.cause is Cause.BACKUP and recovered.decline.is_final
    if replaced and backup and backup != position.card:
        yield UseCard(backup.id, position.live.id if position.live else None)


def gets_successor(facts: Facts, position: Position, now: datetime) -> bool:
    return _successor(facts, position, now) is not None


def _undo_strays(facts: Facts, position: Position) -> Iterator[Action]:
    for subscription in facts.ledger.subscriptions:
        if subscription.live and subscription != position.subscription:
            yield Cancel(subscription.id)
        elif subscription.phase is Phase.STARTING and facts.ledger.failed_to_start(subscription):
            yield Cancel(subscription.id)  # A first debit failed, and it would renew all the same.
    for invoice in position.to_refund:
        yield Refund(invoice.id)


def _steer(
    live: Subscription, facts: Facts, position: Position, recovery: Recovery | None, now: datetime
) -> Iterator[Action]:
    state, paid_through = facts.state, position.paid_through
    behind = recovery or position.unpaid or live.phase is Phase.PAUSED or (paid_through and paid_through < now)
    if position.cancelled and behind and not position.in_flight:
        yield Cancel(live.id)
    elif position.reversed or (recovery and now >= recovery.collection_ends_at and not position.in_flight):
        yield Cancel(live.id, unpaid=True)
    elif live.ending:
        if not facts.barred and (state.wish is Wish.KEEP or state.renewal_held):
            yield SetRenewal(live.id, renews=True)
    elif state.wish is Wish.CANCEL or (facts.barred and recovery is None):
        yield SetRenewal(live.id, renews=False)
    elif paid_through and paid_through > now and position.unpaid is None:
        if live.phase is Phase.PAUSED:
            yield Resume(live.id)
        elif live.renews_at < paid_through - timedelta(minutes=1):
            yield MoveRenewal(live.id, to=paid_through)


def _successor(facts: Facts, position: Position, now: datetime) -> Subscribe | None:
    """Paid time with no subscription gets one, if the last was dropped or the member has given a card for it."""
    last, card, paid_through = position.subscription, position.card, position.paid_through
    if last is None or last.live or card is None or paid_through is None or paid_through <= now:
        return None
    if facts.barred or facts.state.wish is Wish.CANCEL or any(_collectible(i) for i in facts.ledger.invoices):
        return None
    goes_on = facts.asked_to_renew or (last.phase is Phase.DROPPED and not position.reversed)
    wanted = goes_on and facts.saved_card in (None, card)
    debit_currency = facts.ledger.invoices[-1].price.currency if last.takes_debits else None
    return Subscribe(last.price_id, card.id, paid_through, debit_currency) if wanted else None


def _rein_in(
    invoice: Invoice, facts: Facts, position: Position, recovery: Recovery | None, now: datetime
) -> Iterator[Action]:
    """Void what must not be paid, and let the collector retry only what the policy leaves to it."""
    if not invoice.owed or invoice.state is InvoiceState.PROCESSING:
        return
    if _unwanted(invoice, facts, position, recovery, now) and not position.in_flight:
        if _collectible(invoice):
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
        lapsed = recovery is not None and not recoveries.collecting(recovery, position, now)
        over = position.cancelled or position.reversed or lapsed
        # Cancel first: voiding the invoice of a live subscription would set it running again.
        return over and position.live is None
    subscription = next(s for s in facts.ledger.subscriptions if s.id == invoice.subscription_id)
    if subscription.phase is Phase.STARTING:
        return facts.barred or position.live is not None
    return invoice.renewal or not subscription.live


def _collectible(invoice: Invoice) -> bool:
    return invoice.owed and invoice.state is not InvoiceState.DRAFT
