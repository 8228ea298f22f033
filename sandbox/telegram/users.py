"""A person with a Telegram client."""

from sandbox.telegram.accounts import Account
from sandbox.telegram.bots import Bot
from sandbox.telegram.chats import Chat
from sandbox.telegram.conversations import Conversation
from sandbox.telegram.errors import NotPossible
from sandbox.telegram.network import Network
from sandbox.telegram.wire import Json, present


class User(Account, Conversation):
    """As a conversation, it is the one with the first bot."""

    def __init__(self, network: Network, id: int, first_name: str, username: str | None, language_code: str) -> None:
        Account.__init__(self, id, first_name, username)
        Conversation.__init__(self, network, self, network.bot)
        self.language_code = language_code
        """May be changed at any time. If empty, the bot is told no language."""
        self.hides_account = False
        """The privacy setting that keeps forwarded messages from linking to this account."""
        self.deleted = False
        self.in_too_many_chats = False
        self.stars = 0
        """Their balance, from which every bot is paid. May be changed at any time."""

    def at(self, bot: Bot) -> Conversation:
        return Conversation(self._network, self, bot)

    def leave(self, chat: Chat) -> None:
        if self in chat:
            chat.roster.leave(self)

    def delete_account(self) -> None:
        """The account stays in its chats, and no bot is told."""
        self.deleted = True

    def require_account(self) -> None:
        if self.deleted:
            raise NotPossible(f"{self.first_name} has deleted their account")

    def to_json(self) -> Json:
        if self.deleted:
            return {"id": self.id, "is_bot": False, "first_name": ""}
        return present(**super().to_json(), language_code=self.language_code or None)

    def chat_json(self) -> Json:
        return present(id=self.id, type="private", first_name=self.first_name, username=self.username)
