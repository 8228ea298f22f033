"""What may be had only so many times: a trial, a promo code, a gift and a refund."""

from collections import Counter
from collections.abc import Iterator

from sandbox.chaos.checker.books import Owner
from sandbox.chaos.checker.evidence import MINUTE, Evidence, Promise, Violation
from sandbox.chaos.checker.holding import Holding, Kind, Period
from sandbox.chaos.checker.orders import Ask
from sandbox.chaos.checker.shop import Offer
from sandbox.stripe.model.resources import Event, PaymentMethod


class GenerosityChecks:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._stripe = evidence.shop.stripe
        self._had_a_trial: set[tuple[int | str, str]] = set()
        """A buyer's id or a card's fingerprint, and the offer."""
        self._used_the_code: set[Owner] = set()
        self._refunds: Counter[Owner] = Counter()

    def judge_event(self, event: Event) -> Iterator[Violation]:
        subject = event["data"]["object"]
        if event["type"] not in ("invoice.paid", "refund.created"):
            return
        if (owner := self._evidence.books.owner_of(subject["customer"])) is None:
            return
        holding, offer = self._evidence.books.of(*owner), self._evidence.offer(owner[1])
        if event["type"] == "refund.created" and event["request"]["id"] and subject["reason"] != "duplicate":
            yield from self._refunded_unasked(owner, holding)
        for period in (each for each in holding.history if each.invoice and each.invoice.id == subject["id"]):
            adopted = self._evidence.deeds.arrivals.is_adopted(period.invoice.owner if period.invoice else None)
            if period.kind is not Kind.DEFERRAL and subject["total"] not in offer.prices and not adopted:
                yield from self._code_overused(owner, offer)
            elif subject["billing_reason"] == "subscription_create" and _is_a_trial(period, holding, offer):
                yield from self._second_trial(owner, holding.subscriptions[-1]["default_payment_method"])

    def judge_claims(self) -> Iterator[Violation]:
        orders = self._evidence.deeds.orders.all
        claims = {(each.link, each.buyer_id) for each in orders if each.link and each.confirmed}
        if len(claims) > len({link for link, _ in claims}):
            yield Violation(Promise.NOTHING_GIVEN_TWICE, "two people claimed one gift")

    def _second_trial(self, owner: Owner, card_id: str) -> Iterator[Violation]:
        buyer_id, offer = owner
        card = next(each for each in self._stripe.objects(PaymentMethod) if each.id == card_id)["card"]
        for whose, taker in (("their", buyer_id), ("that card's", card["fingerprint"])):
            if (taker, offer) in self._had_a_trial:
                what = f"{self._evidence.name(buyer_id)} got a trial of {offer}, and it was not {whose} first"
                yield Violation(Promise.NOTHING_GIVEN_TWICE, what)
            self._had_a_trial.add((taker, offer))

    def _code_overused(self, owner: Owner, offer: Offer) -> Iterator[Violation]:
        self._used_the_code.add(owner)
        if sum(name == offer.name for _, name in self._used_the_code) > offer.code.limit:
            yield Violation(Promise.NOTHING_GIVEN_TWICE, f"the code for {offer.name} was used past its limit")

    def _refunded_unasked(self, owner: Owner, holding: Holding) -> Iterator[Violation]:
        self._refunds[owner] += 1
        if self._refunds[owner] > sum(order.ask is Ask.REFUND for order in holding.orders):
            what = f"{self._evidence.name(owner[0])} got more refunds for {owner[1]} than the creator asked for"
            yield Violation(Promise.NOTHING_GIVEN_TWICE, what)


def _is_a_trial(period: Period, holding: Holding, offer: Offer) -> bool:
    """A subscription also starts for nothing when it waits for time that is held, or owed after a lock-out."""
    others = [each for each in holding.history if each is not period]
    if period.kind is not Kind.DEFERRAL or any(each.end >= period.end for each in holding.periods if each in others):
        return False
    never_held_time = all(each.kind is Kind.DEFERRAL for each in others) and not holding.unconfirmed
    return never_held_time or abs(period.end - period.start - offer.trial_length) < 10 * MINUTE
