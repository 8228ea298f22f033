"""/bot: selling through the shared bot, or through one's own."""

import re
from dataclasses import asdict

from aiogram import F, Router
from aiogram.exceptions import TelegramBadRequest
from aiogram.filters import Command, StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import (
    KeyboardButton,
    KeyboardButtonRequestManagedBot,
    ManagedBotUpdated,
    Message,
    ReplyKeyboardMarkup,
)

from billing.errors import Denied
from billing.platform import own_bots
from billing.platform.values import OwnBot
from billing.services import Services
from handlers.buttons.platform import ShowBot, UseBot
from handlers.screens import own_bot as screens
from handlers.screens.screen import Voice
from handlers.talk import Talk
from handlers.telling import UNDELIVERED

CHOOSING, CONFIRMING = "choosing a bot", "confirming a bot"
_TOKEN = re.compile(r"(?<![0-9])[0-9]{5,16}:[A-Za-z0-9_-]{30,}")


def router() -> Router:
    router = Router()
    router.message.register(show, Command("bot", ignore_case=True))
    router.callback_query.register(show, ShowBot.filter())
    router.callback_query.register(chose, UseBot.filter())
    return router


def tokens() -> Router:
    """For anyone, since a token is a secret whoever sends it."""
    router = Router()
    router.message.register(pasted, _holds_token)
    router.message.register(not_a_token, StateFilter(CHOOSING), F.text)
    router.managed_bot.register(managed)
    return router


async def show(_: object, talk: Talk, services: Services, state: FSMContext) -> None:
    await state.set_state(CHOOSING)
    await talk.send(screens.bot(talk.voice, services.creator))
    if services.creator.bot:
        return
    if (await talk.bot.get_me()).can_manage_bots:
        request = KeyboardButtonRequestManagedBot(request_id=1, suggested_name=services.creator.name)
        button = KeyboardButton(text=talk.words.plain("button.make_bot"), request_managed_bot=request)
        await talk.set_keyboard(talk.words("bot.make"), ReplyKeyboardMarkup(keyboard=[[button]], resize_keyboard=True))
    await talk.say("bot.paste")


async def pasted(
    message: Message, token: str, talk: Talk, services: Services, state: FSMContext, is_owner: bool
) -> None:
    try:
        await message.delete()
    except UNDELIVERED:
        await talk.say("bot.not_deleted")
    if not is_owner or services.creator.is_house:
        return await talk.say("bot.keep_it_secret")
    return await _propose(talk, services, state, await own_bots.identify(services, token, talk.user_id))


async def not_a_token(_: object, talk: Talk) -> None:
    await talk.say("bot.not_a_token")


async def managed(change: ManagedBotUpdated, talk: Talk, services: Services, state: FSMContext, is_owner: bool) -> None:
    """It tells of a new bot, or of a new token for an old one. So a bot that nobody asked for is only proposed."""
    is_theirs = services.creator.bot is not None and services.creator.bot.id == change.bot_user.id
    if not is_owner or services.creator.is_house:
        return
    try:
        token = await talk.bot.get_managed_bot_token(change.bot_user.id)
        bot = await own_bots.identify(services, token, talk.user_id)
        await _propose(talk, services, state, bot, unasked=not is_theirs and await state.get_state() != CHOOSING)
    except Denied as denied:
        await talk.say(denied.why)
    except TelegramBadRequest:
        await talk.say("bot.paste")


async def chose(_: object, callback_data: UseBot, talk: Talk, services: Services, state: FSMContext) -> None:
    if callback_data.bot_id is None:
        return await (_use if callback_data.sure else _propose)(talk, services, state, None)
    waiting = await state.get_data() if await state.get_state() == CONFIRMING else {}
    if waiting.get("id") != callback_data.bot_id:
        return await talk.remark("bot.send_again")
    return await _use(talk, services, state, OwnBot(**waiting))


async def _propose(
    talk: Talk, services: Services, state: FSMContext, bot: OwnBot | None, unasked: bool = False
) -> None:
    if not (unasked or await own_bots.moving_would_disturb(services, bot)):
        return await _use(talk, services, state, bot)
    await state.set_data(asdict(bot) if bot else {})
    await state.set_state(CONFIRMING)
    return await talk.send(screens.confirm_move(talk.voice, services.creator, bot))


async def _use(talk: Talk, services: Services, state: FSMContext, bot: OwnBot | None) -> None:
    former = services.creator.bot
    await own_bots.use(services, bot)
    await state.clear()
    if bot is None:
        return await talk.set_keyboard(talk.words("bot.now_shared", bot=services.links.shared_username), None)
    if former and former.id == bot.id:
        return await talk.say("bot.new_token", bot=bot.username)
    await talk.set_keyboard(talk.words("bot.now_own", bot=bot.username), None)
    voice = Voice(talk.words, services.links.through(bot.username))
    return await talk.send(screens.in_own_bot(voice, "connect.in_own_bot", "connect"))


def _holds_token(message: Message) -> dict[str, str] | bool:
    found = _TOKEN.search(message.text or message.caption or "")
    return {"token": found[0]} if found else False
