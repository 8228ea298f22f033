"""Why a membership that owes nothing will not go on, and ending one early."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from billing.rules.ledger import FOREVER, Basis, DisputeState, Invoice, Ledger
from billing.rules.position import Position
from billing.rules.state import Ending, Facts, State, Wish

_SOMEONES_CHOICE = Ending.CANCELLED, Ending.BY_CREATOR, Ending.DISPUTED


def why_it_ends(before: State, position: Position) -> Ending | None:
    furthest, revoked = position.furthest, position.revoked
    if position.paid_through == FOREVER:
        return None
    if position.undone:
        return Ending.BY_CREATOR
    if revoked and not (furthest and furthest.settled_at > revoked.settled_at and position.basis is Basis.GIFT):
        return Ending.DISPUTED if revoked.dispute and revoked.dispute.state is DisputeState.LOST else Ending.REFUNDED
    if position.basis is Basis.GIFT and before.standing.entitles and before.end_reason in _SOMEONES_CHOICE:
        return before.end_reason  # Extra time only puts that end off.
    return who_cancelled(before, position) if position.basis in (Basis.SUBSCRIPTION, Basis.OUTSIDE) else Ending.EXPIRED


def who_cancelled(before: State, position: Position) -> Ending:
    if before.end_reason in _SOMEONES_CHOICE:
        return before.end_reason
    if position.disputed:
        return Ending.DISPUTED
    if before.renewal_held and position.from_balance:
        return Ending.BY_CREATOR  # For a moderator's ban, and lifting it cannot restore the renewal.
    return Ending.BY_CREATOR if before.wish is Wish.CANCEL and before.wished_by_creator else Ending.CANCELLED


def cut_short(state: State, ledger: Ledger, older: Iterable[str], to_refund: Iterable[Invoice], now: datetime) -> State:
    """The creator ends it now. Whatever has been paid or given so far stops counting, and nothing more is charged.

    `older` names the payments that a ledger may no longer show. Those in `to_refund` are still owed back.
    """
    # A followed payment that was on its way at an earlier ending has since bought time, so it is not owed back.
    counted = {each.id for each in ledger.settled if ledger.only_follows(each.subscription_id)}
    unwanted = ({*state.unwanted} - counted) | {each.id for each in (*ledger.processing, *to_refund)}
    return replace(
        state,
        forfeited=tuple(sorted({*state.forfeited, *older, *(each.id for each in ledger.settled)})),
        unwanted=tuple(sorted(unwanted)),
        paid_through=state.paid_through and min(state.paid_through, now),
        credited_until=None,
        debit_pending=False,
        wish=Wish.CANCEL,
        wished_at=now,
        wished_by_creator=True,
        recovery=None,
    )


def wished_at(before: State, ledger: Ledger, position: Position) -> datetime | None:
    """A cancellation's date moves past each renewal that counted because its subscription was followed.

    Otherwise they would all be refunded if it became ours to change. The date stays while we have a refund to make.
    """
    refunding = any(not ledger.only_follows(each.subscription_id) for each in position.to_refund)
    if before.wish is not Wish.CANCEL or before.wished_at is None or refunding:
        return before.wished_at
    counted = (each for each in ledger.settled if each.renewal and ledger.only_follows(each.subscription_id))
    return max([before.wished_at, *(each.billed_at for each in counted)])


def without_stale_wish(facts: Facts) -> Facts:
    """A restore can bring back a cancellation that a later purchase had replaced."""
    at = facts.state.wished_at
    if facts.state.wish is Wish.CANCEL and at and any(each.sold_knowing(at) for each in facts.ledger.subscriptions):
        return replace(facts, state=replace(facts.state, wish=None))
    return facts
