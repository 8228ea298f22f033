"""What a member should be told, and for how long each thing stays true."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from billing.rules import grace
from billing.rules.actions import Outcome, Refund
from billing.rules.ledger import Card
from billing.rules.state import Facts, Recovery, Standing, State

END_REMINDER = timedelta(days=2)


class NoticeKind(StrEnum):
    WELCOME = auto()
    INVITE = auto()
    FAILED = auto()
    REMINDER = auto()
    TIME_GIVEN = auto()
    LAST_WARNING = auto()
    LAPSED = auto()
    RECOVERED = auto()
    CARD_CHANGED = auto()
    CANCELLED = auto()
    RENEWING = auto()
    ENDING_SOON = auto()
    ENDED = auto()
    REFUNDED = auto()


ASK_FOR_PAYMENT = frozenset(
    {NoticeKind.FAILED, NoticeKind.REMINDER, NoticeKind.TIME_GIVEN, NoticeKind.LAST_WARNING, NoticeKind.LAPSED}
)


@dataclass(frozen=True)
class Notice:
    kind: NoticeKind
    key: str | None = None
    """With a key it is sent once, however often it is asked for. Without one it announces a change."""
    old_card: Card | None = None


def still_true(kind: NoticeKind, state: State) -> bool:
    match kind:
        case NoticeKind.FAILED | NoticeKind.REMINDER | NoticeKind.TIME_GIVEN | NoticeKind.LAST_WARNING:
            return state.standing is Standing.GRACE and state.end_reason is None
        case NoticeKind.LAPSED:
            return state.standing is Standing.LAPSED
        case NoticeKind.ENDED:
            return state.standing is Standing.ENDED
        case NoticeKind.WELCOME | NoticeKind.RECOVERED:
            return state.standing is Standing.PAID
        case NoticeKind.INVITE:
            return state.standing.entitles
        case NoticeKind.CANCELLED | NoticeKind.ENDING_SOON:
            return state.standing.entitles and state.end_reason is not None
        case NoticeKind.RENEWING:
            return state.renews
        case NoticeKind.CARD_CHANGED | NoticeKind.REFUNDED:
            return True


def replaces(kind: NoticeKind) -> frozenset[NoticeKind]:
    """The unsent notices that this one makes pointless, so that a backlog arrives as one message."""
    if kind is NoticeKind.ENDING_SOON:
        return frozenset({kind, NoticeKind.CANCELLED})
    return ASK_FOR_PAYMENT if kind in ASK_FOR_PAYMENT else frozenset({kind})


def notices_for(facts: Facts, state: State, recovered: bool, now: datetime) -> list[Notice]:
    notices = [*_changes(facts, state, recovered), *_reminders(facts, state, now)]
    return [notice for notice in notices if still_true(notice.kind, state)]


def reminder_times(facts: Facts, state: State) -> list[datetime]:
    if state.end_reason and state.access_until:
        return [state.access_until - END_REMINDER]
    if state.standing is Standing.GRACE and (recovery := state.recovery):
        return [_halfway(recovery), grace.promised_until(recovery, facts.outages) - recovery.policy.warning]
    return []


def _changes(facts: Facts, after: State, recovered: bool) -> Iterator[Notice]:
    before = facts.state
    if recovered:
        yield Notice(NoticeKind.RECOVERED)
    elif after.standing is not before.standing:
        yield from map(Notice, (NoticeKind.WELCOME, NoticeKind.LAPSED, NoticeKind.ENDED))
    elif before.end_reason and not after.end_reason:
        yield Notice(NoticeKind.RENEWING)
    if after.end_reason and not before.end_reason and not facts.barred:
        yield Notice(NoticeKind.CANCELLED)
    if before.card and after.card and before.card.fingerprint != after.card.fingerprint:
        yield Notice(NoticeKind.CARD_CHANGED, old_card=before.card)
    for attempt in facts.attempts:
        if isinstance(attempt.action, Refund) and attempt.outcome is Outcome.DONE:
            yield Notice(NoticeKind.REFUNDED, key=attempt.action.invoice_id)


def _reminders(facts: Facts, state: State, now: datetime) -> Iterator[Notice]:
    if state.end_reason and state.access_until:
        if now >= state.access_until - END_REMINDER and not facts.barred:
            yield Notice(NoticeKind.ENDING_SOON, key=_key(state.access_until))
    elif state.recovery:
        yield from _request_for_payment(state.recovery, facts, now)


def _request_for_payment(recovery: Recovery, facts: Facts, now: datetime) -> Iterator[Notice]:
    deadline = grace.promised_until(recovery, facts.outages)
    if now >= deadline - recovery.policy.warning:
        if not grace.warned_of(deadline, recovery):
            yield Notice(NoticeKind.LAST_WARNING, key=_key(recovery.warned_at or recovery.unpaid_since))
    elif deadline == recovery.given_until:
        yield Notice(NoticeKind.TIME_GIVEN, key=_key(deadline))
    else:
        kind = NoticeKind.REMINDER if now >= _halfway(recovery) else NoticeKind.FAILED
        yield Notice(kind, key=_key(recovery.unpaid_since))


def _halfway(recovery: Recovery) -> datetime:
    return recovery.started_at + recovery.policy.grace / 2


def _key(moment: datetime) -> str:
    return str(int(moment.timestamp()))
