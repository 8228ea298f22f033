"""The payment pages' side of billing: buying, repairing a renewal, and changing the card.

One lane holds each request from its read to its last write, so two taps, tabs or devices make one subscription.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta

from billing.checkout import purchases
from billing.checkout.situations import Situation, Visit, situation_of
from billing.door.seats import keep_now
from billing.errors import Denied, Why
from billing.links import Grant, Purpose
from billing.memberships import intents, setups
from billing.memberships.review import review_now
from billing.memberships.store import account_of, load_related, replace_deleted_customer, seats_of
from billing.ports import TryLater
from billing.records.database import atomic, change
from billing.records.models import Membership, Offer, Person, TimelineEntry
from billing.roster import timeline
from billing.rules.actions import Cause, Outcome, UseCard
from billing.rules.checkout import Task
from billing.rules.decide import Decision
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Card
from billing.rules.recovery import charge_for
from billing.selling import offers, promos
from billing.services import Services
from billing.storefront import limits
from billing.storefront.values import Act, ShopRefusal
from billing.work.lease import holding

ATTEMPT_LIMITS = {timedelta(hours=1): 8, timedelta(days=1): 20}
"""For each buyer, against card testing."""
_ATTEMPT = "tried to pay"


@dataclass(frozen=True)
class Choices:
    """What the buyer was shown, and what they chose."""

    task: Task
    plan_id: int
    saved_card: bool = False
    keep_backup: bool = False
    email: str | None = None
    terms: str | None = None


async def look(services: Services, visit: Visit, plan_id: int | None = None, code: str | None = None) -> Situation:
    """A promo code is kept for them, and an empty one drops it."""
    async with _visiting(services, visit) as membership:
        decision = await review_now(services, membership)
        if code is not None:
            promo = await promos.named(membership.offer, code) if code.strip() else None
            await change(membership, promo_id=promo.id if promo else None)
        return await situation_of(services, visit, membership, decision, plan_id)


async def browser_link(services: Services, visit: Visit) -> str:
    membership = await _membership(visit)
    grant = Grant(visit.purpose, visit.offer_code, visit.telegram_id, membership.link_serial)
    return services.links.signed(grant, services.now())


async def begin(services: Services, visit: Visit, chosen: Choices) -> Situation:
    async with _visiting(services, visit) as membership:
        decision = await review_now(services, membership)
        shown = await situation_of(services, visit, membership, decision, chosen.plan_id)
        if shown.task in (None, Task.WAIT):
            return shown
        if (shown.task, shown.plan.id) != (chosen.task, chosen.plan_id) or chosen.terms not in (None, shown.terms):
            raise Denied(Why.TERMS_CHANGED)
        await _count_attempt(services, membership, visit)
        if chosen.saved_card:
            await _charge_saved_card(services, membership, decision, shown.saved_card)
            return await _outcome(services, visit, membership)
        await replace_deleted_customer(services, membership)
        if email := chosen.email if shown.takes_email else membership.unclaimed and membership.person.email:
            await _note_email(services, membership, email)
        if shown.proposal:
            step = await purchases.begin(services, membership, decision, shown.proposal, shown.debit_currency)
        else:
            asked = setups.Asked(chosen.task, shown.possible_backup if chosen.keep_backup else None)
            step = await setups.begin(services, membership, asked, shown.debit_currency)
        return replace(shown, step=step) if step else await _outcome(services, visit, membership)


async def finish(services: Services, visit: Visit, plan_id: int | None = None) -> Situation:
    """The browser says that it is done. Only what Stripe says counts."""
    async with _visiting(services, visit, finishing=True) as membership:
        return await _outcome(services, visit, membership, plan_id)


@asynccontextmanager
async def _visiting(services: Services, visit: Visit, *, finishing: bool = False) -> AsyncIterator[Membership]:
    services.throttle.count(visit.telegram_id, services.now())
    membership = await _membership(visit)
    async with holding(services, membership.lane):
        await membership.refresh_from_db()
        await load_related(membership)
        if not (finishing and _was_overtaken(visit, membership)):
            _require_welcome(visit, membership)
        yield membership


def _was_overtaken(visit: Visit, membership: Membership) -> bool:
    """Stripe's webhook can revoke a link before the browser that has just paid by it comes back."""
    return visit.serial == membership.link_serial - 1 and membership.standing.owes_nothing


def _require_welcome(visit: Visit, membership: Membership) -> None:
    """A web buyer's checkout outlasts its payment, to show the claim link, and dies with the claim."""
    if visit.serial is None:
        if not membership.offer.ways.takes_cards:
            raise Denied(ShopRefusal.STARS_ONLY)
    elif visit.purpose is Purpose.CHECKOUT and not membership.person.on_telegram:
        if not membership.unclaimed:
            raise Denied(Why.USED_LINK)
    elif visit.serial != membership.link_serial or not (membership.person.on_telegram or membership.unclaimed):
        raise Denied(Why.USED_LINK)


@atomic
async def _membership(visit: Visit) -> Membership:
    offer = await Offer.get_or_none(code=visit.offer_code)
    person = await Person.get_or_none(telegram_id=visit.telegram_id)
    if offer is None or person is None:
        raise Denied(Why.NOT_FOUND)
    return await offers.membership_in(offer, person)


@atomic
async def _count_attempt(services: Services, membership: Membership, visit: Visit) -> None:
    now = services.now()
    if membership.unclaimed:
        await limits.count(Act.PAY, visit.offer_code, visit.network, membership.person.email or "", now)
    attempts = TimelineEntry.filter(person_id=membership.person_id, what=_ATTEMPT)
    for period, limit in ATTEMPT_LIMITS.items():
        if await attempts.filter(at__gt=now - period).count() >= limit:
            raise Denied(Why.TOO_MANY_ATTEMPTS)
    await timeline.note(membership, now, _ATTEMPT, visit.purpose, by=visit.telegram_id)


async def _note_email(services: Services, membership: Membership, email: str) -> None:
    await services.collector.set_email(await account_of(services, membership), email)
    await change(membership.person, email=email)


async def _charge_saved_card(services: Services, membership: Membership, decision: Decision, card: Card | None) -> None:
    invoice = decision.payable
    if invoice is None or card is None:
        raise Denied(Why.TERMS_CHANGED)
    charge = charge_for(invoice, card, Cause.PAY_NOW, by_member=True)
    if await intents.perform(services, membership, charge) is Outcome.NOT_MADE:
        raise TryLater("Stripe did not take the payment")


async def _outcome(services: Services, visit: Visit, membership: Membership, plan_id: int | None = None) -> Situation:
    """Open the door before answering, so that the page can show the way in."""
    decision = await review_now(services, membership)
    if any(isinstance(action, UseCard) for action in decision.actions):
        raise TryLater("Stripe has not taken the new card yet")
    if decision.state.standing.entitles:
        for seat in await seats_of(membership):
            if seat.invite_owed:
                await keep_now(services, seat)
    situation = await situation_of(services, visit, membership, decision, plan_id)
    invoice, card = decision.payable, decision.position.card
    if (
        invoice
        and card
        and invoice.decline
        and (invoice.decline.kind, invoice.decline.edition) == (DeclineClass.AUTHENTICATION, card.edition)
    ):
        step = await services.collector.payment_step(invoice.id, card.id)
        return replace(situation, step=step)
    return situation
