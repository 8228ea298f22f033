"""Starting a rehearsal, taking on its second account, and stopping it. A creator has one at a time."""

from billing.door import chats
from billing.errors import Denied, Why
from billing.memberships.store import labels_for
from billing.ports import Refused
from billing.records import walls
from billing.records.database import atomic, change
from billing.records.models import Chat, Cover, Installation, Membership, Offer, Person, Rehearsal, StarPayment
from billing.rehearsal import clearing
from billing.rehearsal.sighting import AT_REST, view_of
from billing.rehearsal.values import SOURCE, Finale, RehearsalRefusal, RehearsalView
from billing.roster import people
from billing.rules.seats import Presence
from billing.selling import offers
from billing.selling.offer_views import OfferView
from billing.services import Services
from billing.tokens import is_token, new_token
from billing.work.due import wake
from billing.work.lease import buyer_lane, holding


async def under_way() -> RehearsalView | None:
    rehearsal = await Rehearsal.get_or_none(lane=_lane())
    return await view_of(rehearsal) if rehearsal else None


async def candidates() -> list[OfferView]:
    """The offers that have a renewal to fail, on a card in Telegram."""
    if (await Installation.get()).live:
        raise Denied(RehearsalRefusal.LIVE_KEYS)
    renewing = [offer for offer in await offers.all_of() if offer.is_open and offer.subscriptions]
    if found := [offer for offer in renewing if offer.ways.takes_cards]:
        return found
    raise Denied(RehearsalRefusal.STARS_ONLY if renewing else RehearsalRefusal.NO_SUBSCRIPTION)


async def inspected(services: Services, code: str) -> OfferView:
    """The offer, with the bot's rights as Telegram has them now."""
    if code not in [offer.code for offer in await candidates()]:
        raise Denied(Why.NOT_FOUND)
    for chat in await _chats_of(await offers.own(code)):
        await chats.check(services, chat.telegram_id)
    return await offers.one(code)


async def start(services: Services, code: str, by: int) -> RehearsalView:
    """Gives the one that is under way, if there is one."""
    offer, lane = await offers.own(code), _lane()
    async with holding(services, lane):
        if running := await under_way():
            return running
        now, owner = services.now(), await Person.get(telegram_id=by)
        clock_id = await services.test_clocks.create("Doorkeep rehearsal", now)
        rehearsal = await atomic(Rehearsal.create)(
            lane=lane, offer=offer, owner=owner, token=new_token(), clock_id=clock_id, waiting_since=now, due_at=now
        )
        return await view_of(rehearsal)


async def stop(services: Services, rehearsal_id: int) -> bool:
    """Says whether it was still under way."""
    async with holding(services, _lane()):
        rows = Rehearsal.filter(id=rehearsal_id, lane=_lane())
        await wake(rows, services.now())
        await rows.filter(finale=None).update(finale=Finale.STOPPED, waiting_since=services.now())
        return await rows.exists()


async def take_part(services: Services, token: str, telegram_id: int) -> str:
    """The first suitable account to open the link becomes the guest. Gives the offer's code."""
    person = await Person.get(telegram_id=telegram_id)
    async with holding(services, (await _open_to(person, token)).lane):
        rehearsal = await _open_to(person, token)
        offer = await Offer.get(id=rehearsal.offer_id)
        if rehearsal.guest_id is None:
            services.throttle.count(telegram_id, services.now())
            async with holding(services, buyer_lane(offer.creator_id, person.id)):
                await _require_outsider(services, offer, person)
                labels = labels_for(services, offer.code) | {"telegram_id": str(telegram_id)}
                customer_id = await services.test_clocks.add_customer(
                    rehearsal.clock_id, people.profile_of(person), labels
                )
                await _cast(services, rehearsal, offer, person, customer_id)
        return offer.code


async def _open_to(person: Person, token: str) -> Rehearsal:
    rehearsal = await Rehearsal.get_or_none(token=token, finale=None) if is_token(token) else None
    if rehearsal is None or rehearsal.guest_id not in (None, person.id):
        raise Denied(RehearsalRefusal.DEAD_LINK)
    return rehearsal


async def _require_outsider(services: Services, offer: Offer, person: Person) -> None:
    """An earlier test membership of this offer that is over makes way, with our ban."""
    if await people.role_of(person.telegram_id) is not people.Role.BUYER:
        raise Denied(RehearsalRefusal.ON_THE_TEAM)
    theirs = await Membership.filter(person=person)
    if any(each.standing not in AT_REST or each.debit_pending for each in theirs):
        raise Denied(RehearsalRefusal.IS_MEMBER)
    earlier = next((each for each in theirs if each.offer_id == offer.id), None)
    if earlier:
        if await StarPayment.exists(membership_id=earlier.id):
            raise Denied(RehearsalRefusal.REAL_STARS)
        await clearing.vacate(services, earlier)
    for chat in await _chats_of(offer):
        await _require_outside(services, chat, person)
    if earlier:
        await clearing.erase(services, earlier)


async def _require_outside(services: Services, chat: Chat, person: Person) -> None:
    match await services.door.presence(chat.telegram_id, person.telegram_id):
        case Refused():
            raise Denied(Why.CANNOT_ADMIT)
        case Presence.BANNED:
            raise Denied(RehearsalRefusal.IS_BANNED)
        case Presence.INSIDE if await services.door.is_run_by(chat.telegram_id, person.telegram_id):
            raise Denied(RehearsalRefusal.IS_ADMIN)
        case Presence.INSIDE:
            raise Denied(RehearsalRefusal.IS_INSIDE)


@atomic
async def _cast(services: Services, rehearsal: Rehearsal, offer: Offer, person: Person, customer_id: str) -> None:
    await change(await offers.membership_in(offer, person), stripe_customer_id=customer_id, source=SOURCE)
    await change(rehearsal, guest_id=person.id)
    await wake(Rehearsal.filter(id=rehearsal.id), services.now())


async def _chats_of(offer: Offer) -> list[Chat]:
    return [cover.chat for cover in await Cover.filter(offer=offer).order_by("id").select_related("chat")]


def _lane() -> str:
    return f"rehearsal:{walls.creator_id()}"
