"""The payment pages' side of billing: buying, repairing a renewal, and changing the card.

One lane holds each request from its read to its last write, so two taps, tabs or devices make one subscription.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from billing import offers, timeline
from billing.door.seats import keep_now
from billing.errors import Denied, Why
from billing.links import Grant
from billing.memberships import intents, setups
from billing.memberships.review import review_now
from billing.memberships.situations import Situation, Visit, situation_of
from billing.memberships.store import account_of, seats_of
from billing.messages import alerts
from billing.ports import BrowserStep, TryLater
from billing.records.database import atomic, change
from billing.records.models import Membership, Offer, Person, Plan, TimelineEntry
from billing.rules.actions import Cause, Outcome, Subscribe, UseCard
from billing.rules.checkout import Task, task_for, toward_checkout
from billing.rules.decide import Decision
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Card, Invoice
from billing.rules.recovery import charge_for
from billing.rules.state import Debits
from billing.services import Services
from billing.views import AlertKind
from billing.work.lease import holding

ATTEMPT_LIMITS = {timedelta(hours=1): 8, timedelta(days=1): 20}
"""For each buyer, against card testing."""
_ATTEMPT = "tried to pay"
_CHECKOUT_STEPS = 6


@dataclass(frozen=True)
class Choices:
    """What the buyer was shown, and what they chose."""

    task: Task
    plan_id: int
    saved_card: bool = False
    keep_backup: bool = False
    email: str | None = None


async def look(services: Services, visit: Visit) -> Situation:
    async with _visiting(services, visit) as membership:
        return await situation_of(services, visit, membership, await review_now(services, membership))


async def browser_link(services: Services, visit: Visit) -> str:
    membership = await _membership(visit)
    grant = Grant(visit.purpose, visit.offer_code, visit.telegram_id, membership.link_serial)
    return services.links.signed(grant, services.now())


async def begin(services: Services, visit: Visit, chosen: Choices) -> Situation:
    async with _visiting(services, visit) as membership:
        decision = await review_now(services, membership)
        shown = await situation_of(services, visit, membership, decision)
        if shown.task in (None, Task.WAIT):
            return shown
        if (shown.task, shown.plan.id) != (chosen.task, chosen.plan_id):
            raise Denied(Why.TERMS_CHANGED)
        await _count_attempt(services, membership, visit)
        if chosen.saved_card:
            await _charge_saved_card(services, membership, decision, shown.saved_card)
            return await _outcome(services, visit, membership)
        if chosen.email and shown.takes_email:
            await _note_email(services, membership, chosen.email)
        if chosen.task is Task.SUBSCRIBE:
            await change(membership, wish=None)
            price_id = (await Plan.get(id=chosen.plan_id)).stripe_price_id
            wanted = Subscribe(price_id, debit_currency=shown.debit_currency)
            return replace(shown, step=await _checkout(services, membership, decision, wanted))
        asked = setups.Asked(chosen.task, shown.possible_backup if chosen.keep_backup else None)
        return replace(shown, step=await setups.begin(services, membership, asked, shown.debit_currency))


async def finish(services: Services, visit: Visit) -> Situation:
    """The browser says that it is done. Only what Stripe says counts."""
    async with _visiting(services, visit) as membership:
        return await _outcome(services, visit, membership)


@asynccontextmanager
async def _visiting(services: Services, visit: Visit) -> AsyncIterator[Membership]:
    services.throttle.count(visit.telegram_id, services.now())
    membership = await _membership(visit)
    async with holding(services, membership.lane):
        await membership.refresh_from_db()
        if visit.serial not in (None, membership.link_serial):
            raise Denied(Why.USED_LINK)
        yield membership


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
    attempts = TimelineEntry.filter(person_id=membership.person_id, what=_ATTEMPT)
    for period, limit in ATTEMPT_LIMITS.items():
        if await attempts.filter(at__gt=now - period).count() >= limit:
            raise Denied(Why.TOO_MANY_ATTEMPTS)
    await timeline.note(membership, now, _ATTEMPT, visit.purpose, by=visit.telegram_id)


async def _note_email(services: Services, membership: Membership, email: str) -> None:
    await services.collector.set_email(await account_of(services, membership), email)
    await change(membership.person, email=email)


async def _checkout(services: Services, membership: Membership, decision: Decision, wanted: Subscribe) -> BrowserStep:
    for _ in range(_CHECKOUT_STEPS):
        if task_for(decision) is not Task.SUBSCRIBE:
            raise Denied(Why.TERMS_CHANGED)
        step = toward_checkout(decision.ledger, wanted, services.now())
        if isinstance(step, Invoice):
            return await services.collector.payment_step(step.id)
        refused = await intents.perform(services, membership, step) is Outcome.REFUSED
        if refused and step == wanted and wanted.debit_currency:
            await _fall_back_to_cards(membership, services.now())
            raise Denied(Why.TERMS_CHANGED)
        decision = await review_now(services, membership)
    raise TryLater("Stripe has not opened the checkout")


@atomic
async def _fall_back_to_cards(membership: Membership, now: datetime) -> None:
    """A Stripe account that has not turned debits on would otherwise refuse every checkout."""
    await change(membership.offer, debits=Debits.OFF)
    await alerts.raise_(AlertKind.DEBITS_REFUSED, membership, now)


async def _charge_saved_card(services: Services, membership: Membership, decision: Decision, card: Card | None) -> None:
    invoice = decision.payable
    if invoice is None or card is None:
        raise Denied(Why.TERMS_CHANGED)
    charge = charge_for(invoice, card, Cause.PAY_NOW, by_member=True)
    if await intents.perform(services, membership, charge) is Outcome.NOT_MADE:
        raise TryLater("Stripe did not take the payment")


async def _outcome(services: Services, visit: Visit, membership: Membership) -> Situation:
    """Open the door before answering, so that the page can show the way in."""
    decision = await review_now(services, membership)
    if any(isinstance(action, UseCard) for action in decision.actions):
        raise TryLater("Stripe has not taken the new card yet")
    if decision.state.standing.entitles:
        for seat in await seats_of(membership):
            if seat.invite_owed:
                await keep_now(services, seat)
    situation = await situation_of(services, visit, membership, decision)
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
