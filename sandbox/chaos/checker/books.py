"""What Stripe's objects say about who has paid for what. Times are Stripe's: whole Unix seconds."""

from collections import defaultdict
from dataclasses import dataclass, field

from sandbox.stripe import StripeStandIn
from sandbox.stripe.model.resources import Charge, Customer, Invoice, Product, Subscription


@dataclass(frozen=True)
class Period:
    """Time that was paid for or given, and not taken back."""

    start: int
    end: int
    settled_at: int
    invoice: Invoice
    charged: bool


@dataclass
class Holding:
    """One buyer's dealings in one offer."""

    subscriptions: list[Subscription] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    taken_back: bool = False
    """A bank reversed a payment on the newest subscription that was paid."""

    @property
    def invoices(self) -> list[Invoice]:
        return [invoice for subscription in self.subscriptions for invoice in subscription.invoices]

    @property
    def owed(self) -> list[Invoice]:
        payable = (each for each in self.invoices if each["status"] in ("open", "uncollectible"))
        return [invoice for invoice in payable if not (_forgiven(invoice) or invoice.processing)]

    @property
    def running(self) -> list[Subscription]:
        return [each for each in self.subscriptions if not each.ended and each["status"] != "incomplete"]

    @property
    def processing(self) -> bool:
        return any(invoice.processing for invoice in self.invoices)

    @property
    def paid_until(self) -> int:
        return max((period.end for period in self.periods), default=0)

    @property
    def last_paid_at(self) -> int:
        return max((period.settled_at for period in self.periods), default=0)

    def covers(self, now: int) -> bool:
        return any(period.start <= now < period.end for period in self.periods)


class Books:
    def __init__(self, stripe: StripeStandIn) -> None:
        self._stripe = stripe
        self._holdings: dict[tuple[int, str], Holding] | None = None
        stripe.on_event(self._forget)

    @property
    def holdings(self) -> dict[tuple[int, str], Holding]:
        """By the buyer's Telegram id and the offer's name."""
        if self._holdings is None:
            self._holdings = self._read()
        return self._holdings

    def of(self, buyer_id: int, offer: str) -> Holding:
        return self.holdings.get((buyer_id, offer)) or Holding()

    def owner_of(self, customer_id: str | None) -> tuple[int, str] | None:
        ours = (key for key, holding in self.holdings.items() if holding.subscriptions[0]["customer"] == customer_id)
        return next(ours, None)

    def invoice(self, invoice_id: str) -> Invoice:
        return next(invoice for invoice in self._stripe.objects(Invoice) if invoice.id == invoice_id)

    def _forget(self, _: object) -> None:
        self._holdings = None

    def _read(self) -> dict[tuple[int, str], Holding]:
        buyers = {each.id: each["metadata"].get("telegram_id") for each in self._stripe.objects(Customer)}
        offers = {each.id: each["name"] for each in self._stripe.objects(Product)}
        charges = {each["payment_intent"]: each for each in self._stripe.objects(Charge) if each["paid"]}
        holdings: dict[tuple[int, str], Holding] = defaultdict(Holding)
        for subscription in self._stripe.objects(Subscription):
            if buyer := buyers[subscription["customer"]]:
                _enter(subscription, charges, holdings[int(buyer), offers[subscription.item["price"]["product"]]])
        return dict(holdings)


def _enter(subscription: Subscription, charges: dict[str, Charge], holding: Holding) -> None:
    holding.subscriptions.append(subscription)
    for invoice in subscription.invoices:
        charge = charges.get(invoice.intent.id) if invoice.intent else None
        if charge and charge["disputed"]:
            holding.taken_back = True
            return  # What is left of a subscription after a reversal is a matter of policy, so none of it is counted.
        if (invoice["status"] == "paid" or _forgiven(invoice)) and not (charge and charge["refunded"]):
            period, stamps = invoice["lines"]["data"][0]["period"], invoice["status_transitions"]
            settled_at = stamps["paid_at"] or stamps["marked_uncollectible_at"]
            holding.periods.append(Period(period["start"], period["end"], settled_at, invoice, charge is not None))
            holding.taken_back = False


def _forgiven(invoice: Invoice) -> bool:
    return bool(invoice["status_details"] == {"uncollectible": {"reason": "user_forgiven"}})
