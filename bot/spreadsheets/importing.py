"""The preview, the question and the import."""

import asyncio
import json
import signal
import sys
from typing import NoReturn

from rich.prompt import Confirm, IntPrompt

from billing.creators import serving
from billing.importing import applying, previewing
from billing.importing.previewing import ListOutcome, Preview, WhichOffer
from billing.importing.reading import Reading
from billing.records import database
from billing.records.models import Offer
from billing.services import Services
from bot.clock import SystemClock
from bot.errors import BadSettings, Failed, why
from bot.settings import Settings
from bot.spreadsheets.checking import problems_as_json, problems_in_words
from bot.spreadsheets.choosing import chosen_creator
from bot.terminal import ENGLISH, progress_bar
from bot.wiring import visiting
from handlers.screens import lists as screens


def run(
    settings: Settings, reading: Reading, creator: int | None, offer: str | None, *, yes: bool, as_json: bool
) -> bool:
    """Says whether the list has problems."""
    signal.signal(signal.SIGINT, _interrupt)  # asyncio's own handler would wait for a question to be answered.
    return asyncio.run(_run(settings, reading, creator, offer, yes=yes, as_json=as_json))


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt


async def _run(
    settings: Settings, reading: Reading, creator: int | None, offer: str | None, *, yes: bool, as_json: bool
) -> bool:
    may_ask = sys.stdin.isatty() and not as_json
    async with visiting(settings, SystemClock()) as shared, serving(shared, await chosen_creator(creator)) as services:
        await _finish(services)  # An earlier list may have been cut short.
        preview = await _preview(services, reading, offer, may_ask)
        if not as_json:
            print(_in_words(preview))
        go = preview.changes and not preview.problems
        if imported := bool(go and (yes or (may_ask and Confirm.ask("Import them?", default=False)))):
            await applying.accept(preview)
            await _finish(services)
    posts = [(offer, services.links.bot(offer.code)) for offer in preview.to_invite if imported]
    if as_json:
        print(json.dumps(_document(preview, imported, posts)))
    elif imported:
        print(_afterword(preview, posts))
    elif go:
        print("Nothing was imported." if may_ask else "Nothing was imported. Add --yes to import without being asked.")
    return bool(preview.problems)


async def _finish(services: Services) -> None:
    try:
        with progress_bar("Importing") as progress:
            await applying.finish(services, progress)
    except (asyncio.CancelledError, KeyboardInterrupt):
        print("The list was accepted, so `doorkeep serve` takes in the rest by itself.", file=sys.stderr)
        raise
    except database.ERRORS as error:
        raise Failed(
            f"A list is accepted, but only partly in: {why(error)}. `doorkeep serve` takes in the rest by itself."
        ) from None


async def _preview(services: Services, reading: Reading, named: str | None, may_ask: bool) -> Preview:
    offers = await Offer.all().order_by("id")
    if not offers:
        raise BadSettings(ENGLISH.plain("import.no_offers"))
    code = _named(offers, named) if named else None
    try:
        return await _looked_at(services, reading, code)
    except WhichOffer:
        if not may_ask:
            raise BadSettings(f"Say which offer these members have, with --offer:\n{_listed(offers)}") from None
    numbers = [str(number) for number in range(1, len(offers) + 1)]
    print(_listed(offers))
    chosen = IntPrompt.ask("Which offer do these members have?", choices=numbers)
    return await _looked_at(services, reading, offers[chosen - 1].code)


async def _looked_at(services: Services, reading: Reading, code: str | None) -> Preview:
    with progress_bar("Comparing") as progress:
        return await previewing.preview(reading, code, services.now(), progress)


def _named(offers: list[Offer], named: str) -> str:
    match previewing.offers_called(offers, named):
        case [only]:
            return only.code
        case several:
            problem = f"Several offers are called {named!r}" if several else f"No offer is called {named!r}"
            raise BadSettings(f"{problem}. Give --offer one of these names or codes:\n{_listed(offers)}")


def _listed(offers: list[Offer]) -> str:
    return "\n".join(f"  {number}. {offer.name!r} (code {offer.code})" for number, offer in enumerate(offers, 1))


def _in_words(preview: Preview) -> str:
    if preview.problems:
        return "\n".join(
            [*problems_in_words(preview.problems), "Nothing was imported. Correct the file and try again."]
        )
    return "\n".join(
        line.striptags() for paragraph in screens.summary(ENGLISH, preview) for line in paragraph.splitlines()
    )


def _afterword(preview: Preview, posts: list[tuple[previewing.Target, str]]) -> str:
    lines = [ENGLISH.plain("import.done", count=preview.changes)]
    if posts:
        lines.append(ENGLISH.plain("import.invite"))
    return "\n\n".join([*lines, *(ENGLISH.plain("import.post", offer=offer.name, link=link) for offer, link in posts)])


def _document(preview: Preview, imported: bool, posts: list[tuple[previewing.Target, str]]) -> dict[str, object]:
    return {
        "imported": imported,
        "counts": {outcome: preview.counts[outcome] for outcome in ListOutcome},
        "problems": problems_as_json(preview.problems),
        "posts": [
            {"offer": offer.name, "link": link, "text": ENGLISH.plain("import.post", offer=offer.name, link=link)}
            for offer, link in posts
        ],
    }
