"""The payments that should never have been taken."""

from collections.abc import Container

from billing.rules import periods
from billing.rules.ledger import FOREVER, Basis, Invoice, InvoiceState, Ledger, Subscription
from billing.rules.state import State, Wish


def paid_twice(ledger: Ledger, forfeited: Container[str], refunded_by_us: Container[str]) -> list[Invoice]:
    """Of two payments for the same days, made in two ways, the later is the duplicate, whoever has refunded it."""
    left = periods.still_standing(ledger, forfeited, refunded_by_us)
    genuine: list[Invoice] = []
    duplicates = []
    # Within one second, a subscription that still runs comes first, and a single payment last.
    rank: dict[str | None, int] = {each.id: 0 if each.live else 1 for each in ledger.subscriptions}
    purchases = (each for each in ledger.purchases if each.id not in forfeited)
    for invoice in sorted(purchases, key=lambda each: (each.settled_at, rank.get(each.subscription_id, 2))):
        if invoice.collected and any(_repeats(invoice, earlier, left) for earlier in genuine):
            duplicates.append(invoice)
        elif invoice.id not in refunded_by_us and _rules_out_another(invoice):
            genuine.append(left.invoice(invoice.id) or invoice)
    return duplicates


def paid_unwanted(ledger: Ledger, state: State) -> list[Invoice]:
    """It was on its way or owed back when the creator ended the membership, or the collector was not told in time.

    A subscription that is only followed is not ours to refund, so what is paid on it counts until it is forfeited.
    """
    cancelled_at = state.wished_at if state.wish is Wish.CANCEL and state.wished_at else FOREVER
    return [
        each
        for each in ledger.invoices
        if each.collected and (each.id in state.unwanted or (each.renewal and each.billed_at > cancelled_at))
        if each.id in state.forfeited or not ledger.only_follows(each.subscription_id)
    ]


def _rules_out_another(invoice: Invoice) -> bool:
    paid_for = invoice.state is InvoiceState.PAID and invoice.price.amount_minor > 0
    return paid_for or invoice.basis is Basis.OUTSIDE or (invoice.endless and not invoice.revoked)


def _repeats(invoice: Invoice, earlier: Invoice, ledger: Ledger) -> bool:
    subscription = ledger.subscription(invoice.subscription_id)
    other = ledger.subscription(earlier.subscription_id)
    known_at = max(earlier.settled_at, other.adopted_at) if other and other.adopted_at else earlier.settled_at
    if subscription and (subscription is other or subscription.sold_knowing(known_at)):
        return False
    if _came_after(subscription, earlier) or _came_after(other, invoice):
        return False
    if invoice.basis is Basis.LIFETIME:
        return earlier.endless
    end = min(invoice.period_end, earlier.period_end, (other and ledger.bought_through(other)) or FOREVER)
    return max(invoice.period_start, earlier.period_start) < end


def _came_after(subscription: Subscription | None, payment: Invoice) -> bool:
    """What overlapped a subscription before we adopted it is reported, and not refunded."""
    return bool(subscription and subscription.adopted_at and subscription.adopted_at >= payment.settled_at)
