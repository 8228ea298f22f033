"""What a payment page should ask of a buyer."""

from datetime import datetime, timedelta
from enum import StrEnum, auto

from billing.rules.actions import Action, Cancel, Subscribe, Void
from billing.rules.decide import Decision
from billing.rules.ledger import Invoice, InvoiceState, Ledger, Phase
from billing.rules.policy import Policy
from billing.rules.state import Ending, Standing, State

FRESH_CHECKOUT = timedelta(hours=1)
"""A subscription's period runs from its creation, so an older checkout would short-change the buyer."""


class Task(StrEnum):
    SUBSCRIBE = auto()
    """Pay now for a new subscription."""
    RENEW_LATER = auto()
    """Give a card for a new subscription, which first charges when the time already held runs out."""
    REPAIR = auto()
    """Pay the renewal that failed."""
    CHANGE_CARD = auto()
    WAIT = auto()
    """A payment is on its way."""


def task_for(decision: Decision) -> Task:
    if decision.position.in_flight:
        return Task.WAIT
    if decision.payable:
        return Task.REPAIR
    if decision.state.standing is Standing.PAID:
        return Task.CHANGE_CARD if decision.position.live or decision.state.renews else Task.RENEW_LATER
    return Task.SUBSCRIBE


def keeps_old_price(state: State, policy: Policy, now: datetime) -> bool:
    if state.paid_through is None or state.standing.entitles:
        return state.standing.entitles
    hold = (state.recovery.policy if state.recovery else policy).price_hold
    return state.end_reason is not Ending.CANCELLED and now < state.paid_through + hold


def toward_checkout(ledger: Ledger, wanted: Subscribe, now: datetime) -> Invoice | Action:
    """The first invoice of the one checkout, or the next step toward it: nothing else may be left to pay."""
    if live := next((subscription for subscription in ledger.subscriptions if subscription.live), None):
        return Cancel(live.id, unpaid=True)
    terms = Phase.STARTING, wanted.price_id, wanted.debit_currency is not None
    starting = {s.id for s in ledger.subscriptions if (s.phase, s.price_id, s.takes_debits) == terms}
    owed = [invoice for invoice in ledger.invoices if invoice.owed and invoice.state is not InvoiceState.DRAFT]
    if not owed:
        return wanted
    first = owed[0]
    usable = first.subscription_id in starting and first.state is InvoiceState.OPEN
    return first if len(owed) == 1 and usable and now < first.period_start + FRESH_CHECKOUT else Void(first.id)
