"""The effort to collect one failed renewal: how it starts, what it learns, and how it closes."""

from dataclasses import replace
from datetime import datetime, timedelta

from billing.rules import grace, retries
from billing.rules.actions import Cause, Charge, Outcome
from billing.rules.declines import DeclineClass
from billing.rules.ledger import OUR_OWN, Basis, Card, Invoice, InvoiceState, Phase
from billing.rules.policy import RENEWAL_MARGIN, Policy
from billing.rules.position import Position, charges
from billing.rules.state import Ending, Facts, Recovery, State

PATIENCE = timedelta(days=3)
"""How long a renewal may go without news before it counts as failed."""
ISSUING = timedelta(hours=2)
"""A renewal that is issued within this of its date is on time."""


def begin(facts: Facts, position: Position, policy: Policy, now: datetime) -> Recovery | None:
    """A new recovery, if the paid time is over and its renewal has failed or been taken back."""
    paid_through, invoice = position.paid_through, position.unpaid
    if paid_through is None:
        return None
    if position.reversed:
        return _after_reversal(paid_through, facts.state, policy, now)
    if now < paid_through or not _renewal_is_expected(facts.state, position):
        return None
    due_at = due_since(paid_through, facts, position)
    charge_expected = invoice.due_at is None if invoice else position.live is not None
    started_at = due_at + PATIENCE if charge_expected else due_at
    if failed_at := invoice.first_failed_at if invoice else position.live and position.live.failed_at:
        started_at = min(started_at, max(failed_at, due_at))
    elif position.in_flight or now < started_at:
        return None
    started_at = max(started_at, facts.live_since or started_at)
    ends_at = _collection_end(started_at, policy, position)
    cap_at = max(ends_at, started_at + policy.grace_on(facts.interval))  # The buyer was shown this much.
    return Recovery(paid_through, started_at, policy, grace_cap_at=cap_at, collection_ends_at=ends_at)


def once_live(recovery: Recovery, facts: Facts, position: Position, policy: Policy, now: datetime) -> Recovery:
    """One that began while the membership was watched begins again, and keeps the time that was given."""
    watched = recovery.ending is None and facts.live_since is not None and recovery.started_at < facts.live_since
    afresh = begin(facts, position, policy, now) if watched else None
    return replace(afresh, given_until=recovery.given_until) if afresh else recovery


def due_since(paid_through: datetime, facts: Facts, position: Position) -> datetime:
    """Nobody is late with an invoice that the collector had yet to issue, or that is not yet due."""
    invoices = facts.ledger.invoices_of(position.subscription)
    oldest = next((invoice for invoice in invoices if invoice.renewal and invoice.owed), None)
    issued_at = oldest.due_at or oldest.issued_at if oldest else None
    return issued_at if issued_at and issued_at > paid_through + ISSUING else paid_through


def billed_anyway_by(facts: Facts, position: Position) -> datetime | None:
    """A cancellation does not stop a followed subscription, and what it takes buys time, so that is waited for."""
    if position.paid_through is None or position.undone or position.revoked or position.reversed:
        return None
    goes_on = any(not each.ending for each in facts.ledger.live_followed)
    return position.paid_through + ISSUING if goes_on else None


def follow(recovery: Recovery, facts: Facts, position: Position, now: datetime) -> Recovery:
    """Bring an open recovery up to date, and close it once nothing is left that could be paid."""
    if recovery.ending:
        return recovery
    invoice = position.unpaid
    recovery = _note_decline(_note_invoice(recovery, position), facts, position, now)
    if facts.watching:
        recovery = replace(recovery, collection_ends_at=now + recovery.policy.collection_window)
    if collecting(recovery, position, now):
        may_retry = invoice and recovery.decline is not DeclineClass.AUTHENTICATION and not recovery.decline.is_final
        seen_to_fail = invoice.collector_attempts if invoice and invoice.decline else recovery.collector_attempts
        return replace(
            recovery,
            retry=retries.next_retry(recovery, facts, position, now),
            collector_retry_at=invoice.next_attempt_at if invoice and may_retry else None,
            collector_attempts=seen_to_fail,
            extended_until=grace.extension(recovery, facts, position),
        )
    recovery = replace(recovery, retry=None, collector_retry_at=None)
    left_to_close = position.live or (invoice and invoice.state is not InvoiceState.DRAFT)
    if position.in_flight or (left_to_close and not position.followed):
        return recovery
    return replace(recovery, ending=Ending.CANCELLED if position.cancelled else Ending.UNPAID, closed_at=now)


