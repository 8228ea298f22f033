"""A customer who bought on the web is labelled with a placeholder's id, until a Telegram account claims it."""

import stripe

from billing.ports import Account
from billing.stripe.listing import listed
from billing.stripe.objects import dig

PLACEHOLDER_LABEL = "doorkeep_placeholder"


async def name(client: stripe.StripeClient, account: Account, claimant: str, placeholder_id: int) -> None:
    """The customer goes first, since it is what a restore goes by."""
    api, label = client.v1, {"telegram_id": account.labels["telegram_id"]}
    await api.customers.update_async(
        account.customer_id, {"name": claimant, "metadata": label | {PLACEHOLDER_LABEL: str(placeholder_id)}}
    )
    async for subscription in listed(client, stripe.Subscription, customer=account.customer_id):
        await api.subscriptions.update_async(subscription.id, {"metadata": label})
    async for invoice in listed(client, stripe.Invoice, customer=account.customer_id, status="paid"):
        if dig(invoice, "metadata", "telegram_id"):
            await api.invoices.update_async(invoice.id, {"metadata": label})


async def of(client: stripe.StripeClient, account: Account) -> tuple[int, str] | None:
    customer = await client.v1.customers.retrieve_async(account.customer_id)
    telegram_id = str(dig(customer, "metadata", "telegram_id"))
    return (int(telegram_id), dig(customer, "name") or "") if telegram_id.isdecimal() else None
