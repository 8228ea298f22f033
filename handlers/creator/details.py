"""An offer's texts and picture: see one, send a new one and save it, or clear it."""

from aiogram import F, Router
from aiogram.filters import StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message
from pydantic import BaseModel, Field

from billing.selling import offers
from billing.selling.offers import Detail
from handlers.buttons.offers import AboutDetail, AboutOffer, Choice, DetailStep, Edit, InDetailDialog
from handlers.creator.desk import Desk
from handlers.creator.dialog import Dialog
from handlers.screens import details as screens
from handlers.screens import own_bot
from handlers.talk import Talk

WRITING = "writing about an offer"


class Draft(BaseModel):
    code: str
    detail: Detail
    value: str = ""
    version: str = Field(default_factory=offers.new_code)
    """A Save button saves the version that it stands under, or nothing."""


class DetailDialog(Dialog[Draft]):
    name = WRITING
    form_type = Draft

    @property
    def key(self) -> str:
        return self.form.version


def router() -> Router:
    router = Router()
    router.callback_query.register(overview, AboutOffer.filter(F.edit == Edit.DETAILS))
    router.callback_query.register(clear, AboutDetail.filter(F.step == DetailStep.CLEAR))
    router.callback_query.register(show_or_ask, AboutDetail.filter())
    router.message.register(sent, StateFilter(WRITING))
    router.callback_query.register(decided, InDetailDialog.filter())
    return router


async def overview(_: object, callback_data: AboutOffer, talk: Talk) -> None:
    await talk.show(screens.overview(talk.voice, await offers.one(callback_data.code)))


async def show_or_ask(_: object, callback_data: AboutDetail, talk: Talk, state: FSMContext, desk: Desk) -> None:
    offer, detail = await offers.one(callback_data.code), callback_data.detail
    if callback_data.step is DetailStep.SHOW and getattr(offer.presentation, detail):
        return await talk.show(screens.present(talk.voice, offer, detail))
    if detail is Detail.PICTURE and talk.bot.id != desk.services.bot_id:
        return await talk.send(own_bot.in_own_bot(talk.voice, "details.in_own_bot", "offers"))
    await DetailDialog(desk, state, Draft(code=offer.code, detail=detail)).remember()
    return await talk.send(screens.question(talk.voice, detail))


async def clear(_: object, callback_data: AboutDetail, talk: Talk) -> None:
    """The answer is a new message, so that the old text can still be copied."""
    offer = await offers.set_detail(callback_data.code, callback_data.detail, "")
    await talk.send(screens.overview(talk.voice, offer))


async def sent(message: Message, talk: Talk, state: FSMContext, desk: Desk) -> None:
    asked = (await DetailDialog.resumed(desk, state)).form
    photo = message.photo[-1].file_id if message.photo else None
    value = photo if asked.detail is Detail.PICTURE else message.text
    if not value:
        return await talk.say("details.use_photo" if asked.detail is Detail.PICTURE else "dialog.use_text")
    if len(value) > asked.detail.longest:
        return await talk.say("details.too_long", count=len(value), most=asked.detail.longest)
    draft = Draft(code=asked.code, detail=asked.detail, value=value)
    await DetailDialog(desk, state, draft).remember()
    return await talk.send(screens.preview(talk.voice, draft.detail, value, draft.version))


async def decided(_: object, callback_data: InDetailDialog, talk: Talk, state: FSMContext, desk: Desk) -> None:
    if (dialog := await DetailDialog.behind_button(desk, state, callback_data.code)) is None:
        return await talk.remark("details.over")
    draft = dialog.form
    if callback_data.choice is Choice.SAVE:
        await offers.set_detail(draft.code, draft.detail, draft.value)
    await state.clear()
    return await talk.show(screens.overview(talk.voice, await offers.one(draft.code)))
