"""/members: finding someone."""

from aiogram import F, Router
from aiogram.filters import Command, CommandObject, StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing.roster import finding
from handlers.buttons.members import ListMembers
from handlers.creator import gifting, member_card, outside
from handlers.creator.desk import Desk
from handlers.screens import member_list
from handlers.screens.screen import Screen
from handlers.talk import Talk
from handlers.typed.naming import Named, NamingFault, named_by, search_text

SEARCHING = "searching for a member"


def router() -> Router:
    router = Router()
    router.message.register(members, Command("members", ignore_case=True))
    router.message.register(named, StateFilter(None, SEARCHING), F.forward_origin | F.contact)
    router.message.register(named, StateFilter(SEARCHING), F.text)
    router.callback_query.register(turn_page, ListMembers.filter())
    router.include_routers(member_card.router(), gifting.router(), outside.router())
    return router


async def members(_: object, command: CommandObject, talk: Talk, state: FSMContext, desk: Desk) -> None:
    await state.set_state(SEARCHING)
    await talk.send(await _results(desk, Named(search_text(command.args or ""))))


async def named(message: Message, talk: Talk, state: FSMContext, desk: Desk) -> None:
    await state.set_state(SEARCHING)
    who = named_by(message)
    if isinstance(who, NamingFault):
        return await talk.say(who)
    if who.hidden:
        await talk.say("members.hidden", name=who.text)
    return await talk.send(await _results(desk, who))


async def turn_page(_: object, callback_data: ListMembers, talk: Talk) -> None:
    page = callback_data.model_copy(update={"text": search_text(callback_data.text)})
    await talk.show(member_list.listing(talk.voice, page, await _find(page)))


async def _results(desk: Desk, who: Named) -> Screen:
    page = ListMembers(text=who.text)
    found = await _find(page)
    if who.text and len(found.page) == 1:
        return await desk.screen(found.page[0].membership_id)
    if who.profile and not found.page:
        return Screen(desk.talk.words("members.stranger", person=who.profile))
    return member_list.listing(desk.talk.voice, page, found)


async def _find(page: ListMembers) -> finding.Found:
    return await finding.search(page.text, page.standing, page.skip, member_list.PAGE)
