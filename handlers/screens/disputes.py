"""The particulars of a dispute, and the evidence for answering it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import accumulate

from billing.messages.alert_views import DisputeView
from billing.roster.evidence import Move
from billing.rules.ledger import Basis
from billing.views import PaymentView
from locales import Words
from locales.catalogues import DEFAULT

REASONS = (
    "credit_not_processed",
    "duplicate",
    "fraudulent",
    "product_not_received",
    "product_unacceptable",
    "subscription_canceled",
    "unrecognized",
)
"""Stripe's, where they tell the creator something."""
ROOM = 2400
"""What is left of a message's 4,096 characters for the history's lines."""


def particulars(words: Words, view: DisputeView) -> Iterator[str]:
    if dispute := view.membership and view.membership.state.dispute:
        reason = words(f"dispute.reason.{dispute.reason if dispute.reason in REASONS else 'other'}")
        yield words("dispute.facts", amount=dispute.amount, reason=reason, dispute_id=dispute.id)
        yield words("dispute.deadline", until=dispute.answer_by) if dispute.answer_by else words("dispute.no_deadline")
    heading, *lines = _lines(view)
    shown = _latest(lines)
    yield words("dispute.evidence", history="\n".join([heading, *shown]))
    if left_out := len(lines) - len(shown):
        yield words("dispute.left_out", count=left_out)


def evidence(view: DisputeView) -> str:
    return "\n".join(_lines(view)) + "\n"


def _lines(view: DisputeView) -> list[str]:
    """In English whoever reads the alert, since it is written for a bank."""
    words, offer = Words(DEFAULT), view.membership and view.membership.offer_name
    key = "evidence.heading.web" if view.person and not view.person.on_telegram else "evidence.heading"
    heading = words.plain(key, person=view.person, telegram_id=view.person and view.person.telegram_id, offer=offer)
    return [heading, *(_line(words, each) for each in view.history)]


def _line(words: Words, event: PaymentView | Move) -> str:
    if isinstance(event, Move):
        return words.plain(f"evidence.{event.access}", at=_exactly(event.at), chat=event.chat_title)
    return words.plain(
        "evidence.paid_for_life" if event.basis is Basis.LIFETIME else "evidence.paid",
        at=_exactly(event.paid_at),
        amount=event.amount,
        start=event.period_start.date(),
        end=event.period_end.date(),
    )


def _exactly(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}"


def _latest(lines: list[str]) -> list[str]:
    """Telegram counts an emoji as two characters."""
    sizes = accumulate(len(line.encode("utf-16-le")) // 2 + 1 for line in reversed(lines))
    return lines[sum(size > ROOM for size in sizes) :]
