"""What a member is told ahead of a date, and when a notice that is waiting to go stops being true."""

from dataclasses import replace

import pytest

from billing.rules import notices
from billing.rules.ledger import FOREVER, Basis
from billing.rules.money import Interval, Money
from billing.rules.notices import NoticeKind
from billing.rules.state import Ending, Standing, State
from tests.rules.books import VISA, day, in_grace, member, paid, single, subscriber, subscription

EXPIRING = replace(VISA, expires_at=day(0))
PAID = State(Standing.PAID, paid_through=day(0), renews=True, card=VISA)
FAILING = replace(PAID, standing=Standing.GRACE, recovery=in_grace().decision.state.recovery)
GIFTED = replace(PAID, basis=Basis.GIFT, renews=False, end_reason=Ending.EXPIRED)
STATES = {
    "paid": PAID,
    "trial": replace(PAID, standing=Standing.TRIAL),
    "cancelled trial": replace(PAID, standing=Standing.TRIAL, renews=False, end_reason=Ending.CANCELLED, card=EXPIRING),
    "expiring": replace(PAID, card=EXPIRING),
    "gifted": GIFTED,
    "gifted for good": replace(GIFTED, paid_through=FOREVER, end_reason=None),
    "outside": replace(PAID, basis=Basis.OUTSIDE),
    "late outside": replace(FAILING, basis=Basis.OUTSIDE),
    "empty balance": replace(PAID, from_balance=True),
    "failing": replace(FAILING, card=EXPIRING),
    "clearing in grace": replace(FAILING, debit_pending=True),
    "cancelled in grace": replace(FAILING, renews=False, end_reason=Ending.CANCELLED),
    "lapsed": replace(FAILING, standing=Standing.LAPSED),
    "clearing while out": replace(FAILING, standing=Standing.LAPSED, debit_pending=True),
    "ended": replace(GIFTED, standing=Standing.ENDED, unclaimed=True),
}


@pytest.mark.parametrize(
    ("kinds", "states"),
    [
        ("failed reminder time_given last_warning", "failing, late outside"),
        ("lapsed still_unpaid", "lapsed"),
        ("time_refused", "late outside, failing, clearing in grace, lapsed, clearing while out"),
        ("cancelled ending_soon", "cancelled trial, gifted, cancelled in grace"),
        ("renewing renewing_soon", "paid, trial, expiring"),
        ("trial_ending", "trial"),
        ("payment_due", "outside"),
        ("card_expiring", "expiring"),
        ("asked_to_subscribe", "gifted"),
        ("unclaimed", ""),
    ],
)
def test_notice_that_is_waiting_goes_only_while_it_is_true(kinds, states):
    for kind in map(NoticeKind, kinds.split()):
        assert {name for name in STATES if notices.still_true(kind, STATES[name])} == {*states.split(", ")} - {""}


def test_backlog_arrives_as_one_message():
    assert {"failed", "reminder", "last_warning"} <= notices.replaces(NoticeKind.LAPSED)
    assert "ending_soon" in notices.replaces(NoticeKind.EXTENDED)
    assert "cancelled" in notices.replaces(NoticeKind.ENDING_SOON)
    assert "welcome" in notices.replaces(NoticeKind.ASKED_TO_SUBSCRIBE)
    assert notices.replaces(NoticeKind.INVITE) == {"invite"}


def test_warning_has_its_full_day_from_when_it_first_goes_out_and_nothing_else_counts_as_one():
    state = replace(FAILING, access_until=day(7))
    warned = notices.once_told(NoticeKind.LAST_WARNING, state, day(9))

    assert (warned.access_until, warned.recovery.warned_at, warned.recovery.told_at) == (day(10), day(9), day(9))
    assert notices.once_told(NoticeKind.LAST_WARNING, state, day(5)).access_until == day(7)
    assert notices.once_told(NoticeKind.LAST_WARNING, warned, day(9.5), again=True).access_until == day(10)
    assert notices.once_told(NoticeKind.CARD_CHANGED, state, day(9)) == state


def test_monthly_renewal_comes_unannounced_but_a_yearly_one_and_a_trials_end_do_not():
    assert subscriber().hears(-29, 0) == []
    assert subscriber(interval=Interval.YEAR).hears(-29, 0) == [(-14, "renewing_soon")]
    assert member(subscription(), paid("free", -30, deferral=True), had_trial=True).hears(-29, 0) == [
        (-3, "trial_ending")
    ]


@pytest.mark.parametrize(("interval", "when"), [(Interval.MONTH, -7), (Interval.WEEK, -3.5)])
def test_member_hears_ahead_of_a_renewal_that_their_card_will_not_last_until(interval, when):
    assert subscriber(interval=interval).changes("sub", card=EXPIRING).hears(-29, 0) == [(when, "card_expiring")]


def test_short_pass_is_reminded_of_halfway_and_whoever_has_just_cancelled_is_not_reminded():
    assert member(single(Basis.PASS, -1, 0), since=-1).hears(-1, 0) == [(-0.5, "ending_soon"), (0, "ended")]
    assert subscriber().cancels(-1).hears(-1, 0) == [(0, "ended")]


@pytest.mark.parametrize(("days", "reminded"), [(30, [1, 3, 7, 28]), (7, [1, 3, 5]), (3, [1])])
def test_purchase_on_the_web_is_reminded_of_until_it_is_claimed(days, reminded):
    bought = member(single(Basis.PASS, 0, days), since=0).remembers(unclaimed=True)

    assert bought.hears(0, days - 0.5) == [(number, "unclaimed") for number in reminded]


def test_address_that_has_paid_nothing_is_not_reminded():
    free = member(single(Basis.PASS, 0, 30, price=Money(0, "eur")), since=0).remembers(unclaimed=True)

    assert free.hears(0, 29) == []


def test_card_that_outlasts_the_renewal_is_not_mentioned():
    assert subscriber().changes("sub", card=replace(VISA, expires_at=day(1))).hears(-29, 0) == []
