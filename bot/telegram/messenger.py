"""Billing's `Messenger` and `Office`, on the Bot API: each picks a screen, and sends it in its reader's language."""

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest

from billing.adopting.values import AdopteeView, AdoptionView, Stage
from billing.figures.values import Figures
from billing.links import Links
from billing.messages.alert_views import GroupView
from billing.platform.values import CreatorView
from billing.ports import Reason
from billing.rehearsal.values import Report
from billing.views import AlertView, NoticeView, Profile
from bot.telegram.refusals import refusable
from handlers import menus
from handlers.creator import exporting
from handlers.screens import adoptees, adopting, alerts, notices, overseeing, rehearsal, stripe_account, watching
from handlers.screens.figures import digest
from handlers.screens.screen import Voice
from handlers.talk import Talk
from locales import Words

to_a_person = refusable(chat_not_found=Reason.NEVER_STARTED)


class TelegramMessenger:
    def __init__(self, bot: Bot, links: Links) -> None:
        self._bot = bot
        self._links = links

    @to_a_person
    async def send_notice(self, notice: NoticeView) -> None:
        member = notice.membership.member
        await notices.notice(self._voice_for(member), notice).send(self._bot, member.telegram_id)

    def _voice_for(self, reader: Profile) -> Voice:
        return Voice(Words(reader.language), self._links)


class TelegramOffice(TelegramMessenger):
    @to_a_person
    async def show_alert(self, alert: AlertView | GroupView, to: Profile, message_id: int | None) -> int:
        screen = alerts.alert(self._voice_for(to), alert)
        if message_id is None:
            return await screen.send(self._bot, to.telegram_id)
        await screen.replace(self._bot, to.telegram_id, message_id)
        return message_id

    @to_a_person
    async def withdraw_alert(self, to: Profile, message_id: int) -> None:
        try:
            await self._bot.delete_message(to.telegram_id, message_id)
        except TelegramBadRequest:  # After 48 hours a message can only be rewritten.
            await alerts.moved(self._voice_for(to)).replace(self._bot, to.telegram_id, message_id)

    @to_a_person
    async def send_digest(self, figures: Figures, to: Profile) -> None:
        await digest(self._voice_for(to), figures).send(self._bot, to.telegram_id)

    @to_a_person
    async def remind_of_watching(self, watched: int, unpaid: int, to: Profile) -> None:
        await watching.reminder(self._voice_for(to), watched, unpaid).send(self._bot, to.telegram_id)

    @to_a_person
    async def tell_of_adoption(self, adoption: AdoptionView, to: Profile) -> None:
        screen = adopting.report if adoption.stage is Stage.DONE else adopting.preview
        await screen(self._voice_for(to), adoption).send(self._bot, to.telegram_id)

    @to_a_person
    async def tell_of_adoptee(self, adoptee: AdopteeView, to: Profile) -> None:
        await adoptees.news(self._voice_for(to), adoptee).send(self._bot, to.telegram_id)

    @to_a_person
    async def tell_of_rehearsal(self, report: Report, to: Profile) -> None:
        await rehearsal.report(self._voice_for(to), report).send(self._bot, to.telegram_id)

    @to_a_person
    async def tell_of_account(self, creator: CreatorView, to: Profile, *, as_operator: bool) -> None:
        screen = overseeing.account_news if as_operator else stripe_account.account_ready
        await screen(self._voice_for(to), creator).send(self._bot, to.telegram_id)

    @to_a_person
    async def see_off(self, creator: CreatorView, to: Profile) -> None:
        talk = Talk(self._bot, to.telegram_id, self._voice_for(to), pressed=None)
        sent = await exporting.send_files(talk, creator, exporting.usual_separator(talk.words), "final")
        await talk.say("leave.done.with_export" if sent else "leave.done")
        await menus.withdraw(self._bot, to.telegram_id)
