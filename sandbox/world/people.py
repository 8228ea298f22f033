"""Buyers and creators. They do only what a phone can do, and know only what Telegram and Stripe would show them."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING, Any, Self

from sandbox.stripe.views import AccountView, ConnectedAccount
from sandbox.telegram import Chat, Message, Pressed, User
from sandbox.telegram.bots import Bot
from sandbox.telegram.conversations import Conversation
from sandbox.telegram.stars.checkouts import Checkout
from sandbox.world.pages import Page

if TYPE_CHECKING:
    from sandbox.world.world import World


class Card:
    """A card that no one else in the world has."""

    def __init__(self, world: World) -> None:
        self._bank = world.stripe.bank
        digits = f"411111111111{next(world.card_serials):03}"
        doubled = (int(digit) * (1 if place % 2 else 2) for place, digit in enumerate(digits))
        self.number = digits + str(-sum(sum(divmod(value, 10)) for value in doubled) % 10)
        self.last4 = self.number[-4:]

    def declines(self, code: str = "insufficient_funds") -> None:
        self._bank.set(self.number, code)

    def needs_authentication(self) -> None:
        self._bank.set(self.number, "authentication_required")

    def is_slow(self) -> None:
        """Its payments stay processing until the bank settles them."""
        self._bank.set(self.number, "processing")

    def works(self) -> None:
        self._bank.set(self.number, None)


class Person:
    def __init__(self, world: World, user: User) -> None:
        self.world = world
        self.user = user
        self.id = user.id
        self.chat: Conversation = user

    def __repr__(self) -> str:
        return self.user.first_name

    def at(self, bot: Bot) -> Self:
        """The same person, in their chat with another bot."""
        there = copy(self)
        there.chat = self.user.at(bot)
        return there

    @property
    def last(self) -> Message:
        """The bot's newest message to them."""
        return self.chat.received[-1]

    @property
    def buttons(self) -> list[str]:
        return [button["text"] for row in self.last.buttons for button in row]

    def told(self, words: str) -> list[Message]:
        return [message for message in self.chat.received if words in message.text]

    async def says(self, text: str) -> str:
        self.chat.send(text)
        await self.world.settle()
        return self.last.text

    async def presses(self, label: str, message: Message | None = None, *, chat: Chat | None = None) -> Pressed:
        pressed = self.chat.press(label, message, chat=chat)
        await self.world.settle()
        return pressed

    async def opens(self, link: str) -> str:
        outcome = self.chat.open(link)
        await self.world.settle()
        return outcome

    async def opens_page(self, label: str, message: Message | None = None) -> Page:
        pressed = self.chat.press(label, message)
        return await Page(self.world, pressed.url or "", pressed.init_data).open()


class Buyer(Person):
    def __init__(self, world: World, user: User) -> None:
        super().__init__(world, user)
        self.card = Card(world)
        self.stripe: AccountView = world.stripe
        """The account that they pay."""

    def at_stripe(self, kind: str) -> list[dict[str, Any]]:
        """Their objects of a kind, such as "invoice", oldest first."""
        everyone = self.stripe.all("customer")
        customers = {each["id"] for each in everyone if each["metadata"].get("telegram_id") == str(self.id)}
        return [each for each in self.stripe.all(kind) if each["customer"] in customers]

    @property
    def payments(self) -> list[dict[str, Any]]:
        return [charge for charge in self.at_stripe("charge") if charge["status"] == "succeeded"]

    @property
    def declines(self) -> list[dict[str, Any]]:
        return [charge for charge in self.at_stripe("charge") if charge["status"] == "failed"]

    @property
    def subscription(self) -> dict[str, Any]:
        return self.at_stripe("subscription")[-1]

    @property
    def invoice(self) -> dict[str, Any]:
        return self.at_stripe("invoice")[-1]

    async def opens_checkout(self, link: str) -> Page:
        await self.opens(link)
        return await self.opens_page("Subscribe")

    async def buys(self, link: str) -> bool:
        return await (await self.opens_checkout(link)).pay(self.card.number)

    async def joins(self, link: str) -> None:
        await self.buys(link)
        await self.opens_latest_invite()

    async def opens_latest_invite(self) -> None:
        invite = self.told("Here is your way")[-1]
        for (button,) in invite.buttons:
            await self.opens(button["url"])

    async def pays_now(self) -> bool:
        return await (await self.opens_page("Pay now")).pay(None)

    async def replaces_card(self, button: str = "Use another card") -> bool:
        self.card = Card(self.world)
        return await (await self.opens_page(button)).pay(self.card.number)

    async def pays_in_stars(self, button: str = "Pay in Stars") -> Checkout:
        """The button asks for a bill."""
        await self.presses(button)
        return await self.pays_bill()

    async def pays_bill(self, bill: Message | str | None = None) -> Checkout:
        checkout = self.chat.pay(bill)
        await self.world.settle()
        return checkout

    async def joins_in_stars(self, link: str) -> None:
        await self.opens(link)
        await self.pays_in_stars("⭐")
        await self.opens_latest_invite()

    async def cancels(self) -> None:
        await self.says("/status")
        await self.presses("Cancel membership")
        await self.presses("Yes, cancel")


