"""What a payment page should offer this visitor."""

from dataclasses import dataclass

from billing import offers
from billing.door.seats import look_at
from billing.errors import Denied, Why
from billing.links import Purpose
from billing.memberships.store import can_admit, policies_of, seats_of
from billing.ports import BrowserStep
from billing.records.models import Membership, Plan
from billing.rules.checkout import Task, task_for
from billing.rules.decide import Decision
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Card
from billing.rules.money import DEBIT_SCHEMES, Money
from billing.rules.policy import PolicyKind
from billing.rules.seats import Presence
from billing.rules.state import Debits, Recovery, Standing
from billing.services import Services
from billing.showing import membership_view, plan_view
from billing.views import MembershipView, PlanView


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


async def situation_of(services: Services, visit: Visit, membership: Membership, decision: Decision) -> Situation:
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
