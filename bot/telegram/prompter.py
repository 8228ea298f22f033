"""The rehearsal's `Prompter`, on the Bot API."""

from billing.rehearsal.values import Report
from billing.views import Profile
from bot.telegram.speaker import Speaker, to_a_person
from handlers.screens import rehearsal as screens


class TelegramPrompter(Speaker):
    @to_a_person
    async def report(self, report: Report, to: Profile) -> None:
        await screens.report(self._voice_for(to), report).send(self._bot, to.telegram_id)
