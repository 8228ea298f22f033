"""/platform: the creators, their fees, and who may join them."""

from aiogram import F, Router
from aiogram.filters import Command, StateFilter
from aiogram.fsm.context import FSMContext
from aiogram.types import Message

from billing.platform import fees, joining, overseeing
from billing.rules.fees import HIGHEST, Fee, read_fee
from billing.services import Services
from handlers.buttons.platform import (
    AboutCreator,
    AnswerApplicant,
    InviteCreator,
    ListApplicants,
    ListCreators,
    Oversight,
    SetFee,
)
from handlers.listening import Prompt
from handlers.platform.enrolling import welcome
from handlers.screens import enrolling
from handlers.screens import overseeing as screens
from handlers.screens.screen import Screen
from handlers.talk import Talk
from handlers.telling import Office

APPLICANTS_AT_ONCE = 10


def router() -> Router:
    router = Router()
    router.message.register(overview, Command("platform", ignore_case=True))
    router.callback_query.register(overview, ListCreators.filter())
    router.callback_query.register(chose, AboutCreator.filter(F.step == Oversight.SHOW))
    router.callback_query.register(follow_usual_fee, AboutCreator.filter(F.step == Oversight.FOLLOW_USUAL_FEE))
    router.callback_query.register(ask_to_suspend, AboutCreator.filter(F.step == Oversight.SUSPEND))
    router.callback_query.register(
        suspend, AboutCreator.filter(F.step.in_({Oversight.REALLY_SUSPEND, Oversight.REINSTATE}))
    )
    router.callback_query.register(ask_for_fee, SetFee.filter())
    router.message.register(typed_fee, StateFilter(Prompt.FEE))
    router.callback_query.register(invite, InviteCreator.filter())
    router.callback_query.register(applicants, ListApplicants.filter())
    router.callback_query.register(answer, AnswerApplicant.filter())
    return router


async def overview(_: object, talk: Talk, services: Services, callback_data: ListCreators | None = None) -> None:
    totals, waiting = await overseeing.overview(services.now()), len(await joining.applicants())
    skip = callback_data.skip if callback_data else 0
    await talk.show(screens.overview(talk.voice, totals, await fees.usual(), waiting, skip))


async def chose(_: object, callback_data: AboutCreator, talk: Talk, services: Services) -> None:
    await _show(talk, services, callback_data.id)


async def ask_to_suspend(_: object, callback_data: AboutCreator, talk: Talk) -> None:
    await talk.show(screens.confirm_suspension(talk.voice, (await overseeing.one(callback_data.id))[0]))


async def suspend(_: object, callback_data: AboutCreator, talk: Talk, services: Services, office: Office) -> None:
    suspended = callback_data.step is Oversight.REALLY_SUSPEND
    if await overseeing.suspend(callback_data.id, suspended=suspended):
        _, owners = await overseeing.one(callback_data.id)
        key = "platform.suspended" if suspended else "platform.reinstated"
        await office.say(owners, key, operators=await overseeing.operators(services))
    await _show(talk, services, callback_data.id)


async def ask_for_fee(_: object, callback_data: SetFee, talk: Talk, state: FSMContext) -> None:
    await state.set_data(callback_data.model_dump())
    await state.set_state(Prompt.FEE)
    await talk.say("fee.question", most=HIGHEST)


async def typed_fee(message: Message, talk: Talk, services: Services, office: Office, state: FSMContext) -> None:
    if (fee := read_fee(message.text or "")) is None:
        return await talk.say("fee.unreadable", most=HIGHEST)
    creator_id = SetFee.model_validate(await state.get_data()).creator_id
    await state.clear()
    if creator_id:
        return await _set_own_fee(talk, services, office, creator_id, fee)
    affected = await overseeing.set_usual_fee(fee)
    await overview(message, talk, services)
    return await office.say(affected, "fee.changed", fee=fee)


async def follow_usual_fee(
    _: object, callback_data: AboutCreator, talk: Talk, services: Services, office: Office
) -> None:
    await _set_own_fee(talk, services, office, callback_data.id, None)


async def invite(_: object, talk: Talk, services: Services) -> None:
    await talk.send(enrolling.invitation(talk.voice, *await joining.invite(talk.user_id, services.now())))


async def applicants(_: object, talk: Talk) -> None:
    waiting = await joining.applicants()
    for applicant in waiting[:APPLICANTS_AT_ONCE]:
        await talk.send(enrolling.application(talk.voice, applicant))
    if not waiting:
        await talk.remark("platform.nobody_waits")


async def answer(_: object, callback_data: AnswerApplicant, talk: Talk, services: Services, office: Office) -> None:
    if callback_data.approve:
        founder = await welcome(services, office, await joining.approve(callback_data.telegram_id, services.now()))
        await talk.show(Screen(talk.words("platform.joined", person=founder)))
    else:
        applicant = await joining.decline(callback_data.telegram_id)
        await office.say([applicant], "sell.declined")
        await talk.show(Screen(talk.words("platform.declined", person=applicant)))


async def _set_own_fee(talk: Talk, services: Services, office: Office, creator_id: int, fee: Fee | None) -> None:
    await office.say(await overseeing.set_fee(creator_id, fee), "fee.changed", fee=fee or await fees.usual())
    await _show(talk, services, creator_id)


async def _show(talk: Talk, services: Services, creator_id: int) -> None:
    creator, owners = await overseeing.one(creator_id)
    totals = {each.id: figures for each, figures in (await overseeing.overview(services.now())).items()}
    await talk.show(screens.card(talk.voice, creator, owners, totals[creator_id], await fees.usual()))
