"""Forgetting finished work. Memberships, recoveries and the timeline are the record, and are kept."""

from datetime import timedelta
from typing import Any

from tortoise.queryset import QuerySet

from billing.records.models import Alert, InboxItem, Intent, Invitation, Lease, Notice, Outage, WebAttempt
from billing.rules.actions import Cancel, Outcome, Refund
from billing.rules.notices import NoticeKind
from billing.services import Services
from billing.storefront import limits
from billing.views import AlertKind

INBOX_KEPT = timedelta(days=7)
"""A key has to outlast every redelivery, and Stripe's go on for three days."""
WORK_KEPT = timedelta(days=120)
"""Longer than any recovery can last, with time given."""
NOTICES_KEPT = NoticeKind.REFUNDED, NoticeKind.REVERSED
"""Each stays true for ever, so without its row it would be sent again."""
ALERT_KEPT = AlertKind.OVERPAID
"""Without its row, one that was dismissed would be raised again."""
BATCH = 500


async def prune(services: Services) -> None:
    now = services.now()
    long_ago = now - WORK_KEPT
    # Refunds, reversals and cancellations go on counting in later decisions, so what we did about them is kept.
    for finished in (
        InboxItem.filter(received_at__lt=now - INBOX_KEPT, due_at=None),
        Notice.filter(sent_at__lt=long_ago).exclude(kind__in=NOTICES_KEPT),
        Intent.filter(at__lt=long_ago, outcome__not=Outcome.UNKNOWN, kind__not_in=[Refund.__name__, Cancel.__name__]),
        Alert.filter(resolved_at__lt=long_ago, due_at=None).exclude(kind=ALERT_KEPT),
        Invitation.filter(expires_at__lt=long_ago),
        Outage.filter(ended_at__lt=long_ago),
        Lease.filter(expires_at__lt=now - INBOX_KEPT),
    ):
        await delete_gently(finished)


async def forget_visitors(services: Services) -> None:
    """As soon as no limit counts them."""
    await delete_gently(WebAttempt.filter(at__lt=services.now() - limits.DAY))


async def delete_gently(rows: QuerySet[Any]) -> None:
    """A little at a time, so that no other write waits long."""
    while ids := [row["id"] for row in await rows.limit(BATCH).values("id")]:
        await rows.model.filter(id__in=ids).delete()
