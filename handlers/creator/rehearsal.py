"""/rehearse: the owner's side, and the link for their second account."""

from dataclasses import replace

from aiogram import Router
from aiogram.filters import Command

from billing.operations import holds
from billing.ports import TryLater
from billing.rehearsal import casting
from billing.selling import arrivals
from billing.services import Services
from billing.views import Ways
from handlers.buttons.rehearsal import ListRehearsals, Rehearse, StopRehearsal
from handlers.screens import rehearsal as screens
from handlers.screens import shopping
from handlers.start_links import StartLink
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(show, Command("rehearse", ignore_case=True))
    router.callback_query.register(show, ListRehearsals.filter())
    router.callback_query.register(start, Rehearse.filter())
    router.callback_query.register(stop, StopRehearsal.filter())
    return router


def invitations() -> Router:
    """For anyone who holds the link."""
    router = Router()
    router.message.register(take_part, StartLink(screens.LINK_PREFIX))
    return router


async def show(_: object, talk: Talk, callback_data: ListRehearsals | None = None) -> None:
    if running := await casting.under_way():
        return await talk.send(screens.status(talk.voice, running))
    skip = callback_data.skip if callback_data else 0
    screen = screens.choice(talk.voice, await casting.candidates(), skip)
    return await (talk.show if skip else talk.send)(screen)


async def start(_: object, callback_data: Rehearse, talk: Talk, services: Services) -> None:
    offer = await casting.inspected(services, callback_data.code)
    if lacking := [chat for chat in offer.chats if not (chat.can_invite and chat.can_ban)]:
        return await talk.send(screens.no_rights(talk.voice, offer, lacking))
    try:
        rehearsal = await casting.start(services, offer.code, talk.user_id)
    except TryLater as silence:
        return await talk.send(screens.no_clock(talk.voice, offer, str(silence)))
    return await talk.send(screens.status(talk.voice, rehearsal, on_hold=await holds.newest() is not None))


async def stop(_: object, callback_data: StopRehearsal, talk: Talk, services: Services) -> None:
    if await casting.stop(services, callback_data.id):
        await talk.remark("rehearsal.clearing")
    else:
        await talk.remark("rehearsal.over")


async def take_part(_: object, token: str, talk: Talk, services: Services) -> None:
    code = await casting.take_part(services, token, talk.user_id)
    pitch = await arrivals.arrive(arrivals.Link(code), talk.user_id, services.now())
    renewing = replace(pitch.offer, plans=tuple(pitch.offer.subscriptions) or pitch.offer.plans, ways=Ways.CARDS)
    await talk.send(shopping.pitch(talk.voice, replace(pitch, offer=renewing), lead=talk.words("rehearsal.guest")))
