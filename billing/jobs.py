"""All the work that billing does unasked."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import timedelta

import structlog

from billing import inbox, installation, pruning, restoring
from billing.adopting import codes, following, scanning
from billing.door import chats, seats
from billing.figures.digest import send_digests
from billing.importing import applying
from billing.memberships.review import review_due
from billing.messages.alert_delivery import send_alert
from billing.messages.delivery import send_notice
from billing.ports import TryLater
from billing.records.models import Alert, InboxItem, Membership, Notice, Seat
from billing.records.models.adopting import Adoption, ClaimCode, Look
from billing.records.models.rehearsals import Rehearsal
from billing.rehearsal.conducting import conduct
from billing.services import Services
from billing.urgency import urgency
from billing.work.worker import Job, Worker, clear_alert_if_unstuck

log = structlog.get_logger()

Chore = Callable[[Services], Awaitable[None]]
CHORES: Mapping[Chore, timedelta] = {
    installation.note_alive: installation.HEARTBEAT,
    inbox.catch_up: timedelta(minutes=15),
    clear_alert_if_unstuck: timedelta(hours=1),
    chats.check_all: timedelta(hours=6),
    restoring.find_newcomers: timedelta(minutes=1),
    applying.finish: timedelta(minutes=1),
    send_digests: timedelta(minutes=15),
    following.tidy: timedelta(minutes=15),
    pruning.prune: timedelta(days=7),
}
"""Each runs at start, and then this often."""


async def do(services: Services, chore: Chore) -> None:
    """One that fails is simply done at its next turn."""
    try:
        with urgency(False):
            await chore(services)
    except TryLater as silence:
        log.warning("chore put off", chore=chore.__name__, why=str(silence))


def worker_for(services: Services, read_update: inbox.Reader) -> Worker:
    """In a buyer's lane the money is read first, then the seats are kept, and only then is anything said."""
    return Worker(
        services,
        [
            Job(InboxItem, inbox.opener(read_update), urgent=True),
            Job(Membership, review_due),
            Job(Seat, seats.keep_due),
            Job(Notice, send_notice),
            Job(Alert, send_alert),
            Job(ClaimCode, codes.send),
            Job(Look, following.look),
            Job(Adoption, scanning.advance),
            Job(Rehearsal, conduct),
        ],
    )
