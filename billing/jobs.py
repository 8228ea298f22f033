"""All the work that billing does unasked."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import timedelta

from billing import inbox, installation
from billing.door import chats, seats
from billing.memberships.review import review_due
from billing.messages.delivery import send_alert, send_notice
from billing.records.models import Alert, InboxItem, Membership, Notice, Seat
from billing.services import Services
from billing.work.worker import Job, Worker

CHORES: Mapping[Callable[[Services], Awaitable[None]], timedelta] = {
    installation.note_alive: installation.HEARTBEAT,
    inbox.catch_up: timedelta(minutes=15),
    chats.check_all: timedelta(hours=6),
}
"""Each runs at start, and then this often."""


def worker_for(services: Services, readers: Mapping[str, inbox.Reader]) -> Worker:
    """In a buyer's lane the money is read first, then the seats are kept, and only then is anything said."""
    return Worker(
        services,
        [
            Job(InboxItem, inbox.opener(readers)),
            Job(Membership, review_due),
            Job(Seat, seats.keep_due),
            Job(Notice, send_notice),
            Job(Alert, send_alert),
        ],
    )
