"""A message with its buttons, and the voice that it is written in."""

import html
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest
from aiogram.filters.callback_data import CallbackData
from aiogram.types import CopyTextButton, InlineKeyboardButton, InlineKeyboardMarkup, WebAppInfo

from billing.links import Links
from locales import Words

Row = list[InlineKeyboardButton]
LONGEST_MESSAGE = 4096
LONGEST_CAPTION = 1024


class Screen:
    def __init__(self, *paragraphs: str, rows: Iterable[Row] = (), picture: str = "") -> None:
        self.paragraphs = list(filter(None, paragraphs))
        self.text = "\n\n".join(self.paragraphs)
        self.buttons = InlineKeyboardMarkup(inline_keyboard=[row for row in rows if row])
        self.picture = picture

    async def send(self, bot: Bot, chat_id: int) -> int:
        """What is too long for one message goes as several, and the last has the buttons."""
        if self.picture:
            with suppress(TelegramBadRequest):  # A photo's id works only for the bot that it was sent to.
                if _length(self.text) <= LONGEST_CAPTION:
                    sent = await bot.send_photo(chat_id, self.picture, caption=self.text, reply_markup=self.buttons)
                    return sent.message_id
                await bot.send_photo(chat_id, self.picture)
        *earlier, last = _messages(self.paragraphs)
        for text in earlier:
            await bot.send_message(chat_id, text)
        return (await bot.send_message(chat_id, last, reply_markup=self.buttons)).message_id

    async def replace(self, bot: Bot, chat_id: int, message_id: int) -> None:
        try:
            await bot.edit_message_text(self.text, chat_id=chat_id, message_id=message_id, reply_markup=self.buttons)
        except TelegramBadRequest as error:
            if "message is not modified" not in error.message:
                raise


@dataclass(frozen=True)
class Voice:
    """One reader's words, and the kinds of button."""

    words: Words
    links: Links

    def press(self, data: CallbackData, key: str | Enum, /, **values: object) -> InlineKeyboardButton:
        return InlineKeyboardButton(text=self.words.plain(key, **values), callback_data=data.pack())

    def option(self, data: CallbackData, label: object, *, chosen: bool = False) -> InlineKeyboardButton:
        """One of several, labelled with a value such as a name, a plan or a span."""
        return self.press(data, "button.chosen" if chosen else "button.option", label=label)

    def page(self, url: str, key: str, /, **values: object) -> InlineKeyboardButton:
        return InlineKeyboardButton(text=self.words.plain(key, **values), web_app=WebAppInfo(url=url))

    def link(self, url: str, key: str, /, **values: object) -> InlineKeyboardButton:
        return InlineKeyboardButton(text=self.words.plain(key, **values), url=url)

    def copy(self, url: str) -> InlineKeyboardButton:
        return InlineKeyboardButton(text=self.words.plain("button.copy_link"), copy_text=CopyTextButton(text=url))


def _messages(paragraphs: list[str]) -> list[str]:
    messages = paragraphs[:1]
    for paragraph in paragraphs[1:]:
        if _length(joined := f"{messages[-1]}\n\n{paragraph}") <= LONGEST_MESSAGE:
            messages[-1] = joined
        else:
            messages.append(paragraph)
    return messages


def _length(markup: str) -> int:
    """As Telegram counts at its strictest: without the tags, in UTF-16 units."""
    return len(html.unescape(re.sub("<[^>]*>", "", markup)).encode("utf-16-le")) // 2
