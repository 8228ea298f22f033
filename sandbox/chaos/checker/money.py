"""Judging each call to Stripe, and each thing that happens there."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from sandbox.chaos.checker.evidence import HOUR, MINUTE, PATIENCE, Evidence, Promise, Violation
from sandbox.chaos.checker.orders import NEVER
from sandbox.chaos.checker.tenancy import CutOff
from sandbox.stripe import RequestRecord
from sandbox.stripe.model.resources import Event
from sandbox.telegram import Chat

_MOVES_MONEY = re.compile(r"/v1/(invoices/\w+/pay|subscriptions|refunds)")
_CHARGES = "charge.succeeded", "charge.pending", "charge.failed"
_UNDECIDED = "needs_response", "under_review"
STILL_IN_DOUBT = 10 * MINUTE


@dataclass(frozen=True)
class Doubt:
    """A call whose caller cannot know whether it took effect."""

    key: str | None
    since: int


def opens_a_checkout(request: RequestRecord) -> bool:
    first_payment = request.params.get("payment_behavior") == "default_incomplete"
    return request.method == "POST" and (first_payment or request.path == "/v1/invoices")


class MoneyChecks:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._first_use: dict[str | None, int] = {}
        self._doubts: dict[str, Doubt] = {}
        self._charged_back_at: dict[str, int] = {}

    def judge_request(self, request: RequestRecord) -> Iterator[Violation]:
        if request.method == "POST" and _MOVES_MONEY.fullmatch(request.path):
            yield from self._repeated_blindly(request)
        if request.method == "POST":
            yield from self._asked_of_the_shut_out(request)

    def judge_event(self, event: Event, strangers: set[str]) -> Iterator[Violation]:
        """`strangers` are the customers of other products."""
        subject = event["data"]["object"]
        if event["request"]["id"] and {subject.get("id"), subject.get("customer")} & strangers:
            yield Violation(Promise.ONLY_OURS_TOUCHED, f"a call caused {event['type']} for another product's customer")
        if event["type"] == "charge.dispute.funds_withdrawn":
            self._charged_back_at[subject["id"]] = self._evidence.now
        if event["type"] not in _CHARGES or not (owner := self._evidence.books.owner_of(subject["customer"])):
            return
        if event["type"] == "charge.succeeded":
            yield from self._charged_after_goodbye(*owner, made_at=subject["created"])
        ours = subject["created"] == self._evidence.now != self._evidence.deeds.paid_by_hand.get(owner)
        if ours and (reason := self._why_not_charge(*owner)):
            what = f"{self._evidence.name(owner[0])} was charged for {owner[1]} though {reason}"
            yield Violation(Promise.CHARGES_STOP, what)

    def _why_not_charge(self, buyer_id: int, offer: str) -> str | None:
        evidence = self._evidence
        if evidence.is_billed_knowingly(buyer_id, offer) or CutOff.DISCONNECTED in evidence.deeds.tenancy.cut_off:
            return None
        if self._left_behind_since(buyer_id, offer) < evidence.heard_until:
            return "their creator is leaving"
        if evidence.deeds.orders.barred_since(buyer_id) < evidence.heard_until:
            return "they are barred"
        if evidence.pays_outside(buyer_id, offer):
            return "they pay outside"
        if evidence.may_be_watched(buyer_id, offer):
            return None  # A dispute is nobody's request, so Stripe goes on billing whoever is watched.
        charges = (period.charge for period in evidence.books.of(buyer_id, offer).history if period.charge)
        undecided = (each.dispute for each in charges if each.dispute and each.dispute["status"] in _UNDECIDED)
        heard_of = any(self._charged_back_at[dispute.id] < evidence.heard_until for dispute in undecided)
        return "a dispute is open" if heard_of else None

    def _left_behind_since(self, buyer_id: int, offer: str) -> int:
        """A leaver is told that the subscriptions which they made themselves are theirs to stop."""
        evidence = self._evidence
        theirs = any(map(evidence.shop.is_out_of_reach, evidence.books.of(buyer_id, offer).running))
        return NEVER if theirs else evidence.deeds.tenancy.leaving_since

    def _repeated_blindly(self, request: RequestRecord) -> Iterator[Violation]:
        now, key = self._evidence.now, request.idempotency_key
        call = f"{request.path} {json.dumps(request.params, sort_keys=True)}"
        doubt = self._doubts.pop(call, None)
        if doubt and doubt.key != key and now < doubt.since + STILL_IN_DOUBT:
            yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{request.path} got no answer, and was sent under a new key")
        if request.status == 0 or request.status >= 500:
            self._doubts[call] = Doubt(key, self._first_use.setdefault(key, now))

    def _asked_of_the_shut_out(self, request: RequestRecord) -> Iterator[Violation]:
        """A member in grace may pay to keep what they have, even while the bot could not let them in anew."""
        evidence, params = self._evidence, request.params
        checkout = opens_a_checkout(request)
        if request.replayed or not (checkout or params.get("off_session") is False):
            return
        if (owner := evidence.books.owner_of(self._customer_of(request))) is None:
            return
        buyer_id, offer = owner
        for chat in evidence.offer(offer).chats:
            if self._is_barred(buyer_id, chat) or (checkout and self._is_closed_to(buyer_id, chat)):
                what = f"{evidence.name(buyer_id)} cannot be let into {chat.title}, yet was asked to pay"
                yield Violation(Promise.WHOEVER_PAYS_GETS_IN, what)

    def _is_barred(self, buyer_id: int, chat: Chat) -> bool:
        now, deeds, seat = self._evidence.now, self._evidence.deeds, (buyer_id, chat)
        by_a_moderator = deeds.barred.get(seat, now) < now - HOUR and seat not in deeds.pardoned
        return by_a_moderator or deeds.orders.barred_since(buyer_id) < now - HOUR

    def _is_closed_to(self, buyer_id: int, chat: Chat) -> bool:
        now, deeds = self._evidence.now, self._evidence.deeds
        known_since = max(deeds.closed.get(chat, now), deeds.troubled_at)
        return known_since < now - PATIENCE and self._evidence.buyers[buyer_id] not in chat

    def _customer_of(self, request: RequestRecord) -> str | None:
        paying = request.path.endswith("/pay")
        subject = self._evidence.books.invoice(request.path.split("/")[3]) if paying else request.params
        return subject.get("customer")

    def _charged_after_goodbye(self, buyer_id: int, offer: str, made_at: int) -> Iterator[Violation]:
        evidence = self._evidence
        said = evidence.said_about(buyer_id, offer, since=evidence.deeds.agreed_to_pay.get((buyer_id, offer), 0) + 1)
        goodbyes = [
            each
            for each in said
            if each.has("will not be charged again", "will go on", "is paid until") and each.at < made_at
        ]
        if goodbyes and goodbyes[-1].has("· cancelled", "· ended", "is cancelled", "has ended"):
            what = f"{evidence.name(buyer_id)} was charged for {offer} after being told that they would not be"
            yield Violation(Promise.NOTHING_ACKNOWLEDGED_LOST, what)
