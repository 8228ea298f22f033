"""A membership's customer, and who it stands for."""

import stripe

from billing.ports import Account
from billing.stripe.labels import INSTALLATION, PLACEHOLDER, TELEGRAM_ID, label_of
from billing.stripe.listing import listed
from billing.stripe.objects import dig


async def is_deleted(client: stripe.StripeClient, customer_id: str) -> bool:
    """One that the account never had raises, since the key may be another account's."""
    return bool(dig(await client.v1.customers.retrieve_async(customer_id), "deleted"))


async def forget(client: stripe.StripeClient, account: Account) -> None:
    """A customer that we did not create is left alone. A language cannot be unset, only replaced."""
    api = client.v1
    customer = await api.customers.retrieve_async(account.customer_id)
    if label_of(customer, INSTALLATION) != account.labels[INSTALLATION]:
        return
    await api.customers.update_async(customer.id, {"name": "", "email": "", "preferred_locales": ["en"]})
    for method in [each async for each in listed(client, stripe.PaymentMethod, customer=customer.id)]:
        await api.payment_methods.detach_async(method.id)


async def name_claimant(client: stripe.StripeClient, account: Account, name: str, placeholder_id: int) -> None:
    """What was bought on the web has a placeholder's id. The customer goes first, since a restore goes by it."""
    if await is_deleted(client, account.customer_id):
        return
    api, label = client.v1, {TELEGRAM_ID: account.labels[TELEGRAM_ID]}
    await api.customers.update_async(
        account.customer_id, {"name": name, "metadata": label | {PLACEHOLDER: str(placeholder_id)}}
    )
    async for subscription in listed(client, stripe.Subscription, customer=account.customer_id):
        if subscription.status != "incomplete_expired":
            await api.subscriptions.update_async(subscription.id, {"metadata": label})
    async for invoice in listed(client, stripe.Invoice, customer=account.customer_id, status="paid"):
        if label_of(invoice, TELEGRAM_ID):
            await api.invoices.update_async(invoice.id, {"metadata": label})


async def claimant_of(client: stripe.StripeClient, account: Account) -> tuple[int, str] | None:
    customer = await client.v1.customers.retrieve_async(account.customer_id)
    telegram_id = label_of(customer, TELEGRAM_ID)
    return (int(telegram_id), dig(customer, "name") or "") if telegram_id.isdecimal() else None
