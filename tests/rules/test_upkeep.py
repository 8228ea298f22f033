"""What the collector is asked to do so that its books match the membership, and what is left undone."""

from dataclasses import replace

import pytest

from billing.rules.actions import (
    Cancel,
    Cause,
    ChangePlan,
    MoveRenewal,
    Outcome,
    Refund,
    Resume,
    SetAutomatic,
    SetRenewal,
    Subscribe,
    UseCard,
    Void,
)
from billing.rules.declines import DeclineClass
from billing.rules.fees import Fee
from billing.rules.ledger import Basis, DisputeState, InvoiceState, Phase
from billing.rules.restraint import Would
from billing.rules.state import Standing
from tests.rules.books import (
    AMEX,
    HOUR,
    VISA,
    Membership,
    charge,
    day,
    declined,
    dispute,
    in_grace,
    member,
    paid,
    single,
    subscriber,
    subscription,
    unpaid,
)

ORDER = Subscribe("monthly", "amex")


def at_checkout(**differences):
    return Membership(subscription(start=0, phase=Phase.STARTING, **differences), unpaid("first", 0))


def paid_after_being_dropped():
    return in_grace().is_dropped(1).pays(2)


def watched():
    return member(subscription(ours=False, adopted_at=day(-20)), paid("first", -30), since=-20, watching=True)


def test_next_charge_is_moved_to_the_end_of_time_given_and_back_when_that_is_taken_away():
    gifted = subscriber().shows(single(Basis.GIFT, 0, 10, paid_at=day(-10)))
    assert gifted.on(-10).actions == (MoveRenewal("sub", day(10)),)

    gifted.changes("sub", renews_at=day(10)).shows(paid("wait", -10, 10, deferral=True, collected=False))
    assert gifted.on(-10).actions == ()
    assert gifted.changes("gift", taken_back_at=day(-5)).on(-5).actions == (MoveRenewal("sub", day(0)),)
    assert gifted.on(1).actions == (MoveRenewal("sub", day(1 + HOUR)),)


def test_next_charge_is_brought_forward_for_a_gift_that_took_a_renewals_place_but_not_otherwise():
    gifted = in_grace().shows(single(Basis.GIFT, 2, 12)).changes("renewal", state=InvoiceState.VOID)

    assert gifted.on(2).actions == (MoveRenewal("sub", day(12)),)
    assert in_grace().changes("renewal", state=InvoiceState.VOID).on(2).actions == ()
    assert subscriber().changes("sub", renews_at=day(5)).on(-10).actions == ()


def test_next_charge_of_a_paused_subscription_is_never_moved():
    taken_back = in_grace().shows(single(Basis.GIFT, 2, 12, taken_back_at=day(3)))
    taken_back.changes("renewal", state=InvoiceState.VOID)

    assert taken_back.on(4).actions == (MoveRenewal("sub", day(4 + HOUR)),)
    assert taken_back.changes("sub", phase=Phase.PAUSED).on(4).actions == ()


def test_change_of_plan_starts_when_the_paid_time_ends():
    assert subscriber().remembers(wanted_price_id="yearly").on(-10).actions == (ChangePlan("sub", "yearly", day(0)),)
    assert subscriber().remembers(wanted_price_id="monthly").on(-10).actions == ()
    assert subscriber().remembers(wanted_price_id="yearly").on(1).actions == ()
    assert subscriber().remembers(wanted_price_id="yearly").cancels(-10).on(-10).state.wanted_price_id is None


def test_paused_subscription_is_resumed_by_a_payment_and_cancelled_outright():
    assert in_grace().changes("sub", phase=Phase.PAUSED).pays(2).on(2).actions == (Resume("sub"),)
    assert subscriber().changes("sub", phase=Phase.PAUSED).on(1).actions == ()
    assert subscriber().changes("sub", phase=Phase.PAUSED).cancels(-10).on(-10).actions == (Cancel("sub"),)


