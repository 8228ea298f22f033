"""All the work that billing does unasked."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime, timedelta

import structlog

from billing import creators
from billing.adopting import codes, following, scanning
from billing.door import chats, seats
from billing.figures.digest import send_digests
from billing.importing import applying
from billing.inbox import events, items
from billing.memberships.review import review_due
from billing.memberships.sources import BOOKS
from billing.messages.alert_delivery import send_alert
from billing.messages.notice_delivery import send_notice
from billing.operations import installation, pruning, restoring
from billing.platform import accounts, leaving, own_bots
from billing.platform.values import ErrandKind
from billing.ports import TryLater
from billing.records.models import (
    Adoption,
    Alert,
    ClaimCode,
    Errand,
    InboxItem,
    LinkRequest,
    Look,
    Membership,
    Notice,
    Rehearsal,
    Seat,
    WebPurchase,
)
from billing.rehearsal.conducting import conduct
from billing.services import Services, Shared
from billing.storefront import tending, wallets
from billing.storefront.accounts import send_link
from billing.urgency import urgency
from billing.work.worker import Job, Worker, clear_alert_if_unstuck

log = structlog.get_logger()

Chore = Callable[[Services], Awaitable[None]]
CHORES: Mapping[Chore, timedelta] = {
    installation.note_alive: installation.HEARTBEAT,
    events.catch_up: timedelta(minutes=15),
    **{books.catch_up: timedelta(minutes=15) for books in BOOKS},
    clear_alert_if_unstuck: timedelta(hours=1),
    chats.check_all: timedelta(hours=6),
    restoring.find_newcomers: timedelta(minutes=1),
    applying.finish: timedelta(minutes=1),
    send_digests: timedelta(minutes=15),
    following.tidy: timedelta(minutes=15),
    accounts.check_soon: timedelta(hours=1),
    own_bots.check_soon: timedelta(minutes=15),
    wallets.register_domain: timedelta(hours=1),
    pruning.forget_visitors: timedelta(hours=6),
    leaving.delete_departed: timedelta(hours=1),
    pruning.prune: timedelta(days=7),
}
"""Each runs at start, and then this often."""
_THE_HOUSE_DOES = installation.note_alive, leaving.delete_departed
"""These are for the whole installation. The others are done for each creator."""
CREATORS_AT_ONCE = 8
_ERRANDS = {
    ErrandKind.CHECK_ACCOUNT: accounts.check,
    ErrandKind.CHECK_BOT: own_bots.check,
    ErrandKind.LEAVE: leaving.wind_down,
}


async def do(shared: Shared, chore: Chore) -> None:
    """Where it fails it is simply done at its next turn, and the other creators' is done all the same."""
    waiting = iter([shared.platform.house_id] if chore in _THE_HOUSE_DOES else await creators.all_ids())

    async def work_through() -> None:
        for creator_id in waiting:
            try:
                async with creators.serving(shared, creator_id) as services:
                    await chore(services)
            except TryLater as silence:
                log.warning("chore put off", chore=chore.__name__, creator=creator_id, why=str(silence))
            except Exception:
                log.exception("chore failed", chore=chore.__name__, creator=creator_id)

    with urgency(False):
        await asyncio.gather(*(work_through() for _ in range(CREATORS_AT_ONCE)))


async def _run_errand(services: Services, errand: Errand) -> datetime | None:
    return await _ERRANDS[errand.kind](services)


def worker_for(shared: Shared, read_update: items.Reader) -> Worker:
    """In a buyer's lane the money is read first, then the seats are kept, and only then is anything said."""
    return Worker(
        shared,
        [
            Job(InboxItem, items.opener(read_update), urgent=True),
            Job(WebPurchase, tending.tend),
            Job(Membership, review_due),
            Job(Seat, seats.keep_due),
            Job(Notice, send_notice),
            Job(Alert, send_alert),
            Job(ClaimCode, codes.send),
            Job(LinkRequest, send_link),
            Job(Look, following.look),
            Job(Adoption, scanning.advance),
            Job(Rehearsal, conduct),
            Job(Errand, _run_errand),
        ],
    )
