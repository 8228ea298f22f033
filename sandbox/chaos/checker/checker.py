"""Listening to the stand-ins, and passing what happens to the checks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from sandbox.chaos.checker.books import Books
from sandbox.chaos.checker.checks import CardChecks
from sandbox.chaos.checker.cut_off import CutOffChecks
from sandbox.chaos.checker.evidence import DAY, PATIENCE, Deeds, Evidence, Promise, Said, Violation
from sandbox.chaos.checker.market.checks import MarketChecks
from sandbox.chaos.checker.shop import Shop
from sandbox.chaos.checker.walls import WallChecks
from sandbox.chaos.checker.words import WordChecks
from sandbox.clock import MovableClock
from sandbox.stripe import RequestRecord, StripeStandIn
from sandbox.stripe.model.resources import Event
from sandbox.telegram import Message, Move, TelegramStandIn, User
from sandbox.world.mail import MailServer

MOST_REQUESTS_A_DAY = 2000
"""The cast needs a few hundred on its busiest day."""


class Checker:
    """For one shop. Make it once the cast is complete, and before anyone buys."""

    def __init__(
        self,
        clock: MovableClock,
        stripe: StripeStandIn,
        telegram: TelegramStandIn,
        mail: MailServer,
        operator: User,
        shop: Shop,
        others: list[Shop],
        deeds: Deeds,
        report: Callable[[Violation], None],
    ) -> None:
        sellers = [operator, *(each.creator for each in (shop, *others))]
        buyers = {user.id: user for user in telegram.users if user not in sellers}
        books = Books(stripe, shop, deeds.orders, deeds.arrivals)
        self._evidence = evidence = Evidence(clock, books, deeds, shop, buyers)
        self._checks = MarketChecks(evidence, telegram, mail) if shop.is_a_market else CardChecks(evidence, stripe)
        self._words, self._cut_off = WordChecks(evidence), CutOffChecks(evidence, operator)
        self._walls = WallChecks(shop, others)
        self._shop = shop
        self._report = report
        self._requests_by_day = Counter[int]()
        self._wrong_since: dict[Violation, int] = {}
        for request in (each for each in stripe.requests if each.account != shop.account_id):
            self._found(self._walls.judge_request(request))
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
        self._found(self._checks.judge())
        self._wrong_since = {wrong: self._wrong_since.get(wrong, now) for wrong in self._wrongs()}
        self._found(wrong for wrong, since in self._wrong_since.items() if now > max(since, troubled_at) + PATIENCE)

    def _wrongs(self) -> Iterator[Violation]:
        tenancy = self._evidence.deeds.tenancy
        if not tenancy.gone:
            yield from self._cut_off.wrongs()
        if not tenancy.out_of_sight:
            yield from self._checks.wrongs()

    def _on_request(self, request: RequestRecord) -> None:
        if request.account != self._shop.account_id:
            self._found(self._walls.judge_request(request))
            return
        self._requests_by_day[today := self._evidence.now // DAY] += 1
        if self._requests_by_day[today] > MOST_REQUESTS_A_DAY:
            self._report(Violation(Promise.KEEPS_RUNNING, "Doorkeep keeps calling Stripe, as if in a loop"))
        self._found(self._checks.judge_request(request))
        self._found(self._cut_off.judge_request(request))

    def _on_event(self, event: Event) -> None:
        if self._shop.owns(event):
            self._found(self._checks.judge_event(event))

    def _on_move(self, move: Move) -> None:
        if move.chat not in self._shop.chats:
            return
        self._words.note_move(move)
        if move.by is self._shop.bot:
            self._found(self._cut_off.judge_move(move))
            self._found(self._checks.judge_move(move))
        if move.old.status == "kicked":
            self._evidence.deeds.barred.pop((move.account.id, move.chat), None)
            self._evidence.deeds.banned_unseen.pop((move.account.id, move.chat), None)
            self._evidence.deeds.pardoned.discard((move.account.id, move.chat))

    def _on_message(self, message: Message) -> None:
        said = Said.of(message, self._evidence.now)
        self._found(self._walls.judge_message(message))
        if self._shop.may_say(message):
            self._found(self._words.judge(said, int(message.at.timestamp())))
            self._found(self._words.judge_buttons(said, message))
            self._found(self._checks.judge_words(said))
            self._evidence.add(said)
        self._cut_off.note(said)

    def _found(self, violations: Iterable[Violation]) -> None:
        for violation in violations:
            self._report(violation)
