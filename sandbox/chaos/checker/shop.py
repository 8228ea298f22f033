"""A creator, and what they sell where."""

from dataclasses import dataclass, field

from sandbox.stripe.model.resources import Event, Subscription
from sandbox.stripe.views import AccountView, ConnectedAccount
from sandbox.telegram import Chat, Message, User
from sandbox.telegram.bots import Bot


@dataclass(frozen=True)
class Code:
    name: str
    link: str
    limit: int


@dataclass(frozen=True)
class Offer:
    name: str
    chats: tuple[Chat, ...]
    link: str
    prices: tuple[int, ...]
    """Of its plans, in cents. Any other amount was paid with its code."""
    code: Code
    trial_length: int

    @property
    def key(self) -> str:
        """What names it in links, and in Stripe's metadata."""
        return self.link.partition("=")[2]


@dataclass(eq=False)
class Shop:
    creator: User
    stripe: AccountView
    bot: Bot
    chats: list[Chat]
    offers: list[Offer] = field(default_factory=list)
    is_a_market: bool = False
    """It sells for Stars and on the web."""

    @property
    def account_id(self) -> str:
        """As in the `Stripe-Account` header, so it is empty for the key's own account."""
        return self.stripe.id if isinstance(self.stripe, ConnectedAccount) else ""

    def owns(self, event: Event) -> bool:
        return bool(event.get("account", "") == self.account_id)

    def is_out_of_reach(self, subscription: Subscription) -> bool:
        """A platform can change only the subscriptions that it made."""
        return bool(self.account_id) and subscription["application"] is None

    def may_say(self, message: Message) -> bool:
        """A creator hears through the shared bot too."""
        return message.bot is self.bot or message.chat["id"] == self.creator.id
