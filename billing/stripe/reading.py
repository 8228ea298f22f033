"""What is read at Stripe to make one membership's ledger."""

from dataclasses import replace

import stripe

from billing.ports import Account
from billing.rules.ledger import InvoiceState, Ledger, Phase
from billing.stripe import aftermath, customers, fees, owning
from billing.stripe.aftermath import Aftermath
from billing.stripe.errors import is_missing
from billing.stripe.invoices import invoice_of, is_unpaid_checkout
from billing.stripe.labels import BASIS, label_of
from billing.stripe.listing import listed
from billing.stripe.objects import dig, parent_of
from billing.stripe.subscriptions import subscription_of

PAID_INVOICES_READ = 4
"""Older ones decide nothing, so a membership costs two reads however old it is, and one more for its fees."""


async def read_ledger(client: stripe.StripeClient, platform: stripe.StripeClient | None, account: Account) -> Ledger:
    try:
        # Invoices first: a payment that lands between the two reads then shows as not yet made, and its event follows.
        invoices = await _recent_invoices(client, account)
        subscriptions = await _subscriptions(client, account)
        ledger = await _ledger(client, platform, account, invoices, subscriptions)
    except stripe.InvalidRequestError as error:
        if is_missing(error) and await customers.is_deleted(client, account.customer_id):
            return Ledger()
        raise
    if subscriptions:
        deleted = dig(subscriptions[0], "customer", "deleted")
    else:
        deleted = ledger.left_to_pay and await customers.is_deleted(client, account.customer_id)
    unpaid_checkouts = {parent_of(each) for each in invoices if is_unpaid_checkout(each)}
    return _without_false_starts(_closed(ledger) if deleted else ledger, unpaid_checkouts)


async def _ledger(
    client: stripe.StripeClient,
    platform: stripe.StripeClient | None,
    account: Account,
    invoices: list[stripe.Invoice],
    found: list[stripe.Subscription],
) -> Ledger:
    ours = {each.id: each for each in found if owning.has_subscription(account, each)}
    subscriptions = tuple(
        subscription_of(each, account.adopted, connected=bool(platform)) for each in reversed(ours.values())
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
        await invoice_of(client, each, account, ours.get(parent_of(each) or ""), since.get(each.id, Aftermath()), taken)
        for each in invoices
        if parent_of(each) in ours or (_is_single_payment(each) and owning.has_invoice(account, each))
    ]
    return Ledger(subscriptions, tuple(entries))


async def _subscriptions(client: stripe.StripeClient, account: Account) -> list[stripe.Subscription]:
    expand = ["data.default_payment_method", "data.customer.invoice_settings.default_payment_method"]
    found = listed(client, stripe.Subscription, customer=account.customer_id, status="all", expand=expand)
    return [each async for each in found]


async def _charges(client: stripe.StripeClient, account: Account) -> list[stripe.Charge]:
    return [each async for each in listed(client, stripe.Charge, customer=account.customer_id)]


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
    return parent_of(invoice) is None and bool(label_of(invoice, BASIS)) and invoice.status != "draft"


def _closed(ledger: Ledger) -> Ledger:
    """A deleted customer can be neither charged nor given a card, so nothing is owed and nothing gets a successor."""
    payable = InvoiceState.DRAFT, InvoiceState.OPEN, InvoiceState.UNPAYABLE
    return Ledger(
        tuple(replace(each, phase=Phase.CANCELLED) for each in ledger.subscriptions),
        tuple(replace(each, state=InvoiceState.VOID) if each.state in payable else each for each in ledger.invoices),
    )


def _without_false_starts(ledger: Ledger, unpaid_checkouts: set[str | None]) -> Ledger:
    """Stripe calls a subscription active while its first debit clears, and even after that has failed.

    So it is starting until that is paid. Once it has failed and ended, it is left out unless a renewal came of it.
    """
    subscriptions = []
    for each in ledger.subscriptions:
        if each.id not in unpaid_checkouts:
            subscriptions.append(each)
        elif not (each.ended_at and ledger.failed_to_start(each)):
            ending = each.ending or each.ended_at is not None
            subscriptions.append(replace(each, phase=Phase.STARTING, ended_at=None, ending=ending))
        elif any(invoice.state is not InvoiceState.VOID for invoice in ledger.invoices_of(each)):
            subscriptions.append(each)
    kept = {None, *(each.id for each in subscriptions)}
    return Ledger(tuple(subscriptions), tuple(each for each in ledger.invoices if each.subscription_id in kept))
