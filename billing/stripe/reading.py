"""From Stripe's subscriptions and invoices to a ledger."""

from dataclasses import replace

import stripe

from billing.ports import Account
from billing.rules.ledger import Invoice, InvoiceState, Ledger, Phase, Subscription
from billing.rules.money import Money
from billing.stripe.listing import listed
from billing.stripe.methods import by_debit, card_of, decline_of, is_debit
from billing.stripe.objects import dig, id_of, is_a, time_of

DROPPED_BY_US = "Doorkeep stopped collecting an unpaid renewal."
PAID_INVOICES_READ = 4
"""Older ones decide nothing, so a membership costs two reads however old it is."""


async def read_ledger(client: stripe.StripeClient, account: Account) -> Ledger:
    # Invoices first: a payment that lands between the two reads then shows as not yet made, and its event follows.
    invoices = await _recent_invoices(client, account)
    expand = ["data.default_payment_method", "data.customer.invoice_settings.default_payment_method"]
    found = listed(client, stripe.Subscription, customer=account.customer_id, status="all", limit=100, expand=expand)
    subscriptions = [_subscription(each) async for each in found if _is_ours(each, account)]
    ours = {subscription.id for subscription in subscriptions}
    taken_back = await _reversed(client, account) if any(each.takes_debits for each in subscriptions) else set()
    older = [await client.v1.invoices.retrieve_async(each) for each in taken_back - {each.id for each in invoices}]
    invoices = [*sorted(older, key=lambda invoice: invoice.created), *reversed(invoices)]
    return _without_false_starts(
        Ledger(
            tuple(reversed(subscriptions)),
            tuple([await _invoice(client, each, each.id in taken_back) for each in invoices if _parent(each) in ours]),
        ),
        {_parent(each) for each in invoices if each.billing_reason == "subscription_create" and _is_unpaid(each)},
    )


async def payment_of(client: stripe.StripeClient, invoice_id: str) -> stripe.PaymentIntent | None:
    """The PaymentIntent that paid the invoice or, failing that, the one through which it can be paid."""
    expand = ["data.payment.payment_intent.latest_charge", "data.payment.payment_intent.payment_method"]
    rows = [row async for row in listed(client, stripe.InvoicePayment, invoice=invoice_id, expand=expand)]
    rows.sort(key=lambda row: (row.status != "paid", not row.is_default))
    intents = (getattr(row.payment, "payment_intent", None) for row in rows)
    return next((intent for intent in intents if is_a(intent, stripe.PaymentIntent)), None)


async def _recent_invoices(client: stripe.StripeClient, account: Account) -> list[stripe.Invoice]:
    invoices, paid = [], 0
    async for invoice in listed(client, stripe.Invoice, customer=account.customer_id, limit=12):
        if any(_product(line) == account.product_id for line in invoice.lines.data):
            invoices.append(invoice)
            if (paid := paid + (invoice.status == "paid")) == PAID_INVOICES_READ:
                break
    return invoices


async def _reversed(client: stripe.StripeClient, account: Account) -> set[str]:
    """The invoices whose bank debit was taken back. They stay paid, so only the charge's dispute shows it."""
    invoice_ids: set[str | None] = set()
    charges = await client.v1.charges.list_async({"customer": account.customer_id, "limit": 100})
    for charge in charges.data:
        if charge.disputed and by_debit(charge) and (intent_id := id_of(charge.payment_intent)):
            rows = await client.v1.invoice_payments.list_async(
                {"payment": {"type": "payment_intent", "payment_intent": intent_id}}
            )
            invoice_ids |= {id_of(row.invoice) for row in rows.data}
    return set(filter(None, invoice_ids))


def _is_unpaid(invoice: stripe.Invoice) -> bool:
    return _state(invoice) not in (InvoiceState.PAID, InvoiceState.FORGIVEN)


def _without_false_starts(ledger: Ledger, never_paid: set[str | None]) -> Ledger:
    """Stripe calls a subscription active while its first debit clears, and even after that has failed."""
    given_up = {each.id for each in ledger.subscriptions if each.ended_at and ledger.failed_to_start(each)}
    subscriptions = [
        replace(each, phase=Phase.STARTING, ended_at=None) if each.id in never_paid - given_up else each
        for each in ledger.subscriptions
        if not (each.id in never_paid and each.ended_at and ledger.never_paid(each))
    ]
    kept = {each.id for each in subscriptions}
    return Ledger(tuple(subscriptions), tuple(each for each in ledger.invoices if each.subscription_id in kept))


