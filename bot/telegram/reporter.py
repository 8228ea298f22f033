"""Billing's `Reporter`, on the Bot API."""

from aiogram import Bot

from billing.figures.values import Figures
from billing.links import Links
from billing.ports import Reason
from billing.views import Profile
from bot.telegram.refusals import refusable
from handlers.screens.figures import digest
from handlers.screens.screen import Voice
from handlers.screens.watching import reminder
from locales import Words


class TelegramReporter:
    def __init__(self, bot: Bot, links: Links) -> None:
        self._bot = bot
        self._links = links

    @refusable(chat_not_found=Reason.NEVER_STARTED)
    async def send_digest(self, figures: Figures, to: Profile) -> None:
        await digest(Voice(Words(to.language), self._links), figures).send(self._bot, to.telegram_id)

    @refusable(chat_not_found=Reason.NEVER_STARTED)
    async def remind_of_watching(self, watched: int, unpaid: int, to: Profile) -> None:
        await reminder(Voice(Words(to.language), self._links), watched, unpaid).send(self._bot, to.telegram_id)
