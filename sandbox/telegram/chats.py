"""A channel or group, and what its human admins can do in it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, Protocol

from sandbox.telegram.accounts import Account
from sandbox.telegram.bots import Bot
from sandbox.telegram.chat_members import BANNED, LEFT, MEMBER, MUTED, administrator
from sandbox.telegram.errors import NotPossible
from sandbox.telegram.invites import InviteLink
from sandbox.telegram.messages import Message
from sandbox.telegram.network import Network
from sandbox.telegram.rights import EVERY_RIGHT, INVITE, PROMOTE, RESTRICT, Rights
from sandbox.telegram.roster import Roster
from sandbox.telegram.wire import Json, present

if TYPE_CHECKING:
    from sandbox.telegram.users import User

Kind = Literal["channel", "supergroup", "group"]


class Someone(Protocol):
    id: int


class Chat:
    def __init__(self, network: Network, id: int, title: str, kind: Kind, owner: User, username: str | None) -> None:
        self.id = id
        self.title = title
        self.kind = kind
        self.owner = owner
        self.username = username
        self.linked: Chat | None = None
        self.pinned: Json | None = None
        """The content of its pinned post, under Bot API names and in any shape."""
        self.roster = Roster(network, self, owner)
        self._network = network

    def __repr__(self) -> str:
        return f"<Chat {self.title} {self.id}: {', '.join(user.first_name for user in self.members)}>"

    def __contains__(self, someone: Someone) -> bool:
        return any(account.id == someone.id for account in self.roster.inside())

    @property
    def members(self) -> list[User]:
        users = self._network.users
        return [users[account.id] for account in self.roster.inside() if account.id in users]

    @property
    def messages(self) -> list[Message]:
        messages = (message for bot in self.roster.bots for message in bot.history[self.id])
        return sorted(messages, key=lambda message: message.at)

    @property
    def bot_rights(self) -> Rights:
        return self.rights_of(self._network.bot)

    def rights_of(self, bot: Bot) -> Rights:
        """Bot API names, such as "can_invite_users". Empty unless the bot is an admin."""
        return self.roster.of(bot).rights

    def status(self, user: User) -> str:
        return self.roster.of(user).status

    def has_request(self, user: User) -> bool:
        return user in self.roster.requests

    def add(self, user: User) -> None:
        """Seat someone who was there before the bot, so that it hears nothing."""
        if user not in self:
            self.roster.place(user, MEMBER)

    def promote(self, user: User) -> None:
        if user is not self.owner:
            self.roster.change(user, administrator(EVERY_RIGHT), by=self.owner)

    def ban(self, user: User, by: User) -> None:
        self._require(by, RESTRICT)
        if user is self.owner:
            raise NotPossible(f"The owner of {self.title} cannot be banned")
        self.roster.ban(user, by=by)

    def mute(self, user: User, by: User) -> None:
        self._require(by, RESTRICT)
        if self.kind != "supergroup" or self.roster.of(user) != MEMBER:
            raise NotPossible("Only a plain member of a supergroup can be muted")
        self.roster.change(user, MUTED, by=by)

    def unban(self, user: User, by: User) -> None:
        self._require(by, RESTRICT)
        if self.status(user) == "kicked":
            self.roster.change(user, LEFT, by=by)

    def approve(self, user: User, by: User) -> None:
        self._require(by, INVITE)
        if not self.has_request(user):
            raise NotPossible(f"{user.first_name} has not asked to join {self.title}")
        self.roster.approve(user, by=by)

    def invite_link(self, by: User, *, join_request: bool = False) -> str:
        self._require(by, INVITE)
        link = self.new_link(by)
        link.creates_join_request = join_request
        return link.url

    def paid_link(self, by: User, stars: int) -> str:
        """Whoever opens it pays Telegram, and is a member for one period."""
        if self.kind != "channel":
            raise NotPossible("Only a channel can have a subscription link")
        url = self.invite_link(by)
        self._network.links[url].stars = stars
        return url

    def bring(self, user: User, by: User) -> None:
        """An admin adds someone, which also lifts a ban."""
        self._require(by, INVITE)
        if user.is_bot and self.kind == "channel":
            raise NotPossible("A bot can join a channel only as an admin")
        if user not in self:
            self.roster.admit(user, by=by)

    def set_bot_rights(self, by: User, *, invite: bool = True, restrict: bool = True, bot: Bot | None = None) -> None:
        wanted = {right for right, given in ((INVITE, invite), (RESTRICT, restrict)) if given}
        self.promote_bot(by, self.rights_of(bot or self._network.bot) - {INVITE, RESTRICT} | wanted, bot=bot)

    def promote_bot(self, by: User, rights: Rights, *, bot: Bot | None = None) -> None:
        self._require(by, PROMOTE)
        self.roster.change(bot or self._network.bot, administrator(rights), by=by)

    def demote_bot(self, by: User, *, bot: Bot | None = None) -> None:
        self._require(by, PROMOTE)
        self.roster.change(bot or self._network.bot, MEMBER, by=by)

    def remove_bot(self, by: User, *, ban: bool = False, bot: Bot | None = None) -> None:
        self._require(by, RESTRICT)
        self.roster.change(bot or self._network.bot, BANNED if ban else LEFT, by=by)

    def new_link(self, creator: Account) -> InviteLink:
        link = InviteLink(self._network.random_code(16), self, creator)
        self._network.links[link.url] = link
        return link

    def to_json(self) -> Json:
        return present(id=self.id, type=self.kind, title=self.title, username=self.username)

    def _require(self, user: User, right: str) -> None:
        if right not in self.roster.of(user).rights:
            raise NotPossible(f"{user.first_name} lacks {right} in {self.title}")
