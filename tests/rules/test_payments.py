"""Which payments count, which are refunded, and where their days go when one is taken back."""

from dataclasses import replace

import pytest

from billing.rules.actions import Cancel, Outcome, Refund, ReturnFee
from billing.rules.ledger import FOREVER, Basis, DisputeState, InvoiceState, Phase
from billing.rules.money import Money
from billing.rules.state import Ending, Standing, Wish
from tests.rules.books import HOUR, Membership, day, dispute, member, paid, single, subscriber, subscription, unpaid


def twice(start=-20, **second):
    """A second subscription, made outside our pages."""
    return subscriber().shows(subscription("twin", start, **{"ours": False} | second), paid("again", start, of="twin"))


def refunds(decision):
    return [each.invoice_id for each in decision.actions if isinstance(each, Refund)]


def test_later_of_two_payments_for_the_same_days_is_cancelled_and_refunded_once():
    doubled = twice()
    assert doubled.on(-20).actions == (Cancel("twin"), Refund("again"))
    assert doubled.decision.state.paid_through == day(0)

    doubled.tried(Refund("again"), -20).changes("twin", phase=Phase.CANCELLED, ended_at=day(-20))
    assert (doubled.on(-20).actions, doubled.told) == ((), ["refunded"])
    state = doubled.changes("again", taken_back_at=day(-20)).on(-19).state
    assert (state.paid_through, state.renews, doubled.told) == (day(0), True, [])


def test_refund_that_got_no_answer_is_asked_for_again():
    assert refunds(twice().tried(Refund("again"), -20, Outcome.UNKNOWN).on(-20)) == ["again"]


@pytest.mark.parametrize(
    "already", [{"taken_back_at": day(-19)}, {"dispute": dispute(DisputeState.OPEN)}, {"collected": False}]
)
def test_duplicate_is_not_refunded_if_the_money_is_not_ours_to_return(already):
    assert refunds(twice().changes("again", **already).on(-19)) == []


def test_payment_is_no_duplicate_of_one_that_it_follows_or_that_bought_nothing():
    assert refunds(twice(start=0).on(0)) == []
    assert refunds(twice().changes("first", taken_back_at=day(-25)).on(-20)) == []
    assert refunds(twice().changes("first", price=Money(0, "eur")).on(-20)) == []
    assert refunds(twice().changes("first", state=InvoiceState.FORGIVEN).on(-20)) == []
    assert refunds(twice().remembers(forfeited=("first",)).on(-20)) == []
    assert refunds(subscriber().shows(paid("changed", -20, renewal=True)).on(-20)) == []


def test_subscription_that_we_sold_is_a_duplicate_only_if_it_raced_the_first():
    assert refunds(twice(start=-29.99, ours=True).on(-20)) == ["again"]
    assert refunds(twice(start=-29.9, ours=True).on(-20)) == []


def test_within_one_second_the_subscription_that_still_runs_is_the_one_that_is_kept():
    assert refunds(twice(start=-30).changes("sub", phase=Phase.CANCELLED, ended_at=day(-30)).on(-30)) == ["first"]

    ended = subscription(phase=Phase.CANCELLED, ended_at=day(-30))
    assert refunds(Membership(single(Basis.PASS, -30, 0), ended, paid("first", -30)).on(-30)) == ["pass"]


def test_what_overlapped_before_an_adoption_is_not_refunded_and_the_adopted_one_counts():
    assert twice(adopted_at=day(-10)).on(-10).actions == (Cancel("sub"),)
    assert twice().changes("sub", adopted_at=day(-10)).on(-10).actions[:1] == (Cancel("twin"),)
    assert refunds(twice().changes("sub", adopted_at=day(-10)).on(-10)) == []


def test_of_two_live_subscriptions_the_one_that_is_paid_up_counts():
    assert twice(start=1).on(1).actions == (Cancel("sub"),)


@pytest.mark.parametrize(
    ("card", "balance", "stopped"),
    [
        ({}, {}, "twin"),
        ({"ending": True}, {}, "sub"),
        ({"ending": True}, {"failed_at": day(-20)}, "twin"),
        ({"from_balance": True}, {}, "sub"),
    ],
)
def test_between_a_balance_and_a_card_the_one_that_is_failing_or_ending_gives_way(card, balance, stopped):
    both = twice(start=0, from_balance=True, **balance).changes("sub", **card)

    assert [each for each in both.on(-10).actions if isinstance(each, Cancel)] == [Cancel(stopped)]


@pytest.mark.parametrize(
    ("earlier", "refunded"),
    [(single(Basis.LIFETIME, -30), True), (single(Basis.GIFT, -30), True), (single(Basis.PASS, -30, 0), False)],
)
def test_lifetime_is_a_duplicate_only_of_access_for_good(earlier, refunded):
    assert refunds(member(earlier).shows(single(Basis.LIFETIME, -20, id="again")).on(-20)) == ["again"] * refunded


