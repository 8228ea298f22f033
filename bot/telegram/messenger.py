"""Billing's `Messenger`, on the Bot API."""

from aiogram import Bot

from billing.links import Links
from billing.ports import Reason
from billing.views import AlertView, NoticeView
from bot.telegram.refusals import refusable
from handlers.screens.alerts import alert as alert_screen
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
    async def show_alert(self, alert: AlertView, to: int, language: str, message_id: int | None) -> int:
        screen = alert_screen(Voice(Words(language), self._links), alert)
        if message_id is None:
            return await screen.send(self._bot, to)
        await screen.replace(self._bot, to, message_id)
        return message_id
