"""Billing's `Herald`, on the Bot API."""

from billing.adopting.values import AdopteeView, AdoptionView, Stage
from billing.views import Profile
from bot.telegram.speaker import Speaker, to_a_person
from handlers.screens import adoptees, adopting


class TelegramHerald(Speaker):
    @to_a_person
    async def tell_of_adoption(self, adoption: AdoptionView, to: Profile) -> None:
        screen = adopting.report if adoption.stage is Stage.DONE else adopting.preview
        await screen(self._voice_for(to), adoption).send(self._bot, to.telegram_id)

    @to_a_person
    async def tell_of_adoptee(self, adoptee: AdopteeView, to: Profile) -> None:
        await adoptees.news(self._voice_for(to), adoptee).send(self._bot, to.telegram_id)
