"""What must put itself right about a market's money, once Doorkeep is left in peace."""

from collections.abc import Iterator
from itertools import combinations

from sandbox.chaos.checker.evidence import DAY, MINUTE, Promise, Violation
from sandbox.chaos.checker.market.deeds import MarketDeeds, Purchase
from sandbox.chaos.checker.market.purses import Payment, Purse, in_order, lasts_until, renews


def of_a_buyer(name: str, purse: Purse, deeds: MarketDeeds, cancelled_at: int) -> Iterator[Violation]:
    renewing = list(_renewing_since(purse, deeds))
    if len(renewing) > 1 and not purse.processing:
        yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{name} has {len(renewing)} subscriptions that renew")
    if any(since < cancelled_at for since in renewing):
        yield Violation(Promise.NOTHING_ACKNOWLEDGED_LOST, f"{name} has cancelled, and still renews")
    for last in in_order(purse.payments)[-1:]:
        if last.bill and last.refunded_at < last.end and _was_alone(last, purse) and last.subscribed_at in renewing:
            yield Violation(Promise.CHARGES_STOP, f"{name}'s latest payment was refunded, and still renews")
    kept = purse.kept
    if any(_is_one_bill_twice(*pair) for pair in combinations(kept, 2)):
        yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{name} paid one bill in Stars twice")
    for place, payment in enumerate(kept):
        if not (payment.bill or payment.claimed) and payment.start < lasts_until(kept[:place]) - DAY:
            yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{name}'s card was charged for days that they held")


def of_a_purchase(purchase: Purchase, purse: Purse) -> Iterator[Violation]:
    bought, goes_on = f"{purchase.address}'s purchase", any(map(renews, purse.by_card))
    if not purchase.asked_at and (goes_on or len(purse.kept) > 1):
        yield Violation(Promise.CHARGES_STOP, f"{bought} is unclaimed, and renews")
    if len({*purchase.tied_at, *purchase.turned_away}) > 1:
        yield Violation(Promise.NOTHING_GIVEN_TWICE, f"{bought} was claimed by two accounts")
    if purchase.turned_away and (goes_on or purse.kept):
        yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{bought} is a duplicate, and is not cancelled and refunded")


def _renewing_since(purse: Purse, deeds: MarketDeeds) -> Iterator[int]:
    yield from (each["created"] for each in purse.by_card if renews(each))
    for each in purse.in_stars:
        if each.renews and deeds.resumed_unheard.get(each, 0) < each.charges[-1].at.timestamp():
            yield int(each.charges[0].at.timestamp())


def _was_alone(payment: Payment, purse: Purse) -> bool:
    return not any(_is_one_bill_twice(each, payment) for each in purse.kept)


def _is_one_bill_twice(one: Payment, other: Payment) -> bool:
    return one.bill is not None and one.bill == other.bill and other.at - one.at < MINUTE
