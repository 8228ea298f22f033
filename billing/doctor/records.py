"""All that the doctor needs from the database. Nothing here writes."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta

from billing.inbox.items import FROM_STRIPE
from billing.memberships.store import policies_of
from billing.operations.backup_log import last_backup_at
from billing.platform.values import AccountState
from billing.records import walls
from billing.records.models import (
    HOUSE_ACCOUNT,
    Chat,
    Cover,
    Creator,
    Due,
    InboxItem,
    Installation,
    Intent,
    Offer,
    Plan,
    Recovery,
)
from billing.rules.actions import SetAutomatic
from billing.rules.declines import DeclineClass
from billing.rules.money import Interval
from billing.rules.policy import Policy
from billing.work.worker import FAILURES_BEFORE_ALERT

FAILURES_READ = 20
FAILURES_TELL_FOR = timedelta(days=90)
"""Shorter than our own calls are kept for, which tell a schedule that we stopped from one that ran out."""
_RETRIED = [kind for kind in DeclineClass if kind.worth_retrying and kind is not DeclineClass.UNTRIED]
"""An untried card does not say why the last one failed, and so whether the collector would have retried it."""


@dataclass(frozen=True)
class GuardedChat:
    title: str
    offers: frozenset[int]
    """Those on sale that include it."""


@dataclass(frozen=True)
class RenewingOffer:
    name: str
    policies: dict[Interval, Policy]


@dataclass(frozen=True)
class Records:
    live: bool
    alive_at: datetime
    backed_up_at: datetime | None
    has_offers: bool
    """Of any creator, since one backup holds them all."""
    chats: dict[int, GuardedChat]
    renewing: list[RenewingOffer]
    failed_invoices: dict[str, bool]
    """By id, whether we ever stopped the collector's retries of it."""


async def read(now: datetime) -> Records | None:
    """None if Doorkeep has never served from this database."""
    if installation := await Installation.first():
        return Records(
            live=installation.live,
            alive_at=installation.alive_at,
            backed_up_at=await last_backup_at(),
            has_offers=await _has_offers(),
            chats=await _chats(),
            renewing=await _renewing(),
            failed_invoices=await _failed_invoices(now),
        )
    return None


async def pulse() -> str:
    """Names this very database. A copy has the same id, but stops sharing its heartbeat."""
    installation = await Installation.get()
    return hashlib.sha256(f"{installation.public_id} {installation.alive_at.timestamp()}".encode()).hexdigest()[:32]


async def heard_of(event_id: str) -> datetime | None:
    with walls.lifted():
        item = await InboxItem.get_or_none(key=FROM_STRIPE + event_id)
    return item.received_at if item else None


async def connected_account() -> str | None:
    """One to try the platform's key and webhook on: of those that take cards, the one with the newest event."""
    with walls.lifted():
        ready = Creator.filter(account_state=AccountState.READY, left_at=None).exclude(stripe_account=HOUSE_ACCOUNT)
        accounts = {creator.id: creator.stripe_account for creator in await ready}
        events = InboxItem.filter(creator_id__in=list(accounts), key__startswith=FROM_STRIPE)
        newest = await events.order_by("-id").first()
    return accounts[newest.creator_id] if newest else next(iter(accounts.values()), None)


async def stuck_work() -> int:
    stuck = {"failures__gte": FAILURES_BEFORE_ALERT, "due_at__isnull": False}
    return sum([await model.filter(**stuck).count() for model in Due.__subclasses__()])


async def _has_offers() -> bool:
    with walls.lifted():
        return await Offer.exists()


async def _chats() -> dict[int, GuardedChat]:
    covers = await Cover.filter(offer__is_open=True)
    return {
        chat.telegram_id: GuardedChat(chat.title, frozenset(c.offer_id for c in covers if c.chat_id == chat.id))
        for chat in await Chat.filter(forgotten=False).order_by("id")
    }


async def _renewing() -> list[RenewingOffer]:
    """A closed offer too, since its members go on renewing. Weekly and quarterly plans follow the monthly policy."""
    intervals: dict[int, set[Interval]] = {}
    for plan in await Plan.filter(interval__isnull=False):
        intervals.setdefault(plan.offer_id, set()).add(
            Interval.YEAR if plan.interval is Interval.YEAR else Interval.MONTH
        )
    return [
        RenewingOffer(offer.name, {interval: policies_of(offer).on(interval) for interval in intervals[offer.id]})
        for offer in await Offer.all().order_by("id")
        if offer.id in intervals
    ]


async def _failed_invoices(now: datetime) -> dict[str, bool]:
    """The newest, and the newest that were never paid, since only those show how the collector gives up."""
    since = now - FAILURES_TELL_FOR
    recent = Recovery.filter(started_at__gte=since, decline__in=_RETRIED, invoice_id__isnull=False).order_by("-id")
    newest = await recent.limit(FAILURES_READ // 2)
    unpaid = await recent.filter(cause=None, collector_retry_at=None).limit(FAILURES_READ // 2)
    switched = await Intent.filter(kind=SetAutomatic.__name__, at__gte=since)
    stopped = {intent.details["invoice_id"] for intent in switched}
    return {each.invoice_id: each.invoice_id in stopped for each in [*newest, *unpaid] if each.invoice_id}
