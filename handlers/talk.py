"""The bot's side of one exchange with one person."""

from contextlib import suppress
from enum import Enum

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest
from aiogram.types import CallbackQuery, ReplyKeyboardMarkup, ReplyKeyboardRemove

from handlers.screens.screen import Screen, Voice


class Talk:
    def __init__(self, bot: Bot, user_id: int, voice: Voice, pressed: CallbackQuery | None) -> None:
        self.bot = bot
        self.user_id = user_id
        self.voice = voice
        self.words = voice.words
        self._pressed = pressed
        self._unanswered = pressed

    async def say(self, key: str | Enum, /, **values: object) -> None:
        await self.send(Screen(self.words(key, **values)))

    async def send(self, screen: Screen) -> None:
        await screen.send(self.bot, self.user_id)

    async def show(self, screen: Screen) -> None:
        """In place of the message whose button was pressed, if there is one and it can still be changed."""
        if self._pressed and self._pressed.message and not screen.picture:
            with suppress(TelegramBadRequest):
                return await screen.replace(self.bot, self.user_id, self._pressed.message.message_id)
        return await self.send(screen)

    async def set_keyboard(self, text: str, keyboard: ReplyKeyboardMarkup | None) -> None:
        await self.bot.send_message(self.user_id, text, reply_markup=keyboard or ReplyKeyboardRemove())

    async def remark(self, key: str | Enum, /, **values: object) -> None:
        """A short answer: a pop-up after a button, and a message otherwise."""
        if not await self.acknowledge(self.words.plain(key, **values)):
            await self.say(key, **values)

    async def acknowledge(self, text: str | None = None) -> bool:
        """Stop the pressed button's spinner. Telegram takes one answer, and only while the press is fresh."""
        pressed, self._unanswered = self._unanswered, None
        with suppress(TelegramBadRequest):
            return bool(pressed and await self.bot.answer_callback_query(pressed.id, text, show_alert=bool(text)))
        return False
