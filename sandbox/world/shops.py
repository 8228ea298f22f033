"""A creator on a platform, with something on sale."""

from dataclasses import dataclass
from typing import Self

from sandbox.stripe.views import ConnectedAccount
from sandbox.telegram import Chat
from sandbox.telegram.bots import Bot
from sandbox.world.people import Buyer, Creator


@dataclass(frozen=True)
class Shop:
    creator: Creator
    """In their chat with the shared bot."""
    stripe: ConnectedAccount
    bot: Bot
    channel: Chat
    link: str

    @classmethod
    async def opened(cls, creator: Creator, name: str, *, own_bot: bool, price: str = "€9") -> Self:
        """On a platform that takes anyone, by the steps that a newcomer takes."""
        telegram = creator.world.telegram
        await creator.enrols()
        account = await creator.opens_stripe_account()
        bot = await creator.brings_bot(name) if own_bot else telegram.bot
        channel = telegram.add_chat(name, owner=creator.user)
        await creator.at(bot).connects(channel)
        return cls(creator, account, bot, channel, await creator.sells(name, channel, price=price))

    def customer(self, buyer: Buyer) -> Buyer:
        """The same person with the same card, in their dealings with this shop."""
        there = buyer.at(self.bot)
        there.stripe = self.stripe
        return there