def test_dropped_subscription_that_is_paid_gets_one_successor_on_the_same_terms():
    heir = paid_after_being_dropped().changes("sub", fee=Fee(500), takes_debits=True)
    assert heir.on(2).actions == (Subscribe("monthly", "visa", day(30), debit_currency="eur", fee=Fee(500)),)
    assert heir.decision.state.renews

    assert heir.shows(subscription("heir", 0)).on(2).actions == ()
    assert paid_after_being_dropped().remembers(wanted_price_id="yearly").on(2).actions == (
        Subscribe("yearly", "visa", day(30)),
    )


@pytest.mark.parametrize(
    "but",
    [
        lambda dropped: dropped.cancels(2),
        lambda dropped: dropped.knows(barred=True),
        lambda dropped: dropped.changes("first", dispute=dispute(DisputeState.OPEN)),
        lambda dropped: dropped.changes("first", state=InvoiceState.REVERSED).changes("renewal", period_end=day(60)),
        lambda dropped: dropped.changes("first", period_end=day(5)).changes("renewal", taken_back_at=day(2)),
        lambda dropped: dropped.changes("sub", phase=Phase.CANCELLED),
        lambda dropped: dropped.changes("sub", card=None),
        lambda dropped: dropped.changes("sub", adjusted=True),
        lambda dropped: dropped.changes("sub", followed=True),
        lambda dropped: dropped.changes("sub", adopted_at=day(-20)).tried(ORDER, 2, Outcome.REFUSED),
        lambda dropped: dropped.knows(saved_card=AMEX),
        lambda dropped: dropped.shows(single(Basis.PASS, 30, 40)),
        lambda dropped: dropped.changes("first", state=InvoiceState.OPEN),
    ],
)
def test_no_successor_is_started_that_nobody_agreed_to_or_that_could_charge_twice(but):
    assert not [each for each in but(paid_after_being_dropped()).on(2).actions if isinstance(each, Subscribe)]


def test_card_given_for_later_first_charges_when_the_time_held_runs_out_and_never_today():
    holder = member(single(Basis.PASS, -30, 0)).knows(saved_card=AMEX, order=ORDER)
    assert holder.on(-10).actions == (replace(ORDER, first_charge_at=day(0)),)
    assert holder.on(0).actions == ()

    for free in (replace(ORDER, coupon_id="all"), replace(ORDER, first_charge_at=day(7))):
        assert Membership(saved_card=AMEX, order=free).on(0).actions == (free,)


def test_customer_that_is_not_ours_keeps_its_own_card_and_we_remember_the_members():
    dropped = in_grace().is_dropped(1).knows(shared_customer=True, saved_card=AMEX)

    assert dropped.on(1).actions == (charge(Cause.NEW_CARD, AMEX, by_member=True),)
    assert dropped.knows(saved_card=None).on(1).state.card == AMEX
    assert in_grace().is_dropped(1).knows(saved_card=AMEX).on(1).actions == (UseCard("amex", None),)
    assert subscriber().knows(shared_customer=True, saved_card=AMEX).on(-1).actions == (UseCard("amex", "sub"),)


def test_checkout_that_holds_a_code_or_would_never_expire_is_voided_after_two_hours():
    for buyer in (at_checkout(promo="HALF"), Membership(unpaid("first", 0, of=None, basis=Basis.PASS))):
        assert (buyer.on(0).actions, buyer.decision.look_at) == ((), day(2 * HOUR))
        assert buyer.on(2 * HOUR).actions == (Void("first"),)
    assert (at_checkout().on(0.5).actions, at_checkout().on(0).look_at) == ((), None)


@pytest.mark.parametrize(
    "since",
    [
        lambda buyer: buyer.knows(barred=True),
        lambda buyer: buyer.knows(order=ORDER),
        lambda buyer: buyer.remembers(unwanted=("first",)),
        lambda buyer: buyer.shows(single(Basis.GIFT, 0, 5)),
        lambda buyer: buyer.shows(subscription("other")),
        lambda buyer: buyer.changes("sub", phase=Phase.CANCELLED),
        lambda buyer: buyer.remembers(unclaimed=True).changes("first", decline=declined(DeclineClass.FUNDS, 0)),
    ],
)
def test_checkout_that_should_no_longer_be_paid_is_voided(since):
    assert since(at_checkout()).on(0).actions == (Void("first"),)


