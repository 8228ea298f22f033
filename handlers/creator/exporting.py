"""/export: members and payments as CSV files."""

from collections.abc import AsyncIterator
from tempfile import NamedTemporaryFile

from aiogram import Router
from aiogram.filters import Command
from aiogram.types import FSInputFile
from babel.numbers import get_decimal_symbol

from billing.figures.export import MEMBERS, Sheet, sheets_of
from billing.figures.spreadsheet import Separator
from billing.platform.values import CreatorView
from billing.services import Services
from handlers.buttons.figures import Export
from handlers.screens.screen import Screen
from handlers.talk import Talk
from locales import Words

PART_BYTES = 20_000_000
"""A part ends with the page that takes it past this. So each part is small enough to be imported."""
UPLOAD_SECONDS = 300


def router() -> Router:
    router = Router()
    router.message.register(export, Command("export", ignore_case=True))
    router.callback_query.register(export, Export.filter())
    return router


async def export(_: object, talk: Talk, services: Services, callback_data: Export | None = None) -> None:
    await talk.acknowledge()
    separator = callback_data.separator if callback_data else usual_separator(talk.words)
    if not await send_files(talk, services.creator, separator, str(services.now().date())):
        return await talk.say("export.empty")
    (other,) = set(Separator) - {separator}
    again = talk.voice.press(Export(separator=other), f"button.export.{other}")
    return await talk.send(Screen(talk.words("export.sent"), rows=[[again]]))


def usual_separator(words: Words) -> Separator:
    return Separator.SEMICOLON if get_decimal_symbol(words.language) == "," else Separator.COMMA


async def send_files(talk: Talk, creator: CreatorView, separator: Separator, edition: str) -> int:
    """Gives the number of rows."""
    sent = 0
    for sheet in sheets_of(creator):
        async for file, rows in _parts(sheet, separator, f"{sheet.name}-{edition}"):
            caption = talk.words("export.members" if sheet is MEMBERS else "export.payments", count=rows)
            await talk.bot.send_document(talk.user_id, file, caption=caption, request_timeout=UPLOAD_SECONDS)
            sent += rows
    return sent


async def _parts(sheet: Sheet, separator: Separator, name: str) -> AsyncIterator[tuple[FSInputFile, int]]:
    """Each is a whole CSV file, given with its number of rows, and is deleted when the next is asked for."""
    pages, number = sheet.pages(separator), 1
    page = await anext(pages, None)
    while page:
        with NamedTemporaryFile(prefix="doorkeep-export-") as file:
            file.write(sheet.heading(separator))
            rows = 0
            while page and (not rows or file.tell() < PART_BYTES):
                file.write(page.content)
                rows, page = rows + page.rows, await anext(pages, None)
            file.flush()
            yield FSInputFile(file.name, f"{name}-part-{number}.csv" if page or number > 1 else f"{name}.csv"), rows
        number += 1
