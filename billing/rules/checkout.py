"""What a payment page should ask of a buyer."""

from datetime import datetime, timedelta
from enum import StrEnum, auto

from billing.rules.actions import Action, Cancel, Sell, Subscribe, Void
from billing.rules.decide import Decision
from billing.rules.ledger import Basis, Invoice, InvoiceState, Ledger, Phase
from billing.rules.policy import Policy
from billing.rules.state import Ending, State

FRESH_CHECKOUT = timedelta(hours=1)
"""A subscription's period runs from its creation, so an older checkout would short-change the buyer."""


class Task(StrEnum):
    SUBSCRIBE = auto()
    """Pay now for a new subscription."""
    BUY = auto()
    """Pay once, for a pass or a lifetime."""
    START_FREE = auto()
    """Give a card for a new subscription, whose first period is a trial or is paid by a promo code."""
    RENEW_LATER = auto()
    """Give a card for a new subscription, which first charges when the time already held runs out."""
    REPAIR = auto()
    """Pay the renewal that failed."""
    CHANGE_CARD = auto()
    WAIT = auto()
    """A payment is on its way."""


def task_for(decision: Decision) -> Task:
    starting = any(isinstance(action, Subscribe) for action in decision.actions)
    if starting or decision.ledger.processing or decision.position.in_flight:
        return Task.WAIT
    if decision.payable:
        return Task.REPAIR
    if decision.state.standing.owes_nothing:
        live = decision.position.live
        charged = live.failed_at is None if live else decision.state.renews and not decision.position.outside
        return Task.CHANGE_CARD if charged else Task.RENEW_LATER
    return Task.SUBSCRIBE


def keeps_old_price(state: State, policy: Policy, now: datetime) -> bool:
    if state.paid_through is None or state.standing.entitles:
        return state.standing.entitles and state.basis is Basis.SUBSCRIPTION
    hold = (state.recovery.policy if state.recovery else policy).price_hold
    lost_to_a_payment = state.basis is Basis.SUBSCRIPTION and state.end_reason in (None, Ending.UNPAID)
    return lost_to_a_payment and now < state.paid_through + hold


def toward_checkout(decision: Decision, wanted: Subscribe | Sell, now: datetime) -> Invoice | Action:
    """The invoice of the one checkout, or the next step toward it: nothing else may be left to pay.

    A subscription that is paid up runs on until the lifetime that replaces it has been paid for.
    """
    ledger, kept = decision.ledger, decision.position.live if decision.state.standing.owes_nothing else None
    if live := next((each for each in ledger.subscriptions if each.live and each != kept), None):
        return Cancel(live.id, unpaid=True)
    owed = [each for each in ledger.left_to_pay if kept is None or each.subscription_id != kept.id]
    if not owed:
        return wanted
    first = owed[0]
    fresh = first.state is InvoiceState.OPEN and first.issued_at is not None and now < first.issued_at + FRESH_CHECKOUT
    return first if len(owed) == 1 and fresh and _is_for(wanted, first, ledger) else Void(first.id)


def _is_for(wanted: Subscribe | Sell, invoice: Invoice, ledger: Ledger) -> bool:
    if isinstance(wanted, Sell):
        return invoice.subscription_id is None and invoice.price_id == wanted.price_id
    terms = invoice.subscription_id, Phase.STARTING, wanted.price_id, wanted.debit_currency is not None, wanted.promo
    return any((s.id, s.phase, s.price_id, s.takes_debits, s.promo) == terms for s in ledger.subscriptions)
