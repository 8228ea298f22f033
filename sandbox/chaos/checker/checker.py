"""Listening to the stand-ins, and passing what happens to the checks."""

from collections.abc import Callable, Iterable

from sandbox.chaos.checker import lasting
from sandbox.chaos.checker.books import Books
from sandbox.chaos.checker.door import DoorChecks
from sandbox.chaos.checker.evidence import PATIENCE, Deeds, Evidence, Offer, Said, Violation
from sandbox.chaos.checker.money import MoneyChecks
from sandbox.chaos.checker.words import WordChecks
from sandbox.clock import MovableClock
from sandbox.stripe import RequestRecord, StripeStandIn
from sandbox.stripe.model.resources import Customer, Event
from sandbox.telegram import Message, Move, TelegramStandIn, User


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
        self.books = Books(stripe)
        self._evidence = evidence = Evidence(clock, self.books, deeds, creator, buyers, offers)
        self._door, self._money, self._words = DoorChecks(evidence), MoneyChecks(evidence), WordChecks(evidence)
        self._strangers = {customer.id for customer in stripe.objects(Customer)}
        self._bot_id = telegram.bot_id
        self._report = report
        self._wrong_since: dict[Violation, int] = {}
        stripe.on_request(self._on_request)
        stripe.on_event(self._on_event)
        telegram.on_move(self._on_move)
        telegram.on_message(self._on_message)

    def look(self) -> None:
        """Call it when Doorkeep is up and has nothing due."""
        now, troubled_at = self._evidence.now, self._evidence.deeds.troubled_at
        self._wrong_since = {wrong: self._wrong_since.get(wrong, now) for wrong in lasting.wrongs(self._evidence)}
        self._found(wrong for wrong, since in self._wrong_since.items() if now > max(since, troubled_at) + PATIENCE)

    def _on_request(self, request: RequestRecord) -> None:
        self._door.note_request(request)
        self._found(self._money.judge_request(request))

    def _on_event(self, event: Event) -> None:
        self._found(self._money.judge_event(event, self._strangers))

    def _on_move(self, move: Move) -> None:
        self._words.note_move(move)
        if move.by.id == self._bot_id:
            self._found(self._door.judge(move))
        if move.old.status == "kicked":
            self._evidence.deeds.barred.pop((move.account.id, move.chat), None)
            self._evidence.deeds.pardoned.discard((move.account.id, move.chat))

    def _on_message(self, message: Message) -> None:
        said = Said.of(message, self._evidence.now)
        self._found(self._words.judge(said, int(message.at.timestamp())))
        self._evidence.add(said)

    def _found(self, violations: Iterable[Violation]) -> None:
        for violation in violations:
            self._report(violation)
