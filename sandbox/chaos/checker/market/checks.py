"""Passing what happens in a market to its checks."""

from collections.abc import Iterator

from sandbox.chaos.checker.checks import Checks
from sandbox.chaos.checker.evidence import Evidence, Promise, Violation
from sandbox.chaos.checker.market import money
from sandbox.chaos.checker.market.door import MarketDoorChecks
from sandbox.chaos.checker.market.purses import Purses
from sandbox.telegram import Move, TelegramStandIn
from sandbox.world.mail import MailServer


class MarketChecks(Checks):
    def __init__(self, evidence: Evidence, telegram: TelegramStandIn, mail: MailServer) -> None:
        self._evidence = evidence
        self._mail = mail
        self._door = MarketDoorChecks(evidence, mail, int(telegram.star_switches.listing_delay.total_seconds()))

    def judge_move(self, move: Move) -> Iterator[Violation]:
        if move.new.status == "kicked":
            yield from self._door.judge_ban(move, self._purses().of[move.account.id])

    def wrongs(self) -> Iterator[Violation]:
        deeds, purses = self._evidence.deeds.market, self._purses()
        for buyer in self._evidence.buyers.values():
            purse = purses.of[buyer.id]
            yield from money.of_a_buyer(buyer.first_name, purse, deeds, deeds.cancelled_at.get(buyer.id, 0))
            yield from self._door.wrongs(buyer, purse)
        for purchase, purse in purses.bought.items():
            yield from money.of_a_purchase(purchase, purse)
            has_link = any("?start=" in email.text for email in self._mail.to(purchase.address))
            if purse.kept and not (has_link or purchase.asked_at or self._mail.down):
                yield Violation(Promise.WHOEVER_PAYS_GETS_IN, f"{purchase.address} has paid, and was sent no link")

    def _purses(self) -> Purses:
        return Purses(self._evidence.shop, self._evidence.deeds.market, self._evidence.now)
