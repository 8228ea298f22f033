"""What people asked the bot to give or to take away. Stripe shows none of it."""

from dataclasses import dataclass, field
from enum import Enum, auto

NEVER = 2**40


class Ask(Enum):
    GIFT = auto()
    OUTSIDE = auto()
    """To record a payment that the creator took directly."""
    IMPORT = auto()
    UNDO = auto()
    """To take back the only gift or outside payment that someone has had."""
    REFUND = auto()
    CANCEL_NOW = auto()
    BAR = auto()
    LIFT = auto()


@dataclass(eq=False)
class Order:
    """Unless it is confirmed, it was carried out at some moment between `asked_at` and `over_at`, or never."""

    ask: Ask
    buyer_id: int
    offer: str
    asked_at: int
    length: int = 0
    """Of the time that it gives. An outside payment's or an import's is counted from `asked_at`."""
    link: str | None = None
    confirmed: bool = False
    over_at: int = NEVER

    @property
    def gives(self) -> bool:
        return self.ask in (Ask.GIFT, Ask.OUTSIDE, Ask.IMPORT)

    @property
    def cuts(self) -> bool:
        return self.ask in (Ask.CANCEL_NOW, Ask.BAR)


@dataclass
class Orders:
    all: list[Order] = field(default_factory=list)
    revision: int = 0

    def place(self, order: Order) -> Order:
        self.all.append(order)
        self.revision += 1
        return order

    def confirm(self, order: Order, now: int) -> None:
        order.confirmed, order.over_at = True, now
        self.revision += 1

    def withdraw(self, order: Order) -> None:
        """The bot refused it."""
        self.all.remove(order)
        self.revision += 1

    def expire(self, asked_before: int, now: int) -> None:
        for order in self.all:
            if order.over_at == NEVER and order.asked_at < asked_before:
                order.over_at = now
                self.revision += 1

    def about(self, buyer_id: int, offer: str) -> list[Order]:
        """A bar is from every offer."""
        return [each for each in self.all if each.buyer_id == buyer_id and (each.offer == offer or each.ask is Ask.BAR)]

    def barred_since(self, buyer_id: int) -> int:
        """From a bar's confirmation until anyone asks to lift it."""
        last = self._bars_and_lifts(buyer_id)[-1:]
        return last[0].over_at if last and last[0].ask is Ask.BAR and last[0].confirmed else NEVER

    def may_be_barred(self, buyer_id: int) -> bool:
        orders = [each for each in self._bars_and_lifts(buyer_id) if each.ask is Ask.BAR or each.confirmed]
        return bool(orders) and orders[-1].ask is Ask.BAR

    def _bars_and_lifts(self, buyer_id: int) -> list[Order]:
        return [each for each in self.all if each.buyer_id == buyer_id and each.ask in (Ask.BAR, Ask.LIFT)]
