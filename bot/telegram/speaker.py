"""What the adapters that write to a person have in common."""

from aiogram import Bot

from billing.links import Links
from billing.ports import Reason
from billing.views import Profile
from bot.telegram.refusals import refusable
from handlers.screens.screen import Voice
from locales import Words

to_a_person = refusable(chat_not_found=Reason.NEVER_STARTED)


class Speaker:
    def __init__(self, bot: Bot, links: Links) -> None:
        self._bot = bot
        self._links = links

    def _voice_for(self, reader: Profile) -> Voice:
        return Voice(Words(reader.language), self._links)
