"""What the ledger adds up to: which subscription counts, how far it is paid, and what is owed."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from datetime import datetime

from billing.rules import duplicates, periods
from billing.rules.actions import Attempt, Charge, Outcome, Refund
from billing.rules.ledger import (
    Basis,
    Card,
    Dispute,
    DisputeState,
    Invoice,
    InvoiceState,
    Ledger,
    Phase,
    Subscription,
)
from billing.rules.state import Facts, Standing, State, Wish


@dataclass(frozen=True)
class Position:
    subscription: Subscription | None
    """The one that counts. None does for a member who pays outside or has access for good."""
    card: Card | None
    paid_through: datetime | None
    furthest: Invoice | None
    """The purchase that reaches furthest."""
    outside: bool
    """The next payment is expected outside."""
    needs_no_collector: bool
    unpaid: Invoice | None
    """The newest unpaid renewal."""
    to_refund: tuple[Invoice, ...]
    """Paid for time that was already paid for, or that the member had cancelled."""
    cancelled: bool
    reversed: bool
    """The buyer's bank took back a payment on the subscription that counts."""
    revoked: Invoice | None
    """The latest payment, if it was refunded or lost in a dispute while it still had time to run."""
    undone: bool
    """The creator has taken away what the membership rested on."""
    dispute: Dispute | None
    processing: Invoice | None
    unanswered: Charge | None
    """A charge of ours whose outcome is unknown."""

    @property
    def live(self) -> Subscription | None:
        return self.subscription if self.subscription and self.subscription.live else None

    @property
    def adopted_at(self) -> datetime | None:
        return self.live.adopted_at if self.live else None

    @property
    def followed(self) -> bool:
        return bool(self.subscription and self.subscription.followed and (self.live or self.unpaid))

    @property
    def basis(self) -> Basis:
        if self.outside or self.followed:
            return Basis.OUTSIDE
        return self.furthest.basis if self.furthest and not self.live else Basis.SUBSCRIPTION

    @property
    def from_balance(self) -> bool:
        return self.basis is Basis.SUBSCRIPTION and self.subscription is not None and self.subscription.from_balance

    @property
    def disputed(self) -> bool:
        return self.dispute is not None and self.dispute.state is DisputeState.OPEN

    @property
    def in_flight(self) -> bool:
        """Money may be on its way, so nothing is charged, voided or taken away."""
        return self.processing is not None or self.unanswered is not None


def position_of(facts: Facts, now: datetime) -> Position:
    """Set aside what should never have been paid, then what was taken back, and add up the rest."""
    state, refunded = facts.state, refunded_by_us(facts)
    as_sold = periods.with_gifts_last(facts.ledger, state.forfeited)
    twice = duplicates.paid_twice(as_sold, state.forfeited, refunded)
    wrongly_paid = {each.id: each for each in (*twice, *duplicates.paid_unwanted(as_sold, state))}
    uncounted = refunded | wrongly_paid.keys()
    sales = [each for each in as_sold.purchases if each.id not in uncounted]

    ledger = periods.still_standing(as_sold, state.forfeited, uncounted)
    purchases = [each for each in ledger.purchases if each.id not in uncounted]
    furthest = max(reversed(purchases), key=lambda each: each.period_end, default=None)
    endless = furthest is not None and furthest.endless
    outside = not endless and _pays_outside(purchases, ledger, state, now)
    subscription = None if endless or outside else _the_one_that_counts(ledger, twice, state, now)

    revoked, dispute = _revoked(sales, subscription, state), _pressing_dispute(ledger)
    is_reversed = any(each.state is InvoiceState.REVERSED for each in ledger.invoices_of(subscription))
    unpaid = _newest_unpaid_renewal(ledger, subscription, furthest, now)
    # Time is lost only to something that took it back, and not to a ledger that has lost sight of a payment.
    shrunk = any(map(as_sold.invoice, uncounted)) or any(each.revoked for each in sales)
    held = [] if is_reversed or revoked else [state.credited_until, None if shrunk else state.paid_through]
    bought = [*_bought_through(ledger, uncounted), _on_credit(ledger, subscription, state)]
    if unpaid or subscription is None or not subscription.live or subscription.ending:
        # With no renewal to cover them, the days of a duplicate that is not ours to refund are still paid for.
        bought += [each.period_end for each in twice if ledger.only_follows(each.subscription_id) and not each.revoked]
    stopped = revoked is not None or (dispute is not None and dispute.state is DisputeState.OPEN and not outside)
    return Position(
        subscription=subscription,
        card=_card(subscription, facts),
        paid_through=max(filter(None, [*bought, *held]), default=None),
        furthest=furthest,
        outside=outside,
        needs_no_collector=endless or (outside and not state.imported),
        unpaid=unpaid,
        to_refund=tuple(each for each in wrongly_paid.values() if each.refundable and each.id not in refunded),
        cancelled=stopped or state.wish is Wish.CANCEL or (subscription is not None and _cancelled(subscription)),
        reversed=is_reversed,
        revoked=revoked,
        undone=_undone(sales, furthest, state),
        dispute=dispute,
        processing=next((each for each in ledger.processing if each.id not in state.unwanted), None),
        unanswered=next((charge for charge, a in charges(facts) if a.outcome is Outcome.UNKNOWN), None),
    )


def refunded_by_us(facts: Facts) -> set[str]:
    """The invoices that we refunded unasked, because they should never have been paid."""
    done = (attempt.action for attempt in facts.attempts if attempt.outcome is Outcome.DONE)
    return {action.invoice_id for action in done if isinstance(action, Refund) and not action.by_creator}


