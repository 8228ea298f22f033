"""The links that only a member's own mailbox, or the browser that paid, is given."""

from billing.links import Grant, Purpose
from billing.records.lookups import get
from billing.records.models import Membership, Offer, Person, WebPurchase
from billing.rules.ledger import Basis
from billing.services import Services
from billing.tokens import digest


async def claim_link(services: Services, membership: Membership) -> str | None:
    if not (membership.unclaimed and membership.standing.owes_nothing):
        return None
    return services.links.claim((await WebPurchase.get(membership_id=membership.id)).token)


async def account_link(services: Services, membership: Membership) -> str | None:
    person, offer = await get(Person, membership.person_id), await get(Offer, membership.offer_id)
    if person.email is None or not pays_by_card(membership):
        return None
    grant = Grant(Purpose.ACCOUNT, offer.code, person.telegram_id, serial_of(person.email))
    return services.links.signed(grant, services.clock.now())


def pays_by_card(membership: Membership) -> bool:
    """Or last did."""
    return bool(membership.stripe_customer_id) and not membership.from_balance and membership.basis is not Basis.OUTSIDE


def serial_of(address: str) -> int:
    """An account link outlasts payments and cancellations, and dies with the address that it was sent to."""
    return int(digest(address.lower())[:12], 16)