def test_checkout_survives_a_decline_and_a_lifetimes_survives_time_held():
    assert at_checkout().changes("first", decline=declined(DeclineClass.FUNDS, 0)).on(0).actions == ()
    asked = declined(DeclineClass.AUTHENTICATION, 0)
    assert at_checkout().remembers(unclaimed=True).changes("first", decline=asked).on(0).actions == ()

    upgrading = subscriber().shows(unpaid("next", -10, of=None, basis=Basis.LIFETIME), unpaid("pass", 0, of=None))
    assert upgrading.on(-10).actions == ()
    assert Void("next") in upgrading.shows(single(Basis.GIFT, -10)).on(-10).actions


def test_draft_cannot_be_voided_so_it_is_kept_from_being_charged():
    draft = unpaid("renewal", 0, renewal=True, state=InvoiceState.DRAFT, automatic=True)
    left = subscriber().shows(draft).changes("sub", phase=Phase.CANCELLED, ended_at=day(0))

    assert left.on(0).actions == (SetAutomatic("renewal", False),)
    assert left.changes("renewal", automatic=False).on(0).actions == ()


def test_first_debit_that_outlasts_its_period_does_not_renew_once_cancelled():
    clearing = at_checkout().changes("first", state=InvoiceState.PROCESSING, by_debit=True)
    assert clearing.on(29.5).actions == ()

    assert (clearing.cancels(1).on(28).actions, clearing.on(29.5).actions) == ((), (SetRenewal("sub", renews=False),))
    assert clearing.changes("sub", ending=True).on(29.5).actions == ()


def test_subscription_from_a_balance_is_only_ever_stopped():
    def in_stars():
        return member(subscription(from_balance=True, card=None), paid("first", -30, from_balance=True))

    assert in_stars().shows(single(Basis.GIFT, 0, 10)).knows(saved_card=AMEX).on(-10).actions == ()
    assert in_stars().hears(-10, 0) == [(-3, "renewing_soon")]

    failing = in_stars().changes("sub", failed_at=day(0))
    state = failing.on(0).state
    assert (state.recovery.decline, state.balance_due_at, failing.decision.actions) == (DeclineClass.BALANCE, None, ())
    assert failing.knows(order=ORDER).on(1).actions == (Cancel("sub", unpaid=True),)
    assert failing.knows(order=None).shows(single(Basis.PASS, 1, 9)).on(1).actions == (Cancel("sub", unpaid=True),)


def test_followed_subscription_is_never_written_to_and_its_member_is_not_offered_its_invoice():
    followed = member(subscription(followed=True), paid("first", -30))
    assert (followed.hears(-29, -1), followed.decision.state.basis) == ([], Basis.OUTSIDE)

    decision = followed.fails(automatic=True).on(3)
    assert (decision.state.standing, decision.state.followed, decision.payable) == (Standing.GRACE, True, None)
    assert (decision.actions, decision.state.bills_on) == ((), False)
    assert (followed.on(29).actions, followed.decision.state.bills_on) == ((), True)
    assert followed.decision.state.recovery.ending == "unpaid"


def test_watched_member_is_neither_warned_nor_charged_and_the_report_says_what_would_be():
    failing = watched()
    assert (failing.told, failing.decision.would) == (["moved_in"], ())

    decision = failing.fails().on(5)
    assert (decision.actions, decision.notices, decision.would) == ((), (), (Would.WARN, Would.CHARGE))
    assert (decision.state.recovery.retry, failing.on(40).state.recovery.ending) == (None, None)
    assert watched().fails(DeclineClass.HARD, automatic=True).on(0).would == (Would.WARN, Would.CHANGE)
    assert watched().changes("sub", phase=Phase.CANCELLED, ended_at=day(0)).on(0).would == (Would.REMOVE,)
    assert in_grace().decision.would == ()


def test_grace_begins_again_when_watching_ends_and_time_given_is_kept():
    failing = watched().fails()
    failing.remembers(recovery=replace(failing.on(5).state.recovery, given_until=day(25)))
    recovery = failing.knows(watching=False, live_since=day(10)).on(10).state.recovery

    assert (recovery.started_at, recovery.given_until) == (day(10), day(25))
    assert "failed" in failing.told
    assert failing.on(11).state.recovery.told_at == day(10)


