"""The checks that depend on how a shop sells, and those of one that sells by card in Telegram."""

from collections.abc import Iterable, Iterator

from sandbox.chaos.checker import lasting
from sandbox.chaos.checker.door import DoorChecks
from sandbox.chaos.checker.evidence import Evidence, Said, Violation
from sandbox.chaos.checker.generosity import GenerosityChecks
from sandbox.chaos.checker.money import MoneyChecks
from sandbox.chaos.checker.moving import MovingChecks
from sandbox.chaos.checker.sales import SalesChecks
from sandbox.stripe import RequestRecord, StripeStandIn
from sandbox.stripe.model.resources import Customer, Event
from sandbox.telegram import Move


class Checks:
    def judge(self) -> Iterable[Violation]:
        return ()

    def wrongs(self) -> Iterable[Violation]:
        """Each is a violation only if it outlasts Doorkeep's time to put it right."""
        return ()

    def judge_request(self, request: RequestRecord) -> Iterable[Violation]:
        return ()

    def judge_event(self, event: Event) -> Iterable[Violation]:
        return ()

    def judge_move(self, move: Move) -> Iterable[Violation]:
        """For one that the bot made."""
        return ()

    def judge_words(self, said: Said) -> Iterable[Violation]:
        return ()


class CardChecks(Checks):
    def __init__(self, evidence: Evidence, stripe: StripeStandIn) -> None:
        self._evidence = evidence
        self._door, self._money = DoorChecks(evidence), MoneyChecks(evidence)
        self._generosity, self._moving = GenerosityChecks(evidence), MovingChecks(evidence)
        self._sales = SalesChecks(evidence, stripe)
        customers = {customer.id for customer in evidence.shop.stripe.objects(Customer)}
        self._strangers = customers - evidence.deeds.arrivals.customers.keys()

    def judge(self) -> Iterator[Violation]:
        yield from self._generosity.judge_claims()
        yield from self._sales.judge()

    def wrongs(self) -> Iterator[Violation]:
        yield from lasting.wrongs(self._evidence)
        yield from self._sales.wrongs()

    def judge_request(self, request: RequestRecord) -> Iterator[Violation]:
        self._door.note_request(request)
        yield from self._money.judge_request(request)
        yield from self._moving.judge_request(request)

    def judge_event(self, event: Event) -> Iterator[Violation]:
        self._door.note_event(event)
        yield from self._money.judge_event(event, self._strangers)
        yield from self._generosity.judge_event(event)

    def judge_move(self, move: Move) -> Iterator[Violation]:
        return self._door.judge(move)

    def judge_words(self, said: Said) -> Iterator[Violation]:
        return self._moving.judge_words(said)
