"""The command menus: one for buyers, and a longer one for each creator."""

from contextlib import suppress

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest, TelegramForbiddenError
from aiogram.types import BotCommand, BotCommandScopeAllPrivateChats, BotCommandScopeChat

from billing import people
from locales import Words

BUYER_COMMANDS = "status", "help", "terms", "paysupport"
CREATOR_COMMANDS = "newoffer", "offers", "policy", "connect", "alerts", "hold"


async def publish(bot: Bot) -> None:
    await bot.set_my_commands(_menu(Words(""), *BUYER_COMMANDS), BotCommandScopeAllPrivateChats())
    for owner in await people.owners():
        with suppress(TelegramBadRequest, TelegramForbiddenError):  # They get it when they send /start.
            await publish_for_creator(bot, owner.telegram_id, Words(owner.language))


async def publish_for_creator(bot: Bot, user_id: int, words: Words) -> None:
    menu = _menu(words, *CREATOR_COMMANDS, *BUYER_COMMANDS, "cancel")
    await bot.set_my_commands(menu, BotCommandScopeChat(chat_id=user_id))


def _menu(words: Words, *commands: str) -> list[BotCommand]:
    return [BotCommand(command=command, description=words.plain(f"command.{command}")) for command in commands]
