"""A message with its buttons, and the voice that it is written in."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest
from aiogram.filters.callback_data import CallbackData
from aiogram.types import CopyTextButton, InlineKeyboardButton, InlineKeyboardMarkup, WebAppInfo

from billing.links import Links
from locales import Words

Row = list[InlineKeyboardButton]


class Screen:
    def __init__(self, *paragraphs: str, rows: Iterable[Row] = ()) -> None:
        self.text = "\n\n".join(filter(None, paragraphs))
        self.buttons = InlineKeyboardMarkup(inline_keyboard=[row for row in rows if row])

    async def send(self, bot: Bot, chat_id: int) -> int:
        return (await bot.send_message(chat_id, self.text, reply_markup=self.buttons)).message_id

    async def replace(self, bot: Bot, chat_id: int, message_id: int) -> None:
        try:
            await bot.edit_message_text(self.text, chat_id=chat_id, message_id=message_id, reply_markup=self.buttons)
        except TelegramBadRequest as error:
            if "message is not modified" not in error.message:
                raise


@dataclass(frozen=True)
class Voice:
    """One reader's words, and the four kinds of button."""

    words: Words
    links: Links

    def press(self, data: CallbackData, key: str | Enum, /, **values: object) -> InlineKeyboardButton:
        return InlineKeyboardButton(text=self.words.plain(key, **values), callback_data=data.pack())

    def page(self, url: str, key: str, /, **values: object) -> InlineKeyboardButton:
        return InlineKeyboardButton(text=self.words.plain(key, **values), web_app=WebAppInfo(url=url))

    def link(self, url: str, key: str, /, **values: object) -> InlineKeyboardButton:
        return InlineKeyboardButton(text=self.words.plain(key, **values), url=url)

    def copy(self, url: str) -> InlineKeyboardButton:
        return InlineKeyboardButton(text=self.words.plain("button.copy_link"), copy_text=CopyTextButton(text=url))