@pytest.mark.parametrize("earlier", [single(Basis.LIFETIME, -10), single(Basis.OUTSIDE, 0, 30, paid_at=day(-10))])
def test_renewal_that_was_charged_for_time_held_another_way_is_refunded(earlier):
    assert refunds(subscriber().shows(earlier, paid("renewal", 0, renewal=True)).on(0)) == ["renewal"]


@pytest.mark.parametrize(("cancelled", "refunded"), [(-1, True), (0.5, False)])
def test_renewal_billed_after_the_member_cancelled_is_refunded(cancelled, refunded):
    decision = subscriber().cancels(cancelled).shows(paid("renewal", 0, renewal=True, paid_at=day(1))).on(1)

    assert (refunds(decision), decision.state.paid_through) == ((["renewal"], day(0)) if refunded else ([], day(30)))


def test_duplicate_on_a_followed_subscription_is_left_to_the_creator_and_its_days_count_if_nothing_else_renews():
    doubled = twice(followed=True)

    assert (doubled.on(-20).actions, doubled.decision.state.bills_on) == ((), True)
    assert doubled.decision.overpaid_at == day(-20)
    assert doubled.decision.state.paid_through == day(0)
    assert doubled.changes("sub", ending=True).on(-20).state.paid_through == day(10)
    assert twice().on(-20).overpaid_at is None


@pytest.mark.parametrize("followed", [True, False])
def test_cancellation_outlives_the_first_subscription_while_a_second_goes_on(followed):
    doubled = twice(followed=followed).cancels(-10).changes("sub", ending=True)
    assert doubled.on(-10).state.wish is Wish.CANCEL

    state = doubled.changes("sub", phase=Phase.CANCELLED, ended_at=day(0)).on(0).state
    assert (state.renews, state.end_reason, state.bills_on) == (False, Ending.CANCELLED, followed)


@pytest.mark.parametrize(("followed", "wish"), [(False, None), (True, Wish.CANCEL)])
def test_cancellation_is_done_once_every_subscription_is_ours_and_set_to_end(followed, wish):
    doubled = twice(followed=followed, ending=True).cancels(-10).changes("sub", ending=True)

    assert doubled.on(-10).state.wish is wish


def test_cancelled_member_is_not_removed_while_a_followed_subscription_is_about_to_charge():
    billed = subscriber().changes("sub", followed=True).cancels(-10)
    billed.on(-1)

    assert (billed.on(0).state.standing, billed.decision.look_at) == (Standing.PAID, day(2 * HOUR))
    assert billed.on(2 * HOUR).state.standing is Standing.ENDED


@pytest.mark.parametrize("counted", [True, False])
def test_renewal_after_a_cancellation_is_refunded_unless_it_counted_while_it_was_followed(counted):
    billed = subscriber().changes("sub", followed=counted).cancels(-10).shows(paid("late", 0, renewal=True))
    billed.on(1)

    decision = billed.changes("sub", followed=False).on(2)

    assert (decision.state.paid_through, Refund("late") in decision.actions) == (day(30 if counted else 0), not counted)


def test_followed_renewal_does_not_make_us_forget_a_refund_of_our_own():
    billed = twice(followed=True).cancels(-10)
    billed.shows(paid("late", 0, renewal=True), paid("theirs", 10, of="twin", renewal=True)).on(11)

    assert Refund("late") in billed.on(12).actions


@pytest.mark.parametrize(
    "bill",
    [
        unpaid("bill", -20, of="twin", due_at=day(10)),
        unpaid("bill", -9, of="twin", renewal=True, state=InvoiceState.PROCESSING, by_debit=True),
    ],
    ids=["on credit", "on its way"],
)
def test_bill_that_is_not_yet_paid_lets_nobody_back_in_whom_the_creator_ended(bill):
    ended = subscriber().is_cut_short(-10).changes("sub", phase=Phase.CANCELLED, ended_at=day(-10))
    ended.on(-10)
    ended.shows(subscription("twin", -20, ours=False, followed=True, adopted_at=day(-20)), bill)

    assert ended.on(-9).state.standing is Standing.ENDED


@pytest.mark.parametrize("followed", [True, False])
@pytest.mark.parametrize("first_was_ending", [True, False])
@pytest.mark.parametrize("second_was_ending", [True, False])
def test_second_subscription_earns_no_grace_after_the_creator_has_ended_it_all(
    followed, first_was_ending, second_was_ending
):
    ended = twice(followed=followed, ending=second_was_ending).changes("sub", ending=first_was_ending).is_cut_short(-10)
    ended.on(-10)
    ended.changes("sub", phase=Phase.CANCELLED, ended_at=day(-10)).changes("twin", ending=False)

    for number in range(-10, 10):
        state = ended.on(number).state
        assert (state.standing, state.end_reason, state.bills_on) == (Standing.ENDED, Ending.BY_CREATOR, followed)


