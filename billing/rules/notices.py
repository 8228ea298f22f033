"""What a member can be told, which changes they are told of, and for how long each thing stays true."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum, auto
from typing import assert_never

from billing.rules.actions import Cause
from billing.rules.ledger import Basis, Card, Invoice, InvoiceState
from billing.rules.position import Position, refunded_by_us
from billing.rules.state import Ending, Facts, Recovery, Standing, State


class NoticeKind(StrEnum):
    CLEARING = auto()
    NOT_CLEARED = auto()
    WELCOME = auto()
    UNCLAIMED = auto()
    MOVED_IN = auto()
    ASKED_TO_SUBSCRIBE = auto()
    EXTENDED = auto()
    SHORTENED = auto()
    INVITE = auto()
    TRIAL_ENDING = auto()
    PAYMENT_DUE = auto()
    CARD_EXPIRING = auto()
    RENEWING_SOON = auto()
    FAILED = auto()
    REMINDER = auto()
    TIME_GIVEN = auto()
    TIME_REFUSED = auto()
    LAST_WARNING = auto()
    LAPSED = auto()
    STILL_UNPAID = auto()
    RECOVERED = auto()
    COLLECTED = auto()
    PAID_BY_BACKUP = auto()
    CARD_CHANGED = auto()
    CANCELLED = auto()
    RENEWING = auto()
    ENDING_SOON = auto()
    ENDED = auto()
    REFUNDED = auto()
    REVERSED = auto()
    NEW_BOT = auto()


IN_GRACE = frozenset({NoticeKind.FAILED, NoticeKind.REMINDER, NoticeKind.TIME_GIVEN, NoticeKind.LAST_WARNING})
ASK_FOR_PAYMENT = IN_GRACE | {NoticeKind.LAPSED, NoticeKind.STILL_UNPAID}


@dataclass(frozen=True)
class Notice:
    kind: NoticeKind
    key: str | None = None
    """With a key it is sent once, however often it is asked for. Without one it announces a change."""
    card: Card | None = None
    """The one that it is about, where that is not the present one."""


def still_true(kind: NoticeKind, state: State) -> bool:
    paying = state.debit_pending or state.standing.owes_nothing
    match kind:
        case NoticeKind.FAILED | NoticeKind.REMINDER | NoticeKind.TIME_GIVEN | NoticeKind.LAST_WARNING:
            return state.standing is Standing.GRACE and state.end_reason is None and not paying
        case NoticeKind.LAPSED | NoticeKind.STILL_UNPAID:
            return state.standing is Standing.LAPSED and not paying
        case NoticeKind.TIME_REFUSED:
            return state.recovery is not None and state.end_reason is None
        case NoticeKind.CLEARING:
            return state.debit_pending
        case NoticeKind.NOT_CLEARED:
            return not paying
        case NoticeKind.ENDED:
            return state.standing is Standing.ENDED
        case NoticeKind.WELCOME | NoticeKind.MOVED_IN | NoticeKind.EXTENDED | NoticeKind.SHORTENED:
            return state.standing.owes_nothing
        case NoticeKind.UNCLAIMED:
            return state.unclaimed and state.standing.owes_nothing
        case NoticeKind.ASKED_TO_SUBSCRIBE:
            return state.basis is Basis.GIFT and state.standing.entitles and not (state.renews or state.endless)
        case NoticeKind.TRIAL_ENDING:
            return state.standing is Standing.TRIAL and state.renews
        case NoticeKind.PAYMENT_DUE:
            return state.basis is Basis.OUTSIDE and state.renews and state.recovery is None
        case NoticeKind.RECOVERED | NoticeKind.COLLECTED | NoticeKind.PAID_BY_BACKUP:
            return state.standing.owes_nothing and not state.debit_pending
        case NoticeKind.INVITE:
            return state.standing.entitles
        case NoticeKind.CANCELLED | NoticeKind.ENDING_SOON:
            return state.standing.entitles and state.end_reason is not None and not state.debit_pending
        case NoticeKind.RENEWING | NoticeKind.RENEWING_SOON:
            has_failed = state.recovery is not None or (state.from_balance and state.balance_due_at is None)
            return state.basis is Basis.SUBSCRIPTION and state.renews and not has_failed
        case NoticeKind.CARD_EXPIRING:
            expiring = state.card and state.paid_through and state.card.expires_by(state.paid_through)
            return bool(expiring) and state.renews and state.recovery is None
        case NoticeKind.CARD_CHANGED | NoticeKind.REFUNDED | NoticeKind.REVERSED | NoticeKind.NEW_BOT:
            return True
        case _:
            assert_never(kind)


def replaces(kind: NoticeKind) -> frozenset[NoticeKind]:
    """The unsent notices that this one makes pointless, so that a backlog arrives as one message."""
    if kind is NoticeKind.EXTENDED:
        return frozenset({kind, NoticeKind.TRIAL_ENDING, NoticeKind.PAYMENT_DUE, NoticeKind.ENDING_SOON})
    if kind is NoticeKind.ASKED_TO_SUBSCRIBE:
        return frozenset({kind, NoticeKind.WELCOME})
    if kind is NoticeKind.ENDING_SOON:
        return frozenset({kind, NoticeKind.CANCELLED})
    return ASK_FOR_PAYMENT if kind in ASK_FOR_PAYMENT else frozenset({kind})


def covers(unsent: NoticeKind, later: NoticeKind) -> bool:
    """A welcome is worded as it goes out, so it needs no sequel when a claim lets the renewal go on."""
    return unsent is NoticeKind.WELCOME and later is NoticeKind.RENEWING


def once_told(kind: NoticeKind, state: State, now: datetime, *, again: bool = False) -> State:
    """After a notice was delivered, or the creator was told that it could not be. `again` is for a late delivery.

    The last warning's full time runs from when it first goes out, however late that is.
    """
    recovery = state.recovery
    if recovery is None or kind not in ASK_FOR_PAYMENT:
        return state
    if kind is not NoticeKind.LAST_WARNING or again:
        return replace(state, recovery=replace(recovery, told_at=now))
    access_until = max(state.access_until or now, now + recovery.policy.warning)
    return replace(state, access_until=access_until, recovery=replace(recovery, told_at=now, warned_at=now))


def changes(facts: Facts, position: Position, after: State, recovered: Recovery | None) -> Iterator[Notice]:
    """Some of these will not be true of the new state, and the caller drops those."""
    before = facts.state
    # Someone who has just pressed a button is answered there.
    unasked = before.wish is None or before.wished_by_creator
    holds_time = before.standing.owes_nothing and after.standing.owes_nothing
    if recovered:
        yield _on_recovery(recovered, before)
    elif holds_time and _topped_up(before, position):
        yield Notice(NoticeKind.EXTENDED)
    elif holds_time and _shortened(before, position):
        yield Notice(NoticeKind.SHORTENED)
    elif after.standing is not before.standing and not holds_time:
        yield from map(Notice, _on_new_standing(facts, position, after.standing))
    elif before.end_reason and not after.end_reason and unasked:
        yield Notice(NoticeKind.RENEWING)
    waits_for_money = not before.standing.owes_nothing and after.paid_through == before.paid_through
    if waits_for_money and after.debit_pending != before.debit_pending:
        yield from map(Notice, (NoticeKind.CLEARING, NoticeKind.NOT_CLEARED))
    is_held = facts.barred or after.renewal_held
    if after.end_reason not in (None, Ending.EXPIRED) and not before.end_reason and not is_held and unasked:
        yield Notice(NoticeKind.CANCELLED)
    goes_on = Standing.ENDED not in (before.standing, after.standing)
    if before.card and after.card and not after.card.is_same_as(before.card) and goes_on:
        yield Notice(NoticeKind.CARD_CHANGED, card=before.card)
    for invoice_id in sorted(refunded_by_us(facts)):
        yield Notice(NoticeKind.REFUNDED, key=invoice_id)
    for invoice in facts.ledger.invoices:
        if invoice.state is InvoiceState.REVERSED:
            yield Notice(NoticeKind.REVERSED, key=invoice.id)


def _on_new_standing(facts: Facts, position: Position, standing: Standing) -> Iterator[NoticeKind]:
    before = facts.state
    yield NoticeKind.MOVED_IN if position.adopted_at and before.standing is Standing.PENDING else NoticeKind.WELCOME
    if facts.barred:
        return
    yield from (NoticeKind.LAPSED, NoticeKind.ENDED)
    if before.recovery and not before.standing.entitles and standing is Standing.GRACE:
        # Lost time has come back to someone who was told that theirs was over.
        yield from (NoticeKind.REMINDER, NoticeKind.ENDING_SOON)


def _topped_up(before: State, position: Position) -> bool:
    """By anything but a renewal."""
    match position.furthest:
        case Invoice(subscription_id=None, period_end=end):
            return before.paid_through is not None and end > before.paid_through
    return False


def _shortened(before: State, position: Position) -> bool:
    """A payment that is taken back has notices of its own."""
    if position.revoked or position.reversed or before.paid_through is None or position.paid_through is None:
        return False
    return position.paid_through < before.paid_through


def _on_recovery(recovered: Recovery, before: State) -> Notice:
    match recovered.cause:
        case Cause.BACKUP:
            return Notice(NoticeKind.PAID_BY_BACKUP, card=before.backup)
        case Cause.OUR_RETRY | Cause.COLLECTOR_RETRY if before.card:
            return Notice(NoticeKind.COLLECTED, card=before.card)
        case _:
            return Notice(NoticeKind.RECOVERED)
