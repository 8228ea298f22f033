"""A membership's state and facts, to and from the tables."""

from datetime import datetime

from billing.errors import Denied, Why
from billing.memberships import periods
from billing.operations import holds
from billing.platform.values import AccountState
from billing.ports import Account, Adopted, TryLater
from billing.records import models
from billing.records.database import atomic, change
from billing.records.lookups import find, get
from billing.records.models import Chat, Cover, Creator, FormerCustomer, Membership, Offer, Person, Plan, Seat
from billing.records.values import from_columns, from_json, to_columns
from billing.roster.people import profile_of
from billing.rules.actions import Attempt
from billing.rules.ledger import Ledger
from billing.rules.money import Interval
from billing.rules.policy import Policies
from billing.rules.seats import Presence
from billing.rules.state import Facts, Outage, Recovery, State
from billing.services import Services
from billing.work.due import wake


async def own_membership(membership_id: int) -> Membership:
    if membership := await Membership.get_or_none(id=membership_id):
        return membership
    raise Denied(Why.NOT_FOUND)


async def load_state(membership: Membership) -> State:
    started_at = membership.recovery_started_at
    row = await _recovery_row(membership, started_at) if started_at else None
    return from_columns(State, membership, recovery=from_columns(Recovery, row) if row else None)


async def save_state(membership: Membership, state: State) -> None:
    started_at = state.recovery.started_at if state.recovery else None
    if started_at and membership.recovery_started_at not in (None, started_at):
        await models.Recovery.filter(membership_id=membership.id, ending=None).delete()  # It has begun again.
    await change(membership, **to_columns(state, without="recovery"), recovery_started_at=started_at)
    if state.recovery:
        await save_recovery(membership, state.recovery)


async def save_recovery(membership: Membership, recovery: Recovery) -> None:
    if row := await _recovery_row(membership, recovery.started_at):
        await change(row, **to_columns(recovery))
    else:
        await models.Recovery.create(membership=membership, **to_columns(recovery))


async def _recovery_row(membership: Membership, started_at: datetime) -> models.Recovery | None:
    return next(iter(await find(models.Recovery, membership_id=membership.id, started_at=started_at)), None)


def policies_of(offer: Offer) -> Policies:
    return from_json(Policies, offer.policies)


async def load_facts(membership: Membership, ledger: Ledger, attempts: tuple[Attempt, ...]) -> Facts:
    """The membership's offer and plan must be loaded."""
    seats = await seats_of(membership)
    since = membership.paid_through
    outages = await models.Outage.filter(ended_at__gt=since).order_by("started_at") if since else []
    return Facts(
        state=await load_state(membership),
        ledger=await periods.with_our_own(ledger, membership),
        attempts=attempts,
        had_trial=membership.trial_ends_at is not None,
        outages=tuple(from_columns(Outage, outage) for outage in outages),
        barred=any(seat.barred for seat in seats),
        can_admit=all(can_admit(seat) for seat in seats),
        locked_out_since=min((seat.removed_at for seat in seats if seat.removed_at), default=None),
        interval=membership.plan.interval or Interval.MONTH,
        debits=membership.offer.debits,
        on_hold=any(invoice.owed for invoice in ledger.invoices) and await holds.applies_to(membership),
        shared_customer=membership.adopted_id is not None,
        watching=membership.watching,
        live_since=membership.live_since,
    )


async def is_disconnected(membership: Membership) -> bool:
    """Whether its creator has cut us off from their Stripe account."""
    return (await get(Creator, membership.creator_id)).account_state is AccountState.DISCONNECTED


async def seats_of(membership: Membership) -> list[Seat]:
    """The buyer's seat in each of the offer's chats. One that we have no record of yet is unsaved."""
    known = {seat.chat_id: seat for seat in await find(Seat, person_id=membership.person_id)}
    expelled = any(seat.expelled and seat.lane == membership.lane for seat in known.values())
    person, seats = await get(Person, membership.person_id), []
    for cover in await find(Cover, offer_id=membership.offer_id):
        seat = known.get(cover.chat_id) or Seat(lane=membership.lane, expelled=expelled)
        seat.chat, seat.person = await get(Chat, cover.chat_id), person
        seats.append(seat)
    return seats


