"""From Stripe's subscriptions and invoices to a ledger."""

from collections.abc import Mapping
from dataclasses import replace

import stripe

from billing.ports import Account, Adopted
from billing.rules.fees import Fee
from billing.rules.ledger import FOREVER, Basis, Invoice, InvoiceState, Ledger, Phase, Subscription
from billing.rules.money import Money
from billing.stripe import aftermath, fees, owning
from billing.stripe.aftermath import Aftermath
from billing.stripe.intervals import interval_of
from billing.stripe.listing import listed
from billing.stripe.methods import by_debit, card_of, decline_of, is_debit
from billing.stripe.objects import dig, id_of, is_a, parent_of, time_of

DROPPED_BY_US = "Doorkeep stopped collecting an unpaid renewal."
BASIS_LABEL, PROMO_LABEL, TRIAL_LABEL = "doorkeep_basis", "doorkeep_promo", "doorkeep_trial_end"
_COLLECTED = "paid", "payment_intent"
PAID_INVOICES_READ = 4
"""Older ones decide nothing, so a membership costs two reads however old it is, and one more for its fees."""


async def read_ledger(client: stripe.StripeClient, platform: stripe.StripeClient | None, account: Account) -> Ledger:
    # Invoices first: a payment that lands between the two reads then shows as not yet made, and its event follows.
    invoices = await _recent_invoices(client, account)
    expand = ["data.default_payment_method", "data.customer.invoice_settings.default_payment_method"]
    found = listed(client, stripe.Subscription, customer=account.customer_id, status="all", limit=100, expand=expand)
    ours = {each.id: each async for each in found if owning.has_subscription(account, each)}
    subscriptions = tuple(
        _subscription(each, account.adopted, connected=bool(platform)) for each in reversed(ours.values())
    )
    suspected = account.clawback_hints or any(each.takes_debits for each in subscriptions)
    with_fees = platform and any(each.status == "paid" for each in invoices)
    charges = await _charges(client, account) if suspected or with_fees else []
    since = await aftermath.by_invoice(client, account, charges)
    taken = await fees.by_payment(platform, charges) if platform else {}
    older = [
        await client.v1.invoices.retrieve_async(each, {"expand": ["payments"]})
        for each in sorted(since.keys() - {each.id for each in invoices})
    ]
    invoices = [*sorted(older, key=lambda invoice: invoice.created), *reversed(invoices)]
    entries = [
        await _invoice(client, each, account, ours.get(parent_of(each) or ""), since.get(each.id, Aftermath()), taken)
        for each in invoices
        if parent_of(each) in ours or (_is_single_payment(each) and owning.has_invoice(account, each))
    ]
    return _without_false_starts(
        Ledger(subscriptions, tuple(entries)),
        {parent_of(each) for each in invoices if _is_unpaid_checkout(each)},
    )


async def payment_of(client: stripe.StripeClient, invoice_id: str) -> stripe.PaymentIntent | None:
    """The PaymentIntent that paid the invoice or, failing that, the one through which it can be paid."""
    expand = ["data.payment.payment_intent.latest_charge", "data.payment.payment_intent.payment_method"]
    rows = [row async for row in listed(client, stripe.InvoicePayment, invoice=invoice_id, expand=expand)]
    rows.sort(key=lambda row: (row.status != "paid", not row.is_default))
    intents = (getattr(row.payment, "payment_intent", None) for row in rows)
    return next((intent for intent in intents if is_a(intent, stripe.PaymentIntent)), None)


async def _charges(client: stripe.StripeClient, account: Account) -> list[stripe.Charge]:
    return [each async for each in listed(client, stripe.Charge, customer=account.customer_id, limit=100)]


async def _recent_invoices(client: stripe.StripeClient, account: Account) -> list[stripe.Invoice]:
    invoices, paid = [], 0
    async for invoice in listed(
        client, stripe.Invoice, customer=account.customer_id, limit=12, expand=["data.payments"]
    ):
        if owning.has_invoice(account, invoice):
            invoices.append(invoice)
            paid += invoice.status == "paid" and invoice.billing_reason != "subscription_update"
            if paid == PAID_INVOICES_READ and not account.in_full:
                break
    return invoices


def _is_single_payment(invoice: stripe.Invoice) -> bool:
    """A draft is what a crash left of a checkout, and nobody can pay it."""
    return parent_of(invoice) is None and bool(dig(invoice, "metadata", BASIS_LABEL)) and invoice.status != "draft"


def _is_unpaid_checkout(invoice: stripe.Invoice) -> bool:
    is_checkout = invoice.billing_reason == "subscription_create" and invoice.due_date is None
    return is_checkout and _state(invoice) not in (InvoiceState.PAID, InvoiceState.FORGIVEN)


def _without_false_starts(ledger: Ledger, never_paid: set[str | None]) -> Ledger:
    """Stripe calls a subscription active while its first debit clears, and even after that has failed."""
    given_up = {each.id for each in ledger.subscriptions if each.ended_at and ledger.failed_to_start(each)}
    subscriptions = [
        replace(each, phase=Phase.STARTING, ended_at=None, ending=each.ending or each.ended_at is not None)
        if each.id in never_paid - given_up
        else each
        for each in ledger.subscriptions
        if not (each.id in never_paid and each.ended_at and ledger.never_paid(each))
    ]
    kept = {None, *(each.id for each in subscriptions)}
    return Ledger(tuple(subscriptions), tuple(each for each in ledger.invoices if each.subscription_id in kept))


