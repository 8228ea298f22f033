"""What a market's buyers did and were answered, where the stand-ins do not show it."""

from dataclasses import dataclass, field

from sandbox.telegram.stars.subscriptions import Subscription


@dataclass(eq=False)
class Purchase:
    """One on the web, by an address that makes no other. A claim that got no answer may have been carried out."""

    address: str
    asked_at: dict[int, int] = field(default_factory=dict)
    """When each account first pressed the button that claims it."""
    tied_at: dict[int, int] = field(default_factory=dict)
    """When it was first seen to be an account's."""
    turned_away: set[int] = field(default_factory=set)
    """The accounts that were told that it is a duplicate."""

    @property
    def is_claimed(self) -> bool:
        return bool(self.tied_at or self.turned_away)


@dataclass
class MarketDeeds:
    purchases: list[Purchase] = field(default_factory=list)
    cancelled_at: dict[int, int] = field(default_factory=dict)
    """When the bot confirmed a cancellation that its member has done nothing to undo."""
    resumed_unheard: dict[Subscription, int] = field(default_factory=dict)
    """When it was resumed with no update for the bot, which can then learn of it only from a renewal."""
