"""What comes of a purchase made on the web, when a Telegram account claims it."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from enum import StrEnum, auto

from billing.rules import endings
from billing.rules.ledger import Basis, Ledger
from billing.rules.state import Standing, State


class Verdict(StrEnum):
    """Any but the first is cancelled and refunded."""

    CONTINUES = auto()
    DUPLICATE = auto()
    TRIAL_HAD = auto()
    CODE_HAD = auto()


def verdict(
    bought: State, own: State, furthest_renewal: datetime, now: datetime, *, is_new: bool, code_had: bool
) -> Verdict:
    """Someone who `is_new` has never held time in the offer, nor tried for its trial."""
    subscribes = own.standing is Standing.PAID and own.renews and own.basis is Basis.SUBSCRIPTION
    if own.endless or own.followed or (subscribes and not bought.endless):
        return Verdict.DUPLICATE
    if bought.basis is Basis.SUBSCRIPTION and (bought.paid_through or now) + time_left(own, now) > furthest_renewal:
        return Verdict.DUPLICATE
    if bought.standing is Standing.TRIAL and not is_new:
        return Verdict.TRIAL_HAD
    return Verdict.CODE_HAD if code_had else Verdict.CONTINUES


def time_left(own: State, now: datetime) -> timedelta:
    """Grace is not theirs to keep."""
    held_until = own.paid_through if own.standing.owes_nothing else None
    return held_until - now.replace(microsecond=0) if held_until and held_until > now else timedelta()


def continued(own: State, ledger: Ledger, older: Iterable[str], bought: State, now: datetime) -> State:
    """What they had gives way, or it would make a duplicate of the purchase. Its `time_left` is to follow that.

    A lifetime needs no room. `older` names the payments that the ledger may no longer show.
    """
    had = {*older, *(each.id for each in ledger.subscriptions), *(each.id for each in ledger.settled)}
    return replace(
        own,
        forfeited=tuple(sorted({*own.forfeited, *bought.forfeited, *(() if bought.endless else had)})),
        unwanted=tuple(sorted({*own.unwanted, *bought.unwanted, *(each.id for each in ledger.invoices if each.owed)})),
        credited_until=bought.credited_until,
        wish=bought.wish,
        wished_at=bought.wished_at and now,  # Or it would refund the renewals that they have had since.
        wished_by_creator=bought.wished_by_creator,
        renewal_held=bought.renewal_held,
        wanted_price_id=None,
        card=None,
        backup=bought.backup,
        imported=False,
    )


def turned_away(bought: State, ledger: Ledger, now: datetime) -> State:
    """It ends now, and all that was paid for it is refunded."""
    collected = (each for each in ledger.invoices if each.collected)
    stopped = endings.cut_short(bought, ledger, (each.id for each in ledger.subscriptions), collected, now)
    return replace(stopped, wished_by_creator=False, unclaimed=False)


def never_used(bought: State, ledger: Ledger) -> set[str]:
    """The payments whose time ran out unclaimed. What the creator or a bank has ruled on is left to them."""
    if not (bought.unclaimed and bought.standing is Standing.ENDED):
        return set()
    return {each.id for each in ledger.invoices if each.refundable and not each.dispute} - {*bought.forfeited}
