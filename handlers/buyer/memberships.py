"""/status, and the buttons under a membership."""

from functools import partial

from aiogram import F, Router
from aiogram.dispatcher.event.handler import CallbackType
from aiogram.filters import Command

from billing.errors import Denied, Why
from billing.memberships import requests
from billing.platform.reception import Caller
from billing.roster import people
from billing.rules.seats import Presence
from billing.selling import offers
from billing.services import Services
from handlers.buttons.memberships import AboutMembership, Ask, ChoosePlan, GiveReason
from handlers.screens import memberships as screens
from handlers.screens.next_steps import can_cancel
from handlers.screens.offers import shelf
from handlers.screens.screen import Screen
from handlers.screens.wording import about, still_billed
from handlers.talk import Talk
from handlers.telling import Office


def router() -> Router:
    router = Router()
    router.message.register(status, Command("status", ignore_case=True))
    handlers: dict[Ask, CallbackType] = {
        Ask.SHOW: show,
        Ask.CANCEL: confirm_cancel,
        Ask.REALLY_CANCEL: cancel,
        Ask.KEEP: keep,
        Ask.INVITE: invite,
        Ask.MORE_TIME: more_time,
        Ask.DROP_BACKUP: drop_backup,
        Ask.OTHER_PLANS: other_plans,
    }
    for ask, handler in handlers.items():
        router.callback_query.register(handler, AboutMembership.filter(F.ask == ask))
    router.callback_query.register(change_plan, ChoosePlan.filter(F.sure))
    router.callback_query.register(confirm_plan, ChoosePlan.filter())
    router.callback_query.register(give_reason, GiveReason.filter())
    return router


async def status(_: object, talk: Talk, caller: Caller) -> None:
    memberships = await caller.wherever_known(partial(requests.memberships_of, talk.user_id))
    for membership in memberships:
        await talk.send(screens.status(talk.voice, membership))
    if not memberships:
        await talk.send(shelf(talk.voice, talk.words("status.none"), await caller.at_each_shop(offers.on_sale)))


async def show(_: object, callback_data: AboutMembership, talk: Talk) -> None:
    await talk.show(screens.status(talk.voice, await requests.membership_in(callback_data.code, talk.user_id)))


async def confirm_cancel(_: object, callback_data: AboutMembership, talk: Talk) -> None:
    membership = await requests.membership_in(callback_data.code, talk.user_id)
    screen = screens.confirm_cancel if can_cancel(membership.state) else screens.status
    await talk.show(screen(talk.voice, membership))


async def cancel(_: object, callback_data: AboutMembership, talk: Talk, services: Services, office: Office) -> None:
    membership = await requests.cancel(services, callback_data.code, talk.user_id)
    await talk.show(screens.just_cancelled(talk.voice, membership))
    if membership.cancellation_is_stranded:
        owners = await people.owners()
        await office.say(owners, "account.cancel_by_hand", person=membership.member, offer=membership.offer_name)


async def give_reason(_: object, callback_data: GiveReason, talk: Talk) -> None:
    membership = await requests.give_reason(callback_data.code, talk.user_id, callback_data.reason)
    await talk.show(screens.status(talk.voice, membership))
    await talk.remark("status.reason_noted")


async def other_plans(_: object, callback_data: AboutMembership, talk: Talk) -> None:
    membership = await requests.membership_in(callback_data.code, talk.user_id)
    await talk.show(
        screens.other_plans(talk.voice, membership, await requests.other_plans(callback_data.code, talk.user_id))
    )


async def confirm_plan(_: object, callback_data: ChoosePlan, talk: Talk) -> None:
    membership = await requests.membership_in(callback_data.code, talk.user_id)
    plans = {plan.id: plan for plan in await requests.other_plans(callback_data.code, talk.user_id)}
    if callback_data.plan_id not in plans:
        raise Denied(Why.PLAN_GONE)
    await talk.show(screens.confirm_plan(talk.voice, membership, plans[callback_data.plan_id]))


async def change_plan(_: object, callback_data: ChoosePlan, talk: Talk, services: Services) -> None:
    membership = await requests.change_plan(services, callback_data.code, talk.user_id, callback_data.plan_id)
    await talk.show(screens.status(talk.voice, membership))


async def keep(_: object, callback_data: AboutMembership, talk: Talk, services: Services) -> None:
    await talk.show(screens.status(talk.voice, await requests.keep(services, callback_data.code, talk.user_id)))


async def more_time(_: object, callback_data: AboutMembership, talk: Talk, services: Services) -> None:
    await requests.ask_for_time(services, callback_data.code, talk.user_id)
    await talk.remark("status.time_asked")


async def drop_backup(_: object, callback_data: AboutMembership, talk: Talk, services: Services) -> None:
    await talk.show(screens.status(talk.voice, await requests.drop_backup(services, callback_data.code, talk.user_id)))


async def invite(_: object, callback_data: AboutMembership, talk: Talk, services: Services) -> None:
    """The link itself comes as a notice."""
    membership = await requests.invite_again(services, callback_data.code, talk.user_id)
    seats = membership.seats
    if barred := [seat.chat for seat in seats if seat.barred]:
        await talk.send(
            Screen(about(talk.words, "status.barred", membership, chats=barred), still_billed(talk.words, membership))
        )
    elif all(seat.presence is Presence.INSIDE for seat in seats):
        await talk.remark("status.already_in")
    elif any(seat.stuck for seat in seats):
        await talk.remark("status.no_link")
