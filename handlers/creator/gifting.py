"""/gift: making a link that one person can claim, and revoking it."""

from datetime import timedelta

from aiogram import F, Router
from aiogram.filters import Command, StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing.errors import Denied
from billing.selling import gifts, offers
from billing.selling.offer_views import OfferView
from billing.services import Services
from handlers.buttons.members import AboutGift, GiftOffer, ListGifts, MakeGift, new_key
from handlers.listening import Prompt
from handlers.screens import gifts as screens
from handlers.screens.screen import Screen
from handlers.talk import Talk
from handlers.typed.spans import SpanFault, means, read_span


def router() -> Router:
    router = Router()
    router.message.register(begin, Command("gift", "gifts", ignore_case=True))
    router.callback_query.register(chose_offer, GiftOffer.filter())
    router.message.register(typed, StateFilter(Prompt.GIFT))
    router.callback_query.register(chose_length, MakeGift.filter())
    router.callback_query.register(list_gifts, ListGifts.filter())
    router.callback_query.register(revoke, AboutGift.filter(F.revoke))
    router.callback_query.register(show, AboutGift.filter())
    return router


async def begin(_: object, talk: Talk, state: FSMContext) -> None:
    match await offers.all_of():
        case []:
            await talk.say("gift.no_offers")
        case [only]:
            await _ask_length(talk, state, only)
        case several:
            await talk.send(screens.which_offer(talk.voice, several, await gifts.count_unclaimed()))


async def chose_offer(_: object, callback_data: GiftOffer, talk: Talk, state: FSMContext) -> None:
    await _ask_length(talk, state, await offers.one(callback_data.code))


async def typed(message: Message, talk: Talk, state: FSMContext, services: Services) -> None:
    hours = None if means(message.text or "", "endless") else typed_span(message) // timedelta(hours=1)
    await chose_length(message, MakeGift(hours=hours, **await state.get_data()), talk, services)
    await state.clear()


async def chose_length(_: object, callback_data: MakeGift, talk: Talk, services: Services) -> None:
    span = timedelta(hours=callback_data.hours) if callback_data.hours else None
    gift = await gifts.make(services, callback_data.code, span, by=talk.user_id, key=callback_data.key)
    await talk.show(screens.link(talk.voice, gift))


async def list_gifts(_: object, callback_data: ListGifts, talk: Talk) -> None:
    await talk.show(await _listing(talk, callback_data.skip))


async def show(_: object, callback_data: AboutGift, talk: Talk) -> None:
    await talk.show(screens.link(talk.voice, await gifts.one(callback_data.id)))


async def revoke(_: object, callback_data: AboutGift, talk: Talk, services: Services) -> None:
    await gifts.revoke(services, callback_data.id)
    await talk.show(await _listing(talk, 0, lead=talk.words("gift.revoked")))


def typed_span(message: Message) -> timedelta:
    """A length of time that can be given. The question stays open after a refusal."""
    span = read_span(message.text or "")
    if isinstance(span, SpanFault):
        raise Denied(span)
    if not timedelta() < span <= gifts.LONGEST:
        raise Denied(gifts.GiftRefusal.BAD_LENGTH)
    return span


async def _ask_length(talk: Talk, state: FSMContext, offer: OfferView) -> None:
    key = new_key()
    await state.set_data({"code": offer.code, "key": key})
    await state.set_state(Prompt.GIFT)
    await talk.show(screens.how_long(talk.voice, offer, key, await gifts.count_unclaimed()))


async def _listing(talk: Talk, skip: int, *, lead: str = "") -> Screen:
    page = await gifts.unclaimed(skip, screens.PAGE)
    return screens.listing(talk.voice, page, skip, await gifts.count_unclaimed(), lead)
