"""An offer's public page: what it shows, and going on from it to the checkout."""

from dataclasses import dataclass
from enum import StrEnum

from billing.errors import Denied
from billing.links import Grant, Purpose
from billing.records.database import atomic
from billing.roster import emails
from billing.selling import arrivals, offers
from billing.selling.arrivals import Link, Pitch
from billing.services import Services
from billing.storefront import limits, placeholders
from billing.storefront.values import Act, ShopRefusal


@dataclass(frozen=True)
class Window:
    pitch: Pitch
    closed: StrEnum | None = None
    """Why nobody can buy here just now."""


async def look(services: Services, link: Link) -> Window:
    """It writes nothing, and asks nothing of Stripe or Telegram."""
    try:
        return Window(await _pitch(services, link))
    except Denied as denied:
        return Window(Pitch(await offers.one(link.offer_code)), denied.why)


@atomic
async def go_on(services: Services, link: Link, typed: str, language: str, network: str, plan_id: int | None) -> str:
    """Gives a link to the checkout, which is where Stripe first hears of them."""
    await _pitch(services, link)
    address, now = address_in(typed), services.now()
    await limits.count(Act.START, link.offer_code, network, address, now)
    offer, placeholder_id = await offers.own(link.offer_code), placeholders.new_id()
    membership = await placeholders.make(offer, placeholder_id, address, language, now)
    await arrivals.arrive(link, placeholder_id, now)
    grant = Grant(Purpose.CHECKOUT, offer.code, placeholder_id, membership.link_serial)
    return services.links.signed(grant, now, web=1, lang=language, plan=plan_id)


def address_in(typed: str) -> str:
    if address := emails.deliverable(typed):
        return address
    raise Denied(ShopRefusal.BAD_ADDRESS)


async def _pitch(services: Services, link: Link) -> Pitch:
    pitch = await arrivals.to_anyone(link, services.now())
    if services.mailer is None:
        raise Denied(ShopRefusal.NO_MAIL)
    return pitch