def recovered(recovery: Recovery, facts: Facts, position: Position, now: datetime) -> Recovery:
    """The one place where a recovery is recorded as paid: its cause, its amount and, by `closed_at`, its duration."""
    invoice = facts.ledger.invoice(recovery.invoice_id)
    if invoice is None or not invoice.settled:
        invoice = position.furthest or facts.ledger.settled[-1]
    return replace(
        recovery,
        ending=Ending.RECOVERED,
        cause=_cause(recovery, invoice, facts),
        collected=invoice.price if invoice.state is InvoiceState.PAID and invoice.price.amount_minor else None,
        closed_at=now,
        retry=None,
        collector_retry_at=None,
    )


def collecting(recovery: Recovery, position: Position, now: datetime) -> bool:
    given_up = position.cancelled or position.reversed
    return recovery.ending is None and not given_up and now < recovery.collection_ends_at


def payable(recovery: Recovery | None, position: Position, now: datetime) -> Invoice | None:
    """The invoice that would repair the membership if it were paid."""
    if recovery is None or not collecting(recovery, position, now) or position.unpaid is None:
        return None
    return None if position.followed or position.unpaid.state is InvoiceState.UNPAYABLE else position.unpaid


def due_charge(recovery: Recovery | None, facts: Facts, position: Position, now: datetime) -> Charge | None:
    invoice, card, backup = payable(recovery, position, now), position.card, facts.state.backup
    if recovery is None or invoice is None or facts.barred or position.processing:
        return None
    if charge := position.unanswered:
        # Asked again under the same key, the collector repeats its answer instead of charging.
        if facts.on_hold and not charge.by_member:
            return None
        wanted = backup if charge.cause is Cause.BACKUP else card
        return charge if wanted and (charge.invoice_id, charge.card_id) == (invoice.id, wanted.id) else None
    if card and card == facts.saved_card and all(c.edition != card.edition for c, _ in charges(facts, invoice.id)):
        return charge_for(invoice, card, Cause.NEW_CARD, by_member=True)
    if (retry := recovery.retry) and retry.at <= now and (chosen := backup if retry.cause is Cause.BACKUP else card):
        return charge_for(invoice, chosen, retry.cause, by_member=False)
    return None


def charge_for(invoice: Invoice, card: Card, cause: Cause, *, by_member: bool) -> Charge:
    return Charge(invoice.id, card.id, card.edition, cause, by_member, draft=invoice.state is InvoiceState.DRAFT)


def _after_reversal(paid_through: datetime, before: State, policy: Policy, now: datetime) -> Recovery | None:
    """There is nothing to collect, so it is only the warning, for a member who did not expect this end."""
    expected = before.end_reason is not None and paid_through == before.paid_through
    ends_at = now + policy.warning
    if ends_at < paid_through or expected or not before.standing.entitles:
        return None
    only_a_warning = replace(policy, grace=policy.warning)
    return Recovery(paid_through, now, only_a_warning, grace_cap_at=ends_at, collection_ends_at=now)


def _renewal_is_expected(before: State, position: Position) -> bool:
    invoice = position.unpaid
    if position.cancelled or (invoice and invoice.obstacle):
        return False
    # The collector can give up, and the creator void what was owed, before we have heard of any failure.
    dropped = position.subscription is not None and position.subscription.phase is Phase.DROPPED and before.renews
    return bool(position.live or invoice or position.outside or dropped)


