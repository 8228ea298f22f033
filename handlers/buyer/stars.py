"""A bill in Stars. Whatever follows its payment comes as a notice."""

from aiogram import Router
from aiogram.types import LabeledPrice

from billing.rules.money import STARS
from billing.services import Services
from billing.stars import selling
from billing.stars.values import PERIOD
from billing.views import PlanView
from handlers.buttons.stars import PayInStars
from handlers.screens import stars as screens
from handlers.screens.listing import short
from handlers.talk import Talk

LONGEST_TITLE = 32


def router() -> Router:
    router = Router()
    router.callback_query.register(bill, PayInStars.filter())
    return router


async def bill(_: object, callback_data: PayInStars, talk: Talk, services: Services) -> None:
    choice = await selling.choice(services, callback_data.code, talk.user_id)
    plans = [plan for plan in choice.offer.plans if plan.term.key == callback_data.term] or choice.offer.plans
    if len(plans) > 1:
        return await talk.send(screens.choice(talk.voice, choice.offer))
    payload = selling.bill_for(services, choice.offer.code, talk.user_id, plans[0]).payload
    link = await _invoice_link(talk, choice.offer.name, plans[0], payload)
    return await talk.send(screens.bill(talk.voice, choice, plans[0], link))


async def _invoice_link(talk: Talk, offer_name: str, plan: PlanView, payload: str) -> str:
    title = short(offer_name, most=LONGEST_TITLE)
    return await talk.bot.create_invoice_link(
        title=title,
        description=talk.words.plain("stars.invoice", offer=offer_name, plan=plan),
        payload=payload,
        currency=STARS.upper(),
        prices=[LabeledPrice(label=title, amount=plan.price.amount_minor)],
        subscription_period=int(PERIOD.total_seconds()) if plan.interval else None,
    )
