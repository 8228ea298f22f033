"""When we next try to collect unasked, and whether the collector should go on trying too."""

from datetime import datetime, timedelta
from typing import assert_never

from billing.rules import ladder
from billing.rules.actions import Cause
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Invoice, InvoiceState
from billing.rules.policy import MOST_ATTEMPTS, REST, PolicyKind
from billing.rules.position import Position, charges
from billing.rules.state import Facts, Recovery, Retry

CLEARANCE = timedelta(hours=24)
"""We leave the collector this much room before its own next attempt."""
RESERVE = 2
"""Attempts that weave keeps for late in the window, when a payday may come."""
LATE = 0.6
"""How far through the window that is."""
COLLECTORS_USUAL = 9
"""Its schedule cannot be read, so while it lasts we leave room for the default: one attempt and eight retries."""
LIGHT_USE = 2
"""A collector that stops after so few attempts leaves the whole window to ours."""


def next_retry(recovery: Recovery, facts: Facts, position: Position, now: datetime) -> Retry | None:
    invoice, card = position.unpaid, position.card
    if invoice is None or invoice.decline is None or invoice.state is not InvoiceState.OPEN:
        return None
    if recovery.policy.kind is PolicyKind.STRIPE or facts.barred or facts.on_hold or not facts.can_admit:
        return None
    left = MOST_ATTEMPTS - _attempts_made(invoice, facts) - _attempts_expected(invoice)
    if left <= 0:
        return None

    made = charges(facts, invoice.id)
    last = max([invoice.decline.at, *(attempt.at for _, attempt in made)])
    same_card = None
    if card and not card.debit and recovery.decline.worth_retrying:
        if recovery.decline is DeclineClass.UNTRIED and all(charge.edition != card.edition for charge, _ in made):
            return _if_clear(Retry(last + REST, Cause.NEW_CARD), recovery, invoice, now)
        same_card = _by_the_policy(recovery, invoice, facts, last, left)
    if _backup_is_next(recovery, facts, position, invoice, same_card):
        return _if_clear(Retry(last + REST, Cause.BACKUP), recovery, invoice, now)
    return _if_clear(Retry(same_card, Cause.OUR_RETRY), recovery, invoice, now) if same_card else None


def collector_may_retry(recovery: Recovery, facts: Facts, invoice: Invoice, now: datetime) -> bool:
    shut_out = facts.barred or not (facts.can_admit or facts.state.standing.entitles)
    if shut_out or recovery.decline.is_final:
        return False
    match recovery.policy.kind:
        case PolicyKind.WEAVE:
            return _attempts_made(invoice, facts) < MOST_ATTEMPTS - (RESERVE if now < _late(recovery) else 0)
        case PolicyKind.FIXED:
            return recovery.decline in (DeclineClass.DEBIT, DeclineClass.NO_NEWS)
        case PolicyKind.STRIPE:
            return True
        case _:
            assert_never(recovery.policy.kind)


def _by_the_policy(recovery: Recovery, invoice: Invoice, facts: Facts, last: datetime, left: int) -> datetime | None:
    """The first of its times that no attempt has yet served, so that times missed while we were down make one retry."""
    since = recovery.afresh_at or recovery.started_at
    if recovery.policy.kind is PolicyKind.FIXED:
        ours = (attempt.at for charge, attempt in charges(facts, invoice.id) if charge.cause is Cause.OUR_RETRY)
        served = max([since, *ours])
        return next((max(since + at, last + REST) for at in recovery.policy.retries if since + at > served), None)
    stretched = invoice.next_attempt_at is None and invoice.collector_attempts <= LIGHT_USE
    served = last if left > RESERVE else max(last, _late(recovery))
    rungs = ladder.rungs(recovery.decline, since, recovery.collection_ends_at, stretched=stretched)
    return next((max(at, last + recovery.decline.treatment.breather) for at in rungs if at > served), None)


def _backup_is_next(
    recovery: Recovery, facts: Facts, position: Position, invoice: Invoice, same_card: datetime | None
) -> bool:
    backup = facts.state.backup
    if backup is None or backup.is_same_as(position.card) or backup.edition in recovery.declines:
        return False
    given_up = same_card is None if recovery.policy.kind is PolicyKind.FIXED else invoice.next_attempt_at is None
    untried = all(charge.cause is not Cause.BACKUP for charge, _ in charges(facts, invoice.id))
    return untried and (given_up or recovery.decline.needs_another_card)


def _if_clear(retry: Retry, recovery: Recovery, invoice: Invoice, now: datetime) -> Retry | None:
    """One that would crowd the collector's next attempt is dropped. We plan afresh when that has landed."""
    crowds = invoice.next_attempt_at is not None and max(retry.at, now) >= invoice.next_attempt_at - CLEARANCE
    return None if crowds or retry.at >= recovery.collection_ends_at else retry


def _attempts_made(invoice: Invoice, facts: Facts) -> int:
    """The collector's count leaves ours out. A member's own payments count against nothing."""
    return invoice.collector_attempts + sum(not charge.by_member for charge, _ in charges(facts, invoice.id))


def _attempts_expected(invoice: Invoice) -> int:
    return max(COLLECTORS_USUAL - invoice.collector_attempts, 1) if invoice.next_attempt_at else 0


def _late(recovery: Recovery) -> datetime:
    return recovery.started_at + (recovery.collection_ends_at - recovery.started_at) * LATE
