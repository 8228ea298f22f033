"""The stand-in as a test or the demo sees it."""

from datetime import datetime

from aiohttp import web

from sandbox.clock import MovableClock
from sandbox.telegram.botfather import create_bot
from sandbox.telegram.bots import Bot
from sandbox.telegram.chats import Chat, Kind
from sandbox.telegram.network import Network
from sandbox.telegram.server import Server
from sandbox.telegram.switches import Switches
from sandbox.telegram.users import User
from sandbox.telegram.wire import Json

# Above 2**32, so that an id squeezed into 32 bits fails at once.
USER_IDS = 5_000_000_000, 8_000_000_000
CHANNEL_IDS = -1_004_000_000_000, -1_001_000_000_000
BASIC_GROUP_IDS = -6_000_000_000, -4_300_000_000


class TelegramStandIn:
    def __init__(self, clock: MovableClock, switches: Switches | None = None, seed: int = 0) -> None:
        self._network = Network(clock, switches or Switches(), seed)
        self.bot = self._network.bot
        """The first bot, which is meant wherever none is named."""
        server = Server(self._network)
        self.token_switches = self._network.token_switches
        self.star_switches = self._network.star_switches
        self.invoice_links = self._network.invoice_links
        self.app = server.app
        self.calls = server.calls
        self.faults = server.faults
        self.on_move = self._network.move_listeners.append
        self.on_message = self._network.message_listeners.append
        """Hear of each message that a bot sends or edits."""
        self.duplicate = False
        """Post each update to the webhook twice."""
        self.bot_id = self.bot.id
        self.bot_username = self.bot.username
        self.app.on_shutdown.append(self._on_shutdown)

    @property
    def switches(self) -> Switches:
        return self._network.switches

    @property
    def token(self) -> str:
        return self.bot.token

    @property
    def pending(self) -> int:
        """How many updates are not yet confirmed, among the bots that someone can be expected to answer for."""
        return sum(len(bot.updates.waiting()) for bot in self._network.bots.values() if self._is_attended(bot))

    @property
    def bots(self) -> list[Bot]:
        return list(self._network.bots.values())

    @property
    def users(self) -> list[User]:
        return list(self._network.users.values())

    @property
    def chats(self) -> list[Chat]:
        return list(self._network.chats.values())

    def add_user(
        self, first_name: str, *, username: str | None = None, language_code: str = "en", id: int | None = None
    ) -> User:
        if id and self._network.account(id):
            raise ValueError(f"There is already a user with the id {id}")
        user = User(self._network, id or self._network.unused_id(*USER_IDS), first_name, username, language_code)
        self._network.users[user.id] = user
        return user

    def add_bot(self, name: str, username: str | None = None, *, owner: User | None = None) -> Bot:
        """What /newbot does in @BotFather. Without `username`, a free one is made from the name."""
        return create_bot(self._network, name, username, owner)

    def add_other_bot(self, name: str) -> User:
        """Someone else's, which an admin can add to a chat."""
        other = self.add_user(name, username=f"{name.lower()}_bot", language_code="")
        other.is_bot = True
        return other

    def add_chat(
        self,
        title: str,
        *,
        owner: User,
        kind: Kind = "channel",
        username: str | None = None,
        linked: Chat | None = None,
    ) -> Chat:
        chat_id = self._network.unused_id(*(BASIC_GROUP_IDS if kind == "group" else CHANNEL_IDS))
        chat = self._network.chats[chat_id] = Chat(self._network, chat_id, title, kind, owner, username)
        if linked:
            chat.linked, linked.linked = linked, chat
        return chat

    def inject(self, update: Json, *, bot: Bot | None = None) -> None:
        """Queue a raw update, whatever its shape and whatever the bot has asked for."""
        (bot or self.bot).updates.put(update)

    def next_due(self) -> datetime | None:
        """When `run_due` next has something to do: a renewal, a delayed charge, or a pre-checkout query's deadline."""
        return self._network.agenda.next_due()

    def run_due(self) -> None:
        """Do everything that is due, in order, each thing stamped with its own time."""
        self._network.agenda.run_due()

    async def deliver(self) -> int:
        """Post each bot's waiting updates to its webhook, if one is set, and return how many were accepted."""
        accepted = 0
        for bot in self.bots:
            if bot.webhook and bot.updates.waiting():
                accepted += await bot.webhook.deliver(bot.updates, self._network.clock, twice=self.duplicate)
        return accepted

    async def close(self) -> None:
        self.faults.clear()
        for bot in self.bots:
            bot.updates.close()

    def _is_attended(self, bot: Bot) -> bool:
        if bot.webhook:
            return not (bot.cut_off and bot.webhook.failing)
        return not (bot.deleted or bot.cut_off) and (bot is self.bot or bot.updates.is_polled)

    async def _on_shutdown(self, app: web.Application) -> None:
        await self.close()
