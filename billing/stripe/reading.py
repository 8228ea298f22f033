"""From Stripe's subscriptions and invoices to a ledger."""

from datetime import UTC, datetime

import stripe

from billing.ports import Account
from billing.rules.declines import DeclineClass, classify
from billing.rules.ledger import Card, Decline, Invoice, InvoiceState, Ledger, Phase, Subscription
from billing.rules.money import Money

DROPPED_BY_US = "Doorkeep stopped collecting an unpaid renewal."
PAID_INVOICES_READ = 4
"""Older ones decide nothing, so a membership costs two reads however old it is."""


async def read_ledger(client: stripe.StripeClient, account: Account) -> Ledger:
    # Invoices first: a payment that lands between the two reads then shows as not yet made, and its event follows.
    invoices = await _recent_invoices(client, account)
    listed = await client.v1.subscriptions.list_async(
        {
            "customer": account.customer_id,
            "status": "all",
            "limit": 100,
            "expand": ["data.default_payment_method", "data.customer.invoice_settings.default_payment_method"],
        }
    )
    subscriptions = [_subscription(each) async for each in listed.auto_paging_iter() if _is_ours(each, account)]
    ours = {subscription.id for subscription in subscriptions}
    return Ledger(
        subscriptions=tuple(reversed(subscriptions)),
        invoices=tuple([await _invoice(client, each) for each in reversed(invoices) if _parent(each) in ours]),
    )


async def payment_of(client: stripe.StripeClient, invoice_id: str) -> stripe.PaymentIntent | None:
    """The PaymentIntent that paid the invoice or, failing that, the one through which it can be paid."""
    listed = await client.v1.invoice_payments.list_async(
        {"invoice": invoice_id, "expand": ["data.payment.payment_intent.latest_charge"]}
    )
    rows = sorted(listed.data, key=lambda row: (row.status != "paid", not row.is_default))
    intents = (getattr(row.payment, "payment_intent", None) for row in rows)
    return next((intent for intent in intents if isinstance(intent, stripe.PaymentIntent)), None)


def card_of(method: object) -> Card | None:
    if not isinstance(method, stripe.PaymentMethod):
        return None
    if card := getattr(method, "card", None):
        return Card(method.id, card.brand, card.last4, getattr(card, "fingerprint", None) or method.id)
    return Card(method.id, method.type, "", method.id)


async def _recent_invoices(client: stripe.StripeClient, account: Account) -> list[stripe.Invoice]:
    invoices, paid = [], 0
    listed = await client.v1.invoices.list_async({"customer": account.customer_id, "limit": 12})
    async for invoice in listed.auto_paging_iter():
        if any(_product(line) == account.product_id for line in invoice.lines.data):
            invoices.append(invoice)
            if (paid := paid + (invoice.status == "paid")) == PAID_INVOICES_READ:
                break
    return invoices


def _is_ours(subscription: stripe.Subscription, account: Account) -> bool:
    products = {_id(item.price.product) for item in subscription["items"].data}
    return products == {account.product_id} and subscription.status != "incomplete_expired"


def _subscription(subscription: stripe.Subscription) -> Subscription:
    item = subscription["items"].data[0]
    cancels = subscription.cancel_at is not None and subscription.cancel_at <= item.current_period_end
    return Subscription(
        id=subscription.id,
        phase=_phase(subscription),
        price_id=item.price.id,
        renews_at=_time(item.current_period_end),
        ending=subscription.cancel_at_period_end or cancels,
        ended_at=_time(subscription.ended_at or subscription.created) if subscription.status == "canceled" else None,
        card=card_of(_payment_method(subscription)),
    )


def _phase(subscription: stripe.Subscription) -> Phase:
    match subscription.status:
        case "incomplete":
            return Phase.STARTING
        case "canceled":
            dropped = (
                _dig(subscription, "cancellation_details", "reason") == "payment_failed"
                or _dig(subscription, "cancellation_details", "comment") == DROPPED_BY_US
            )
            return Phase.DROPPED if dropped else Phase.CANCELLED
        case "paused" if _dig(subscription, "status_details", "paused", "subscription", "type") != "pause_requested":
            return Phase.PAUSED
        case _:
            return Phase.RUNNING


