"""The command menus. Telegram shows a chat's own menu before everyone's, and picks by the app's language in each."""

from collections.abc import Mapping
from contextlib import suppress

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest, TelegramForbiddenError
from aiogram.types import BotCommand, BotCommandScopeAllPrivateChats, BotCommandScopeChat

from billing.platform.admission import Admission
from billing.roster import people
from billing.roster.people import Role, chosen_language
from billing.services import Services
from billing.views import Profile
from locales import Words
from locales.catalogues import DEFAULT, languages

_BUYING = "status", "receipts", "claim", "help", "terms", "paysupport", "language", "mydata"
_MANAGING = "members", "gift", "outside", "alerts", "strangers", "watch"
_SELLING = "newoffer", "offers", "promo", "policy", "connect", "hold", "team", "export"
_SETTING_UP = "doctor", "rehearse", "adopt", "unclaimed", "import"
COMMANDS = {
    Role.BUYER: _BUYING,
    Role.ASSISTANT: (*_MANAGING, *_BUYING, "cancel"),
    Role.OWNER: ("stats", *_MANAGING, *_SELLING, *_SETTING_UP, *_BUYING, "cancel"),
}
Extras = Mapping[Role, tuple[str, ...]]
"""What a platform adds."""
ENROLLING: Extras = {Role.BUYER: ("sell",)}
TENANTS: Extras = {Role.OWNER: ("stripe", "bot", "leave")}
OPERATORS: Extras = {Role.OWNER: ("platform",)}
_ANY_LANGUAGE = None
_UNREACHABLE = TelegramBadRequest, TelegramForbiddenError


def extras(services: Services, bot: Bot) -> Extras:
    platform = services.platform
    if not platform.is_on:
        return {}
    is_open = bot.id == platform.shared_bot_id and platform.admission is not Admission.INVITATION
    return {**(ENROLLING if is_open else {}), **(OPERATORS if services.creator.is_house else TENANTS)}


async def publish(bot: Bot, more: Extras) -> None:
    """An owner's menu has every command, so while theirs is current the rest of the staff's are left alone."""
    for code, words in _by_language().items():
        await bot.set_my_commands(_menu(Role.BUYER, words, more), BotCommandScopeAllPrivateChats(), code)
    if any([await _is_stale(bot, owner, more) for owner in await people.owners()]):
        for person in await people.staff():
            with suppress(*_UNREACHABLE):  # They get it when they send /start.
                await _publish_for(bot, person.telegram_id, Words(person.language), more)


async def publish_for(services: Services, bot: Bot, user_id: int, words: Words) -> None:
    """Call it when their role or their choice of language has changed."""
    await _publish_for(bot, user_id, words, extras(services, bot))


async def withdraw(bot: Bot, user_id: int | None = None) -> None:
    """One person's own menu, or everyone's."""
    scope = BotCommandScopeChat(chat_id=user_id) if user_id else BotCommandScopeAllPrivateChats()
    for code in _by_language():
        await bot.delete_my_commands(scope, code)


async def _publish_for(bot: Bot, user_id: int, words: Words, more: Extras) -> None:
    role, chat = await people.role_of(user_id), BotCommandScopeChat(chat_id=user_id)
    own = await _own_menus(user_id, role, words, more)
    for code in _by_language():
        if code in own:
            await bot.set_my_commands(own[code], chat, code)
        else:
            await bot.delete_my_commands(chat, code)


async def _own_menus(user_id: int, role: Role, words: Words, more: Extras) -> dict[str | None, list[BotCommand]]:
    if await chosen_language(user_id):
        return {_ANY_LANGUAGE: _menu(role, words, more)}
    return {} if role is Role.BUYER else {code: _menu(role, each, more) for code, each in _by_language().items()}


async def _is_stale(bot: Bot, owner: Profile, more: Extras) -> bool:
    """Judged by the menu in the language that they read."""
    words = Words(owner.language)
    own = await _own_menus(owner.telegram_id, Role.OWNER, words, more)
    code = words.language if words.language in own else _ANY_LANGUAGE
    try:
        shown = await bot.get_my_commands(BotCommandScopeChat(chat_id=owner.telegram_id), code)
    except _UNREACHABLE:
        return False
    return [each.model_dump() for each in shown] != [each.model_dump() for each in own[code]]


def _by_language() -> dict[str | None, Words]:
    return {_ANY_LANGUAGE if each == DEFAULT else each: Words(each) for each in sorted(languages())}


def _menu(role: Role, words: Words, more: Extras) -> list[BotCommand]:
    commands = *COMMANDS[role], *more.get(role, ())
    return [BotCommand(command=command, description=words.plain(f"command.{command}")) for command in commands]
