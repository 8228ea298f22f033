"""Who is in a chat and who is asking to be. Every change passes through here, and the bots are told from here."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from sandbox.telegram.accounts import Account
from sandbox.telegram.bots import Bot
from sandbox.telegram.chat_members import BANNED, CREATOR, LEFT, MEMBER, MUTED, MUTED_AND_AWAY, ChatMember, change_json
from sandbox.telegram.invites import SUBSCRIPTION_PERIOD, InviteLink, JoinRequest
from sandbox.telegram.network import Network
from sandbox.telegram.rights import INVITE
from sandbox.telegram.wire import Json

if TYPE_CHECKING:
    from sandbox.telegram.chats import Chat


class Move(NamedTuple):
    chat: Chat
    account: Account
    old: ChatMember
    new: ChatMember
    by: Account


class Roster:
    def __init__(self, network: Network, chat: Chat, owner: Account) -> None:
        self.requests: dict[Account, JoinRequest] = {}
        self.ever_asked: set[Account] = set()
        self.bots: list[Bot] = []
        """Those that are in the chat or once were."""
        self._network = network
        self._chat = chat
        self._members = {owner: CREATOR}
        self._joined_through: dict[Account, InviteLink] = {}
        self._before_ban: dict[Account, tuple[ChatMember, datetime]] = {}

    def of(self, account: Account) -> ChatMember:
        member = self._members.get(account, LEFT)
        return LEFT if member.until and member.until <= self._network.clock.now() else member

    def as_read(self, account: Account) -> ChatMember:
        """What getChatMember says, which may lag behind a ban."""
        if account in self._before_ban:
            member, banned_at = self._before_ban[account]
            if self._network.clock.now() < banned_at + self._network.switches.stale_reads_after_ban:
                return member
        return self.of(account)

    def has_seen(self, account: Account) -> bool:
        return account in self._members

    def inside(self) -> list[Account]:
        return [account for account in self._members if self.of(account).inside]

    def place(self, account: Account, member: ChatMember) -> None:
        """Make a change without telling the bots."""
        if isinstance(account, Bot) and not self.has_seen(account):
            self.bots.append(account)
        self._members[account] = member
        if member != LEFT:
            self.requests.pop(account, None)
        if member.inside:
            self._before_ban.pop(account, None)
        elif link := self._joined_through.pop(account, None):
            link.inside.discard(account.id)

    def change(self, account: Account, new: ChatMember, *, by: Account, link: InviteLink | None = None) -> None:
        if (old := self.of(account)) != new:
            self.place(account, new)
            for bot in self.bots:
                self._announce_change(bot, account, old, by, link)
            for listener in self._network.move_listeners:
                listener(Move(self._chat, account, old, new, by))

    def ban(self, account: Account, *, by: Account, ban: ChatMember = BANNED) -> None:
        if (old := self.of(account)).inside:
            self._before_ban[account] = old, self._network.clock.now()
        self.change(account, LEFT if self._chat.kind == "group" else ban, by=by)

    def admit(self, account: Account, *, by: Account, link: InviteLink | None = None) -> None:
        paid_until = self._network.clock.now() + SUBSCRIPTION_PERIOD if link and link.stars else None
        new = MUTED if self.of(account) == MUTED_AND_AWAY else replace(MEMBER, until=paid_until)
        self.change(account, new, by=by, link=link)
        if link:
            link.inside.add(account.id)
            self._joined_through[account] = link

    def leave(self, account: Account) -> None:
        self.change(account, MUTED_AND_AWAY if self.of(account) == MUTED else LEFT, by=account)

    def approve(self, account: Account, *, by: Account) -> None:
        self.admit(account, by=by, link=self.requests[account].link)

    def ask(self, account: Account, link: InviteLink) -> None:
        network = self._network
        if account in self.requests and not network.switches.repeated_requests_are_announced:
            return
        entitled = [bot for bot in self.bots if INVITE in self.of(bot).rights]
        self.requests[account] = JoinRequest(link, network.clock.now(), entitled)
        self.ever_asked.add(account)
        for bot in entitled:
            bot.meet(account)
            bot.updates.emit("chat_join_request", self._request_json(bot, account, link))

    def _request_json(self, bot: Bot, account: Account, link: InviteLink) -> Json:
        return {
            "chat": self._chat.to_json(),
            "from": account.to_json(),
            "user_chat_id": account.id,
            "date": self._network.clock.unix(),
            "invite_link": link.to_json(bot),
        }

    def _announce_change(
        self, bot: Bot, account: Account, old: ChatMember, by: Account, link: InviteLink | None
    ) -> None:
        switches = self._network.switches
        change = change_json(
            account, old, self.of(account), by=by, chat=self._chat.to_json(), at=self._network.clock.now()
        )
        if link and switches.chat_member_names_link:
            change["invite_link"] = link.to_json(bot)
        if account is bot:
            bot.meet(by)
            bot.updates.emit("my_chat_member", change)
        elif self.of(bot).is_admin and switches.chat_member_updates:
            bot.meet(account, by)
            bot.updates.emit("chat_member", change)
