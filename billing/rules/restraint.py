"""What is left undone while a membership is watched, or because its subscription is only followed."""

from collections.abc import Iterable
from enum import StrEnum, auto

from billing.rules.actions import (
    Action,
    Cancel,
    ChangePlan,
    Charge,
    MoveRenewal,
    Refund,
    Resume,
    ReturnFee,
    Sell,
    SetAutomatic,
    SetRenewal,
    Subscribe,
    UseCard,
    Void,
)
from billing.rules.ledger import Ledger, Subscription
from billing.rules.notices import NoticeKind
from billing.rules.position import Position
from billing.rules.state import Facts, Standing, State

ANSWERS = frozenset(
    {
        NoticeKind.WELCOME,
        NoticeKind.MOVED_IN,
        NoticeKind.EXTENDED,
        NoticeKind.SHORTENED,
        NoticeKind.CLEARING,
        NoticeKind.CARD_CHANGED,
        NoticeKind.REFUNDED,
    }
)
"""The notices that a watched member gets. Each follows something that a person did."""


class Would(StrEnum):
    """What watching is keeping us from."""

    WARN = auto()
    CHARGE = auto()
    CHANGE = auto()
    REMOVE = auto()


def allows(action: Action, facts: Facts, position: Position) -> bool:
    return _is_ours_to_do(action, facts.ledger) and (not facts.watching or _was_asked_for(action, facts, position))


def would(facts: Facts, state: State, withheld: Iterable[Action]) -> tuple[Would, ...]:
    if not facts.watching:
        return ()
    recovery = state.recovery
    happens = {
        Would.WARN: recovery is not None and state.standing is Standing.GRACE and state.end_reason is None,
        Would.CHARGE: recovery is not None and recovery.retry is not None,
        Would.CHANGE: any(_is_ours_to_do(each, facts.ledger) and not isinstance(each, Charge) for each in withheld),
        Would.REMOVE: state.standing.is_lost,
    }
    return tuple(each for each in Would if happens[each])


def stops_billing(action: Action) -> bool:
    return isinstance(action, Cancel) or (isinstance(action, SetRenewal) and not action.renews)


def _is_ours_to_do(action: Action, ledger: Ledger) -> bool:
    subscription = _subject(action, ledger)
    return not (subscription and subscription.followed)


def _was_asked_for(action: Action, facts: Facts, position: Position) -> bool:
    match action:
        case Charge():
            return action.by_member
        case UseCard():
            return facts.saved_card is not None
        case Subscribe():
            return facts.order is not None
        case MoveRenewal():
            return _was_given_time_since_adoption(position)
        case Sell() | ChangePlan() | ReturnFee():
            return True
        case Resume():
            return False
        case Cancel() | SetRenewal() | SetAutomatic() | Void() | Refund():
            subscription = _subject(action, facts.ledger)
            sold_by_us = subscription is None or subscription.ours
            tidies_a_sale = sold_by_us and (subscription is None or subscription != position.subscription)
            refunded = any(isinstance(each.action, Refund) and each.action.by_creator for each in facts.attempts)
            ordered = facts.state.wish or position.needs_no_collector or (refunded and position.revoked)
            replaced = position.from_balance and subscription != position.subscription
            return tidies_a_sale or replaced or bool(ordered)


def _was_given_time_since_adoption(position: Position) -> bool:
    given, adopted_at = position.furthest, position.adopted_at
    return given is not None and given.subscription_id is None and given.settled_at >= (adopted_at or given.settled_at)


def _subject(action: Action, ledger: Ledger) -> Subscription | None:
    match action:
        case Charge() | SetAutomatic() | Void() | Refund():
            invoice = ledger.invoice(action.invoice_id)
            return ledger.subscription(invoice.subscription_id) if invoice else None
        case Subscribe() | Sell() | ReturnFee():
            return None
        case _:
            return ledger.subscription(action.subscription_id)