@pytest.mark.parametrize("followed", [True, False])
def test_duplicate_is_owed_back_even_after_the_creator_has_ended_the_membership(followed):
    ended = twice(followed=followed).is_cut_short(-10).is_cut_short(-9)

    assert (refunds(ended.on(-9)), ended.decision.overpaid_at) == (([], day(-20)) if followed else (["again"], None))
    assert (refunds(ended.changes("again", taken_back_at=day(-8)).on(-8)), ended.decision.overpaid_at) == ([], None)


def test_followed_payment_that_was_on_its_way_at_one_ending_is_not_owed_back_at_the_next():
    renewal = unpaid("renewal", 0, renewal=True, state=InvoiceState.PROCESSING)
    billed = subscriber().changes("sub", followed=True).shows(renewal).is_cut_short(1).pays(2)
    assert billed.on(2).state.paid_through == day(30)

    assert (billed.is_cut_short(3).on(3).state.standing, billed.decision.overpaid_at) == (Standing.ENDED, None)


def test_passes_queued_behind_a_refunded_one_move_up():
    queued = [single(Basis.PASS, start, start + 10, id=f"at {start}", paid_at=day(-29)) for start in (0, 10)]
    holder = member(single(Basis.PASS, -30, 0), *queued, since=-29)
    assert holder.decision.state.paid_through == day(20)

    holder.changes("pass", taken_back_at=day(-20))
    assert (holder.on(-20).state.paid_through, holder.told) == (day(-9), ["shortened"])


def test_pass_moves_up_no_further_than_the_time_that_still_stands():
    holder = member(single(Basis.PASS, -30, 0), single(Basis.PASS, 0, 10, id="second", paid_at=day(-29)))
    holder.shows(single(Basis.PASS, 10, 15, id="third", paid_at=day(-28))).on(-28)

    assert holder.changes("second", taken_back_at=day(-20)).on(-20).state.paid_through == day(5)


@pytest.mark.parametrize(("gifts", "until"), [((), 7), ((single(Basis.GIFT, 8, 12, paid_at=day(2)),), 11)])
def test_trial_outlives_the_refund_of_a_payment_made_during_it(gifts, until):
    nothing = {"deferral": True, "collected": False}
    trying = member(subscription(start=0), paid("trial", 0, 7, **nothing), since=0)
    trying.shows(subscription("second", 1), paid("early", 1, 8, of="second"), paid("put off", 1, 8, **nothing), *gifts)
    trying.on(2)

    assert trying.changes("early", taken_back_at=day(3)).on(3).state.paid_through == day(until)


def test_gift_gives_way_to_a_renewal_that_was_charged_all_the_same():
    gifts = [single(Basis.GIFT, start, start + 5, id=f"at {start}", paid_at=day(-10)) for start in (0, 5)]
    decision = subscriber().shows(*gifts, paid("renewal", 0, renewal=True)).on(0)

    assert (decision.state.paid_through, refunds(decision)) == (day(40), [])


def test_gift_does_not_give_way_to_a_renewal_that_was_forgiven_or_refunded():
    for how in ({"collected": False}, {"taken_back_at": day(1)}):
        gifted = subscriber().shows(
            single(Basis.GIFT, 0, 40, paid_at=day(-10)), paid("renewal", 0, renewal=True, **how)
        )

        assert gifted.on(1).state.paid_through == day(40)


def test_gift_that_is_taken_back_ends_then_and_its_used_days_are_not_owed():
    state = member(single(Basis.GIFT, -30, 0)).changes("gift", taken_back_at=day(-10)).on(-10).state

    assert (state.standing, state.paid_through, state.end_reason) == (Standing.ENDED, day(-10), Ending.BY_CREATOR)


def test_gift_outlives_the_refund_of_the_payment_before_it():
    refunded = subscriber().changes("first", taken_back_at=day(-20))
    refunded.changes("sub", phase=Phase.CANCELLED, ended_at=day(-20)).on(-20)
    state = refunded.shows(single(Basis.GIFT, -10, 0)).on(-10).state

    assert (state.standing, state.end_reason) == (Standing.PAID, Ending.EXPIRED)


def test_refunded_lifetime_gives_back_only_the_time_that_was_held_before():
    holder = subscriber().shows(single(Basis.LIFETIME, -20)).changes("sub", phase=Phase.CANCELLED, ended_at=day(-20))
    assert holder.on(-20).state.paid_through == FOREVER

    state = holder.changes("lifetime", taken_back_at=day(-10)).on(-10).state
    assert (state.standing, state.paid_through, state.end_reason) == (Standing.PAID, day(0), Ending.REFUNDED)


