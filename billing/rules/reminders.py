"""What a member should be told because a date has come."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from billing.rules import grace
from billing.rules.ledger import Basis, Ledger
from billing.rules.money import Interval
from billing.rules.notices import Notice, NoticeKind
from billing.rules.policy import Policy, PolicyKind
from billing.rules.state import Ending, Facts, Recovery, Standing, State

BEFORE_THE_END = timedelta(days=2)
BEFORE_A_PAYMENT = timedelta(days=3)
"""The first after a trial, or one that is made outside or from a balance."""
BEFORE_A_YEARLY_RENEWAL = timedelta(days=14)
BEFORE_A_CARD_FAILS = timedelta(days=7)

GAP = timedelta(days=3)
LONG_GAP = timedelta(days=5)
"""Between reminders in grace. The long one is for a payment that takes time."""
MOST_IN_GRACE = 5
"""Between the first notice and the last warning."""
AFTER_REMOVAL = timedelta(days=7), timedelta(days=14), timedelta(days=21)
WHILE_UNCLAIMED = timedelta(days=1), timedelta(days=3), timedelta(days=7)
"""After the purchase. The creator hears with the first."""
QUIET = timedelta(hours=20)
"""No reminder comes this close to another request for payment, however late either is."""

Dated = tuple[datetime, NoticeKind]


def due(facts: Facts, state: State, now: datetime) -> Iterator[Notice]:
    """Each has a key, so it goes once. Of a kind, only the latest is due: a backlog is never sent."""
    if state.unclaimed and not (state.card or any(each.price.amount_minor for each in facts.ledger.purchases)):
        return  # With a code that makes it free, anyone can have typed anyone's address.
    latest = {kind: at for at, kind in _calendar(facts, state) if at <= now}
    if state.recovery and not state.end_reason:
        yield from _requests_for_payment(state.recovery, facts, latest, now)
    else:
        yield from (Notice(kind, key=_key(at)) for kind, at in latest.items())


def times(facts: Facts, state: State) -> list[datetime]:
    return [at for at, _ in _calendar(facts, state)]


def in_grace(policy: Policy, until_warning: timedelta, *, slowly: bool = False) -> list[timedelta]:
    """When to remind, counted from the failure."""
    gap = min(max(policy.grace / 2, timedelta(days=1)), LONG_GAP) if policy.kind is PolicyKind.FIXED else GAP
    regular = ((LONG_GAP if slowly else gap) * count for count in range(1, MOST_IN_GRACE + 1))
    return [after for after in regular if after + QUIET <= until_warning]


def while_unclaimed(ledger: Ledger, state: State) -> list[datetime]:
    bought_at = min((invoice.settled_at for invoice in ledger.settled), default=None)
    if not (state.unclaimed and state.standing.owes_nothing and bought_at and state.paid_through):
        return []
    first, *later = (bought_at + after for after in WHILE_UNCLAIMED)
    last = state.paid_through - BEFORE_THE_END
    return [first, *(at for at in later if at + QUIET <= last), *([last] if first + QUIET <= last else [])]


def _calendar(facts: Facts, state: State) -> list[Dated]:
    if dates := while_unclaimed(facts.ledger, state):
        return [(at, NoticeKind.UNCLAIMED) for at in dates]
    if state.end_reason:
        if state.access_until is None or not state.standing.entitles or facts.barred:
            return []
        if state.end_reason is Ending.EXPIRED:
            return [(_ahead_of(state.access_until, BEFORE_THE_END, facts), NoticeKind.ENDING_SOON)]
        at = state.access_until - BEFORE_THE_END
        return [] if state.wished_at and state.wished_at >= at else [(at, NoticeKind.ENDING_SOON)]
    if state.recovery:
        return list(_during(state.recovery, facts, state))
    return list(_before(state.paid_through, facts, state)) if state.renews and state.paid_through else []


def _before(renewal: datetime, facts: Facts, state: State) -> Iterator[Dated]:
    if state.followed:
        return  # Whoever bills them reminds them.
    if state.basis is Basis.OUTSIDE:
        yield _ahead_of(renewal, BEFORE_A_PAYMENT, facts), NoticeKind.PAYMENT_DUE
    elif state.from_balance:
        yield from [(state.balance_due_at - BEFORE_A_PAYMENT, NoticeKind.RENEWING_SOON)] if state.balance_due_at else []
    elif state.standing is Standing.TRIAL:
        yield _ahead_of(renewal, BEFORE_A_PAYMENT, facts), NoticeKind.TRIAL_ENDING
    elif facts.interval is Interval.YEAR:
        yield renewal - BEFORE_A_YEARLY_RENEWAL, NoticeKind.RENEWING_SOON
    if state.card and state.card.expires_by(renewal):
        yield renewal - min(BEFORE_A_CARD_FAILS, facts.interval.shortest / 2), NoticeKind.CARD_EXPIRING


def _ahead_of(end: datetime, lead: timedelta, facts: Facts) -> datetime:
    """Or halfway through a period that is too short for that."""
    began_at = max((invoice.settled_at for invoice in facts.ledger.settled), default=end - 2 * lead)
    return end - min(lead, (end - began_at) / 2)


def _during(recovery: Recovery, facts: Facts, state: State) -> Iterator[Dated]:
    if state.standing is Standing.LAPSED and state.access_until:
        later = (state.access_until + after for after in AFTER_REMOVAL)
        yield from ((at, NoticeKind.STILL_UNPAID) for at in later if at + QUIET < recovery.collection_ends_at)
    elif state.standing is Standing.GRACE:
        warning_at, start = _warning_at(recovery, facts), recovery.started_at
        regular = in_grace(recovery.policy, warning_at - start, slowly=recovery.decline.takes_time)
        yield from ((start + after, NoticeKind.REMINDER) for after in regular)
        yield warning_at, NoticeKind.LAST_WARNING


def _requests_for_payment(
    recovery: Recovery, facts: Facts, latest: dict[NoticeKind, datetime], now: datetime
) -> Iterator[Notice]:
    """Where several are due, the last takes the place of the others."""
    deadline = grace.promised_until(recovery, facts.outages)
    rested = recovery.told_at is not None and now >= recovery.told_at + QUIET
    if NoticeKind.LAST_WARNING in latest:
        if not grace.warned_of(deadline, recovery):
            yield Notice(NoticeKind.LAST_WARNING, key=_key(recovery.warned_at or recovery.started_at))
        return
    if facts.barred:
        return  # Their money would be refused.
    if recovery.told_at is None:
        yield Notice(NoticeKind.FAILED, key=_key(recovery.started_at))
    elif rested and (NoticeKind.STILL_UNPAID in latest or now + QUIET <= _warning_at(recovery, facts)):
        yield from (Notice(kind, key=_key(at)) for kind, at in latest.items() if at > recovery.told_at)
    if deadline == recovery.given_until:
        yield Notice(NoticeKind.TIME_GIVEN, key=_key(deadline))


def _warning_at(recovery: Recovery, facts: Facts) -> datetime:
    return grace.promised_until(recovery, facts.outages) - recovery.policy.warning


def _key(moment: datetime) -> str:
    return str(int(moment.timestamp()))
