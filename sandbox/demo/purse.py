"""A person's Stars, as Telegram shows them under Settings → My Stars."""

from datetime import datetime

from sandbox.telegram import User
from sandbox.telegram.stars.invoices import Invoice
from sandbox.telegram.stars.subscriptions import Subscription
from sandbox.telegram.wire import Json

PRICE = 500
TOP_UP = 1000


def paid_until(subscription: Subscription) -> datetime | None:
    """None once it has failed, run out or been refunded."""
    holds = subscription.state in ("active", "cancelled") and not subscription.is_over
    return subscription.until if holds and not subscription.charges[-1].refunded else None


def my_stars(user: User) -> Json:
    return {
        "balance": user.stars,
        "subscriptions": [_subscription(each) for each in user.subscriptions],
        "payments": [
            {"at": each.at.isoformat(), "title": each.invoice.title, "stars": each.stars, "refunded": each.refunded}
            for each in reversed(user.charges)
        ],
    }


def payment_sheet(invoice: Invoice) -> Json:
    days = invoice.period and invoice.period.days
    return {"title": invoice.title, "description": invoice.description, "stars": invoice.stars, "days": days}


def _subscription(subscription: Subscription) -> Json:
    invoice, until = subscription.invoice, subscription.until.isoformat()
    return {"title": invoice.title, "stars": invoice.stars, "until": until, "state": _state(subscription)}


def _state(subscription: Subscription) -> str:
    if subscription.renews:
        return "active"
    if subscription.is_over:
        return "over"
    return "barred" if subscription.barred else "cancelled"
