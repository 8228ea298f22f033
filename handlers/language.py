"""/language: overriding the language that Telegram reports, and going back to it."""

from functools import partial

from aiogram import F, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery

from billing.platform.reception import Caller
from billing.roster import people
from billing.roster.people import chosen_language
from billing.services import Services
from handlers import menus
from handlers.buttons.language import ChooseLanguage
from handlers.screens.screen import Row, Screen
from handlers.talk import Talk
from locales import Words
from locales.catalogues import languages, name_of, named


def router() -> Router:
    router = Router()
    router.message.register(ask, Command("language", ignore_case=True))
    router.callback_query.register(follow_telegram, ChooseLanguage.filter(F.language.is_(None)))
    router.callback_query.register(chose, ChooseLanguage.filter(F.language.in_(languages())))
    return router


async def ask(_: object, command: CommandObject, talk: Talk, services: Services, caller: Caller) -> None:
    if language := named(command.args or ""):
        return await _switch(talk, services, caller, language, Words(language))
    chosen = await chosen_language(talk.user_id)

    def row(language: str | None, label: str) -> Row:
        return [talk.voice.option(ChooseLanguage(language=language), label, chosen=language == chosen)]

    rows = [row(each, name_of(each)) for each in sorted(languages())]
    follow = row(None, talk.words("button.follow_telegram"))
    return await talk.send(Screen(talk.words("language.choose"), rows=[*rows, follow]))


async def chose(_: object, callback_data: ChooseLanguage, talk: Talk, services: Services, caller: Caller) -> None:
    await _switch(talk, services, caller, callback_data.language, Words(callback_data.language or ""))


async def follow_telegram(pressed: CallbackQuery, talk: Talk, services: Services, caller: Caller) -> None:
    await _switch(talk, services, caller, None, Words(pressed.from_user.language_code or ""))


async def _switch(talk: Talk, services: Services, caller: Caller, choice: str | None, words: Words) -> None:
    await caller.all_round(partial(people.choose_language, talk.user_id, choice))
    await menus.publish_for(services, talk.bot, talk.user_id, words)
    await talk.show(Screen(words("language.chosen" if choice else "language.followed")))
