"""What one buyer holds in one offer. Where an order's fate is unknown, it has a least and a most."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from sandbox.chaos.checker.orders import NEVER, Ask, Order
from sandbox.stripe.model.resources import Charge, Invoice, Subscription


class Kind(Enum):
    SUBSCRIPTION = auto()
    DEFERRAL = auto()
    """An invoice for nothing, which puts a charge off: for a trial, a gift or a change of plan."""
    PURCHASE = auto()
    """A pass or a lifetime."""
    GIFT = auto()
    OUTSIDE = auto()
    IMPORTED = auto()
    """Paid outside, by someone who is invited to subscribe."""


@dataclass(frozen=True, eq=False)
class Period:
    """Time that was paid for or given."""

    kind: Kind
    start: int
    end: int
    settled_at: int
    invoice: Invoice | None = None
    charge: Charge | None = None
    lost_at: int = NEVER
    """When it was refunded, disputed by someone who went on to win, or cut short."""
    surely_lost: bool = True

    @property
    def charged(self) -> bool:
        """The money was taken, and is the creator's to give back."""
        charge = self.charge
        return charge is not None and not (charge["refunded"] or (charge.dispute and charge.dispute.holds_funds))

    @property
    def endless(self) -> bool:
        return self.end >= NEVER


@dataclass
class Holding:
    subscriptions: list[Subscription] = field(default_factory=list)
    invoices: list[Invoice] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    """Those that surely stand, in the order in which they were settled."""
    lost: list[Period] = field(default_factory=list)
    reversed: bool = False
    """A bank reversed a debit on the newest subscription that was paid."""

    @property
    def owed(self) -> list[Invoice]:
        payable = (each for each in self.invoices if each["status"] in ("open", "uncollectible"))
        return [invoice for invoice in payable if not (forgiven(invoice) or invoice.processing)]

    @property
    def running(self) -> list[Subscription]:
        return [each for each in self.subscriptions if not each.ended and each["status"] != "incomplete"]

    @property
    def processing(self) -> bool:
        return any(invoice.processing for invoice in self.invoices)

    @property
    def awaits_payment(self) -> bool:
        """One is on its way, and the creator has not ended the membership since it was asked for."""
        cut_at = max((order.asked_at for order in self.orders if order.cuts), default=0)
        return any(invoice.processing and invoice["created"] > cut_at for invoice in self.invoices)

    @property
    def history(self) -> list[Period]:
        return self.periods + self.lost

    @property
    def charges(self) -> list[Charge]:
        return [period.charge for period in self.periods if period.charge]

    @property
    def paid_until(self) -> int:
        return max((period.end for period in self.periods), default=0)

    @property
    def last_paid_at(self) -> int:
        return max((period.settled_at for period in self.history), default=0)

    @property
    def unconfirmed(self) -> list[Order]:
        """The orders that may have given time."""
        return [order for order in self.orders if order.gives and not order.confirmed]

    @property
    def may_last_until(self) -> int:
        maybe_lost = [period.end for period in self.lost if not period.surely_lost]
        if not (maybe_lost or self.unconfirmed):
            return self.paid_until
        start = max([self.paid_until, *maybe_lost, *(order.over_at for order in self.unconfirmed)])
        return start + sum(order.length for order in self.orders)

    @property
    def forfeited(self) -> bool:
        """Their last payment was taken back or cut short, so no grace follows whatever time is left."""
        payments = [period for period in self.periods if period.kind not in (Kind.GIFT, Kind.DEFERRAL)]
        payments += [period for period in self.lost if period.invoice or not self.subscriptions]
        last = max(payments, key=lambda period: period.settled_at, default=None)
        if last is None or last not in self.lost or not last.surely_lost or self.unconfirmed:
            return False
        return all(subscription["created"] < last.lost_at for subscription in self.subscriptions)

    def covers(self, now: int, *kinds: Kind) -> bool:
        return any(each.start <= now < each.end and (not kinds or each.kind in kinds) for each in self.periods)

    def add_up(self, bought: list[Period]) -> None:
        given = [_given(order) for order in self.orders if order.gives and order.confirmed]
        for period in sorted(given + bought, key=lambda period: (period.settled_at, period.kind is Kind.DEFERRAL)):
            cuts = [order for order in self.orders if _may_take(order, period)]
            if period.lost_at < period.end:
                self.lost.append(period)
            elif cuts:
                sure = [cut for cut in cuts if cut.confirmed and period.settled_at < cut.asked_at]
                placed = self._in_its_place(period) or period
                self.lost.append(replace(placed, lost_at=(sure or cuts)[0].over_at, surely_lost=bool(sure)))
            elif standing := self._in_its_place(period):
                self.periods.append(standing)

    def _in_its_place(self, period: Period) -> Period | None:
        """A gift waits for the time that is held, and whatever waited for time that was taken back moves up."""
        waited = any(period.settled_at <= min(each.lost_at, each.end) for each in self.lost)
        start = max(period.start, self.paid_until)
        match period.kind:
            case _ if period.endless:
                return period
            case Kind.DEFERRAL if any(each.end > period.start for each in self.lost):
                return None
            case Kind.GIFT:
                return replace(period, start=start, end=start + period.end - period.start)
            case Kind.OUTSIDE:
                return replace(period, start=start)
            case Kind.PURCHASE if waited:
                sooner = max(period.start - max(period.settled_at, self.paid_until), 0)
                return replace(period, start=period.start - sooner, end=period.end - sooner)
        return period


def forgiven(invoice: Invoice) -> bool:
    return bool(invoice["status_details"] == {"uncollectible": {"reason": "user_forgiven"}})


def _may_take(order: Order, period: Period) -> bool:
    """Taking back an outside payment whose time is over only corrects the record."""
    undoes = order.ask is Ask.UNDO and not period.invoice and (period.kind is Kind.GIFT or order.asked_at < period.end)
    return (order.cuts or undoes) and period.settled_at <= order.over_at


def _given(order: Order) -> Period:
    kind = {Ask.GIFT: Kind.GIFT, Ask.OUTSIDE: Kind.OUTSIDE, Ask.IMPORT: Kind.IMPORTED}[order.ask]
    return Period(kind, order.asked_at, min(order.asked_at + order.length, NEVER), order.asked_at)
