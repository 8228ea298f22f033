"""The account page, which a member reaches by a link in their email."""

from dataclasses import dataclass

from billing.errors import Denied, Why
from billing.links import Grant, Purpose
from billing.memberships import requests
from billing.records.database import atomic
from billing.records.lookups import person_with
from billing.records.models import LinkRequest, Membership, Person, WebPurchase
from billing.roster import receipts
from billing.roster.receipts import Receipt
from billing.rules.claims import Verdict
from billing.rules.state import Standing
from billing.services import Services
from billing.showing import membership_view
from billing.storefront import enclosures, limits, window
from billing.storefront.values import Act, Enclosures, ShopRefusal
from billing.views import MembershipView

MOST_LINKS = 3
"""For one request. An address can have bought for several people."""


@dataclass(frozen=True)
class AccountView:
    membership: MembershipView
    receipts: list[Receipt]
    claim_link: str | None
    card_link: str
    checkout_link: str


async def holder_of(grant: Grant) -> int:
    """Their id. A placeholder's link goes on working for whoever took its purchase over."""
    taken_over = WebPurchase.filter(membership__person_id=person_with(grant.telegram_id), verdict=Verdict.CONTINUES)
    purchase = await taken_over.select_related("claimant").first()
    person = purchase.claimant if purchase else await Person.get_or_none(telegram_id=grant.telegram_id)
    if person is None or person.email is None or enclosures.serial_of(person.email) != grant.serial:
        raise Denied(Why.BAD_LINK)
    return int(person.telegram_id)


async def look(services: Services, offer_code: str, holder_id: int) -> AccountView:
    services.throttle.count(holder_id, services.now())
    view = await requests.membership_in(offer_code, holder_id)
    membership = await Membership.get(id=view.id)

    def page(purpose: Purpose) -> str:
        grant = Grant(purpose, offer_code, holder_id, membership.link_serial)
        return services.links.signed(grant, services.now(), web=1, lang=view.member.language)

    return AccountView(
        membership=view,
        receipts=receipts.newest_first(await receipts.of(holder_id, offer_code, on_the_web=True)),
        claim_link=await enclosures.claim_link(services, membership),
        card_link=page(Purpose.CARD),
        checkout_link=page(Purpose.CHECKOUT) if view.member.on_telegram else services.links.storefront(offer_code),
    )


@atomic
async def ask_for_link(services: Services, offer_code: str, typed: str, network: str) -> None:
    """Whether the address is a member's is found out later, so that not even the time taken tells."""
    if services.mailer is None:
        raise Denied(ShopRefusal.NO_MAIL)
    address, now = window.address_in(typed), services.now()
    await limits.count(Act.ASK_FOR_LINK, offer_code, network, address, now)
    await LinkRequest.create(offer_code=offer_code, address=address, lane=f"links:{services.creator.id}", due_at=now)
    services.work_arrived.set()


async def send_link(services: Services, request: LinkRequest) -> None:
    theirs = Membership.filter(offer__code=request.offer_code, person__email__iexact=request.address)
    found = [
        each
        for each in await theirs.exclude(standing=Standing.PENDING).order_by("-id").select_related("person")
        if enclosures.pays_by_card(each)
    ]
    for membership in [each for each in found if each.standing is not Standing.ENDED][:MOST_LINKS] or found[:1]:
        links = Enclosures(
            claim=await enclosures.claim_link(services, membership),
            account=await enclosures.account_link(services, membership),
        )
        if services.mailer and membership.person.email:
            await services.mailer.send_links(await membership_view(membership.id), membership.person.email, links)
    await atomic(request.delete)()
