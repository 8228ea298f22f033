"""/receipts and /mydata."""

from aiogram import F, Router
from aiogram.filters import Command
from aiogram.fsm.context import FSMContext
from aiogram.types import BufferedInputFile

from billing import receipts
from billing.privacy import copying, erasing
from billing.services import Services
from handlers import menus
from handlers.buttons.account import AboutMyData, DataStep, ShowReceipts
from handlers.screens import account as screens
from handlers.screens.screen import Screen
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(show_receipts, Command("receipts", ignore_case=True))
    router.callback_query.register(show_receipts, ShowReceipts.filter())
    router.message.register(my_data, Command("mydata", ignore_case=True))
    router.callback_query.register(my_data, AboutMyData.filter(F.step == DataStep.SHOW))
    router.callback_query.register(send_copy, AboutMyData.filter(F.step == DataStep.GET))
    router.callback_query.register(ask_to_erase, AboutMyData.filter(F.step == DataStep.ERASE))
    router.callback_query.register(erase, AboutMyData.filter(F.step == DataStep.REALLY_ERASE))
    return router


async def show_receipts(_: object, talk: Talk, callback_data: ShowReceipts | None = None) -> None:
    """A list turns its own pages, and takes no other message's place."""
    asked = callback_data or ShowReceipts()
    screen = screens.receipts(talk.voice, await receipts.of(talk.user_id, asked.code), asked)
    await (talk.send if asked.skip is None else talk.show)(screen)


async def my_data(_: object, talk: Talk) -> None:
    await talk.show(screens.my_data(talk.voice))


async def send_copy(_: object, talk: Talk, services: Services) -> None:
    services.throttle.count(talk.user_id, services.now())
    document = BufferedInputFile(await copying.document(talk.user_id), "my-data.json")
    await talk.bot.send_document(talk.user_id, document, caption=talk.words("mydata.copy"))


async def ask_to_erase(_: object, talk: Talk) -> None:
    obstacle = await erasing.obstacle_for(talk.user_id)
    await talk.show(screens.not_erased(talk.voice, obstacle) if obstacle else screens.confirm_erasure(talk.voice))


async def erase(_: object, talk: Talk, services: Services, state: FSMContext) -> None:
    outcome = await erasing.erase(services, talk.user_id)
    if isinstance(outcome, erasing.Obstacle):
        return await talk.show(screens.not_erased(talk.voice, outcome))
    await talk.show(Screen(talk.words(outcome)))
    await state.clear()
    return await menus.publish_for(talk.bot, talk.user_id, talk.words)
