"""Judging each ban and unban at the moment that it takes effect."""

from collections.abc import Iterator
from typing import NamedTuple

from sandbox.chaos.checker.books import Holding
from sandbox.chaos.checker.evidence import DAY, MINUTE, Evidence, Promise, Violation
from sandbox.stripe import RequestRecord
from sandbox.stripe.model.resources import Subscription
from sandbox.telegram import Move

FRESH = 10 * MINUTE
SLACK = MINUTE
"""For the time between a message's arrival and the bot's note of it."""


class Read(NamedTuple):
    at: int
    showed_payment: bool


class DoorChecks:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._reads: dict[tuple[int, str], Read] = {}

    def note_request(self, request: RequestRecord) -> None:
        books = self._evidence.books
        listed_invoices = (request.method, request.path, request.status) == ("GET", "/v1/invoices", 200)
        if listed_invoices and (owner := books.owner_of(request.params.get("customer"))):
            seen = self._is_paying(books.of(*owner)) and not self._may_predate_a_freeze(owner)
            self._reads[owner] = Read(self._evidence.now, seen)

    def _may_predate_a_freeze(self, owner: tuple[int, str]) -> bool:
        """A frozen worker's ban is still in flight, whatever another worker reads meanwhile."""
        read, just_frozen = self._reads.get(owner), self._evidence.now < self._evidence.deeds.frozen_at + MINUTE
        return just_frozen and read is not None and not read.showed_payment

    def judge(self, move: Move) -> Iterator[Violation]:
        """For a move that the bot made."""
        if move.new.status == "kicked":
            yield from self._judge_ban(move)
        elif move.old.status == "kicked":
            yield from self._judge_unban(move)

    def _judge_unban(self, move: Move) -> Iterator[Violation]:
        seat, deeds = (move.account.id, move.chat), self._evidence.deeds
        if seat in deeds.barred and seat not in deeds.pardoned:
            yield Violation(Promise.ONLY_OURS_TOUCHED, f"a moderator's ban of {move.account.first_name} was lifted")

    def _judge_ban(self, move: Move) -> Iterator[Violation]:
        buyer_id, banned = move.account.id, f"{move.account.first_name} was banned from {move.chat.title}"
        holdings = self._evidence.holdings(buyer_id, move.chat)
        if not any(map(_ever_sent_money, holdings.values())):
            yield Violation(Promise.ONLY_OURS_TOUCHED, f"{banned}, and never bought a place there")
        if (self._evidence.deeds.held_since or self._evidence.now) < self._evidence.now - FRESH:
            yield Violation(Promise.NOTHING_ACKNOWLEDGED_LOST, f"{banned} while the creator had removals on hold")
        for offer, holding in holdings.items():
            if fault := self._unjust(buyer_id, offer, holding):
                yield Violation(Promise.NO_PAYER_REMOVED, f"{banned} {fault}")
            if move.old.inside and holding.periods and (fault := self._sudden(buyer_id, offer, holding)):
                yield Violation(Promise.NOBODY_REMOVED_UNWARNED, f"{banned} {fault}")

    def _unjust(self, buyer_id: int, offer: str, holding: Holding) -> str | None:
        """A payment that lands after a fresh read could not have been seen. Its payer must then be let back in."""
        read = self._reads.get((buyer_id, offer))
        if holding.periods and (read is None or read.at < self._evidence.now - FRESH):
            return f"with no fresh read of their invoices for {offer}"
        if self._is_paying(holding) and (read is None or read.showed_payment or read.at < self._evidence.now - FRESH):
            return f"with {offer} paid for, or a payment on its way"
        return None

    def _sudden(self, buyer_id: int, offer: str, holding: Holding) -> str | None:
        evidence = self._evidence
        if self._is_paying(holding):
            return None
        said = evidence.said_about(buyer_id, offer, since=holding.last_paid_at)
        promised = [each.deadline for each in said if each.deadline][-1:]
        if promised and evidence.now < promised[0] - SLACK and not holding.taken_back:
            return f"before the deadline that they were given for {offer}"
        if self._was_to_end(buyer_id, offer, holding.periods[-1].invoice.subscription):
            return None
        warnings = (each for each in said if each.has("Last reminder", "I cannot tell"))
        warned = any(each.at <= evidence.now - DAY + SLACK for each in warnings)
        return None if warned else f"without a day's warning about {offer}"

    def _was_to_end(self, buyer_id: int, offer: str, subscription: Subscription) -> bool:
        """No renewal was owed: somebody cancelled, or the first debit failed and only a later one cleared."""
        cancelled = self._evidence.deeds.chose_to_end.get((buyer_id, offer), 0) >= subscription["created"]
        return bool(cancelled or subscription.invoices[0]["status"] == "void")

    def _is_paying(self, holding: Holding) -> bool:
        return holding.covers(self._evidence.now) or holding.processing


def _ever_sent_money(holding: Holding) -> bool:
    """A first debit can let its payer in on trust, and then fail."""
    charged = (invoice.intent["latest_charge"] for invoice in holding.invoices if invoice.intent)
    return bool(holding.periods) or any(charged)
