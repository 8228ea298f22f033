"""The rehearsal's `Prompter`, on the Bot API."""

from aiogram import Bot

from billing.links import Links
from billing.rehearsal.values import Report
from billing.views import Profile
from bot.telegram.messenger import to_a_person
from handlers.screens import rehearsal as screens
from handlers.screens.screen import Voice
from locales import Words


class TelegramPrompter:
    def __init__(self, bot: Bot, links: Links) -> None:
        self._bot = bot
        self._links = links

    @to_a_person
    async def report(self, report: Report, to: Profile) -> None:
        await screens.report(Voice(Words(to.language), self._links), report).send(self._bot, to.telegram_id)
