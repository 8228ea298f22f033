"""The product's own `decide`, driven as its worker drives it, with memory in place of the database."""

from collections.abc import Container
from dataclasses import replace
from datetime import datetime, timedelta

from billing.rules import notices
from billing.rules.actions import Action, Attempt, Outcome, gist
from billing.rules.decide import Decision, decide
from billing.rules.ledger import Card
from billing.rules.money import Interval
from billing.rules.notices import Notice, NoticeKind
from billing.rules.policy import FIXED, STRIPE, WEAVE, Policy
from billing.rules.settling import settle
from billing.rules.state import Facts, Outage, Standing, State
from sandbox.simulator.collector import Collector
from sandbox.simulator.world.members import Member
from sandbox.simulator.world.renewal import Renewal

POLICIES = {"weave": WEAVE, "fixed": FIXED, "stripe": STRIPE}
_BACK_OFF = timedelta(minutes=5)


def under(policy: Policy, member: Member) -> Renewal:
    renewal = Renewal(member)
    doorkeep = Doorkeep(Collector(renewal), policy)
    doorkeep.wake()
    doorkeep.run_until(renewal.ends_at)
    return renewal


class Doorkeep:
    def __init__(self, collector: Collector, policy: Policy, interval: Interval = Interval.MONTH) -> None:
        self.collector = collector
        self.renewal = collector.renewal
        self.policy = policy
        self.interval = interval
        self.state = State(Standing.PAID, paid_through=collector.paid_through, renews=True, card=collector.card(0))
        self.saved_card: Card | None = None
        self.outages: tuple[Outage, ...] = ()
        self.look_at: datetime | None = None
        self.locked_out_since: datetime | None = None
        self._attempts: list[Attempt] = []
        self._outbox: list[Notice] = []
        self._undeliverable: list[Notice] = []
        self._sent: set[Notice] = set()

    def run_until(self, end: datetime) -> None:
        while self.renewal.now < end:
            event = self.collector.pass_to_next_event(min(self.look_at or end, end))
            if event or self.renewal.now == self.look_at:
                self.wake()

    def wake(self) -> None:
        self._review()
        self._keep_door()
        while self._outbox:
            self._deliver(self._outbox.pop(0))

    def _review(self) -> None:
        tried: set[object] = set()
        while True:
            decision = decide(self._read(), self.policy, self.renewal.now)
            self._commit(decision)
            action = next((action for action in decision.actions if gist(action) not in tried), None)
            if action is None:
                break
            tried.add(gist(action))
            self._perform(action)
        self.look_at = self.renewal.now + _BACK_OFF if decision.actions else decision.look_at

    def _read(self) -> Facts:
        ledger = self.collector.read()
        for key, attempt in self._unanswered():
            self._attempts[key] = replace(attempt, outcome=settle(attempt, ledger, self.renewal.now))
        return Facts(
            self.state,
            ledger,
            tuple(attempt for attempt in self._attempts if attempt.outcome is not Outcome.NOT_MADE),
            saved_card=self.saved_card,
            outages=self.outages,
            locked_out_since=self.locked_out_since,
            interval=self.interval,
        )

    def _commit(self, decision: Decision) -> None:
        self.state = decision.state
        if not decision.actions:
            self.saved_card = None
        self._drop_unsent({n.kind for n in self._unsent() if not notices.still_true(n.kind, self.state)})
        for notice in decision.notices:
            if not (notice.key and (notice in self._sent or notice in self._unsent())):
                self._drop_unsent(notices.replaces(notice.kind))
                self._outbox.append(notice)

    def _perform(self, action: Action) -> None:
        """A call that got no answer is repeated under its own key."""
        key = next((key for key, attempt in self._unanswered() if attempt.action == action), len(self._attempts))
        if key == len(self._attempts):
            self._attempts.append(Attempt(action, self.renewal.now, Outcome.UNKNOWN))
        self._attempts[key] = replace(self._attempts[key], outcome=self.collector.perform(action, key))

    def _keep_door(self) -> None:
        if self.state.standing.entitles:
            self.locked_out_since = None
        elif self.locked_out_since is None:
            self.locked_out_since = self.renewal.now
            self.renewal.remove()

    def _deliver(self, notice: Notice) -> None:
        """One that cannot be delivered is reported to the creator at once, and that counts as the warning."""
        delivered = self.renewal.tell() if notice.kind in notices.ASK_FOR_PAYMENT else self.renewal.member.reachable
        if delivered:
            self._sent.add(notice)
        else:
            self._undeliverable.append(notice)
        if notice.kind is NoticeKind.LAST_WARNING:
            self.renewal.warn()
        self.state = notices.once_told(notice.kind, self.state, self.renewal.now)

    def _unanswered(self) -> list[tuple[int, Attempt]]:
        return [(key, attempt) for key, attempt in enumerate(self._attempts) if attempt.outcome is Outcome.UNKNOWN]

    def _unsent(self) -> list[Notice]:
        return self._outbox + self._undeliverable

    def _drop_unsent(self, kinds: Container[NoticeKind]) -> None:
        self._outbox = [notice for notice in self._outbox if notice.kind not in kinds]
        self._undeliverable = [notice for notice in self._undeliverable if notice.kind not in kinds]
