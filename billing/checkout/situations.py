"""What a payment page should offer this visitor."""

from dataclasses import dataclass
from datetime import datetime

from billing.checkout.proposals import Proposal, proposal_for
from billing.door.seats import look_at
from billing.errors import Denied, Why
from billing.links import Purpose
from billing.memberships.store import policies_of, require_way_in, seats_of
from billing.platform.values import AccountState
from billing.ports import BrowserStep
from billing.records.models import Membership
from billing.rules.checkout import Task, task_for
from billing.rules.decide import Decision
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Card
from billing.rules.money import DEBIT_SCHEMES, Money
from billing.rules.policy import PolicyKind
from billing.rules.state import Debits, Recovery, Standing
from billing.services import Services
from billing.showing import membership_view
from billing.stars.values import StarRefusal
from billing.storefront import enclosures
from billing.views import MembershipView, PlanView


@dataclass(frozen=True)
class Visit:
    """Who is on which page. With a serial, they came by a signed link and not through Telegram."""

    purpose: Purpose
    offer_code: str
    telegram_id: int
    serial: int | None = None
    network: str = ""


@dataclass(frozen=True)
class Situation:
    task: Task | None
    """None when there is nothing for this visit to do."""
    membership: MembershipView
    plan: PlanView
    proposal: Proposal | None
    """Given when the task is to buy something."""
    due_now: Money | None
    debit_currency: str | None
    """Given when a bank debit is accepted too."""
    saved_card: Card | None
    """The one on file, if it can pay what is owed."""
    possible_backup: Card | None
    takes_email: bool
    claim_link: str | None
    step: BrowserStep | None = None

    @property
    def terms(self) -> str:
        """Changes with whatever the buyer should be shown again before they pay."""
        due, paid_through = self.due_now and self.due_now.amount_minor, self.membership.state.paid_through
        code = self.proposal and self.proposal.quote and self.proposal.quote.code
        return f"{due} {code} {self.proposal and self.proposal.trial_days} {paid_through and paid_through.date()}"


async def situation_of(
    services: Services, visit: Visit, membership: Membership, decision: Decision, plan_id: int | None = None
) -> Situation:
    state, position, offer = decision.state, decision.position, membership.offer
    task, proposal = await _task(visit.purpose, membership, decision, plan_id, services.now())
    if task in (Task.REPAIR, Task.CHANGE_CARD) and services.creator.account_state is not AccountState.READY:
        raise Denied(Why.PAYMENTS_PAUSED)
    if proposal or task is Task.REPAIR:
        await _require_seats(services, membership, keeping=task is Task.REPAIR and state.standing.entitles)
    view = await membership_view(membership.id)
    plan, card = proposal.plan if proposal else view.plan, position.card
    takes_debits = position.subscription is not None and position.subscription.takes_debits
    if proposal:
        may_debit = offer.debits is not Debits.OFF and plan.price.currency in DEBIT_SCHEMES and not state.unclaimed
        takes_debits = may_debit and task in (Task.SUBSCRIBE, Task.RENEW_LATER)
    uses_backups = policies_of(offer).on(plan.interval).kind is not PolicyKind.STRIPE
    is_their_own = visit.purpose is not Purpose.REPAIR
    return Situation(
        task=task,
        membership=view,
        plan=plan,
        proposal=proposal,
        due_now=decision.payable.price if decision.payable else proposal.due_now if proposal else None,
        debit_currency=plan.price.currency if takes_debits else None,
        saved_card=card if task is Task.REPAIR and _may_charge_saved(visit.purpose, state.recovery) else None,
        possible_backup=card if task is Task.CHANGE_CARD and uses_backups and card and not card.debit else None,
        takes_email=proposal is not None and membership.adopted_id is None and is_their_own and not state.unclaimed,
        claim_link=await enclosures.claim_link(services, membership) if is_their_own else None,
    )


async def _task(
    purpose: Purpose, membership: Membership, decision: Decision, plan_id: int | None, now: datetime
) -> tuple[Task | None, Proposal | None]:
    need, state = task_for(decision), decision.state
    if state.followed and decision.position.live:
        raise Denied(Why.FOLLOWED)
    if decision.position.outside and not state.imported:
        raise Denied(Why.PAYS_OUTSIDE)
    if (purpose, need) == (Purpose.CARD, Task.CHANGE_CARD) and state.from_balance:
        raise Denied(StarRefusal.NO_CARD_TO_CHANGE)
    if need in (Task.WAIT, Task.REPAIR) or (purpose, need) == (Purpose.CARD, Task.CHANGE_CARD):
        return need, None
    if state.standing.owes_nothing and (purpose is not Purpose.CHECKOUT or state.unclaimed):
        return None, None
    if state.unclaimed and state.standing is not Standing.PENDING:
        raise Denied(Why.USED_LINK)
    if decision.position.disputed:
        raise Denied(Why.DISPUTED)
    proposal = await proposal_for(membership, state, need, plan_id, now)
    if proposal and decision.ledger.live_followed:
        raise Denied(Why.FOLLOWED)  # A purchase would have to cancel that duplicate, which is not ours to change.
    return proposal.task if proposal else None, proposal


def _may_charge_saved(purpose: Purpose, recovery: Recovery | None) -> bool:
    """A repair link may be in anyone's hands, so it reaches the card on file only where the bank checks who asks."""
    if recovery is None or recovery.decline.needs_another_card:
        return False
    return purpose is not Purpose.REPAIR or recovery.decline is DeclineClass.AUTHENTICATION


async def _require_seats(services: Services, membership: Membership, *, keeping: bool) -> None:
    for known in await seats_of(membership):
        fresh = known if membership.unclaimed else await look_at(services, known)
        require_way_in(fresh or known, was_read=fresh is not None, keeping=keeping)
