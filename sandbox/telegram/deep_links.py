"""What a Telegram client does with a t.me link."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal
from urllib.parse import parse_qsl, urlsplit

from sandbox.telegram.bots import Bot
from sandbox.telegram.errors import NotPossible
from sandbox.telegram.invites import LINK_PREFIX, InviteLink
from sandbox.telegram.network import Network
from sandbox.telegram.rights import INVITE, rights_from_link
from sandbox.telegram.stars.invoices import INVOICE_PREFIX
from sandbox.telegram.wire import scheme_and_host

if TYPE_CHECKING:
    from sandbox.telegram.chats import Chat
    from sandbox.telegram.users import User

Outcome = Literal[
    "started", "requested", "joined", "already_in", "invalid", "choose_chat", "added", "app", "invoice", "other"
]

START_PAYLOAD = re.compile(r"[A-Za-z0-9_-]{1,64}")


def is_deep_link(url: str) -> bool:
    return scheme_and_host(_with_scheme(url))[1] == "t.me"


def link_query(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


def linked_bot(network: Network, url: str) -> Bot | None:
    return network.bot_named(_name_in(url))


def follow(network: Network, user: User, url: str, chat: Chat | None) -> Outcome:
    if not is_deep_link(url):
        raise NotPossible(f"Not a t.me link: {url}")
    name = _name_in(url)
    if name.startswith("+"):
        link = network.links.get(LINK_PREFIX + name[1:])
        return _follow_invite(network, user, link) if link else "invalid"
    if name.startswith("$"):
        invoice = network.invoice_links.get(INVOICE_PREFIX + name[1:])
        return "invoice" if invoice and not invoice.bot.deleted else "invalid"
    if bot := network.bot_named(name):
        return "invalid" if bot.deleted else _follow_bot_link(bot, user, link_query(url), chat)
    if public := network.public_chat(name):
        return _enter(user, public, None)
    return "other"


def _name_in(url: str) -> str:
    return urlsplit(_with_scheme(url)).path.strip("/")


def _with_scheme(url: str) -> str:
    return f"https://{url}" if url.startswith("t.me/") else url


def _follow_invite(network: Network, user: User, link: InviteLink) -> Outcome:
    backed = network.switches.links_outlive_rights or INVITE in link.chat.roster.of(link.creator).rights
    if user in link.chat or (backed and link.works_at(network.clock.unix())):
        return _enter(user, link.chat, link)
    return "invalid"


def _enter(user: User, chat: Chat, link: InviteLink | None) -> Outcome:
    if user in chat:
        return "already_in"
    if chat.status(user) == "kicked":
        return "invalid"
    if link and link.creates_join_request:
        chat.roster.ask(user, link)
        return "requested"
    chat.roster.admit(user, by=user, link=link)
    return "joined"


def _follow_bot_link(bot: Bot, user: User, query: dict[str, str], chat: Chat | None) -> Outcome:
    if "startchannel" in query or "startgroup" in query:
        return _add_bot(bot, user, query, chat) if chat else "choose_chat"
    if "startapp" in query:
        return "app"
    user.at(bot).send(f"/start {_payload(query, 'start')}")
    return "started"


def _add_bot(bot: Bot, user: User, query: dict[str, str], chat: Chat) -> Outcome:
    if (chat.kind == "channel") != ("startchannel" in query) or user not in chat:
        raise NotPossible(f"This link does not offer {chat.title} to {user.first_name}")
    if rights := rights_from_link(query.get("admin", "")):
        chat.promote_bot(user, chat.rights_of(bot) | rights, bot=bot)
    elif chat.kind == "channel":
        return "invalid"
    elif bot not in chat:
        chat.roster.admit(bot, by=user)
    if chat.kind != "channel":
        bot.receive(chat.to_json(), user, f"/start@{bot.username} {_payload(query, 'startgroup')}")
    return "added"


def _payload(query: dict[str, str], name: str) -> str:
    """A client drops a payload that is too long or has other characters."""
    payload = query.get(name, "")
    return payload if START_PAYLOAD.fullmatch(payload) else ""