def charges(facts: Facts, invoice_id: str | None = None) -> list[tuple[Charge, Attempt]]:
    """Our charges that reached the collector, or may have, oldest first."""
    return [
        (charge, attempt)
        for attempt in facts.attempts
        if isinstance(charge := attempt.action, Charge)
        and attempt.outcome is not Outcome.NOT_MADE
        and invoice_id in (None, charge.invoice_id)
    ]


def _the_one_that_counts(ledger: Ledger, paid_twice: list[Invoice], state: State, now: datetime) -> Subscription | None:
    """Of the live ones, the adopted one, or else the oldest that is paid up. With none live, the last to end.

    One that is forfeited, or whose latest payment is a duplicate, never counts. Between a balance and a card, one that
    is failing or ending gives way, since that is how a member changes from one to the other. Of two from a balance
    the newer counts, since the older may have been cancelled unheard.
    """
    latest = {invoice.subscription_id: invoice.id for invoice in ledger.settled}
    kept = (each for each in ledger.subscriptions if each.id not in state.forfeited)
    genuine = [each for each in kept if all(latest.get(each.id) != twice.id for twice in paid_twice)]
    if live := [subscription for subscription in genuine if subscription.live]:
        behind = [each for each in live if each.failed_at or (ledger.bought_through(each) or now) <= now]
        if any(each.from_balance for each in live):
            return min(reversed(live), key=lambda each: (each in behind, each.ending, each.from_balance))
        return min(live, key=lambda each: (each.adopted_at is None, each in behind))
    ended = [subscription for subscription in reversed(genuine) if subscription.ended_at]
    return max(ended, key=lambda subscription: subscription.ended_at or now, default=None)


def _bought_through(ledger: Ledger, uncounted: Container[str]) -> Iterator[datetime | None]:
    """By each subscription, and by each purchase that has none."""
    yield from (ledger.bought_through(each, uncounted) for each in ledger.subscriptions)
    yield from (each.period_end for each in ledger.purchases if not (each.subscription_id or each.id in uncounted))


def _on_credit(ledger: Ledger, subscription: Subscription | None, state: State) -> datetime | None:
    """Whoever is billed by invoice has until the first one is due, unless the membership is cancelled."""
    invoices = [] if state.wish is Wish.CANCEL else ledger.invoices_of(subscription)
    return None if any(each.settled for each in invoices) else next((each.due_at for each in invoices), None)


def _card(subscription: Subscription | None, facts: Facts) -> Card | None:
    if subscription is None:
        return None
    remembered = facts.shared_customer and not subscription.live
    return (remembered and (facts.saved_card or facts.state.card)) or subscription.card


def _pays_outside(purchases: list[Invoice], ledger: Ledger, state: State, now: datetime) -> bool:
    """From the creator's record until the membership ends, or the member buys or brings a subscription."""
    paying = {each.subscription_id for each in (*ledger.settled, *ledger.processing)}
    sold_at = [each.created_at for each in ledger.subscriptions if each.ours and each.id in paying]
    sold_at += [each.adopted_at for each in ledger.subscriptions]
    sold_at += [each.issued_at for each in purchases if each.basis is Basis.PASS]
    recorded = [each for each in purchases if each.basis is Basis.OUTSIDE and each.period_start < each.period_end]
    latest = [each for each in recorded if all(at <= each.settled_at for at in sold_at if at)]
    goes_on = state.basis is Basis.OUTSIDE and state.standing is not Standing.ENDED
    return any(goes_on or now < each.period_end for each in latest)


def _revoked(sales: list[Invoice], subscription: Subscription | None, state: State) -> Invoice | None:
    """A subscription that was started afterwards is a fresh start, as is one that took its place in a claim."""
    if subscription and subscription.live:
        sales = [each for each in sales if each.id not in state.forfeited or each.subscription_id == subscription.id]
    match [each for each in sales if each.basis is not Basis.GIFT][-1:]:
        case [Invoice(collected=True, revoked=True, taken_back_at=datetime() as at) as latest]:
            return None if subscription and subscription.created_at and subscription.created_at > at else latest
    return None


def _undone(sales: list[Invoice], furthest: Invoice | None, state: State) -> bool:
    """An outside payment or a gift for good has cancelled the subscription, however far that had been paid."""
    ours = [each for each in sales[-1:] if each.basis is Basis.OUTSIDE or each.endless]
    rested_on = [*ours, furthest] if furthest else ours
    return any(each.id in state.forfeited or (each.taken_back_at and not each.collected) for each in rested_on)


def _pressing_dispute(ledger: Ledger) -> Dispute | None:
    disputes = [invoice.dispute for invoice in ledger.invoices if invoice.dispute]
    pressing = (each for state in (DisputeState.OPEN, DisputeState.INQUIRY) for each in disputes if each.state is state)
    return next(pressing, None)


def _newest_unpaid_renewal(
    ledger: Ledger, subscription: Subscription | None, furthest: Invoice | None, now: datetime
) -> Invoice | None:
    """Only the newest renewal can be collected, since an older one is for time that has passed. A gift excuses it."""
    if subscription is None or (furthest and furthest.subscription_id is None and now < furthest.period_end):
        return None
    renewals = [invoice for invoice in ledger.invoices_of(subscription) if invoice.renewal]
    return renewals[-1] if renewals and renewals[-1].owed else None


def _cancelled(subscription: Subscription) -> bool:
    return subscription.phase is Phase.CANCELLED or (subscription.live and subscription.ending)
