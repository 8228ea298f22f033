"""The simulator's collector and worker, with everything that can happen to a renewal and a record of what was seen."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from billing.rules import actions
from billing.rules.actions import Outcome
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Card, Phase
from billing.rules.state import Outage, Wish
from sandbox.simulator.collector import Collector
from sandbox.simulator.doorkeep import Doorkeep
from sandbox.simulator.world import cards
from sandbox.simulator.world.declines import Refusal, Trouble
from sandbox.simulator.world.luck import Luck
from sandbox.simulator.world.members import Member
from sandbox.simulator.world.renewal import By, Charge, Renewal
from sandbox.simulator.world.unknowns import Unknowns

START = datetime(2027, 3, 10, 12, tzinfo=UTC)
BOUNCED = Refusal("debit_not_authorized", Trouble.VAGUE)
BACKUP = -1


def is_hard(refusal):
    return refusal is not None and refusal.trouble in (Trouble.BLOCKED, Trouble.REPLACED)


class PassiveMember(Member):
    def acts_at(self, told_at, earlier):
        return None


class EventfulCollector(Collector):
    """Also knows of saved cards, backups, bank debits, and charges that get no answer."""

    def __init__(self, renewal, after_last_retry):
        super().__init__(renewal, after_last_retry)
        self.banks = {}
        self.faces = {0: self.save(renewal.cards[0].refusal)}
        self.silent_until, self.calls_arrive = START, True
        self._answers = {}

    def save(self, refusal):
        name = f"pm_{len(self.banks)}"
        face = Card(name, "visa", "4242", fingerprint=name, debit=refusal == BOUNCED)
        self.banks[name] = face, cards.Card(refusal)
        return face

    def use(self, face, bank):
        self.renewal.change_card(bank)
        self.faces[self.renewal.card] = face

    def card(self, number):
        return self.faces[number]

    def perform(self, action, key):
        if isinstance(action, actions.UseCard):
            self.use(*self.banks[action.card_id])
            return Outcome.DONE
        silent = isinstance(action, actions.Charge) and self.renewal.now < self.silent_until
        if key not in self._answers and (self.calls_arrive or not silent):
            self._answers[key] = super().perform(action, key)
        return Outcome.UNKNOWN if silent else self._answers[key]

    def _present(self, charge):
        renewal = self.renewal
        if charge.card_id == self.card(renewal.card).id:
            return super()._present(charge)
        refusal = self.banks[charge.card_id][1].refusal
        renewal.charges.append(Charge(renewal.now, By.SELLER, BACKUP, refusal, renewal.stripe_next_at))
        renewal.paid_at = None if refusal else renewal.now
        return None

    def _class_of(self, refusal):
        return DeclineClass.DEBIT if refusal == BOUNCED else super()._class_of(refusal)


@dataclass
class Ordeal:
    """Each event is the name of a method of `Played`, with its arguments. The rest of the period follows them."""

    terms: tuple
    first_answer: Refusal
    stripe_retries: list[timedelta]
    after_last_retry: Phase
    reachable: bool
    events: list[tuple]

    def play(self):
        policy, interval = self.terms
        retries = tuple(START + after for after in self.stripe_retries)
        card = cards.Card(self.first_answer)
        renewal = Renewal(PassiveMember(Luck(0, 0), Unknowns(), START, card, retries, self.reachable, False))
        renewal.ends_at = START + interval.shortest
        played = Played(EventfulCollector(renewal, self.after_last_retry), policy, interval)
        played.wake()
        for name, *details in self.events:
            getattr(played, name)(*details)
            played.wake()
        played.comes_back(noticed=True)
        played.wake()
        played.time_passes(timedelta(days=62))
        return played


class Played(Doorkeep):
    def __init__(self, collector, policy, interval):
        super().__init__(collector, policy, interval)
        self.asleep_since = None
        self.ever_slept = False
        self.cancelled_at = None
        self.recoveries, self.removals, self.notices = [], [], []

    def time_passes(self, time):
        until = min(self.renewal.now + time, self.collector.period_end - timedelta(minutes=1))
        if self.asleep_since is None:
            self.run_until(until)
        while self.collector.pass_to_next_event(until):
            pass

    def goes_down(self):
        self.asleep_since, self.ever_slept = self.asleep_since or self.renewal.now, True

    def comes_back(self, noticed):
        """A wake-up that is merely late leaves no record of an outage."""
        if self.asleep_since and noticed:
            self.outages += (Outage(self.asleep_since, self.renewal.now),)
        self.asleep_since = None

    def sleeps_through(self, time, noticed):
        self.goes_down()
        self.time_passes(time)
        self.comes_back(noticed)

    def stripe_goes_silent(self, time, calls_arrive):
        self.collector.silent_until, self.collector.calls_arrive = self.renewal.now + time, calls_arrive

    def bank_now_answers(self, refusal):
        """Only the latest decline can be read, so one that came and went unseen would be nobody's fault."""
        if self.asleep_since is None and not self.collector.card(self.renewal.card).debit:
            self.renewal.cards[-1] = cards.Card(refusal)

    def network_updates_card(self, refusal):
        face = self.collector.card(self.renewal.card)
        if not face.debit:
            self.collector.use(replace(face, last4=f"{len(self.renewal.cards):04}"), cards.Card(refusal))

    def member_gives_card(self, refusal):
        if self.asleep_since is None:
            self.saved_card = self.collector.save(refusal)

    def member_keeps_backup(self, refusal):
        if self.state.backup is None:
            self.collector.faces[BACKUP] = self.collector.save(refusal)
            self.state = replace(self.state, backup=self.collector.faces[BACKUP])

    def member_pays(self):
        if self.renewal.open:
            self.renewal.record(By.MEMBER, None)

    def member_cancels(self):
        if self.asleep_since is None:
            self.state = replace(self.state, wish=Wish.CANCEL)
            self._note_cancellation()

    def creator_cancels_in_stripe(self):
        if self.collector.subscriptions["sub_0"].live:
            self.collector.perform(actions.Cancel("sub_0"), key=object())
            self._note_cancellation()

    def creator_gives_time(self, time):
        if self.asleep_since is None and (recovery := self.state.recovery):
            until = max(self.state.access_until, self.renewal.now) + time
            self.state = replace(self.state, access_until=until, recovery=replace(recovery, given_until=until))

    def wake(self):
        if self.asleep_since is None:
            super().wake()

    def _note_cancellation(self):
        if self.cancelled_at is None:
            self.cancelled_at, self.charges_before_cancelling = self.renewal.now, len(self.renewal.charges)

    def _commit(self, decision):
        super()._commit(decision)
        if decision.recovered:
            self.recoveries.append(decision.recovered)

    def _keep_door(self):
        inside = self.locked_out_since is None
        super()._keep_door()
        if inside and self.locked_out_since:
            self.removals.append((self.renewal.now, self.renewal.paid_at is not None))

    def _deliver(self, notice):
        super()._deliver(notice)
        self.notices.append((self.renewal.now, notice.kind, self.renewal.paid_at is not None))
