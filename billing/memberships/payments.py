"""The payment pages' side of billing: buying, repairing a renewal, and changing the card.

One lane holds each request from its read to its last write, so two taps, tabs or devices make one subscription.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from billing import offers, timeline
from billing.door.seats import keep_now, look_at
from billing.errors import Denied, Why
from billing.links import Grant, Purpose
from billing.memberships import intents
from billing.memberships.review import review_now
from billing.memberships.store import account_of, can_admit, seats_of
from billing.messages import alerts
from billing.ports import BrowserStep, TryLater
from billing.records.database import atomic, change
from billing.records.models import Membership, Offer, Person, Plan, TimelineEntry
from billing.rules.actions import Cause, Outcome, Subscribe
from billing.rules.checkout import Task, task_for, toward_checkout
from billing.rules.decide import Decision
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Invoice
from billing.rules.money import DEBIT_SCHEMES, Money
from billing.rules.recovery import charge_for
from billing.rules.seats import Presence
from billing.rules.state import Debits, Standing
from billing.services import Services
from billing.showing import membership_view, plan_view
from billing.views import AlertKind, MembershipView, PlanView
from billing.work.lease import holding

ATTEMPT_LIMITS = {timedelta(hours=1): 8, timedelta(days=1): 20}
"""For each buyer, against card testing."""
_ATTEMPT = "tried to pay"
_CHECKOUT_STEPS = 6


@dataclass(frozen=True)
class Visit:
    """Who is on which page. With a serial, they came by a signed link and not through Telegram."""

    purpose: Purpose
    offer_code: str
    telegram_id: int
    serial: int | None = None


@dataclass(frozen=True)
class Situation:
    task: Task | None
    """None when there is nothing for this visit to do."""
    membership: MembershipView
    plan: PlanView
    due_now: Money | None
    debit_currency: str | None
    """Given when a bank debit is accepted too."""
    step: BrowserStep | None = None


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
        return await _situation(services, visit, membership, await review_now(services, membership))


async def browser_link(services: Services, visit: Visit) -> str:
    membership = await _membership(visit)
    grant = Grant(visit.purpose, visit.offer_code, visit.telegram_id, membership.link_serial)
    return services.links.signed(grant, services.now())


async def begin(services: Services, visit: Visit, chosen: Choices) -> Situation:
    async with _visiting(services, visit) as membership:
        decision = await review_now(services, membership)
        shown = await _situation(services, visit, membership, decision)
        if shown.task in (None, Task.WAIT):
            return shown
        if (shown.task, shown.plan.id) != (chosen.task, chosen.plan_id):
            raise Denied(Why.TERMS_CHANGED)
        await _count_attempt(services, membership, visit)
        if chosen.task is Task.REPAIR and chosen.saved_card:
            await _charge_saved_card(services, membership, decision)
            return await _outcome(services, visit, membership)
        await _note_choices(services, visit, membership, chosen)
        if chosen.task is Task.SUBSCRIBE:
            price_id = (await Plan.get(id=chosen.plan_id)).stripe_price_id
            wanted = Subscribe(price_id, debit_currency=shown.debit_currency)
            return replace(shown, step=await _checkout(services, membership, decision, wanted))
        return replace(shown, step=await _card_setup(services, membership, shown.debit_currency))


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


async def _situation(services: Services, visit: Visit, membership: Membership, decision: Decision) -> Situation:
    task: Task | None = task_for(decision)
    if decision.state.standing is Standing.PAID and not _may_touch_paid(visit.purpose, task):
        task = None
    offer, plan, subscription = membership.offer, await Plan.get(id=membership.plan_id), decision.position.subscription
    takes_debits = subscription is not None and subscription.takes_debits
    if task is Task.SUBSCRIBE:
        plan = await offers.plan_for(offer, membership, services.now())
        takes_debits = offer.debits is not Debits.OFF and plan.currency in DEBIT_SCHEMES
    if task in (Task.SUBSCRIBE, Task.RENEW_LATER, Task.REPAIR):
        await _require_way_in(services, membership)
    shown = plan_view(offer, plan)
    due_now = decision.payable.price if decision.payable else shown.price if task is Task.SUBSCRIBE else None
    return Situation(
        task, await membership_view(membership.id), shown, due_now, plan.currency if takes_debits else None
    )


def _may_touch_paid(purpose: Purpose, task: Task | None) -> bool:
    return (purpose, task) in ((Purpose.CARD, Task.CHANGE_CARD), (Purpose.CHECKOUT, Task.RENEW_LATER))


async def _require_way_in(services: Services, membership: Membership) -> None:
    """Whoever cannot be let in is not asked to pay."""
    for known in await seats_of(membership):
        fresh = await look_at(services, known)
        seat = fresh or known
        if seat.barred:
            raise Denied(Why.BARRED)
        if seat.presence is not Presence.INSIDE and not (fresh and can_admit(seat)):
            raise Denied(Why.CANNOT_ADMIT)


@atomic
async def _count_attempt(services: Services, membership: Membership, visit: Visit) -> None:
    now = services.now()
    attempts = TimelineEntry.filter(person_id=membership.person_id, what=_ATTEMPT)
    for period, limit in ATTEMPT_LIMITS.items():
        if await attempts.filter(at__gt=now - period).count() >= limit:
            raise Denied(Why.TOO_MANY_ATTEMPTS)
    await timeline.note(membership, now, _ATTEMPT, visit.purpose, by=visit.telegram_id)


async def _note_choices(services: Services, visit: Visit, membership: Membership, chosen: Choices) -> None:
    if chosen.task is Task.CHANGE_CARD:
        may_keep = chosen.keep_backup and membership.card and not membership.card["debit"]
        await change(membership, backup=membership.card if may_keep else None)
    elif chosen.task is not Task.REPAIR:
        await change(membership, wish=None)
        if chosen.email and visit.purpose is not Purpose.REPAIR:
            await services.collector.set_email(await account_of(services, membership), chosen.email)
            await change(membership.person, email=chosen.email)


async def _checkout(services: Services, membership: Membership, decision: Decision, wanted: Subscribe) -> BrowserStep:
    for _ in range(_CHECKOUT_STEPS):
        if task_for(decision) is not Task.SUBSCRIBE:
            raise Denied(Why.TERMS_CHANGED)
        step = toward_checkout(decision.ledger, wanted, services.now())
        if isinstance(step, Invoice):
            return await services.collector.payment_step(step.id)
        if (
            await intents.perform(services, membership, step) is Outcome.REFUSED
            and step == wanted
            and wanted.debit_currency
        ):
            await _fall_back_to_cards(membership, services.now())
            raise Denied(Why.TERMS_CHANGED)
        decision = await review_now(services, membership)
    raise TryLater("Stripe has not opened the checkout")


@atomic
async def _fall_back_to_cards(membership: Membership, now: datetime) -> None:
    """A Stripe account that has not turned debits on would otherwise refuse every checkout."""
    await change(membership.offer, debits=Debits.OFF)
    await alerts.raise_(AlertKind.DEBITS_REFUSED, membership, now)


async def _card_setup(services: Services, membership: Membership, debit_currency: str | None) -> BrowserStep:
    """One setup serves every tab, and the review that finds it done puts its card to use."""
    collector = services.collector
    step = membership.stripe_setup_id and await collector.card_setup(membership.stripe_setup_id)
    if not isinstance(step, BrowserStep) or step.takes_debits != (debit_currency is not None):
        setup_id = await collector.start_card_setup(await account_of(services, membership), debit_currency)
        await change(membership, stripe_setup_id=setup_id)
        step = await collector.card_setup(setup_id)
    if not isinstance(step, BrowserStep):
        raise TryLater("Stripe has not opened the card form")
    return step


async def _charge_saved_card(services: Services, membership: Membership, decision: Decision) -> None:
    invoice, card, recovery = decision.payable, decision.position.card, decision.state.recovery
    if invoice is None or card is None or recovery is None or recovery.decline.needs_another_card:
        raise Denied(Why.TERMS_CHANGED)
    charge = charge_for(invoice, card, Cause.PAY_NOW, by_member=True)
    if await intents.perform(services, membership, charge) is Outcome.NOT_MADE:
        raise TryLater("Stripe did not take the payment")


async def _outcome(services: Services, visit: Visit, membership: Membership) -> Situation:
    """Open the door before answering, so that the page can show the way in."""
    decision = await review_now(services, membership)
    if decision.state.standing.entitles:
        for seat in await seats_of(membership):
            if seat.invite_owed:
                await keep_now(services, seat)
    situation = await _situation(services, visit, membership, decision)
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
