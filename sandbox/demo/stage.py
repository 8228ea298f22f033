"""The world as the demo finds it: some months of history, a new offer on sale, and a buyer who has its link."""

import asyncio
import secrets
from datetime import UTC, datetime
from typing import Literal

from sandbox.demo import past, purse
from sandbox.demo.wallet import Wallet
from sandbox.telegram import Chat, NotPossible
from sandbox.telegram.stars.subscriptions import Subscription
from sandbox.telegram.wire import Json
from sandbox.world import Buyer, Person, World

Role = Literal["buyer", "creator"]
Way = Literal["card", "stars", "web"]
LIVE = "active", "trialing"
MAYAS_CHOICES: dict[Way, str] = {"card": "Cards", "stars": "Both", "web": "Stars only"}
"""Under “Cards or Stars”. With the last, a card's links go by email."""


class Stage:
    offer_link: str

    def __init__(self, world: World) -> None:
        self.id = secrets.token_hex(4)
        self.world = world
        self.buyer = world.add_buyer("Ben", username="ben")
        self.buyer.user.stars = purse.TOP_UP
        self.wallet = Wallet(self.buyer)
        self.regulars: list[Buyer] = []
        """Those from the months before, who are no part of the story."""
        self.next_way: Way = "card"
        """For the world that follows this one."""
        self._chosen: Way = "card"
        self.ready = asyncio.Event()
        self.over = asyncio.Event()

    async def set_up(self, way: Way = "card", *, with_past: bool = False) -> None:
        world, creator = self.world, self.world.creator
        world.digests = True
        world.channel.add(world.telegram.add_user("Ana"))
        world.telegram.add_chat("Endgame Club", owner=creator.user, kind="supergroup")
        await creator.says("/start")
        if with_past:
            self.regulars = await past.live_through(world)
        await creator.connects(world.channel)
        self.offer_link = await creator.sells("Chess Lab", world.channel)
        await self.choose(way)
        self.ready.set()

    async def choose(self, way: Way) -> None:
        if way != self._chosen:
            await self.world.creator.takes_stars(str(purse.PRICE), MAYAS_CHOICES[way])
            self._chosen = way

    def person(self, role: Role) -> Person:
        return self.buyer if role == "buyer" else self.world.creator

    def chat(self, chat_id: int) -> Chat:
        for chat in self.world.telegram.chats:
            if chat.id == chat_id:
                return chat
        raise NotPossible(f"There is no chat {chat_id}")

    @property
    def way(self) -> Way:
        """How Ben has bought, whichever way was chosen for him."""
        if self.in_stars:
            return "stars"
        if any("?start=web_" in email.text for email in self.world.mail.emails):
            return "web"
        return "card" if self.buyer.payments else self._chosen

    @property
    def has_bought(self) -> bool:
        return bool(self.buyer.payments or self.buyer.user.charges or self.world.mail.emails)

    @property
    def in_stars(self) -> Subscription | None:
        """Ben's newest subscription, if that is in Stars."""
        newest = next(reversed(self.buyer.user.subscriptions), None)
        by_card = max((each["created"] for each in self.buyer.at_stripe("subscription")), default=0)
        return newest if newest and newest.charges[0].at.timestamp() >= by_card else None

    @property
    def unclaimed(self) -> list[Json]:
        """The running subscriptions whose customer has no Telegram account."""
        accounts, stripe = {str(user.id) for user in self.world.telegram.users}, self.world.stripe
        nobodys = {each["id"] for each in stripe.all("customer") if each["metadata"].get("telegram_id") not in accounts}
        return [each for each in stripe.all("subscription") if each["customer"] in nobodys and each["status"] in LIVE]

    @property
    def blocked(self) -> bool:
        return self.buyer.user.has_blocked_bot

    @property
    def paid_up(self) -> bool:
        return self.renews_at is not None

    @property
    def renews_at(self) -> datetime | None:
        if self.in_stars:
            return purse.paid_until(self.in_stars)
        live = [each for each in self.buyer.at_stripe("subscription") if each["status"] in LIVE]
        ends = [datetime.fromtimestamp(each["items"]["data"][0]["current_period_end"], UTC) for each in live]
        return min(ends, default=None)

    @property
    def owing(self) -> bool:
        return self.in_stars.state in ("failed", "retrying") if self.in_stars else self.wallet.debt is not None
