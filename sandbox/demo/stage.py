"""The world as the demo finds it: some months of history, a new offer on sale, and a buyer who has its link."""

import asyncio
import secrets
from datetime import UTC, datetime
from typing import Literal

from sandbox.demo import past
from sandbox.demo.wallet import Wallet
from sandbox.telegram import Chat, NotPossible
from sandbox.world import Buyer, Person, World

Role = Literal["buyer", "creator"]


class Stage:
    offer_link: str

    def __init__(self, world: World) -> None:
        self.id = secrets.token_hex(4)
        self.world = world
        self.buyer = world.add_buyer("Ben", username="ben")
        self.wallet = Wallet(self.buyer)
        self.regulars: list[Buyer] = []
        """Those from the months before, who are no part of the story."""
        self.ready = asyncio.Event()
        self.over = asyncio.Event()

    async def set_up(self, *, with_past: bool = False) -> None:
        world, creator = self.world, self.world.creator
        world.digests = True
        world.channel.add(world.telegram.add_user("Ana"))
        world.telegram.add_chat("Endgame Club", owner=creator.user, kind="supergroup")
        await creator.says("/start")
        if with_past:
            self.regulars = await past.live_through(world)
        await creator.connects(world.channel)
        self.offer_link = await creator.sells("Chess Lab", world.channel)
        self.ready.set()

    def person(self, role: Role) -> Person:
        return self.buyer if role == "buyer" else self.world.creator

    def chat(self, chat_id: int) -> Chat:
        for chat in self.world.telegram.chats:
            if chat.id == chat_id:
                return chat
        raise NotPossible(f"There is no chat {chat_id}")

    @property
    def blocked(self) -> bool:
        return self.buyer.user.has_blocked_bot

    @property
    def paid_up(self) -> bool:
        return self.renews_at is not None

    @property
    def renews_at(self) -> datetime | None:
        live = [each for each in self.buyer.at_stripe("subscription") if each["status"] in ("active", "trialing")]
        ends = [datetime.fromtimestamp(each["items"]["data"][0]["current_period_end"], UTC) for each in live]
        return min(ends, default=None)

    @property
    def owing(self) -> bool:
        return self.wallet.debt is not None
