"""A member's card, and what a creator does from it."""

from datetime import timedelta
from typing import assert_never

from aiogram import F, Router
from aiogram.filters import StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing.errors import Denied
from billing.memberships import managing
from billing.roster import directory
from handlers.buttons.members import (
    AboutMember,
    AboutPayment,
    Deed,
    Do,
    Extend,
    ShowMember,
    ShowTimeline,
    TakeBack,
    Topic,
)
from handlers.creator.desk import CardRefusal, Desk
from handlers.creator.gifting import typed_span
from handlers.listening import Prompt
from handlers.screens import member_card, member_questions, timeline
from handlers.talk import Talk
from handlers.typed.spans import means

_ASKED_UNDER = {
    Deed.CANCEL_NOW: Topic.CANCEL,
    Deed.CANCEL_LATER: Topic.CANCEL,
    Deed.BAR: Topic.BAR,
    Deed.LIFT: Topic.LIFT,
}


def router() -> Router:
    router = Router()
    router.callback_query.register(open_card, ShowMember.filter())
    router.callback_query.register(back_to_card, AboutMember.filter(F.topic == Topic.CARD))
    router.callback_query.register(earlier, ShowTimeline.filter())
    router.callback_query.register(ask, AboutMember.filter(F.topic != Topic.OUTSIDE))
    router.callback_query.register(chose_payment, AboutPayment.filter())
    router.message.register(typed_time, StateFilter(Prompt.TIME))
    router.callback_query.register(extend, Extend.filter())
    router.callback_query.register(take_back, TakeBack.filter())
    router.callback_query.register(do, Do.filter())
    return router


async def open_card(_: object, callback_data: ShowMember, talk: Talk, desk: Desk) -> None:
    await talk.send(await desk.screen(callback_data.id))


async def back_to_card(_: object, callback_data: AboutMember, talk: Talk, desk: Desk) -> None:
    await talk.show(await desk.screen(callback_data.id))


async def earlier(_: object, callback_data: ShowTimeline, talk: Talk, desk: Desk) -> None:
    membership, skip = (await desk.card(callback_data.id)).membership, callback_data.skip
    events = await directory.events(membership.id, skip, timeline.PAGE + 1, timeline.NOISE)
    await talk.show(timeline.page(talk.voice, membership, events, skip))


async def ask(_: object, callback_data: AboutMember, talk: Talk, state: FSMContext, desk: Desk) -> None:
    card, topic, now = await desk.card(callback_data.id), callback_data.topic, desk.services.now()
    if topic is Topic.REFUND and not desk.is_owner:
        raise Denied(CardRefusal.OWNERS_ONLY)
    await desk.require(topic, card)
    if topic is Topic.TIME:
        await state.set_data({"id": callback_data.id})
        await state.set_state(Prompt.TIME)
    await talk.show(member_questions.about(talk.voice, topic, card, now))


async def chose_payment(_: object, callback_data: AboutPayment, talk: Talk, desk: Desk) -> None:
    card = await desk.card(callback_data.id)
    payment = desk.payment(card, callback_data.payment_id)
    if not payment.can_be_taken_back:
        raise Denied(CardRefusal.MOOT)
    await talk.show(member_questions.take_back(talk.voice, card, payment, desk.services.now()))


async def typed_time(message: Message, talk: Talk, state: FSMContext, desk: Desk) -> None:
    if means(message.text or "", "endless"):
        raise Denied(CardRefusal.ONLY_AS_A_GIFT)
    span = typed_span(message)
    card = await desk.card((await state.get_data())["id"])
    await talk.send(member_questions.time(talk.voice, card.membership, typed=span))


async def extend(_: object, callback_data: Extend, talk: Talk, desk: Desk) -> None:
    card, span = await desk.card(callback_data.id), timedelta(hours=callback_data.hours)
    if not await directory.was_carried_out(callback_data.key):
        await desk.require(Topic.TIME, card)
        await desk.require_unchanged(member_questions.time(talk.voice, card.membership, typed=span), callback_data.mark)
        await managing.give_time(desk.services, desk.order(callback_data.id, callback_data.key), span)
    await desk.report(callback_data.id, "manage.done.time")


async def take_back(_: object, callback_data: TakeBack, talk: Talk, desk: Desk) -> None:
    card = await desk.card(callback_data.id)
    payment = desk.payment(card, callback_data.payment_id)
    if payment.can_be_taken_back:  # Otherwise it is done already, or billing says why it cannot be.
        today = member_questions.take_back(talk.voice, card, payment, desk.services.now())
        await desk.require_unchanged(today, callback_data.mark)
    await managing.take_back(desk.services, desk.order(callback_data.id, callback_data.key), payment.id)
    await desk.report(
        callback_data.id, "manage.done.refund" if member_card.was_collected(payment) else "manage.done.undo"
    )


async def do(_: object, callback_data: Do, talk: Talk, desk: Desk) -> None:
    deed, order = callback_data.deed, desk.order(callback_data.id, callback_data.key)
    if (topic := _ASKED_UNDER.get(deed)) and not await directory.was_carried_out(order.key):
        card = await desk.card(callback_data.id)
        await desk.require(topic, card)
        await desk.require_unchanged(
            member_questions.about_deed(talk.voice, topic, card.membership), callback_data.mark
        )
    match deed:
        case Deed.LINK:
            if (await managing.send_link(desk.services, order)).state.unclaimed:
                return await desk.report(callback_data.id, "manage.done.claim_link")
        case Deed.CANCEL_NOW | Deed.CANCEL_LATER:
            await managing.cancel(desk.services, order, at_once=deed is Deed.CANCEL_NOW)
        case Deed.BAR:
            await managing.bar(desk.services, order)
        case Deed.LIFT:
            await managing.lift_bar(desk.services, order)
        case _:
            assert_never(deed)
    return await desk.report(callback_data.id, f"manage.done.{deed}")