@pytest.mark.parametrize(("refunded", "returned", "due"), [(0, 0, False), (450, 44, True), (450, 45, False)])
def test_platform_returns_its_share_of_a_refund(refunded, returned, due):
    decision = subscriber().changes("first", fee_minor=90, refunded_minor=refunded, fee_returned_minor=returned).on(-10)

    assert decision.actions == (ReturnFee("first", refunded),) * due


def test_renewal_is_a_first_payment_only_if_nothing_was_paid_on_its_subscription_before():
    first, renewal = unpaid("first", -30, state=InvoiceState.VOID), unpaid("renewal", 0, renewal=True)
    never = Membership(paid("other", -60, of="old"), subscription(), first, renewal, paid("later", 30)).facts.ledger

    assert never.is_first_payment(renewal)
    assert not subscriber().shows(renewal).facts.ledger.is_first_payment(renewal)
    assert subscriber().facts.ledger.is_first_payment(first)


def test_renewal_is_a_duplicate_of_an_outside_payment_even_if_no_amount_was_recorded():
    recorded = single(Basis.OUTSIDE, 0, 30, paid_at=day(-10), price=Money(0, "eur"))

    assert refunds(subscriber().shows(recorded, paid("renewal", 0, renewal=True)).on(0)) == ["renewal"]


def test_payment_is_no_duplicate_of_access_that_was_taken_back_or_of_a_duplicate():
    assert refunds(member(single(Basis.GIFT, -30, taken_back_at=day(-25)), single(Basis.PASS, -20, 0)).on(-20)) == []

    doubled = twice().tried(Refund("again"), -20)
    assert refunds(doubled.shows(paid("renewal", 0, renewal=True)).on(0)) == []


def test_days_of_a_duplicate_that_we_refund_never_count():
    assert twice().changes("sub", ending=True).on(-20).state.paid_through == day(0)
    assert member(single(Basis.PASS, -30, 0), single(Basis.PASS, -29, 9, id="again")).on(-29).state.paid_through == day(
        0
    )


def test_only_a_renewal_that_the_collector_took_after_a_cancellation_is_too_late():
    def paid_through(leaving, **how):
        return leaving.shows(paid("renewal", 0, **{"renewal": True} | how)).on(1).state.paid_through

    assert paid_through(subscriber().cancels(-1), collected=False) == day(30)
    assert paid_through(subscriber().cancels(-1), renewal=False) == day(30)
    assert paid_through(subscriber().cancels(-1), from_balance=True, paid_at=day(-2)) == day(30)
    assert paid_through(subscriber().cancels(-1).changes("sub", followed=True)) == day(30)
    assert paid_through(subscriber().cancels(-1).remembers(wish=Wish.KEEP)) == day(30)


@pytest.mark.parametrize(
    "kind", [{"basis": Basis.GIFT, "collected": False}, {"basis": Basis.SUBSCRIPTION, "from_balance": True}]
)
def test_gift_and_days_from_a_balance_move_up_as_a_pass_does(kind):
    queued = replace(single(Basis.PASS, 0, 10, id="queued", paid_at=day(-29)), **kind)

    assert member(single(Basis.PASS, -30, 0, taken_back_at=day(-25)), queued).on(-25).state.paid_through == day(-19)


def test_forfeited_time_does_not_come_back_through_a_gift_or_a_deferral():
    gift, wait = single(Basis.GIFT, 0, 10, paid_at=day(-20)), paid("wait", -20, 10, deferral=True, collected=False)
    ended = subscriber().shows(gift, wait).is_cut_short(-10)

    assert (ended.on(-10).state.standing, ended.decision.state.paid_through) == (Standing.ENDED, day(-10))


def test_refund_of_what_a_claim_replaced_does_not_end_the_claimed_subscription():
    claimed = subscriber().shows(single(Basis.PASS, -25, 5, taken_back_at=day(-10))).remembers(forfeited=("pass",))

    assert claimed.on(-10).state.renews


def test_gift_does_not_hide_that_the_latest_payment_was_refunded():
    refunded = subscriber().shows(single(Basis.GIFT, 0, 10, paid_at=day(-20))).changes("first", taken_back_at=day(-10))

    assert refunded.on(-10).actions == (Cancel("sub"),)


def test_duplicate_is_cancelled_even_when_it_is_the_only_subscription_that_runs():
    decision = twice().changes("sub", phase=Phase.CANCELLED, ended_at=day(-25)).on(-20)

    assert decision.actions == (Cancel("twin"), Refund("again"))


def test_duplicate_is_refunded_although_its_bank_has_asked_about_it():
    assert refunds(twice().changes("again", dispute=dispute(DisputeState.INQUIRY)).on(-20)) == ["again"]


def test_debit_that_was_reversed_is_not_owed_again():
    assert subscriber().changes("first", state=InvoiceState.REVERSED).facts.ledger.left_to_pay == []
