"""Billing's `Reporter`, on the Bot API."""

from billing.figures.values import Figures
from billing.views import Profile
from bot.telegram.speaker import Speaker, to_a_person
from handlers.screens.figures import digest
from handlers.screens.watching import reminder


class TelegramReporter(Speaker):
    @to_a_person
    async def send_digest(self, figures: Figures, to: Profile) -> None:
        await digest(self._voice_for(to), figures).send(self._bot, to.telegram_id)

    @to_a_person
    async def remind_of_watching(self, watched: int, unpaid: int, to: Profile) -> None:
        await reminder(self._voice_for(to), watched, unpaid).send(self._bot, to.telegram_id)