def can_admit(seat: Seat) -> bool:
    return seat.chat.can_invite and (seat.chat.can_ban or seat.presence is not Presence.BANNED)


def require_way_in(seat: Seat, *, was_read: bool, keeping: bool) -> None:
    """Whoever cannot be let in is not asked to pay, unless they are paying to keep what they have."""
    if seat.barred:
        raise Denied(Why.BARRED)
    if seat.presence is not Presence.INSIDE and not (keeping or (was_read and can_admit(seat))):
        raise Denied(Why.CANNOT_ADMIT)


def labels_for(services: Services, offer_code: str) -> dict[str, str]:
    return labels_of(services.installation_id, offer_code)


def labels_of(installation_id: str, offer_code: str) -> dict[str, str]:
    """They let what we create be recognised after a restore, and told apart from a staging copy's."""
    return {"doorkeep_installation": installation_id, "doorkeep_offer": offer_code}


async def load_related(membership: Membership) -> None:
    membership.person = await get(Person, membership.person_id)
    membership.offer = await get(Offer, membership.offer_id)
    membership.plan = await get(Plan, membership.plan_id)


async def account_of(services: Services, membership: Membership) -> Account:
    """The membership's own customer, made when it is first needed."""
    await load_related(membership)
    offer, labels = membership.offer, _buyers_labels(services, membership)
    await require_no_lost_customer(membership)
    customer_id = membership.stripe_customer_id or await _new_customer(services, membership)
    if membership.stripe_customer_id is None:
        await change(membership, stripe_customer_id=customer_id)
    return Account(customer_id, offer.stripe_product_id, labels, tuple(membership.clawback_hints), _adopted(membership))


async def replace_deleted_customer(services: Services, membership: Membership) -> None:
    """The creator can delete one in Stripe's Dashboard, and nothing can be sold to it afterwards."""
    if membership.stripe_customer_id and await services.collector.has_deleted(membership.stripe_customer_id):
        await change(membership, stripe_setup_id=None, backup=None)
        await atomic(change_customer)(membership, await _new_customer(services, membership))


async def _new_customer(services: Services, membership: Membership) -> str:
    person, labels = membership.person, _buyers_labels(services, membership)
    return await services.collector.create_customer(person.name, labels, profile_of(person).language)


def _buyers_labels(services: Services, membership: Membership) -> dict[str, str]:
    return labels_for(services, membership.offer.code) | {"telegram_id": str(membership.person.telegram_id)}


async def require_no_lost_customer(membership: Membership) -> None:
    if membership.stripe_customer_id is None and await models.Creator.exists(restored_from__isnull=False):
        raise TryLater("This buyer may already have a subscription that the backup did not hold")


def _adopted(membership: Membership) -> Adopted | None:
    subscription_id, at = membership.adopted_id, membership.moved_in_at
    return Adopted(subscription_id, membership.plan.stripe_price_id, at) if subscription_id and at else None


async def change_customer(membership: Membership, customer_id: str) -> None:
    """Those that they had are still read, and still heard from. Call it in a transaction."""
    earlier = sorted(filter(None, {*membership.former_customer_ids, membership.stripe_customer_id} - {customer_id}))
    await change(membership, stripe_customer_id=customer_id, former_customer_ids=earlier)
    await FormerCustomer.filter(membership_id=membership.id).delete()
    for each in earlier:
        await FormerCustomer.create(membership_id=membership.id, customer_id=each)


async def served_by(customer_id: str) -> list[Membership]:
    """The memberships that have this customer, or had it."""
    earlier = [
        await get(Membership, each.membership_id) for each in await find(FormerCustomer, customer_id=customer_id)
    ]
    return [*await find(Membership, stripe_customer_id=customer_id), *earlier]


@atomic
async def suspect_clawback(customer_id: str, subject_id: str, now: datetime) -> None:
    """Something of this customer's may have been refunded or disputed."""
    for membership in await served_by(customer_id):
        await change(membership, clawback_hints=sorted({*membership.clawback_hints, subject_id}))
        await wake(Membership.filter(id=membership.id), now)
