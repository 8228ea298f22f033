"""Billing a buyer in Stars, and agreeing to take them. Telegram waits ten seconds, so no lane is waited for."""

from dataclasses import dataclass, replace

from billing.errors import Denied, Why
from billing.memberships.store import load_state, policies_of, require_way_in, seats_of
from billing.ports import Refused
from billing.records.database import atomic, change
from billing.records.lookups import person_with
from billing.records.models import Membership, Offer, Person, Plan, Rehearsal, StarPayment, StarSubscription
from billing.rehearsal.values import RehearsalRefusal
from billing.rules.checkout import keeps_old_price
from billing.rules.ledger import Basis, DisputeState
from billing.rules.money import Money
from billing.rules.state import State
from billing.selling import offers, plans
from billing.selling.offer_views import OfferView, offer_view
from billing.services import Services
from billing.showing import plan_view
from billing.stars.values import RENEWAL_SLACK, Bill, StarRefusal
from billing.views import PlanView


@dataclass(frozen=True)
class Choice:
    offer: OfferView
    """With the plans that this person may pay for in Stars, at those prices."""
    state: State


async def choice(services: Services, offer_code: str, telegram_id: int) -> Choice:
    services.throttle.count(telegram_id, services.now())
    membership = await _note_interest(offer_code, telegram_id)
    priced = await _open_to(services, membership)
    return Choice(
        replace(await offer_view(membership.offer), plans=tuple(priced.values())), await load_state(membership)
    )


def bill_for(services: Services, offer_code: str, telegram_id: int, plan: PlanView) -> Bill:
    return Bill(services.installation_id, offer_code, telegram_id, plan.term.key)


async def vet(services: Services, payload: str, payer_id: int, stars: int) -> None:
    """Raises unless the payment may go ahead. That grants nothing: it can still fall through."""
    bill = Bill.read(payload, services.installation_id)
    if bill is None:
        raise Denied(StarRefusal.NOT_TAKEN)
    if bill.telegram_id != payer_id:
        raise Denied(StarRefusal.FORWARDED)
    theirs = Membership.filter(offer__code=bill.offer_code, person_id=person_with(payer_id))
    if (membership := await theirs.select_related("offer").first()) is None:
        raise Denied(StarRefusal.NOT_TAKEN)
    if await StarPayment.exists(payload=payload):
        return await _vet_renewal(services, membership, payload)
    plan = (await _open_to(services, membership, bill.term_key)).get(bill.term_key)
    if plan is None or plan.price.amount_minor != stars:
        raise Denied(StarRefusal.PRICE_CHANGED)
    return None


async def _vet_renewal(services: Services, membership: Membership, payload: str) -> None:
    """Telegram may ask before a renewal too, and that looks like a bill being paid again."""
    soon = services.now() + RENEWAL_SLACK
    if not await StarSubscription.exists(payload=payload, ended_at=None, renews_at__lt=soon):
        raise Denied(StarRefusal.USED)
    await _require_seats(services, membership, keeping=membership.standing.entitles)


@atomic
async def _note_interest(offer_code: str, telegram_id: int) -> Membership:
    offer = await Offer.get_or_none(code=offer_code)
    if offer is None:
        raise Denied(Why.NOT_FOUND)
    membership = await offers.membership_in(offer, await Person.get(telegram_id=telegram_id))
    await change(membership, billed_in_stars=membership.billed_in_stars or offer.ways.takes_stars)
    membership.offer = offer
    return membership


async def _open_to(services: Services, membership: Membership, wanted: str | None = None) -> dict[str, PlanView]:
    """By the key of each one's term. Beside a healthy subscription only a lifetime is sold, which replaces it."""
    offer, state = membership.offer, await load_state(membership)
    _require_free_to_buy(state)
    if await Rehearsal.exists(guest_id=membership.person_id):
        raise Denied(RehearsalRefusal.REAL_STARS)
    if await StarPayment.exists(membership_id=membership.id, placed=False):
        raise Denied(StarRefusal.ON_ITS_WAY)
    offered = await plans.offered_to(offer, membership, services.now()) if offer.ways.takes_stars else []
    priced = {each.term.key: view for each in offered if (view := _priced(services, offer, each, state))}
    if not priced:
        raise Denied(StarRefusal.NOT_TAKEN)
    if _is_subscribed(state):
        priced = {key: plan for key, plan in priced.items() if not (plan.interval or plan.days)}
        if not priced or wanted not in (None, *priced):
            raise Denied(StarRefusal.SUBSCRIBED)
    await _require_seats(services, membership, keeping=state.recovery is not None and state.standing.entitles)
    return priced


def _priced(services: Services, offer: Offer, plan: Plan, state: State) -> PlanView | None:
    """A subscriber's own price is held as it is by card."""
    view = plan_view(offer, plan)
    if view.stars is None:
        return None
    is_held = state.from_balance and keeps_old_price(state, policies_of(offer).on(plan.interval), services.now())
    prices: list[Money] = [view.stars, *([state.own_price] if is_held and plan.interval and state.own_price else [])]
    return view.at(min(prices, key=lambda price: price.amount_minor))


def _require_free_to_buy(state: State) -> None:
    for why, applies in (
        (StarRefusal.SUBSCRIBED, state.endless),
        (StarRefusal.ON_ITS_WAY, state.debit_pending),
        (Why.FOLLOWED, state.followed and state.renews),
        (Why.PAYS_OUTSIDE, state.basis is Basis.OUTSIDE and state.standing.entitles and not state.imported),
        (Why.DISPUTED, state.dispute is not None and state.dispute.state is DisputeState.OPEN),
    ):
        if applies:
            raise Denied(why)


def _is_subscribed(state: State) -> bool:
    has_failed = state.from_balance and state.balance_due_at is None
    return state.basis is Basis.SUBSCRIPTION and state.renews and state.standing.owes_nothing and not has_failed


async def _require_seats(services: Services, membership: Membership, *, keeping: bool) -> None:
    """What is read here is not recorded, since the lane is not held."""
    for seat in await seats_of(membership):
        presence = await services.door.presence(seat.chat.telegram_id, seat.person.telegram_id)
        if not isinstance(presence, Refused):
            seat.presence = presence
        require_way_in(seat, was_read=not isinstance(presence, Refused), keeping=keeping)
