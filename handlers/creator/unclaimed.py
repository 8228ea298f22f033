"""/unclaimed: who has yet to claim an adopted subscription, and their links."""

from functools import partial

from aiogram import F, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import BufferedInputFile

from billing.adopting import unclaimed
from billing.adopting.values import Tie
from billing.figures.spreadsheet import Separator
from billing.services import Services
from handlers.buttons.adopting import AboutAdoptee, AboutClaimLinks, LinksStep, ListAdoptees
from handlers.creator.exporting import UPLOAD_SECONDS
from handlers.screens import adoptees as screens
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(search, Command("unclaimed", ignore_case=True, magic=F.args))
    router.message.register(show_list, Command("unclaimed", ignore_case=True))
    router.callback_query.register(show_list, ListAdoptees.filter())
    router.callback_query.register(replace_link, AboutAdoptee.filter(F.replace))
    router.callback_query.register(show, AboutAdoptee.filter())
    router.callback_query.register(send_links, AboutClaimLinks.filter(F.step == LinksStep.SEND))
    router.callback_query.register(ask_to_replace_all, AboutClaimLinks.filter(F.step == LinksStep.REPLACE))
    router.callback_query.register(replace_all, AboutClaimLinks.filter(F.step == LinksStep.REALLY_REPLACE))
    return router


async def show_list(_: object, talk: Talk, services: Services, callback_data: ListAdoptees | None = None) -> None:
    asked = callback_data or ListAdoptees()
    skip, totals = asked.skip or 0, {tie: await unclaimed.count(tie) for tie in Tie}
    page = await unclaimed.page(Tie.DUPLICATE if asked.duplicates else Tie.UNCLAIMED, skip, screens.PAGE)
    if asked.duplicates:
        screen = screens.duplicates(talk.voice, page, skip, totals)
    else:
        screen = screens.unclaimed(talk.voice, page, skip, totals, mail=services.mailer is not None)
    await (talk.send if asked.skip is None else talk.show)(screen)


async def search(_: object, command: CommandObject, talk: Talk) -> None:
    matches = await unclaimed.search((command.args or "").strip(), screens.PAGE + 1)
    await talk.send(screens.found(talk.voice, matches))


async def show(_: object, callback_data: AboutAdoptee, talk: Talk) -> None:
    await talk.send(screens.card(talk.voice, await unclaimed.one(callback_data.id)))


async def replace_link(_: object, callback_data: AboutAdoptee, talk: Talk) -> None:
    adoptee = await unclaimed.replace_link(callback_data.id)
    await talk.show(screens.card(talk.voice, adoptee, talk.words("unclaimed.replaced")))


async def send_links(_: object, talk: Talk, services: Services) -> None:
    """With commas in every language, since it is for a mailing service."""
    await talk.acknowledge()
    content, rows = await unclaimed.sheet(Separator.COMMA, partial(screens.link_to, services.links))
    if not rows:
        return await talk.say("unclaimed.none")
    file = BufferedInputFile(content, f"claim-links-{services.now().date()}.csv")
    caption = talk.words("unclaimed.file", count=rows)
    await talk.bot.send_document(talk.user_id, file, caption=caption, request_timeout=UPLOAD_SECONDS)
    return None


async def ask_to_replace_all(_: object, talk: Talk) -> None:
    await talk.show(screens.confirm_replacing(talk.voice))


async def replace_all(_: object, talk: Talk) -> None:
    await unclaimed.replace_all_links()
    await talk.show(screens.all_replaced(talk.voice))
