"""The world as the demo finds it: a channel connected, an offer on sale, and a buyer who has its link."""

import asyncio
import secrets
from typing import Literal

from sandbox.demo.wallet import Wallet
from sandbox.telegram import Chat, NotPossible
from sandbox.world import Person, World

Role = Literal["buyer", "creator"]


class Stage:
    offer_link: str

    def __init__(self, world: World) -> None:
        self.id = secrets.token_hex(4)
        self.world = world
        self.buyer = world.add_buyer("Ben", username="ben")
        self.wallet = Wallet(self.buyer)
        self.ready = asyncio.Event()
        self.over = asyncio.Event()

    async def set_up(self) -> None:
        world, creator = self.world, self.world.creator
        world.channel.add(world.telegram.add_user("Ana"))
        world.telegram.add_chat("Endgame Club", owner=creator.user, kind="supergroup")
        await creator.says("/start")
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
        return any(each["status"] in ("active", "trialing") for each in self.buyer.at_stripe("subscription"))

    @property
    def owing(self) -> bool:
        return self.wallet.debt is not None
