"""/import, and a list of members sent as a file. Telegram keeps the file, and it is read again at each step."""

import asyncio

from aiogram import F, Router
from aiogram.filters import Command
from aiogram.fsm.context import FSMContext
from aiogram.types import Document
from aiohttp import ClientError

from billing.importing import applying, previewing
from billing.importing.previewing import WhichOffer
from billing.importing.problems import ListFault, Problem
from billing.importing.reading import Reading, read
from billing.importing.table import MOST_BYTES
from billing.ports import TryLater
from billing.selling import offers
from billing.services import Services
from billing.urgency import urgency
from handlers.buttons.lists import DropList, ImportList, ListOffer
from handlers.buttons.members import new_key
from handlers.screens import lists as screens
from handlers.screens.screen import Screen
from handlers.talk import Talk

IMPORTING = "importing a list"
DOWNLOAD_SECONDS = 60


def router() -> Router:
    router = Router()
    router.message.register(explain, Command("import", ignore_case=True), ~F.document)
    router.message.register(sent, F.document.as_("document"))
    router.callback_query.register(chose_offer, ListOffer.filter(), _is_waiting)
    router.callback_query.register(confirmed, ImportList.filter(), _is_waiting)
    router.callback_query.register(dropped, DropList.filter(), _is_waiting)
    for button in (ListOffer, ImportList, DropList):
        router.callback_query.register(stale, button.filter())
    return router


async def explain(_: object, talk: Talk, state: FSMContext) -> None:
    await state.set_state(IMPORTING)  # Or a dialog that was left open would take the file as its answer.
    await talk.say("import.how")


async def sent(_: object, document: Document, talk: Talk, state: FSMContext, services: Services) -> None:
    if (document.file_size or 0) > MOST_BYTES:
        return await talk.send(screens.problems(talk.words, [Problem(ListFault.TOO_LARGE)]))
    reading = await _read(talk, document.file_id)
    if reading.problems:
        return await talk.send(screens.problems(talk.words, reading.problems))
    if not (choices := await offers.all_of()):
        return await talk.say("import.no_offers")
    key = new_key()
    await state.set_state(IMPORTING)
    await state.set_data({"list": key, "file_id": document.file_id})
    try:
        preview = await previewing.preview(reading, None, services.now())
    except WhichOffer:
        return await talk.send(screens.which_offer(talk.voice, choices, key))
    return await talk.send(screens.preview(talk.voice, preview, key, None))


async def chose_offer(_: object, callback_data: ListOffer, file_id: str, talk: Talk, services: Services) -> None:
    offer = await offers.one(callback_data.code)
    preview = await previewing.preview(await _read(talk, file_id), offer.code, services.now())
    await talk.show(screens.preview(talk.voice, preview, callback_data.key, offer.code))


async def confirmed(
    _: object,
    callback_data: ImportList,
    file_id: str,
    talk: Talk,
    state: FSMContext,
    services: Services,
) -> None:
    await talk.acknowledge()
    try:
        preview = await previewing.preview(await _read(talk, file_id), callback_data.code, services.now())
    except WhichOffer:  # They have made a second one since.
        return await talk.show(screens.which_offer(talk.voice, await offers.all_of(), callback_data.key))
    if preview.problems or not preview.changes:
        return await talk.show(screens.preview(talk.voice, preview, callback_data.key, callback_data.code))
    await applying.accept(preview, by=talk.user_id)
    await state.clear()
    await talk.show(Screen(talk.words("import.under_way")))
    with urgency(False):
        await applying.finish(services)
    first, *posts = screens.done(talk.voice, preview)
    await talk.show(first)
    for post in posts:
        await talk.send(post)
    return None


async def dropped(_: object, talk: Talk, state: FSMContext) -> None:
    await state.clear()
    await talk.show(Screen(talk.words("import.dropped")))


async def stale(_: object, talk: Talk) -> None:
    await talk.remark("import.stale")


async def _is_waiting(
    _: object, callback_data: ListOffer | ImportList | DropList, state: FSMContext
) -> dict[str, str] | bool:
    waiting = await state.get_data()
    return waiting.get("list") == callback_data.key and {"file_id": waiting["file_id"]}


async def _read(talk: Talk, file_id: str) -> Reading:
    try:
        file = await talk.bot.download(file_id, timeout=DOWNLOAD_SECONDS)
    except (ClientError, TimeoutError):  # Their messages quote the address, which holds the token.
        raise TryLater("Telegram did not hand over the file") from None
    return await asyncio.to_thread(read, file.read() if file else b"")