def _subscription(subscription: stripe.Subscription, adopted: Adopted | None, *, connected: bool) -> Subscription:
    item, *other_items = subscription["items"].data
    adopted_at = adopted.at if adopted and adopted.subscription_id == subscription.id else None
    invoiced = subscription.collection_method == "send_invoice"
    cancels = subscription.cancel_at is not None and subscription.cancel_at <= item.current_period_end
    on_trial = adopted_at and subscription.status == "trialing"
    trial_end = str(subscription.trial_end if on_trial else dig(subscription, "metadata", TRIAL_LABEL))
    # A platform may change only the subscriptions that it made.
    out_of_reach = connected and not dig(subscription, "application")
    return Subscription(
        id=subscription.id,
        phase=_phase(subscription),
        price_id=item.price.id,
        renews_at=time_of(item.current_period_end),
        ending=subscription.cancel_at_period_end or cancels,
        ended_at=time_of(subscription.ended_at or subscription.created) if subscription.status == "canceled" else None,
        card=None if invoiced else card_of(_payment_method(subscription)),
        takes_debits=any(map(is_debit, dig(subscription, "payment_settings", "payment_method_types") or ())),
        created_at=time_of(subscription.created),
        promo=dig(subscription, "metadata", PROMO_LABEL),
        ours=dig(subscription, "metadata", "doorkeep_installation") is not None,
        trial_ends_at=time_of(int(trial_end)) if trial_end.isdecimal() else None,
        price=None if other_items else Money(item.price.unit_amount or 0, item.price.currency),
        interval=interval_of(item.price),
        adopted_at=adopted_at,
        followed=invoiced or out_of_reach or bool(other_items or dig(subscription, "pause_collection")),
        adjusted=adopted_at is not None and _costs_other_than_its_price(subscription, item),
        fee=Fee(round(percent * 100)) if (percent := dig(subscription, "application_fee_percent")) else None,
    )


def _costs_other_than_its_price(subscription: stripe.Subscription, item: stripe.SubscriptionItem) -> bool:
    discounts = subscription.discounts, dig(item, "discounts"), dig(subscription, "customer", "discount")
    taxes = (
        dig(subscription, "default_tax_rates"),
        dig(item, "tax_rates"),
        dig(subscription, "automatic_tax", "enabled"),
    )
    return any(discounts) or any(taxes) or dig(item, "quantity") != 1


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


async def _invoice(
    client: stripe.StripeClient,
    invoice: stripe.Invoice,
    account: Account,
    parent: stripe.Subscription | None,
    since: Aftermath,
    taken: Mapping[str | None, fees.Taken],
) -> Invoice:
    state = InvoiceState.REVERSED if since.reversed else _state(invoice)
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
    lines = owning.lines_of(account, invoice) or invoice.lines.data
    line = max(lines, key=lambda line: line.period.end)
    shared = parent is not None and len(parent["items"].data) > 1 and invoice.subtotal > 0
    amount = (
        invoice.amount_due * sum(each.amount for each in lines) // invoice.subtotal if shared else invoice.amount_due
    )
    basis = Basis.SUBSCRIPTION if parent else Basis(dig(invoice, "metadata", BASIS_LABEL))
    renewal = invoice.billing_reason == "subscription_cycle" or bool(parent and invoice.due_date and invoice.subtotal)
    settled_at = invoice.status_transitions.paid_at or invoice.status_transitions.marked_uncollectible_at
    rows = dig(invoice, "payments", "data") or []
    paid_by = [id_of(row.payment.payment_intent) for row in rows if (row.status, row.payment.type) == _COLLECTED]
    fee = next((taken[each] for each in paid_by if each in taken), fees.Taken())
    return Invoice(
        id=invoice.id,
        subscription_id=parent_of(invoice),
        state=state,
        renewal=renewal,
        price=Money(amount, invoice.currency),
        period_start=time_of(line.period.start),
        period_end=FOREVER if basis is Basis.LIFETIME else time_of(line.period.end),
        issued_at=None if state is InvoiceState.DRAFT else finalized_at,
        due_at=time_of(invoice.due_date) if invoice.due_date else None,
        paid_at=time_of(settled_at) if settled_at else None,
        first_failed_at=finalized_at if decline else None,
        decline=decline,
        automatic=bool(invoice.auto_advance),
        next_attempt_at=time_of(next_attempt) if invoice.auto_advance and next_attempt else None,
        collector_attempts=invoice.attempt_count,
        by_debit=by_debit(dig(intent, "latest_charge")),
        obstacle=dig(invoice, "last_finalization_error", "message") if state is InvoiceState.DRAFT else None,
        basis=basis,
        price_id=id_of(dig(line, "pricing", "price_details", "price")),
        deferral=parent is not None and not renewal and not invoice.subtotal and not _is_free(parent, invoice),
        collected=bool(paid_by),
        refunded_minor=since.refunded_minor,
        dispute=since.dispute,
        taken_back_at=since.taken_back_at,
        receipt_url=dig(invoice, "hosted_invoice_url"),
        fee_minor=fee.fee_minor,
        fee_returned_minor=fee.returned_minor,
    )


def _is_free(subscription: stripe.Subscription, invoice: stripe.Invoice) -> bool:
    """Its first invoice is for nothing because its price is."""
    return invoice.billing_reason == "subscription_create" and not subscription["items"].data[0].price.unit_amount


def _state(invoice: stripe.Invoice) -> InvoiceState:
    if (
        invoice.status == "uncollectible"
        and dig(invoice, "status_details", "uncollectible", "reason") == "user_forgiven"
    ):
        return InvoiceState.FORGIVEN
    named = {"draft": InvoiceState.DRAFT, "paid": InvoiceState.PAID, "void": InvoiceState.VOID}
    return named.get(invoice.status or "", InvoiceState.OPEN)
