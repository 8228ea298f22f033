"""What Stripe's objects and people's orders say about who holds what. Times are Stripe's: whole Unix seconds."""

from collections import defaultdict
from collections.abc import Iterator

from sandbox.chaos.checker.arrivals import Arrivals
from sandbox.chaos.checker.holding import Holding, Kind, Period, forgiven
from sandbox.chaos.checker.orders import NEVER, Orders
from sandbox.chaos.checker.shop import Shop
from sandbox.stripe import StripeStandIn
from sandbox.stripe.model.resources import Charge, Customer, Event, Invoice, Price, Product, Refund
from sandbox.stripe.views import AccountView

Owner = tuple[int, str]
"""A buyer's Telegram id and an offer's name."""


class Books:
    def __init__(self, platform: StripeStandIn, shop: Shop, orders: Orders, arrivals: Arrivals) -> None:
        self._shop = shop
        self._stripe = shop.stripe
        self._orders = orders
        self._arrivals = arrivals
        self._holdings: dict[Owner, Holding] = {}
        self._owners: dict[str | None, Owner] = {}
        self._read_at_revision: int | None = None
        platform.on_event(self._forget)

    @property
    def holdings(self) -> dict[Owner, Holding]:
        self._refresh()
        return self._holdings

    def of(self, buyer_id: int, offer: str) -> Holding:
        return self.holdings.get((buyer_id, offer)) or Holding()

    def owner_of(self, customer_id: str | None) -> Owner | None:
        if customer_id not in self._owners:
            self._refresh()
        return self._owners.get(customer_id)

    def invoice(self, invoice_id: str) -> Invoice:
        return next(invoice for invoice in self._stripe.objects(Invoice) if invoice.id == invoice_id)

    def _forget(self, event: Event) -> None:
        if self._shop.owns(event):
            self._read_at_revision = None

    def _refresh(self) -> None:
        if self._read_at_revision != self._orders.revision:
            self._holdings, self._read_at_revision = self._read(), self._orders.revision

    def _read(self) -> dict[Owner, Holding]:
        buyers = {each.id: each["metadata"].get("telegram_id") for each in self._stripe.objects(Customer)}
        buyers |= self._arrivals.customers
        offers = {each.id: each["name"] for each in self._stripe.objects(Product)}
        holdings: dict[Owner, Holding] = defaultdict(Holding)
        for invoice in self._stripe.objects(Invoice):
            if (buyer := buyers[invoice["customer"]]) and (lines := invoice["lines"]["data"]):
                owner = int(buyer), offers[lines[0]["pricing"]["price_details"]["product"]]
                self._owners[invoice["customer"]] = owner
                holdings[owner].invoices.append(invoice)
                if invoice.owner and invoice is invoice.owner.invoices[0]:
                    holdings[owner].subscriptions.append(invoice.owner)
        payments = _Payments(self._stripe)
        for owner in dict.fromkeys([*holdings, *((order.buyer_id, order.offer) for order in self._orders.all)]):
            holding = holdings[owner]
            holding.orders = self._orders.about(*owner)
            holding.add_up(list(payments.periods_of(holding)))
        return dict(holdings)


class _Payments:
    def __init__(self, stripe: AccountView) -> None:
        self._charges = {each["payment_intent"]: each for each in stripe.objects(Charge) if each["paid"]}
        self._last_refunds = {each["charge"]: each for each in stripe.objects(Refund)}
        self._free_prices = {each.id for each in stripe.objects(Price) if not each["unit_amount"]}

    def periods_of(self, holding: Holding) -> Iterator[Period]:
        single = [invoice for invoice in holding.invoices if invoice.owner is None]
        for invoices in (*(each.invoices for each in holding.subscriptions), single):
            for invoice in invoices:
                charge = self._charges.get(invoice.intent.id) if invoice.intent else None
                if charge and charge["disputed"] and charge["payment_method_details"]["type"] != "card":
                    holding.reversed = True
                    break  # What is left of a subscription after a reversal is a matter of policy, so none is counted.
                if (invoice["status"] == "paid" or forgiven(invoice)) and not self._was_a_mistake(charge):
                    holding.reversed &= invoice.owner is None
                    yield self._period(invoice, charge)

    def _period(self, invoice: Invoice, charge: Charge | None) -> Period:
        line, stamps = invoice["lines"]["data"][0], invoice["status_transitions"]
        start, end = line["period"]["start"], line["period"]["end"]
        if invoice.owner is None:
            kind, end = Kind.PURCHASE, end if end > start else NEVER
        elif invoice["subtotal"] or line["pricing"]["price_details"]["price"] in self._free_prices:
            kind = Kind.DEFERRAL if invoice["billing_reason"] == "subscription_update" else Kind.SUBSCRIPTION
        else:
            kind = Kind.DEFERRAL
        settled_at = stamps["paid_at"] or stamps["marked_uncollectible_at"]
        return Period(kind, start, end, settled_at, invoice, charge, self._taken_back_at(charge))

    def _was_a_mistake(self, charge: Charge | None) -> bool:
        return charge is not None and charge["refunded"] and self._last_refunds[charge.id]["reason"] == "duplicate"

    def _taken_back_at(self, charge: Charge | None) -> int:
        if charge and charge["refunded"]:
            return int(self._last_refunds[charge.id]["created"])
        return charge.dispute["created"] if charge and charge.dispute and charge.dispute["status"] == "lost" else NEVER
