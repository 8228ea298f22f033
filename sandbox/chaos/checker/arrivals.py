"""Who is being moved in, and how far that has got. A step that got no answer may have been taken."""

from dataclasses import dataclass, field

from sandbox.chaos.checker.orders import NEVER
from sandbox.stripe.model.resources import Subscription


@dataclass(eq=False)
class Arrival:
    buyer_id: int
    offer: str
    subscription: Subscription | None = None
    """What the creator sold them in Stripe. With none, they are on a list."""
    out_of_reach: bool = False
    confirmed_at: int = NEVER

    @property
    def confirmed(self) -> bool:
        return self.confirmed_at < NEVER

    @property
    def followed(self) -> bool:
        sold = self.subscription
        unusual = sold is not None and (sold["collection_method"] == "send_invoice" or len(sold.all_items) > 1)
        return unusual or self.out_of_reach


@dataclass
class Arrivals:
    """They all come into one offer."""

    all: list[Arrival] = field(default_factory=list)
    may_be_on: bool = False
    """The creator has asked for watching to end, and was not refused."""
    turned_on_at: int = NEVER

    @property
    def customers(self) -> dict[str, int]:
        """The creator's own, each with its buyer's Telegram id."""
        return {each.subscription["customer"]: each.buyer_id for each in self.all if each.subscription}

    def of(self, buyer_id: int, offer: str) -> Arrival | None:
        return next((each for each in self.all if (each.buyer_id, each.offer) == (buyer_id, offer)), None)

    def is_adopted(self, subscription: Subscription | None) -> bool:
        return subscription is not None and any(each.subscription is subscription for each in self.all)

    def is_awaited(self, buyer_id: int) -> bool:
        return any(each.buyer_id == buyer_id and not each.confirmed for each in self.all)

    def surely_watched(self, buyer_id: int, offer: str) -> bool:
        return not self.may_be_on and self.of(buyer_id, offer) is not None

    def live_since(self, buyer_id: int, offer: str) -> int:
        """From when Doorkeep must look after them in full."""
        arrival = self.of(buyer_id, offer)
        return max(arrival.confirmed_at, self.turned_on_at) if arrival else 0