def test_while_watching_only_what_a_person_asked_for_is_done():
    assert watched().cancels(-10).on(-10).actions == (SetRenewal("sub", renews=False),)
    assert watched().knows(saved_card=AMEX).on(-10).actions == (UseCard("amex", "sub"),)
    assert watched().remembers(wanted_price_id="yearly").on(-10).actions == (ChangePlan("sub", "yearly", day(0)),)
    assert watched().shows(single(Basis.GIFT, 0, 5, paid_at=day(-10))).on(-10).actions == (MoveRenewal("sub", day(5)),)
    assert watched().shows(single(Basis.LIFETIME, -10)).on(-10).actions == (Cancel("sub"),)
    refunded = watched().changes("first", taken_back_at=day(-10))
    assert (refunded.on(-10).actions, refunded.decision.state.bills_on) == ((), True)
    assert refunded.tried(Refund("first", by_creator=True), -10).on(-10).actions == (Cancel("sub"),)

    assert watched().knows(barred=True).on(-10).actions == ()
    assert watched().changes("sub", phase=Phase.PAUSED).on(-10).actions == ()
    assert watched().shows(single(Basis.GIFT, 0, 5, paid_at=day(-25))).on(-10).actions == ()
    assert watched().fails().is_dropped(1).pays(2).on(2).actions == ()


@pytest.mark.parametrize("ours", [True, False])
def test_while_watching_a_duplicate_is_undone_only_if_we_sold_it(ours):
    doubled = watched().shows(subscription("twin", -19.99, ours=ours), paid("again", -19.99, of="twin"))

    assert doubled.on(-19).actions == (Cancel("twin"), Refund("again")) * ours


def test_successor_takes_the_card_just_given_and_outlasts_a_refusal_unless_it_was_adopted():
    heir = (Subscribe("monthly", "visa", day(30)),)

    assert paid_after_being_dropped().knows(saved_card=VISA).on(2).actions == heir
    assert paid_after_being_dropped().tried(ORDER, 2, Outcome.REFUSED).on(2).actions == heir
    adopted = paid_after_being_dropped().changes("sub", adopted_at=day(-20))
    assert adopted.tried(ORDER, 2, Outcome.NOT_MADE).tried(Void("old"), 2, Outcome.REFUSED).on(2).actions == heir


def test_trial_that_is_ordered_never_first_charges_inside_time_that_is_held():
    holder = member(single(Basis.GIFT, -30, 10)).knows(order=replace(ORDER, first_charge_at=day(7)))

    assert holder.on(0).actions == (replace(ORDER, first_charge_at=day(10)),)


def test_cancellation_ends_a_subscription_now_once_its_paid_time_is_over():
    assert subscriber().cancels(0.5).on(0.5).actions == (Cancel("sub"),)


def test_running_subscription_is_not_cancelled_over_a_void_invoice():
    assert subscriber().shows(unpaid("change", -10, state=InvoiceState.VOID)).on(-10).actions == ()


def test_debit_on_its_way_is_never_voided():
    clearing = at_checkout().changes("first", state=InvoiceState.PROCESSING).remembers(unwanted=("first",))

    assert clearing.on(1).actions == ()


def test_followed_members_invoice_and_a_draft_stand_in_the_way_of_no_checkout():
    other = subscription("other", followed=True), unpaid("theirs", 0, of="other")
    ledger = at_checkout().shows(*other, unpaid("draft", 0, state=InvoiceState.DRAFT)).facts.ledger

    assert [each.id for each in ledger.left_to_pay] == ["first"]


def test_creator_hears_that_a_followed_subscription_bills_on_after_a_cancellation():
    followed = member(subscription(followed=True), paid("first", -30))
    assert (followed.cancels(-10).on(-10).actions, followed.decision.state.bills_on) == ((), True)

    followed.changes("sub", phase=Phase.CANCELLED, ended_at=day(-9))
    assert (followed.on(-9).state.followed, followed.decision.state.bills_on) == (False, False)


def test_while_watching_a_subscription_that_we_sold_is_not_ended_unasked():
    ours = subscriber(watching=True)

    assert (ours.knows(barred=True).on(-10).actions, ours.decision.state.renewal_held) == ((), False)
