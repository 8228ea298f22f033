"""What the ledger adds up to: which subscription counts, how far it is paid, and what is owed."""

from dataclasses import dataclass
from datetime import datetime

from billing.rules.actions import Attempt, Charge, Outcome, Refund
from billing.rules.ledger import Card, Invoice, InvoiceState, Ledger, Phase, Subscription
from billing.rules.state import Facts, Wish


@dataclass(frozen=True)
class Position:
    subscription: Subscription | None
    """The one that counts."""
    paid_through: datetime | None
    unpaid: Invoice | None
    """The newest unpaid renewal."""
    to_refund: tuple[Invoice, ...]
    """Paid for time that was already paid for, or that the member had cancelled."""
    cancelled: bool
    reversed: bool
    """The buyer's bank took back a payment on the subscription that counts."""
    processing: Invoice | None
    unanswered: Charge | None
    """A charge of ours whose outcome is unknown."""

    @property
    def card(self) -> Card | None:
        return self.subscription.card if self.subscription else None

    @property
    def live(self) -> Subscription | None:
        return self.subscription if self.subscription and self.subscription.live else None

    @property
    def in_flight(self) -> bool:
        """Money may be on its way, so nothing is charged, voided or taken away."""
        return self.processing is not None or self.unanswered is not None


def position_of(facts: Facts, now: datetime) -> Position:
    ledger = facts.ledger
    subscription = _the_one_that_counts(ledger, now)
    refunded = {
        a.action.invoice_id for a in facts.attempts if isinstance(a.action, Refund) and a.outcome is Outcome.DONE
    }
    wrongly_paid = dict.fromkeys([*_paid_twice(ledger, subscription), *_paid_after_cancelling(facts)])
    to_refund = tuple(invoice for invoice in wrongly_paid if invoice.id not in refunded)
    uncounted = refunded | {invoice.id for invoice in to_refund}
    bought = [ledger.bought_through(each, uncounted) for each in ledger.subscriptions]
    is_reversed = subscription is not None and any(
        invoice.state is InvoiceState.REVERSED for invoice in ledger.invoices_of(subscription)
    )
    # Only a reversal takes time back, and not a ledger that has lost sight of a payment, as after an edit by hand.
    held = [] if is_reversed else [facts.state.credited_until, None if uncounted else facts.state.paid_through]
    paid_through = max(filter(None, [*bought, *held]), default=None)
    return Position(
        subscription=subscription,
        paid_through=paid_through,
        unpaid=_newest_unpaid_renewal(ledger, subscription),
        to_refund=to_refund,
        cancelled=facts.state.wish is Wish.CANCEL or (subscription is not None and _cancelled(subscription)),
        reversed=is_reversed,
        processing=next((invoice for invoice in ledger.invoices if invoice.state is InvoiceState.PROCESSING), None),
        unanswered=next((charge for charge, a in charges(facts) if a.outcome is Outcome.UNKNOWN), None),
    )


def charges(facts: Facts, invoice_id: str | None = None) -> list[tuple[Charge, Attempt]]:
    """Our charges that reached the collector, or may have, oldest first."""
    return [
        (charge, attempt)
        for attempt in facts.attempts
        if isinstance(charge := attempt.action, Charge)
        and attempt.outcome is not Outcome.NOT_MADE
        and invoice_id in (None, charge.invoice_id)
    ]


def _the_one_that_counts(ledger: Ledger, now: datetime) -> Subscription | None:
    """The oldest live subscription, one that is paid up if there is one. With none live, the last to end."""
    if live := [subscription for subscription in ledger.subscriptions if subscription.live]:
        return min(live, key=lambda subscription: (ledger.bought_through(subscription) or now) <= now)
    ended = [subscription for subscription in reversed(ledger.subscriptions) if subscription.ended_at]
    return max(ended, key=lambda subscription: subscription.ended_at or now, default=None)


def _paid_twice(ledger: Ledger, kept: Subscription | None) -> list[Invoice]:
    if kept is None or not kept.live or (bought_through := ledger.bought_through(kept)) is None:
        return []
    later = ledger.subscriptions[ledger.subscriptions.index(kept) + 1 :]
    return [
        invoice
        for subscription in later
        for invoice in ledger.invoices_of(subscription)
        if invoice.state is InvoiceState.PAID and invoice.price.amount_minor and invoice.period_start < bought_through
    ]


def _paid_after_cancelling(facts: Facts) -> list[Invoice]:
    """The collector could not be told in time."""
    since = facts.state.wished_at
    if facts.state.wish is not Wish.CANCEL or since is None:
        return []
    return [i for i in facts.ledger.invoices if i.renewal and i.state is InvoiceState.PAID and i.period_start > since]


def _newest_unpaid_renewal(ledger: Ledger, subscription: Subscription | None) -> Invoice | None:
    """Only the newest renewal can be collected: an older one is for time that has passed."""
    if subscription is None:
        return None
    renewals = [invoice for invoice in ledger.invoices_of(subscription) if invoice.renewal]
    return renewals[-1] if renewals and renewals[-1].owed else None


def _cancelled(subscription: Subscription) -> bool:
    return subscription.phase is Phase.CANCELLED or (subscription.live and subscription.ending)
