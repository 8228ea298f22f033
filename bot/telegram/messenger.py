"""Billing's `Messenger`, on the Bot API."""

from aiogram.exceptions import TelegramBadRequest

from billing.messages.alert_views import GroupView
from billing.views import AlertView, NoticeView, Profile
from bot.telegram.speaker import Speaker, to_a_person
from handlers.screens.alerts import alert as alert_screen
from handlers.screens.alerts import moved
from handlers.screens.notices import notice as notice_screen


class TelegramMessenger(Speaker):
    @to_a_person
    async def send_notice(self, notice: NoticeView) -> None:
        member = notice.membership.member
        await notice_screen(self._voice_for(member), notice).send(self._bot, member.telegram_id)

    @to_a_person
    async def show_alert(self, alert: AlertView | GroupView, to: Profile, message_id: int | None) -> int:
        screen = alert_screen(self._voice_for(to), alert)
        if message_id is None:
            return await screen.send(self._bot, to.telegram_id)
        await screen.replace(self._bot, to.telegram_id, message_id)
        return message_id

    @to_a_person
    async def withdraw_alert(self, to: Profile, message_id: int) -> None:
        try:
            await self._bot.delete_message(to.telegram_id, message_id)
        except TelegramBadRequest:  # After 48 hours a message can only be rewritten.
            await moved(self._voice_for(to)).replace(self._bot, to.telegram_id, message_id)
