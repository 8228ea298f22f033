"""Billing's `Messenger`, on the Bot API."""

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest

from billing.links import Links
from billing.messages.alert_views import GroupView
from billing.ports import Reason
from billing.views import AlertView, NoticeView, Profile
from bot.telegram.refusals import refusable
from handlers.screens.alerts import alert as alert_screen
from handlers.screens.alerts import moved
from handlers.screens.notices import notice as notice_screen
from handlers.screens.screen import Voice
from locales import Words

to_a_person = refusable(chat_not_found=Reason.NEVER_STARTED)


class TelegramMessenger:
    def __init__(self, bot: Bot, links: Links) -> None:
        self._bot = bot
        self._links = links

    @to_a_person
    async def send_notice(self, notice: NoticeView) -> None:
        member = notice.membership.member
        await notice_screen(Voice(Words(member.language), self._links), notice).send(self._bot, member.telegram_id)

    @to_a_person
    async def show_alert(self, alert: AlertView | GroupView, to: Profile, message_id: int | None) -> int:
        screen = alert_screen(Voice(Words(to.language), self._links), alert)
        if message_id is None:
            return await screen.send(self._bot, to.telegram_id)
        await screen.replace(self._bot, to.telegram_id, message_id)
        return message_id

    @to_a_person
    async def withdraw_alert(self, to: Profile, message_id: int) -> None:
        try:
            await self._bot.delete_message(to.telegram_id, message_id)
        except TelegramBadRequest:  # After 48 hours a message can only be rewritten.
            await moved(Voice(Words(to.language), self._links)).replace(self._bot, to.telegram_id, message_id)
