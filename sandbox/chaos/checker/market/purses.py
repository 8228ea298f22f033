"""What each buyer has paid, in Stars and by card, and how long that lasts at the least and at the most."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from sandbox.chaos.checker.evidence import DAY
from sandbox.chaos.checker.market.deeds import MarketDeeds, Purchase
from sandbox.chaos.checker.orders import NEVER
from sandbox.chaos.checker.shop import Shop
from sandbox.stripe.model.resources import Charge, Customer, Invoice, Refund, Subscription
from sandbox.telegram.stars import charges, subscriptions

PASS_DAYS = 6
"""The only single payment that a market sells."""


@dataclass(frozen=True)
class Payment:
    at: int
    """For a purchase on the web, when it was claimed."""
    start: int
    end: int
    """Both as its collector counts them."""
    refunded_at: int
    subscribed_at: int | None
    """When its subscription began, if it has one."""
    bill: str | None = None
    """In Stars, its payload."""
    claimed: bool = False
    free: bool = False
    """It only puts a card's next charge off."""

    @property
    def stands(self) -> bool:
        return self.refunded_at == NEVER

    def after(self, held_until: int) -> int:
        """Days in Stars follow those held, and those held follow a claimed purchase."""
        if self.bill:
            return max(held_until, self.start) + self.end - self.start
        return self.end + max(held_until - self.at, 0) if self.claimed else max(held_until, self.end)


@dataclass
class Purse:
    payments: list[Payment] = field(default_factory=list)
    perhaps: list[Payment] = field(default_factory=list)
    """The same at their most generous, and those that the buyer may have claimed."""
    by_card: list[Subscription] = field(default_factory=list)
    in_stars: list[subscriptions.Subscription] = field(default_factory=list)

    @property
    def kept(self) -> list[Payment]:
        return in_order(each for each in self.payments if each.stands and not each.free)

    @property
    def last_paid_at(self) -> int:
        return max((each.at for each in self.perhaps), default=0)

    @property
    def processing(self) -> bool:
        return any(invoice.processing for each in self.by_card for invoice in each.invoices)

    def least(self, paid_before: int = NEVER) -> int:
        return lasts_until(each for each in self.kept if each.at < paid_before)

    def most(self) -> int:
        """Time that a claim carried over stays, whatever becomes of the payment that bought it."""
        claims = [each.at for each in self.perhaps if each.claimed]
        carried = (each for each in self.perhaps if any(each.at < at < each.refunded_at for at in claims))
        return lasts_until(in_order(dict.fromkeys([*(each for each in self.perhaps if each.stands), *carried])))


def in_order(payments: Iterable[Payment]) -> list[Payment]:
    return sorted(payments, key=lambda payment: payment.at)


def lasts_until(payments: Iterable[Payment]) -> int:
    held_until = 0
    for payment in payments:
        held_until = payment.after(held_until)
    return held_until


def renews(subscription: Subscription) -> bool:
    is_ending = subscription["cancel_at_period_end"] or subscription["cancel_at"]
    return not (subscription.ended or is_ending or subscription["status"] in ("incomplete", "paused"))


class Purses:
    """As the stand-ins are at one moment."""

    def __init__(self, shop: Shop, deeds: MarketDeeds, now: int) -> None:
        self.of = defaultdict[int, Purse](Purse)
        self.bought = {purchase: Purse() for purchase in deeds.purchases}
        """All that was paid by each purchase's customer, whoever has claimed it."""
        stripe, till = shop.stripe, shop.bot.till
        refunds = {each["charge"]: each["created"] for each in stripe.objects(Refund)}
        self._refunded_at = {
            each["payment_intent"]: refunds[each.id] for each in stripe.objects(Charge) if each["refunded"]
        }
        self._returned_at = {each.id: _unix(each.at) for each in till.transactions if each.stars < 0}
        by_address = {purchase.address: purchase for purchase in deeds.purchases}
        for customer in stripe.objects(Customer):
            label = int(customer["metadata"].get("telegram_id", 0))
            theirs = [each for each in stripe.objects(Subscription) if each["customer"] == customer.id]
            if purchase := _bought_on_the_web(customer, by_address):
                if label > 0:
                    purchase.tied_at.setdefault(label, now)
                self._add_purchase(purchase, theirs)
            elif label > 0:
                self._add_by_card(self.of[label], theirs)
        for charge in till.charges.values():
            self._add_in_stars(self.of[charge.user.id], charge)
        for subscription in till.subscriptions:
            self.of[subscription.user.id].in_stars.append(subscription)

    def _add_by_card(self, purse: Purse, theirs: list[Subscription]) -> None:
        payments = list(self._paid(invoice for each in theirs for invoice in each.invoices))
        purse.by_card += theirs
        purse.payments += payments
        purse.perhaps += payments

    def _add_purchase(self, purchase: Purchase, theirs: list[Subscription]) -> None:
        self._add_by_card(self.bought[purchase], theirs)
        if payments := self.bought[purchase].payments:
            first, *later = payments
            for buyer_id, at in purchase.tied_at.items():
                self.of[buyer_id].by_card += theirs
                self.of[buyer_id].payments += [replace(first, at=at, claimed=True), *later]
            for buyer_id, at in purchase.asked_at.items():
                if buyer_id in purchase.tied_at or not purchase.is_claimed:
                    self.of[buyer_id].perhaps += [replace(first, at=at, claimed=True), *later]

    def _paid(self, invoices: Iterable[Invoice]) -> Iterator[Payment]:
        for invoice in (each for each in invoices if each["status"] == "paid"):
            period, at = invoice["lines"]["data"][0]["period"], invoice["status_transitions"]["paid_at"]
            refunded_at = self._refunded_at.get(invoice.intent.id, NEVER) if invoice.intent else NEVER
            began_at = invoice.subscription["created"]
            yield Payment(at, period["start"], period["end"], refunded_at, began_at, free=not invoice["total"])

    def _add_in_stars(self, purse: Purse, charge: charges.Charge) -> None:
        """A renewal that comes late buys days from its payment at the most, and from when it was due at the least."""
        at, period = _unix(charge.at), charge.invoice.period
        length = int(period.total_seconds()) if period else PASS_DAYS * DAY
        series = charge.subscription.charges if charge.subscription else [charge]
        began_at = _unix(series[0].at)
        due_at, refunded_at = began_at + series.index(charge) * length, self._returned_at.get(charge.id, NEVER)
        for payments, start in ((purse.payments, min(at, due_at)), (purse.perhaps, max(at, due_at))):
            subscribed_at = began_at if period else None
            payments.append(Payment(at, start, start + length, refunded_at, subscribed_at, charge.invoice.payload))


def _bought_on_the_web(customer: Customer, by_address: dict[str, Purchase]) -> Purchase | None:
    """A claim gives the address to a member, who may have other customers."""
    labels = customer["metadata"]
    was_nobodys = "doorkeep_placeholder" in labels or labels.get("telegram_id", "").startswith("-")
    return by_address.get(customer["email"]) if was_nobodys else None


def _unix(moment: datetime) -> int:
    return int(moment.timestamp())
