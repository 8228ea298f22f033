"""The effort to collect one failed renewal: when it starts, when we try again, and how it closes."""

from dataclasses import replace
from datetime import datetime, timedelta

from billing.rules.actions import Cause, Charge, Outcome
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Invoice, InvoiceState
from billing.rules.policy import RENEWAL_MARGIN, Policy
from billing.rules.position import Position, charges
from billing.rules.state import Ending, Facts, Recovery

PATIENCE = timedelta(days=3)
"""How long a renewal may go without news before it counts as failed."""
REST = timedelta(hours=1)
"""The least time between any decline and a retry of ours."""


def begin(position: Position, policy: Policy, now: datetime) -> Recovery | None:
    """A new recovery, if the paid time is over and its renewal has failed."""
    paid_through, invoice = position.paid_through, position.unpaid
    if paid_through is None or now < paid_through or position.cancelled or not (position.live or invoice):
        return None
    started_at = paid_through + PATIENCE
    if invoice and invoice.first_failed_at:
        started_at = min(started_at, max(invoice.first_failed_at, paid_through))
    elif position.in_flight or now < started_at:
        return None
    ends_at = _collection_end(started_at, policy, position)
    return Recovery(paid_through, started_at, policy, grace_cap_at=ends_at, collection_ends_at=ends_at)


def follow(recovery: Recovery, facts: Facts, position: Position, now: datetime) -> Recovery:
    """Bring an open recovery up to date, and close it once nothing is left that could be paid."""
    if recovery.ending:
        return recovery
    if invoice := position.unpaid:
        ends_at = _collection_end(recovery.started_at, recovery.policy, position)
        recovery = replace(recovery, invoice_id=invoice.id, owed=invoice.price, collection_ends_at=ends_at)
    recovery = _note_decline(recovery, position)
    if collecting(recovery, position, now):
        return replace(recovery, next_retry_at=_next_retry_at(recovery, facts, position))
    if position.live or position.in_flight or (invoice and invoice.state is not InvoiceState.DRAFT):
        return replace(recovery, next_retry_at=None)
    ending = Ending.CANCELLED if position.cancelled else Ending.UNPAID
    return replace(recovery, next_retry_at=None, ending=ending, closed_at=now)


def recovered(recovery: Recovery, facts: Facts, now: datetime) -> Recovery:
    """The one place where a recovery is recorded as paid."""
    return replace(recovery, ending=Ending.RECOVERED, cause=_cause(recovery, facts), closed_at=now, next_retry_at=None)


def collecting(recovery: Recovery, position: Position, now: datetime) -> bool:
    return recovery.ending is None and not position.cancelled and now < recovery.collection_ends_at


def payable(recovery: Recovery | None, position: Position, now: datetime) -> Invoice | None:
    """The invoice that would repair the membership if it were paid."""
    if recovery is None or not collecting(recovery, position, now) or position.unpaid is None:
        return None
    return None if position.unpaid.state is InvoiceState.UNPAYABLE else position.unpaid


def due_charge(recovery: Recovery | None, facts: Facts, position: Position, now: datetime) -> Charge | None:
    invoice, card = payable(recovery, position, now), position.card
    if recovery is None or invoice is None or card is None or facts.barred or position.processing:
        return None
    if charge := position.unanswered:
        # Asked again under the same key, the collector repeats its answer instead of charging.
        return charge if (charge.invoice_id, charge.card_id) == (invoice.id, card.id) else None
    if card.id not in recovery.declines and all(c.card_id != card.id for c in _charges_on(invoice.id, facts)):
        return charge_for(invoice, card.id, Cause.NEW_CARD)
    if recovery.next_retry_at and recovery.next_retry_at <= now:
        return charge_for(invoice, card.id, Cause.OUR_RETRY)
    return None


def charge_for(invoice: Invoice, card_id: str, cause: Cause) -> Charge:
    return Charge(invoice.id, card_id, cause, draft=invoice.state is InvoiceState.DRAFT)


def _collection_end(started_at: datetime, policy: Policy, position: Position) -> datetime:
    ends_at = started_at + policy.collection_window
    next_renewal = position.unpaid.period_end if position.unpaid else position.live and position.live.renews_at
    return min(ends_at, next_renewal - RENEWAL_MARGIN) if next_renewal and next_renewal > started_at else ends_at


def _note_decline(recovery: Recovery, position: Position) -> Recovery:
    """Remember each card's answer. A final one stands, whatever that card says later."""
    card, decline = position.card, position.unpaid and position.unpaid.decline
    if card is None:
        return replace(recovery, decline=DeclineClass.NO_CARD)
    declines = dict(recovery.declines)
    if decline:
        card_id = decline.card_id or card.id
        if not declines.get(card_id, DeclineClass.NO_NEWS).needs_another_card:
            declines[card_id] = decline.kind
    elif not declines and recovery.decline is not DeclineClass.NO_CARD:
        declines[card.id] = DeclineClass.NO_NEWS
    latest = decline.kind if decline else recovery.decline
    return replace(recovery, declines=declines, decline=declines.get(card.id, latest))


def _next_retry_at(recovery: Recovery, facts: Facts, position: Position) -> datetime | None:
    """The first of the policy's times since our last retry, so that times missed while down make one retry."""
    invoice = position.unpaid
    if invoice is None or invoice.decline is None or invoice.state is InvoiceState.UNPAYABLE:
        return None
    if not recovery.decline.worth_retrying or facts.barred or not facts.can_admit:
        return None
    ours = [attempt.at for charge, attempt in charges(facts) if charge.cause is Cause.OUR_RETRY]
    last = max([recovery.started_at, *ours])
    planned = (recovery.started_at + after for after in recovery.policy.retries)
    at = next((max(at, invoice.decline.at + REST, last + REST) for at in planned if at > last), None)
    return at if at and at < recovery.collection_ends_at else None


def _cause(recovery: Recovery, facts: Facts) -> Cause:
    invoice = facts.ledger.invoice(recovery.invoice_id)
    if invoice is None or not invoice.settled:
        newest = next(invoice for invoice in reversed(facts.ledger.invoices) if invoice.settled)
        return Cause.COLLECTOR_RETRY if newest.renewal else Cause.NEW_SUBSCRIPTION
    if invoice.state is InvoiceState.FORGIVEN:
        return Cause.FORGIVEN
    for charge, attempt in reversed(charges(facts)):
        if charge.invoice_id == invoice.id:
            if attempt.outcome in (Outcome.DONE, Outcome.NEEDS_AUTHENTICATION):
                return charge.cause
            break
    return Cause.COLLECTOR_RETRY if invoice.collector_attempts > 1 else Cause.BY_HAND


def _charges_on(invoice_id: str, facts: Facts) -> list[Charge]:
    return [charge for charge, _ in charges(facts) if charge.invoice_id == invoice_id]
