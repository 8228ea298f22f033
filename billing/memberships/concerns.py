"""The alerts that follow from a membership's money."""

from datetime import datetime

from billing.messages import alerts
from billing.ports import Reason, Refused
from billing.records.models import Membership
from billing.rules import reminders
from billing.rules.decide import Decision
from billing.rules.ledger import DisputeState, InvoiceState, Ledger
from billing.views import AlertKind, Resolution

_DISPUTE_ALERTS = {DisputeState.INQUIRY: AlertKind.INQUIRY, DisputeState.OPEN: AlertKind.DISPUTE}


async def update(membership: Membership, decision: Decision, now: datetime) -> None:
    state, invoice = decision.state, decision.position.unpaid
    obstacle = Refused(Reason.OTHER, invoice.obstacle) if invoice and invoice.obstacle and state.renews else None
    collected = decision.ledger.invoice(state.recovery.invoice_id) if state.recovery and state.renews else None
    voided = collected is not None and collected.state is InvoiceState.VOID and invoice is None
    open_now = await alerts.open_about(membership)
    for kind, holds_now in (
        (AlertKind.REMOVAL_HELD, decision.held_too_long),
        (AlertKind.NOT_ISSUED, obstacle is not None),
        (AlertKind.BILLS_ON, state.bills_on),
        (AlertKind.OVERPAID, await _is_news(AlertKind.OVERPAID, membership, decision.overpaid_at)),
        (AlertKind.SALE_REFUSED, await _is_news(AlertKind.SALE_REFUSED, membership, decision.sale_refused_at)),
        (AlertKind.VOIDED, voided and not decision.position.outside),
    ):
        if holds_now or kind in open_now:
            await alerts.keep(kind, membership, now, while_=holds_now, cause=obstacle)
    if any(at <= now for at in reminders.while_unclaimed(decision.ledger, state)):
        await alerts.raise_(AlertKind.UNCLAIMED, membership, now)
    elif AlertKind.UNCLAIMED in open_now:
        await alerts.resolve([AlertKind.UNCLAIMED], membership, Resolution.ENDED, now)
    for stage, kind in _DISPUTE_ALERTS.items():
        if state.dispute and state.dispute.state is stage:
            await alerts.raise_(kind, membership, now)
        elif kind in open_now:
            await alerts.resolve([kind], membership, _outcome_of(kind, decision.ledger), now)
    if open_now and (state.end_reason or state.standing.owes_nothing):
        ended = Resolution.CANCELLED if state.standing.entitles else Resolution.ENDED
        resolution = ended if state.end_reason else Resolution.PAID
        await alerts.resolve([AlertKind.UNREACHABLE, AlertKind.TIME_ASKED], membership, resolution, now)


async def _is_news(kind: AlertKind, membership: Membership, happened_at: datetime | None) -> bool:
    return happened_at is not None and not await alerts.was_dismissed(kind, membership, since=happened_at)


def _outcome_of(kind: AlertKind, ledger: Ledger) -> Resolution:
    disputes = sorted((each.dispute for each in ledger.invoices if each.dispute), key=lambda each: each.opened_at)
    if all(latest.state is DisputeState.WON for latest in disputes[-1:]):
        return Resolution.WON
    return Resolution.ESCALATED if kind is AlertKind.INQUIRY else Resolution.LOST
