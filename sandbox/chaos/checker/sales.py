"""What is sold on a platform: only by a shop that is open, and at the fee of the day."""

from collections.abc import Iterator
from decimal import Decimal

from sandbox.chaos.checker.books import Owner
from sandbox.chaos.checker.evidence import Evidence, Promise, Violation
from sandbox.chaos.checker.holding import Holding
from sandbox.chaos.checker.tenancy import Visit
from sandbox.stripe import StripeStandIn
from sandbox.stripe.model.resources import ApplicationFee, Charge, Invoice

_NO_FEE = frozenset({Decimal(0)})


class SalesChecks:
    def __init__(self, evidence: Evidence, platform: StripeStandIn) -> None:
        self._evidence = evidence
        self._platform = platform
        self._sold_with: dict[str, frozenset[Decimal]] = {}
        """The percentages that it may carry, by the id of a subscription or of a single payment's invoice."""
        self._charged: set[str] = set()

    def judge(self) -> Iterator[Violation]:
        for owner, holding in self._evidence.books.holdings.items():
            for invoice in holding.invoices:
                if (invoice.owner or invoice).id not in self._sold_with:
                    yield from self._judge_sale(owner, holding, invoice)
                if invoice.intent and invoice.intent["status"] == "succeeded" and invoice.id not in self._charged:
                    self._charged.add(invoice.id)
                    yield from self._judge_charge(owner, invoice, invoice.intent["latest_charge"])

    def wrongs(self) -> Iterator[Violation]:
        """A share may be rounded either way."""
        for fee in self._fees():
            charge = self._charge(fee["charge"])
            if abs(fee["amount_refunded"] - fee["amount"] * charge["amount_refunded"] / charge["amount"]) > 1:
                returned = f"{fee['amount_refunded']} of its fee of {fee['amount']} was returned"
                what = f"{charge['amount_refunded']} of a charge of {charge['amount']} was refunded, and {returned}"
                yield Violation(Promise.FEES_ARE_AS_SOLD, what)

    def _judge_sale(self, owner: Owner, holding: Holding, first: Invoice) -> Iterator[Violation]:
        """A subscription that starts for nothing may be the successor of an earlier one, and no new sale."""
        sale = first.owner or first
        if sale["application"] is None:  # The creator made it, or the account is the operator's.
            self._sold_with[sale.id] = _NO_FEE
            return
        earlier = [] if first["total"] else [each.id for each in holding.subscriptions if each.id in self._sold_with]
        visits = self._visits_behind(owner, holding, first)
        inherited = (self._sold_with[each] for each in earlier)
        self._sold_with[sale.id] = frozenset().union(*(visit.fees for visit in visits), *inherited)
        if not earlier and all(visit.closed for visit in visits):
            what = f"{self._evidence.name(owner[0])} was sold {owner[1]} while the shop was closed"
            yield Violation(Promise.A_CLOSED_SHOP_SELLS_NOTHING, what)

    def _visits_behind(self, owner: Owner, holding: Holding, first: Invoice) -> list[Visit]:
        """A checkout opens while its buyer waits. What needs only a saved card can be made long afterwards."""
        visits = [each for each in self._evidence.deeds.tenancy.visits.get(owner, []) if each.at <= first["created"]]
        if first["total"] or first.owner is None:
            return visits[-1:]
        sold_at = (each["created"] for each in holding.subscriptions if each["created"] < first["created"])
        last_sold_at = max(sold_at, default=0)
        return [each for each in visits if each.at >= last_sold_at]

    def _judge_charge(self, owner: Owner, invoice: Invoice, charge_id: str) -> Iterator[Violation]:
        amount, percentages = self._charge(charge_id)["amount"], self._sold_with[(invoice.owner or invoice).id]
        taken = sum(fee["amount"] for fee in self._fees() if fee["charge"] == charge_id)
        if not any(abs(taken - amount * each / 100) < 1 for each in percentages):
            paid = f"{self._evidence.name(owner[0])} paid {amount} for {owner[1]} with a fee of {taken}"
            sold = " or ".join(f"{each}%" for each in sorted(percentages))
            yield Violation(Promise.FEES_ARE_AS_SOLD, f"{paid}, and it was sold with {sold}")

    def _fees(self) -> list[ApplicationFee]:
        return [
            fee for fee in self._platform.objects(ApplicationFee) if fee["account"] == self._evidence.shop.stripe.id
        ]

    def _charge(self, charge_id: str) -> Charge:
        return next(each for each in self._evidence.shop.stripe.objects(Charge) if each.id == charge_id)
