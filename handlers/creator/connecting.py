"""/connect: choosing a chat with Telegram's picker."""

from aiogram import F, Router
from aiogram.filters import Command
from aiogram.fsm.context import FSMContext
from aiogram.types import (
    ChatAdministratorRights,
    ChatShared,
    KeyboardButton,
    KeyboardButtonRequestChat,
    ReplyKeyboardMarkup,
)

from billing.door import connecting
from billing.errors import Denied, Why
from billing.services import Services
from handlers.buttons.offers import ConnectAgain
from handlers.screens import own_bot
from handlers.screens.screen import Screen
from handlers.talk import Talk
from handlers.telling import Office

PICKING = "picking a chat"
CHANNEL, GROUP = 1, 2

_NO_RIGHTS = {name: False for name, field in ChatAdministratorRights.model_fields.items() if field.is_required()}
_RIGHTS = ChatAdministratorRights(**_NO_RIGHTS | {"can_invite_users": True, "can_restrict_members": True})


def router() -> Router:
    router = Router()
    router.message.register(connect, Command("connect", ignore_case=True))
    router.message.register(picked, F.chat_shared.as_("shared"))
    router.callback_query.register(check_again, ConnectAgain.filter())
    return router


async def connect(_: object, talk: Talk, services: Services, state: FSMContext) -> None:
    """The picker lists public chats too, so that the creator hears why one is refused instead of missing it."""
    if talk.bot.id != services.bot_id:
        return await talk.send(own_bot.in_own_bot(talk.voice, "connect.in_own_bot", "connect"))

    def picker(request_id: int, key: str) -> KeyboardButton:
        request = KeyboardButtonRequestChat(
            request_id=request_id,
            chat_is_channel=request_id == CHANNEL,
            user_administrator_rights=_RIGHTS,
            bot_administrator_rights=_RIGHTS,
        )
        return KeyboardButton(text=talk.words.plain(key), request_chat=request)

    buttons = [picker(CHANNEL, "button.pick_channel"), picker(GROUP, "button.pick_group")]
    await state.set_state(PICKING)
    return await talk.set_keyboard(
        talk.words("connect.pick"), ReplyKeyboardMarkup(keyboard=[buttons], resize_keyboard=True)
    )


async def picked(
    _: object, shared: ChatShared, talk: Talk, services: Services, state: FSMContext, office: Office
) -> None:
    chat = ConnectAgain(telegram_id=shared.chat_id, is_channel=shared.request_id == CHANNEL)
    try:
        await check_again(_, chat, talk, services, state, office)
    except Denied as denied:
        if denied.why not in (Why.BOT_NOT_ADMIN, Why.NO_INVITE_RIGHT, Why.NO_BAN_RIGHT):
            raise
        give = talk.voice.link(services.links.restore_rights(channel=chat.is_channel), "button.give_rights")
        await talk.send(Screen(talk.words(denied.why), rows=[[give], [talk.voice.press(chat, "button.check_again")]]))


async def check_again(
    _: object,
    callback_data: ConnectAgain,
    talk: Talk,
    services: Services,
    state: FSMContext,
    office: Office,
) -> None:
    connected = await connecting.connect(services, callback_data.telegram_id, by=talk.user_id)
    await state.clear()
    await talk.set_keyboard(talk.words("connect.done", chat=connected.chat), None)
    if connected.leaks:
        await talk.say("connect.leaks")
    await office.say(connected.taken_from, "connect.taken_over", chat=connected.chat)
