"""/status, and the buttons under a membership."""

from aiogram import F, Router
from aiogram.dispatcher.event.handler import CallbackType
from aiogram.filters import Command

from billing import offers
from billing.memberships import requests
from billing.rules.seats import Presence
from billing.services import Services
from handlers.buttons import AboutMembership, Ask
from handlers.screens import memberships as screens
from handlers.screens.offers import shelf
from handlers.talk import Talk


def router() -> Router:
    router = Router()
    router.message.register(status, Command("status", "start", ignore_case=True))
    handlers: dict[Ask, CallbackType] = {
        Ask.SHOW: show,
        Ask.CANCEL: confirm_cancel,
        Ask.REALLY_CANCEL: cancel,
        Ask.KEEP: keep,
        Ask.INVITE: invite,
        Ask.MORE_TIME: more_time,
        Ask.DROP_BACKUP: drop_backup,
    }
    for ask, handler in handlers.items():
        router.callback_query.register(handler, AboutMembership.filter(F.ask == ask))
    return router


async def status(_: object, talk: Talk) -> None:
    memberships = await requests.memberships_of(talk.user_id)
    for membership in memberships:
        await talk.send(screens.status(talk.voice, membership))
    if not memberships:
        await talk.send(shelf(talk.voice, talk.words("status.none"), await offers.on_sale()))


async def show(_: object, callback_data: AboutMembership, talk: Talk) -> None:
    await talk.show(screens.status(talk.voice, await requests.membership_in(callback_data.code, talk.user_id)))


async def confirm_cancel(_: object, callback_data: AboutMembership, talk: Talk) -> None:
    membership = await requests.membership_in(callback_data.code, talk.user_id)
    screen = screens.confirm_cancel if screens.can_cancel(membership.state) else screens.status
    await talk.show(screen(talk.voice, membership))


async def cancel(_: object, callback_data: AboutMembership, talk: Talk, services: Services) -> None:
    await talk.show(screens.status(talk.voice, await requests.cancel(services, callback_data.code, talk.user_id)))


async def keep(_: object, callback_data: AboutMembership, talk: Talk, services: Services) -> None:
    await talk.show(screens.status(talk.voice, await requests.keep(services, callback_data.code, talk.user_id)))


async def more_time(_: object, callback_data: AboutMembership, talk: Talk, services: Services) -> None:
    await requests.ask_for_time(services, callback_data.code, talk.user_id)
    await talk.remark("status.time_asked")


async def drop_backup(_: object, callback_data: AboutMembership, talk: Talk, services: Services) -> None:
    await talk.show(screens.status(talk.voice, await requests.drop_backup(services, callback_data.code, talk.user_id)))


async def invite(_: object, callback_data: AboutMembership, talk: Talk, services: Services) -> None:
    """The link itself comes as a notice."""
    seats = (await requests.invite_again(services, callback_data.code, talk.user_id)).seats
    if barred := [seat.chat for seat in seats if seat.barred]:
        await talk.say("status.barred", chats=barred)
    elif all(seat.presence is Presence.INSIDE for seat in seats):
        await talk.remark("status.already_in")
    elif any(seat.stuck for seat in seats):
        await talk.remark("status.no_link")
