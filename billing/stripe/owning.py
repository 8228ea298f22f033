"""Which of a customer's subscriptions, invoices and lines belong to a membership.

On a customer of ours, all that are for the offer's product. On another, the adopted one and what carries our labels.
"""

import stripe

from billing.ports import Account
from billing.stripe.labels import TELEGRAM_ID, bears, label_of
from billing.stripe.objects import dig, id_of, parent_of


def has_subscription(account: Account, subscription: stripe.Subscription) -> bool:
    if subscription.status == "incomplete_expired":
        return False
    if account.adopted:
        return subscription.id == account.adopted.subscription_id or _is_labelled(subscription, account)
    return any(id_of(item.price.product) == account.product_id for item in subscription["items"].data)


def has_invoice(account: Account, invoice: stripe.Invoice) -> bool:
    if account.adopted:
        maker = dig(invoice, "parent", "subscription_details") or invoice
        return parent_of(invoice) == account.adopted.subscription_id or _is_labelled(maker, account)
    return bool(lines_of(account, invoice))


def lines_of(account: Account, invoice: stripe.Invoice) -> list[stripe.InvoiceLineItem]:
    def is_for_the_offer(bought: object) -> bool:
        adopted = account.adopted is not None and id_of(dig(bought, "price")) == account.adopted.price_id
        return adopted or id_of(dig(bought, "product")) == account.product_id

    return [line for line in invoice.lines.data if is_for_the_offer(dig(line, "pricing", "price_details"))]


def _is_labelled(found: object, account: Account) -> bool:
    """An invoice keeps the placeholder's id for ever. Only a customer who serves one membership has such things."""
    labelled_for = label_of(found, TELEGRAM_ID)
    return bears(found, account.labels | ({TELEGRAM_ID: labelled_for} if labelled_for.startswith("-") else {}))