class Creator(Person):
    async def connects(self, chat: Chat) -> str:
        await self.says("/connect")
        self.chat.pick_chat(chat)
        await self.world.settle()
        return self.last.text

    async def sells(self, name: str, *chats: Chat, price: str = "€9", interval: str = "Monthly") -> str:
        """Make an offer of chats that are connected, and give its link."""
        await self.says("/newoffer")
        if "Which chats" in await self.says(name):
            for chat in chats:
                await self.presses(chat.title)
            await self.presses("Done")
        await self.says(price)
        await self.presses(interval)
        await self.presses("Save")
        return (await self.presses("Copy the link")).copied or ""

    async def chooses_policy(self, kind: str, offer: str = "Chess Lab") -> None:
        if "Which offer" in await self.says("/policy"):
            await self.presses(offer)
        await self.presses(kind)
        await self.presses("Save")

    async def takes_debits(self, choice: str = "once it clears") -> None:
        """On the offer that they last looked at."""
        await self.presses("Bank debits")
        await self.presses(choice)

    async def takes_stars(self, price: str = "500", ways: str = "Both", offer: str = "Chess Lab") -> None:
        """For the offer's last plan that can have such a price."""
        await self.says("/offers")
        await self.presses(offer)
        await self.presses("Cards or Stars")
        await self.presses([label for label in self.buttons if "Price in Stars" in label][-1])
        await self.says(price)
        await self.presses(ways)

    async def open_alerts(self) -> list[Message]:
        seen = len(self.chat.received)
        await self.says("/alerts")
        return [message for message in self.chat.received[seen:] if message.text.startswith("⚠️")]

    async def enrols(self) -> None:
        """On a platform that takes anyone."""
        await self.says("/sell")
        await self.presses("Become a creator")

    async def opens_stripe_account(self, *, finish: bool = True) -> ConnectedAccount:
        await self.says("/stripe")
        await self.presses("Open a Stripe account")
        await self.says("Spain")
        await self.says(f"creator{self.id}@example.com")
        account = self.world.stripe.accounts[-1]
        await self.fills_in_stripes_form(finish=finish)
        return account

    async def fills_in_stripes_form(self, *, finish: bool = True) -> None:
        form, http = (await self.presses("Go to Stripe's form")).url or "", self.world.http
        async with http.get(form, allow_redirects=False) as opened:
            back = opened.headers.get("Location")
        if back is None:
            async with http.post(form, data={"action": "finish" if finish else "later"}, allow_redirects=False) as left:
                back = left.headers["Location"]
        await self.opens(back)

    async def brings_bot(self, name: str) -> Bot:
        """Made in @BotFather, by pasting its token."""
        bot = self.world.telegram.add_bot(name, owner=self.user)
        await self.says("/bot")
        await self.says(bot.token)
        return bot
