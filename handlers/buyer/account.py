"""/receipts and /mydata."""

from functools import partial

from aiogram import F, Router
from aiogram.filters import Command
from aiogram.fsm.context import FSMContext
from aiogram.types import BufferedInputFile

from billing.platform.reception import Caller
from billing.privacy import copying, erasing
from billing.roster import receipts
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


async def show_receipts(_: object, talk: Talk, caller: Caller, callback_data: ShowReceipts | None = None) -> None:
    """A list turns its own pages, and takes no other message's place."""
    asked = callback_data or ShowReceipts()
    theirs = await caller.wherever_known(partial(receipts.of, talk.user_id, asked.code))
    screen = screens.receipts(talk.voice, receipts.newest_first(theirs), asked)
    await (talk.send if asked.skip is None else talk.show)(screen)


async def my_data(_: object, talk: Talk) -> None:
    await talk.show(screens.my_data(talk.voice))


async def send_copy(_: object, talk: Talk, services: Services, caller: Caller) -> None:
    """One document for each creator who holds any."""
    services.throttle.count(talk.user_id, services.now())
    for number, content in enumerate(await caller.all_round(partial(copying.document, talk.user_id)), start=1):
        document = BufferedInputFile(content, "my-data.json" if number == 1 else f"my-data-{number}.json")
        await talk.bot.send_document(talk.user_id, document, caption=talk.words("mydata.copy"))


async def ask_to_erase(_: object, talk: Talk, caller: Caller) -> None:
    obstacle = await erasing.obstacle_among(caller, talk.user_id)
    await talk.show(screens.not_erased(talk.voice, obstacle) if obstacle else screens.confirm_erasure(talk.voice))


async def erase(_: object, talk: Talk, services: Services, caller: Caller, state: FSMContext) -> None:
    outcome = await erasing.erase(services, caller, talk.user_id)
    if isinstance(outcome, erasing.Obstacle):
        return await talk.show(screens.not_erased(talk.voice, outcome))
    await talk.show(Screen(talk.words(outcome)))
    await state.clear()
    return await menus.withdraw(talk.bot, talk.user_id)