def _collection_end(started_at: datetime, policy: Policy, position: Position) -> datetime:
    ends_at = started_at + policy.collection_window
    next_renewal = position.unpaid.period_end if position.unpaid else position.live and position.live.renews_at
    last_moment = next_renewal and next_renewal - RENEWAL_MARGIN
    return min(ends_at, last_moment) if last_moment and last_moment > started_at else ends_at


def _note_invoice(recovery: Recovery, position: Position) -> Recovery:
    """If the collector renewed again before we could act, the newer invoice takes the older one's place."""
    invoice = position.unpaid
    if invoice is None or (invoice.id, invoice.price) == (recovery.invoice_id, recovery.owed):
        return recovery
    ends_at = _collection_end(recovery.started_at, recovery.policy, position)
    return replace(
        recovery, invoice_id=invoice.id, owed=invoice.price, collection_ends_at=ends_at, collector_attempts=0
    )


def _note_decline(recovery: Recovery, facts: Facts, position: Position, now: datetime) -> Recovery:
    """Remember each card's answer. A final one stands, whatever that card says later."""
    card, invoice = position.card, position.unpaid
    if position.basis is Basis.OUTSIDE:
        return replace(recovery, decline=DeclineClass.OUTSIDE)
    if position.from_balance:
        return replace(recovery, decline=DeclineClass.BALANCE)
    if position.reversed or card is None:
        return replace(recovery, decline=DeclineClass.REVERSED if position.reversed else DeclineClass.NO_CARD)
    declines = dict(recovery.declines)
    if invoice and (decline := invoice.decline) and decline.kind is not DeclineClass.NO_CARD:
        known = declines.get(edition := decline.edition or card.edition, DeclineClass.NO_NEWS)
        # A member who is shown 3-D Secure and walks away has told us nothing new about the card.
        prompted = decline.kind is DeclineClass.AUTHENTICATION and not grace.unattended(recovery, facts, invoice)
        if known is DeclineClass.NO_NEWS or not (known.is_final or prompted):
            declines[edition] = decline.kind
    elif not declines and recovery.decline is DeclineClass.NO_NEWS and not (invoice and invoice.decline):
        declines[card.edition] = DeclineClass.NO_NEWS
    kind = declines.get(card.edition, DeclineClass.UNTRIED)
    if (kind, declines) == (recovery.decline, recovery.declines):
        return recovery
    is_new_card = bool(recovery.declines) and card.edition not in recovery.declines
    afresh = is_new_card and recovery.decline is not DeclineClass.UNTRIED
    return replace(recovery, declines=declines, decline=kind, afresh_at=now if afresh else recovery.afresh_at)


def _cause(recovery: Recovery, paid: Invoice, facts: Facts) -> Cause:
    if paid.state is InvoiceState.FORGIVEN:
        return Cause.FORGIVEN
    if paid.basis in OUR_OWN:
        return Cause(paid.basis)
    if paid.id != recovery.invoice_id:
        return Cause.COLLECTOR_RETRY if paid.renewal else Cause.NEW_SUBSCRIPTION
    match charges(facts, paid.id)[-1:]:
        case [(charge, attempt)] if attempt.outcome is Outcome.DONE:
            return charge.cause
        case _ if paid.collector_attempts > max(recovery.collector_attempts, 1):
            return Cause.COLLECTOR_RETRY
        case [(charge, attempt)] if charge.by_member and attempt.outcome is Outcome.NEEDS_AUTHENTICATION:
            return Cause.NEW_CARD if charge.cause is Cause.NEW_CARD else Cause.AUTHENTICATION
        case _:
            return Cause.AUTHENTICATION if recovery.decline is DeclineClass.AUTHENTICATION else Cause.BY_HAND
