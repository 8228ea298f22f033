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
from billing.memberships import intents, setups
from billing.memberships.review import review_now
from billing.memberships.store import account_of, can_admit, policies_of, seats_of
from billing.messages import alerts
from billing.ports import BrowserStep, TryLater
from billing.records.database import atomic, change
from billing.records.models import Membership, Offer, Person, Plan, TimelineEntry
from billing.rules.actions import Cause, Outcome, Subscribe, UseCard
from billing.rules.checkout import Task, task_for, toward_checkout
from billing.rules.decide import Decision
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Card, Invoice
from billing.rules.money import DEBIT_SCHEMES, Money
from billing.rules.policy import PolicyKind
from billing.rules.recovery import charge_for
from billing.rules.seats import Presence
from billing.rules.state import Debits, Recovery, Standing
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
    saved_card: Card | None
    """The one on file, if it can pay what is owed."""
    possible_backup: Card | None
    takes_email: bool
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


async def _situation(services: Services, visit: Visit, membership: Membership, decision: Decision) -> Situation:
    task: Task | None = task_for(decision)
    if decision.state.standing is Standing.PAID and not _may_touch_paid(visit.purpose, task):
        task = None
    offer, plan, subscription = membership.offer, await Plan.get(id=membership.plan_id), decision.position.subscription
    takes_debits = subscription is not None and subscription.takes_debits
    if task is Task.SUBSCRIBE:
        plan = await offers.plan_for(offer, membership, services.now())
        takes_debits = offer.debits is not Debits.OFF and plan.currency in DEBIT_SCHEMES
    state, card = decision.state, decision.position.card
    if task in (Task.SUBSCRIBE, Task.RENEW_LATER, Task.REPAIR):
        await _require_way_in(services, membership, keeping=task is Task.REPAIR and state.standing.entitles)
    shown = plan_view(offer, plan)
    uses_backups = policies_of(offer).on(plan.interval).kind is not PolicyKind.STRIPE
    return Situation(
        task=task,
        membership=await membership_view(membership.id),
        plan=shown,
        due_now=decision.payable.price if decision.payable else shown.price if task is Task.SUBSCRIBE else None,
        debit_currency=plan.currency if takes_debits else None,
        saved_card=card if task is Task.REPAIR and _may_charge_saved(visit.purpose, state.recovery) else None,
        possible_backup=card if task is Task.CHANGE_CARD and uses_backups and card and not card.debit else None,
        takes_email=task in (Task.SUBSCRIBE, Task.RENEW_LATER) and visit.purpose is not Purpose.REPAIR,
    )


def _may_touch_paid(purpose: Purpose, task: Task | None) -> bool:
    return task is Task.WAIT or (purpose, task) in (
        (Purpose.CARD, Task.CHANGE_CARD),
        (Purpose.CHECKOUT, Task.RENEW_LATER),
    )


def _may_charge_saved(purpose: Purpose, recovery: Recovery | None) -> bool:
    """A repair link may be in anyone's hands, so it reaches the card on file only where the bank checks who asks."""
    if recovery is None or recovery.decline.needs_another_card:
        return False
    return purpose is not Purpose.REPAIR or recovery.decline is DeclineClass.AUTHENTICATION


async def _require_way_in(services: Services, membership: Membership, *, keeping: bool) -> None:
    """Whoever cannot be let in is not asked to pay, unless they are paying to keep what they have."""
    for known in await seats_of(membership):
        fresh = await look_at(services, known)
        seat = fresh or known
        if seat.barred:
            raise Denied(Why.BARRED)
        if seat.presence is not Presence.INSIDE and not (keeping or (fresh and can_admit(seat))):
            raise Denied(Why.CANNOT_ADMIT)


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
