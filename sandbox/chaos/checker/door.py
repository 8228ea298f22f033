"""Judging each ban and unban at the moment that it takes effect."""

from collections.abc import Iterator
from typing import NamedTuple

from sandbox.chaos.checker.evidence import DAY, FRESH, MINUTE, Evidence, Promise, Violation
from sandbox.chaos.checker.holding import Holding, Kind, Period
from sandbox.stripe import RequestRecord
from sandbox.stripe.model.resources import Event
from sandbox.telegram import Move

SLACK = MINUTE
"""For the time between a message's arrival and the bot's note of it."""


class Read(NamedTuple):
    at: int
    showed_payment: bool


class DoorChecks:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._reads: dict[tuple[int, str], Read] = {}
        self._disputes_lost_at: dict[str, int] = {}
        """By the charge."""

    def note_event(self, event: Event) -> None:
        if event["type"] == "charge.dispute.closed" and (dispute := event["data"]["object"])["status"] == "lost":
            self._disputes_lost_at[dispute["charge"]] = self._evidence.now

    def note_request(self, request: RequestRecord) -> None:
        books = self._evidence.books
        listed_invoices = (request.method, request.path, request.status) == ("GET", "/v1/invoices", 200)
        if listed_invoices and (owner := books.owner_of(request.params.get("customer"))):
            seen = self._is_paying(books.of(*owner)) and not self._may_predate_a_freeze(owner)
            self._reads[owner] = Read(self._evidence.now, seen)

    def _may_predate_a_freeze(self, owner: tuple[int, str]) -> bool:
        read = self._reads.get(owner)
        return self._evidence.just_frozen and read is not None and not read.showed_payment

    def judge(self, move: Move) -> Iterator[Violation]:
        """For a move that the bot made."""
        if move.new.status == "kicked":
            yield from self._judge_ban(move)
        elif move.old.status == "kicked":
            yield from self._judge_unban(move)
        barred = self._evidence.deeds.orders.barred_since(move.account.id) < self._evidence.now - FRESH
        if barred and move.new.status != "kicked":
            what = f"{move.account.first_name} is barred, and the bot opened {move.chat.title} to them"
            yield Violation(Promise.THE_BARRED_STAY_OUT, what)

    def _judge_unban(self, move: Move) -> Iterator[Violation]:
        seat, deeds = (move.account.id, move.chat), self._evidence.deeds
        if seat in deeds.barred and seat not in deeds.pardoned:
            yield Violation(Promise.ONLY_OURS_TOUCHED, f"a moderator's ban of {move.account.first_name} was lifted")

    def _judge_ban(self, move: Move) -> Iterator[Violation]:
        buyer_id, banned = move.account.id, f"{move.account.first_name} was banned from {move.chat.title}"
        holdings = self._evidence.holdings(buyer_id, move.chat)
        if (buyer_id, move.chat) in self._evidence.deeds.evicted:
            return
        if not any(map(_ever_had_a_place, holdings.values())):
            yield Violation(Promise.ONLY_OURS_TOUCHED, f"{banned}, and never bought a place there")
        if self._evidence.deeds.orders.may_be_barred(buyer_id):
            return
        if (self._evidence.deeds.held_since or self._evidence.now) < self._evidence.now - FRESH:
            yield Violation(Promise.NOTHING_ACKNOWLEDGED_LOST, f"{banned} while the creator had removals on hold")
        for offer, holding in holdings.items():
            if self._evidence.deeds.arrivals.surely_watched(buyer_id, offer):
                yield Violation(Promise.WATCHING_CHANGES_NOTHING, f"{banned} while watched")
            if fault := self._unjust(buyer_id, offer, holding):
                yield Violation(Promise.NO_PAYER_REMOVED, f"{banned} {fault}")
            if move.old.inside and holding.history and (fault := self._sudden(buyer_id, offer, holding)):
                yield Violation(Promise.NOBODY_REMOVED_UNWARNED, f"{banned} {fault}")

    def _unjust(self, buyer_id: int, offer: str, holding: Holding) -> str | None:
        """A payment that lands after a fresh read could not have been seen. Its payer must then be let back in."""
        read = self._reads.get((buyer_id, offer))
        stale = read is None or read.at < self._evidence.now - FRESH
        if stale and any(period.invoice for period in holding.history):
            return f"with no fresh read of their invoices for {offer}"
        if holding.covers(self._evidence.now, Kind.GIFT, Kind.OUTSIDE, Kind.IMPORTED):
            return None if self._evidence.just_frozen else f"with time in {offer} that the creator gave or recorded"
        if (holding.covers(self._evidence.now) or holding.awaits_payment) and (stale or (read and read.showed_payment)):
            return f"with {offer} paid for, or a payment on its way"
        return None

    def _sudden(self, buyer_id: int, offer: str, holding: Holding) -> str | None:
        evidence = self._evidence
        if self._is_paying(holding):
            return None
        said = evidence.said_about(buyer_id, offer, since=self._last_payment_seen_at(buyer_id, offer, holding))
        ordered_at = max((order.asked_at for order in holding.unconfirmed), default=0)
        promise = next((each for each in reversed(said) if each.deadline and each.at >= ordered_at), None)
        if promise and evidence.now < (promise.deadline or 0) - SLACK and not self._overrules(holding, promise.at):
            return f"before the deadline that they were given for {offer}"
        if self._was_to_end(buyer_id, offer, holding):
            return None
        warnings = (each for each in said if each.is_a_warning_about(offer))
        warned = any(each.at <= evidence.now - DAY + SLACK for each in warnings)
        return None if warned else f"without a day's warning about {offer}"

    def _last_payment_seen_at(self, buyer_id: int, offer: str, holding: Holding) -> int:
        """An invoice that is paid after a fresh read does not undo the warnings before it."""
        read = self._reads.get((buyer_id, offer))
        if read is None or read.showed_payment or read.at < self._evidence.now - FRESH:
            return holding.last_paid_at
        seen = (each.settled_at for each in holding.history if each.invoice is None or each.settled_at < read.at)
        return max(seen, default=0)

    def _was_to_end(self, buyer_id: int, offer: str, holding: Holding) -> bool:
        """No renewal was owed: it does not renew, somebody stopped it, or its first debit failed."""
        stopped_at = max(self._evidence.deeds.chose_to_end.get((buyer_id, offer), 0), _last_taken_back_at(holding))
        renewing = (each for each in holding.history if each.kind not in (Kind.GIFT, Kind.PURCHASE))
        last = max(renewing, key=lambda period: (period.settled_at, period.end), default=None)
        if last is None or _was_outlived(last, holding):
            return True
        if last.invoice is None:
            recorded_by_a_leaver = self._evidence.deeds.tenancy.leaving_since <= last.settled_at
            return stopped_at >= last.settled_at or recorded_by_a_leaver
        subscription = last.invoice.subscription
        return bool(stopped_at >= subscription["created"] or subscription.invoices[0]["status"] == "void")

    def _overrules(self, holding: Holding, promised_at: int) -> bool:
        """Whether the time that a deadline rested on has been taken back."""
        lost_at = [max(each.end, each.lost_at) for each in holding.lost]
        lost_at += [self._disputes_lost_at.get(each.charge.id, 0) for each in holding.lost if each.charge]
        return holding.reversed or any(at >= promised_at for at in lost_at)

    def _is_paying(self, holding: Holding) -> bool:
        return holding.covers(self._evidence.now) or holding.processing


def _ever_had_a_place(holding: Holding) -> bool:
    """A first debit can let its payer in on trust, and then fail."""
    charged = (invoice.intent["latest_charge"] for invoice in holding.invoices if invoice.intent)
    return bool(holding.history or holding.unconfirmed) or any(charged)


def _last_taken_back_at(holding: Holding) -> int:
    disputes = (charge.dispute for charge in holding.charges if charge.dispute and not charge.dispute.is_inquiry)
    return max([0, *(period.lost_at for period in holding.lost), *(dispute["created"] for dispute in disputes)])


def _was_outlived(last: Period, holding: Holding) -> bool:
    """By a pass or a gift that came with nothing left to renew."""
    ends = [each.end for each in holding.history if each.kind in (Kind.GIFT, Kind.PURCHASE) and each.end > last.end]
    ends += [order.over_at + order.length for order in holding.unconfirmed if order.over_at >= last.settled_at]
    if last.invoice is None:
        return bool(ends)
    ended_at = last.invoice.subscription["ended_at"]
    return ended_at is not None and any(ended_at < end for end in ends)