def _is_ours(subscription: stripe.Subscription, account: Account) -> bool:
    products = {id_of(item.price.product) for item in subscription["items"].data}
    return account.product_id in products and subscription.status != "incomplete_expired"


def _subscription(subscription: stripe.Subscription) -> Subscription:
    item = subscription["items"].data[0]
    cancels = subscription.cancel_at is not None and subscription.cancel_at <= item.current_period_end
    return Subscription(
        id=subscription.id,
        phase=_phase(subscription),
        price_id=item.price.id,
        renews_at=time_of(item.current_period_end),
        ending=subscription.cancel_at_period_end or cancels,
        ended_at=time_of(subscription.ended_at or subscription.created) if subscription.status == "canceled" else None,
        card=card_of(_payment_method(subscription)),
        takes_debits=any(map(is_debit, dig(subscription, "payment_settings", "payment_method_types") or ())),
    )


def _phase(subscription: stripe.Subscription) -> Phase:
    match subscription.status:
        case "incomplete":
            return Phase.STARTING
        case "canceled":
            dropped = (
                dig(subscription, "cancellation_details", "reason") == "payment_failed"
                or dig(subscription, "cancellation_details", "comment") == DROPPED_BY_US
            )
            return Phase.DROPPED if dropped else Phase.CANCELLED
        case "paused" if dig(subscription, "status_details", "paused", "subscription", "type") != "pause_requested":
            return Phase.PAUSED
        case _:
            return Phase.RUNNING


def _payment_method(subscription: stripe.Subscription) -> object:
    """The one that Stripe would charge. A cancelled subscription cannot be given a new one, so there the newer wins."""
    methods = [
        method
        for method in (
            subscription.default_payment_method,
            dig(subscription, "customer", "invoice_settings", "default_payment_method"),
        )
        if is_a(method, stripe.PaymentMethod) and method.customer
    ]
    if subscription.status == "canceled":
        methods.reverse()
        methods.sort(key=lambda method: method.created, reverse=True)
    return next(iter(methods), None)


async def _invoice(client: stripe.StripeClient, invoice: stripe.Invoice, taken_back: bool) -> Invoice:
    state = InvoiceState.REVERSED if taken_back else _state(invoice)
    intent = await payment_of(client, invoice.id) if state is InvoiceState.OPEN else None
    if intent and intent.status in ("processing", "succeeded"):
        state = InvoiceState.PROCESSING
    elif intent and intent.status == "canceled":
        state = InvoiceState.UNPAYABLE
    finalized_at = time_of(invoice.status_transitions.finalized_at or invoice.created)
    decline = (
        decline_of(invoice, intent, finalized_at) if state in (InvoiceState.OPEN, InvoiceState.UNPAYABLE) else None
    )
    next_attempt = invoice.next_payment_attempt
    period = max((line.period for line in invoice.lines.data), key=lambda period: period.end)
    return Invoice(
        id=invoice.id,
        subscription_id=_parent(invoice) or "",
        state=state,
        renewal=invoice.billing_reason == "subscription_cycle",
        price=Money(invoice.amount_due, invoice.currency),
        period_start=time_of(period.start),
        period_end=time_of(period.end),
        issued_at=None if state is InvoiceState.DRAFT else finalized_at,
        first_failed_at=finalized_at if decline else None,
        decline=decline,
        automatic=bool(invoice.auto_advance),
        next_attempt_at=time_of(next_attempt) if invoice.auto_advance and next_attempt else None,
        collector_attempts=invoice.attempt_count,
        by_debit=by_debit(dig(intent, "latest_charge")),
        obstacle=dig(invoice, "last_finalization_error", "message") if state is InvoiceState.DRAFT else None,
    )


def _state(invoice: stripe.Invoice) -> InvoiceState:
    if (
        invoice.status == "uncollectible"
        and dig(invoice, "status_details", "uncollectible", "reason") == "user_forgiven"
    ):
        return InvoiceState.FORGIVEN
    named = {"draft": InvoiceState.DRAFT, "paid": InvoiceState.PAID, "void": InvoiceState.VOID}
    return named.get(invoice.status or "", InvoiceState.OPEN)


def _parent(invoice: stripe.Invoice) -> str | None:
    return id_of(dig(invoice, "parent", "subscription_details", "subscription"))


def _product(line: stripe.InvoiceLineItem) -> str | None:
    return id_of(dig(line, "pricing", "price_details", "product"))
