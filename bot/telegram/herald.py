"""Billing's `Herald`, on the Bot API."""

from aiogram import Bot

from billing.adopting.values import AdopteeView, AdoptionView, Stage
from billing.links import Links
from billing.views import Profile
from bot.telegram.messenger import to_a_person
from handlers.screens import adoptees, adopting
from handlers.screens.screen import Voice
from locales import Words


class TelegramHerald:
    def __init__(self, bot: Bot, links: Links) -> None:
        self._bot = bot
        self._links = links

    @to_a_person
    async def tell_of_adoption(self, adoption: AdoptionView, to: Profile) -> None:
        screen = adopting.report if adoption.stage is Stage.DONE else adopting.preview
        await screen(Voice(Words(to.language), self._links), adoption).send(self._bot, to.telegram_id)

    @to_a_person
    async def tell_of_adoptee(self, adoptee: AdopteeView, to: Profile) -> None:
        await adoptees.news(Voice(Words(to.language), self._links), adoptee).send(self._bot, to.telegram_id)
