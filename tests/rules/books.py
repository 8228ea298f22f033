"""One membership on paper. Times are in days, and day 0 is when the first month's renewal falls due."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from billing.rules import endings, notices
from billing.rules.actions import Attempt, Cause, Charge, Outcome
from billing.rules.decide import decide
from billing.rules.declines import DeclineClass
from billing.rules.ledger import (
    FOREVER,
    OUR_OWN,
    Basis,
    Card,
    Decline,
    Dispute,
    Invoice,
    InvoiceState,
    Ledger,
    Phase,
    Subscription,
)
from billing.rules.money import Money
from billing.rules.policy import WEAVE
from billing.rules.position import position_of
from billing.rules.state import Facts, State, Wish

HOUR = 1 / 24
PRICE = Money(900, "eur")
VISA, AMEX = (Card(name, name, "4242", fingerprint=name) for name in ("visa", "amex"))
_DAY_0 = datetime(2027, 3, 10, 12, tzinfo=UTC)


def day(number):
    return _DAY_0 + timedelta(seconds=round(number * 86_400))


def number_of(moment):
    return (moment - _DAY_0) / timedelta(days=1)


def subscription(name="sub", start=-30, **differences):
    sold = Subscription(name, Phase.RUNNING, "monthly", day(start + 30), card=VISA, created_at=day(start), ours=True)
    return replace(sold, **differences)


def unpaid(name, start, end=None, *, of="sub", **differences):
    period = day(start), day(start + 30 if end is None else end)
    return replace(Invoice(name, of, InvoiceState.OPEN, False, PRICE, *period, issued_at=day(start)), **differences)


def paid(name, start, end=None, **differences):
    return unpaid(
        name, start, end, **{"state": InvoiceState.PAID, "paid_at": day(start), "collected": True} | differences
    )


def single(basis, start, end=None, **differences):
    """Time that no subscription bought, named for its basis. With no end it is for good."""
    terms = {"basis": basis, "collected": basis not in OUR_OWN, "period_end": FOREVER if end is None else day(end)}
    price = Money(0, "eur") if basis is Basis.GIFT else PRICE
    return replace(paid(str(basis), start, of=None, price=price), **terms | differences)


def declined(kind, on, card=VISA):
    return Decline(kind, day(on), card.edition)


def dispute(state):
    return Dispute("dispute", state, PRICE, "fraudulent", day(-20), None)


def charge(cause=Cause.OUR_RETRY, card=VISA, *, by_member=False):
    return Charge("renewal", card.id, card.edition, cause, by_member)


class Membership:
    """Nothing that a decision asks for is carried out: each test says what the collector shows next."""

    def __init__(self, *entries, policy=WEAVE, **facts):
        self.facts, self.policy = Facts(State(), Ledger(), **facts), policy
        self._entries, self._sent = {}, set()
        self.shows(*entries)

    def shows(self, *entries):
        self._entries |= {each.id: each for each in entries}
        sorted_out = (
            [each for each in self._entries.values() if type(each) is kind] for kind in (Subscription, Invoice)
        )
        return self.knows(ledger=Ledger(*map(tuple, sorted_out)))

    def changes(self, name, **differences):
        return self.shows(replace(self._entries[name], **differences))

    def knows(self, **facts):
        self.facts = replace(self.facts, **facts)
        return self

    def remembers(self, **state):
        return self.knows(state=replace(self.facts.state, **state))

    def cancels(self, on, *, by_creator=False):
        return self.remembers(wish=Wish.CANCEL, wished_at=day(on), wished_by_creator=by_creator)

    def is_cut_short(self, on):
        facts, now = self.facts, day(on)
        return self.knows(
            state=endings.cut_short(facts.state, facts.ledger, (), position_of(facts, now).to_refund, now)
        )

    def tried(self, action, on, outcome=Outcome.DONE):
        return self.knows(attempts=(*self.facts.attempts, Attempt(action, day(on), outcome)))

    def fails(self, kind=DeclineClass.FUNDS, on=0, **differences):
        """The renewal. The collector plans no other attempt unless that is given."""
        failure = {"first_failed_at": day(on), "decline": declined(kind, on), "collector_attempts": 1}
        self.shows(unpaid("renewal", 0, renewal=True, **failure | differences))
        return self.changes("sub", renews_at=self._entries["renewal"].period_end)

    def pays(self, on, name="renewal", **differences):
        return self.changes(name, state=InvoiceState.PAID, paid_at=day(on), collected=True, decline=None, **differences)

    def is_dropped(self, on):
        return self.changes("sub", phase=Phase.DROPPED, ended_at=day(on))

    def on(self, number):
        """Decides, keeps the door, and delivers the notices, whose kinds are then in `told`."""
        now = day(number)
        self.decision = decide(self.facts, self.policy, now)
        state, fresh = self.decision.state, [each for each in self.decision.notices if each not in self._sent]
        self._sent |= {each for each in fresh if each.key}
        self.told = [each.kind for each in fresh]
        for kind in self.told:
            state = notices.once_told(kind, state, now)
        self.knows(
            state=state, locked_out_since=(self.facts.locked_out_since or now) if state.standing.is_lost else None
        )
        return self.decision

    def hears(self, start, end):
        """What they are told, by day, if the only looks are those that the decisions ask for."""
        heard, number = [], start
        while number <= end:
            look_at = self.on(number).look_at
            heard += [(round(number, 2), kind) for kind in self.told]
            if look_at is None:
                break
            number = number_of(look_at)
        return heard


def member(*entries, since=-30, **more):
    joined = Membership(*entries, **more)
    joined.on(since)
    return joined


def subscriber(**more):
    return member(subscription(), paid("first", -30), **more)


def in_grace(kind=DeclineClass.FUNDS, policy=WEAVE, **differences):
    """The renewal failed on day 0, and they have been told."""
    failing = subscriber(policy=policy).fails(kind, **differences)
    failing.on(0)
    return failing


def locked_out(**differences):
    """Since day 7. Our own retries are on hold, since one that is due and never made would keep them in."""
    failing = in_grace(**differences).knows(on_hold=True)
    failing.hears(0, 7)
    return failing
