"""Listening to the stand-ins, and passing what happens to the checks."""

from collections import Counter
from collections.abc import Callable, Iterable

from sandbox.chaos.checker import lasting
from sandbox.chaos.checker.books import Books
from sandbox.chaos.checker.door import DoorChecks
from sandbox.chaos.checker.evidence import DAY, PATIENCE, Deeds, Evidence, Offer, Promise, Said, Violation
from sandbox.chaos.checker.generosity import GenerosityChecks
from sandbox.chaos.checker.money import MoneyChecks
from sandbox.chaos.checker.moving import MovingChecks
from sandbox.chaos.checker.words import WordChecks
from sandbox.clock import MovableClock
from sandbox.stripe import RequestRecord, StripeStandIn
from sandbox.stripe.model.resources import Customer, Event
from sandbox.telegram import Message, Move, TelegramStandIn, User

MOST_REQUESTS_A_DAY = 2000
"""The cast needs a few hundred on its busiest day."""


class Checker:
    """Make it once the cast is complete, and before anyone buys."""

    def __init__(
        self,
        clock: MovableClock,
        stripe: StripeStandIn,
        telegram: TelegramStandIn,
        creator: User,
        offers: list[Offer],
        deeds: Deeds,
        report: Callable[[Violation], None],
    ) -> None:
        buyers = {user.id: user for user in telegram.users if user is not creator}
        self.books = Books(stripe, deeds.orders, deeds.arrivals)
        self._evidence = evidence = Evidence(clock, self.books, deeds, creator, buyers, offers)
        self._door, self._money, self._words = DoorChecks(evidence), MoneyChecks(evidence), WordChecks(evidence)
        self._generosity = GenerosityChecks(evidence, stripe)
        self._moving = MovingChecks(evidence)
        self._strangers = {customer.id for customer in stripe.objects(Customer)} - deeds.arrivals.customers.keys()
        self._bot_id = telegram.bot_id
        self._report = report
        self._requests_by_day = Counter[int]()
        self._wrong_since: dict[Violation, int] = {}
        stripe.on_request(self._on_request)
        stripe.on_event(self._on_event)
        telegram.on_move(self._on_move)
        telegram.on_message(self._on_message)

    def look(self) -> None:
        """Call it when Doorkeep is up and has nothing due."""
        now, troubled_at = self._evidence.now, self._evidence.deeds.troubled_at
        if now > troubled_at + PATIENCE:
            self._evidence.heard_until = now - PATIENCE
            self._evidence.deeds.orders.expire(now - PATIENCE, now)
        self._found(self._generosity.judge_claims())
        self._wrong_since = {wrong: self._wrong_since.get(wrong, now) for wrong in lasting.wrongs(self._evidence)}
        self._found(wrong for wrong, since in self._wrong_since.items() if now > max(since, troubled_at) + PATIENCE)

    def _on_request(self, request: RequestRecord) -> None:
        self._door.note_request(request)
        self._requests_by_day[today := self._evidence.now // DAY] += 1
        if self._requests_by_day[today] > MOST_REQUESTS_A_DAY:
            self._report(Violation(Promise.KEEPS_RUNNING, "Doorkeep keeps calling Stripe, as if in a loop"))
        self._found(self._money.judge_request(request))
        self._found(self._moving.judge_request(request))

    def _on_event(self, event: Event) -> None:
        self._door.note_event(event)
        self._found(self._money.judge_event(event, self._strangers))
        self._found(self._generosity.judge_event(event))

    def _on_move(self, move: Move) -> None:
        self._words.note_move(move)
        if move.by.id == self._bot_id:
            self._found(self._door.judge(move))
        if move.old.status == "kicked":
            self._evidence.deeds.barred.pop((move.account.id, move.chat), None)
            self._evidence.deeds.banned_unseen.pop((move.account.id, move.chat), None)
            self._evidence.deeds.pardoned.discard((move.account.id, move.chat))

    def _on_message(self, message: Message) -> None:
        said = Said.of(message, self._evidence.now)
        self._found(self._words.judge(said, int(message.at.timestamp())))
        self._found(self._words.judge_buttons(said, message))
        self._found(self._moving.judge_words(said))
        self._evidence.add(said)

    def _found(self, violations: Iterable[Violation]) -> None:
        for violation in violations:
            self._report(violation)