def _payment_method(subscription: stripe.Subscription) -> object:
    """The one that Stripe would charge. A cancelled subscription cannot be given a new one, so there the newer wins."""
    methods = [
        method
        for method in (
            subscription.default_payment_method,
            _dig(subscription, "customer", "invoice_settings", "default_payment_method"),
        )
        if isinstance(method, stripe.PaymentMethod) and method.customer
    ]
    if subscription.status == "canceled":
        methods.reverse()
        methods.sort(key=lambda method: method.created, reverse=True)
    return next(iter(methods), None)


async def _invoice(client: stripe.StripeClient, invoice: stripe.Invoice) -> Invoice:
    state = _state(invoice)
    intent = await payment_of(client, invoice.id) if state is InvoiceState.OPEN else None
    if intent and intent.status in ("processing", "succeeded"):
        state = InvoiceState.PROCESSING
    elif intent and intent.status == "canceled":
        state = InvoiceState.UNPAYABLE
    finalized_at = _time(invoice.status_transitions.finalized_at or invoice.created)
    decline = _decline(invoice, intent, finalized_at) if state in (InvoiceState.OPEN, InvoiceState.UNPAYABLE) else None
    period = max((line.period for line in invoice.lines.data), key=lambda period: period.end)
    return Invoice(
        id=invoice.id,
        subscription_id=_parent(invoice) or "",
        state=state,
        renewal=invoice.billing_reason == "subscription_cycle",
        price=Money(invoice.amount_due, invoice.currency),
        period_start=_time(period.start),
        period_end=_time(period.end),
        first_failed_at=finalized_at if decline else None,
        decline=decline,
        automatic=bool(invoice.auto_advance),
        collector_attempts=invoice.attempt_count,
    )


def _state(invoice: stripe.Invoice) -> InvoiceState:
    if (
        invoice.status == "uncollectible"
        and _dig(invoice, "status_details", "uncollectible", "reason") == "user_forgiven"
    ):
        return InvoiceState.FORGIVEN
    named = {"draft": InvoiceState.DRAFT, "paid": InvoiceState.PAID, "void": InvoiceState.VOID}
    return named.get(invoice.status or "", InvoiceState.OPEN)


def _decline(invoice: stripe.Invoice, intent: stripe.PaymentIntent | None, finalized_at: datetime) -> Decline | None:
    """Any update to a PaymentIntent wipes its last error, so its latest charge is read as well."""
    error, charge = _dig(intent, "last_payment_error"), _dig(intent, "latest_charge")
    at = _time(charge.created) if isinstance(charge, stripe.Charge) else finalized_at
    if intent and intent.status == "requires_action":
        return Decline(DeclineClass.AUTHENTICATION, at, _id(intent.payment_method))
    if error:
        codes = [_dig(error, "decline_code"), _dig(error, "code"), _dig(error, "advice_code")]
        card_id = _id(_dig(error, "payment_method"))
    elif charge:
        codes, card_id = [], _id(_dig(charge, "payment_method"))
    else:
        return Decline(DeclineClass.NO_CARD, at, None) if invoice.attempted else None
    if _dig(charge, "payment_method") == card_id:
        codes += [
            _dig(charge, "outcome", "reason"),
            _dig(charge, "failure_code"),
            _dig(charge, "outcome", "advice_code"),
        ]
    return Decline(classify(*(code for code in codes if isinstance(code, str))), at, card_id)


def _parent(invoice: stripe.Invoice) -> str | None:
    return _id(_dig(invoice, "parent", "subscription_details", "subscription"))


def _product(line: stripe.InvoiceLineItem) -> str | None:
    return _id(_dig(line, "pricing", "price_details", "product"))


def _dig(found: object, *path: str) -> object:
    """Stripe's objects raise on an absent field, even one that is typed as optional."""
    for name in path:
        found = getattr(found, name, None)
    return found


def _id(reference: object) -> str | None:
    found = getattr(reference, "id", reference)
    return found if isinstance(found, str) else None


def _time(unix: int) -> datetime:
    return datetime.fromtimestamp(unix, UTC)
