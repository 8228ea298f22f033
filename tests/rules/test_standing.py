"""Who is entitled, until when, and why it ends."""

from dataclasses import replace

import pytest

from billing.rules import endings
from billing.rules.actions import Cancel, Cause, Outcome, Refund, SetRenewal, Subscribe, Void
from billing.rules.declines import DeclineClass
from billing.rules.ledger import FOREVER, Basis, DisputeState, InvoiceState, Ledger, Phase
from billing.rules.money import Money
from billing.rules.state import Debits, Ending, Standing, State, Wish
from tests.rules.books import (
    AMEX,
    Membership,
    charge,
    day,
    dispute,
    in_grace,
    locked_out,
    member,
    paid,
    single,
    subscriber,
    subscription,
    unpaid,
)


def outlook(decision):
    return decision.state.standing, decision.state.access_until, decision.state.end_reason


def first_debit(**facts):
    on_its_way = unpaid("first", -30, state=InvoiceState.PROCESSING, by_debit=True)
    return Membership(subscription(phase=Phase.STARTING), on_its_way, **facts)


def test_checkout_gives_nothing_until_it_is_paid():
    buyer = Membership(subscription(phase=Phase.STARTING), unpaid("first", -30))
    assert (outlook(buyer.on(-30)), buyer.decision.actions, buyer.told) == ((Standing.PENDING, None, None), (), [])

    buyer.pays(-30, "first").changes("sub", phase=Phase.RUNNING)
    assert (outlook(buyer.on(-30)), buyer.told) == ((Standing.PAID, day(0), None), ["welcome"])
    assert (buyer.decision.state.renews, buyer.decision.state.resumable) == (True, False)


def test_paid_time_survives_a_ledger_that_has_lost_sight_of_the_payment():
    assert subscriber().knows(ledger=Ledger((subscription(),))).on(-10).state.paid_through == day(0)


def test_renewal_with_no_news_is_looked_for_and_counts_as_failed_after_three_days():
    waiting = subscriber()

    assert [waiting.on(number).look_at for number in (-1, 0.1, 0.5, 1, 2)] == list(map(day, (1 / 12, 0.5, 1, 2, 3)))
    assert waiting.on(2.9).state.standing is Standing.PAID
    assert outlook(waiting.on(3)) == (Standing.GRACE, day(10), None)


def test_renewal_that_is_clearing_keeps_access_and_is_reported_after_two_weeks():
    waiting = subscriber().shows(unpaid("renewal", 0, renewal=True, state=InvoiceState.PROCESSING, by_debit=True))

    slow = waiting.on(13)
    assert (slow.state.standing, slow.state.debit_pending, slow.held_too_long) == (Standing.PAID, True, False)
    assert (slow.look_at, slow.actions, waiting.told) == (day(13.5), (), [])
    assert waiting.on(14).held_too_long


def test_renewal_that_the_collector_cannot_issue_is_not_the_members_fault():
    blocked = subscriber().shows(unpaid("renewal", 0, renewal=True, state=InvoiceState.DRAFT, obstacle="tax"))

    assert (blocked.on(20).state.standing, blocked.decision.look_at) == (Standing.PAID, day(20.5))


@pytest.mark.parametrize(("dates", "starts"), [({"issued_at": day(5)}, 8), ({"due_at": day(14)}, 14)])
def test_nobody_is_late_with_an_invoice_that_was_issued_late_or_is_not_yet_due(dates, starts):
    billed = subscriber().shows(unpaid("renewal", 0, renewal=True, **dates))

    assert (billed.on(starts - 0.5).state.standing, billed.decision.look_at) == (Standing.PAID, day(starts))
    assert billed.on(starts).state.recovery.started_at == day(starts)


def test_whoever_is_billed_by_invoice_has_until_the_first_is_due():
    assert outlook(Membership(subscription(), unpaid("first", -30, due_at=day(-16))).on(-30))[:2] == ("paid", day(-16))


def test_payment_in_flight_holds_a_removal_and_the_creator_hears_after_three_days():
    failing = in_grace()
    failing.hears(0, 6.5)
    failing.changes("renewal", state=InvoiceState.PROCESSING)

    assert (failing.on(9.9).state.standing, failing.decision.held_too_long) == (Standing.GRACE, False)
    assert (failing.on(10).held_too_long, failing.decision.actions) == (True, ())
    assert (failing.on(40).state.recovery.ending, failing.decision.actions) == (None, ())


def test_payment_in_flight_does_not_let_back_in_someone_who_is_out():
    out = locked_out().changes("renewal", state=InvoiceState.PROCESSING, by_debit=True).knows(debits=Debits.AT_ONCE)

    assert (out.on(8).state.standing, out.told) == (Standing.LAPSED, ["clearing"])
    assert not out.on(20).held_too_long


def test_first_debit_lets_in_at_once_only_where_the_offer_says_so_and_never_twice():
    assert first_debit(debits=Debits.ONCE_CLEARED).on(-30).state.standing is Standing.PENDING
    assert first_debit(debits=Debits.AT_ONCE).tried(Cancel("old"), -40).on(-30).state.standing is Standing.PENDING
    assert first_debit(debits=Debits.AT_ONCE).changes("first", by_debit=False).on(-30).state.standing == "pending"

    trusted = first_debit(debits=Debits.AT_ONCE)
    assert (trusted.on(-30).state.standing, trusted.told) == (Standing.CLEARING, ["clearing"])
    assert trusted.knows(debits=Debits.OFF).on(-29).state.standing is Standing.CLEARING

    trusted.changes("first", state=InvoiceState.VOID)
    assert (trusted.on(-25).state.standing, trusted.decision.actions) == (Standing.ENDED, (Cancel("sub"),))
    assert trusted.told == ["ended", "not_cleared"]


@pytest.mark.parametrize(("debits", "paid_through"), [(Debits.ONCE_CLEARED, 5), (Debits.AT_ONCE, 0)])
def test_days_spent_waiting_outside_for_a_first_debit_are_given_back(debits, paid_through):
    buyer = first_debit(debits=debits)
    buyer.on(-30)
    buyer.pays(-25, "first").changes("sub", phase=Phase.RUNNING)

    assert (buyer.on(-25).state.paid_through, buyer.told) == (day(paid_through), ["welcome"])


def test_trial_lasts_until_something_is_bought():
    trying = member(subscription(), paid("trial", -30, deferral=True, collected=False), had_trial=True)
    assert trying.decision.state.standing is Standing.TRIAL
    assert trying.shows(single(Basis.GIFT, 0, 5)).on(0).state.standing is Standing.TRIAL

    assert (trying.shows(paid("renewal", 5, renewal=True)).on(5).state.standing, trying.told) == (Standing.PAID, [])
    assert member(single(Basis.GIFT, -30, 0), had_trial=True).decision.state.standing is Standing.PAID


@pytest.mark.parametrize(
    ("by_creator", "reason", "told"), [(False, Ending.CANCELLED, []), (True, Ending.BY_CREATOR, ["cancelled"])]
)
def test_cancelled_membership_stops_on_its_date_and_only_the_members_own_can_be_kept(by_creator, reason, told):
    leaving = subscriber().cancels(-10, by_creator=by_creator)
    assert (leaving.on(-10).actions, leaving.told) == ((SetRenewal("sub", renews=False),), told)
    assert leaving.decision.state.wish is Wish.CANCEL

    state = leaving.changes("sub", ending=True).on(-10).state
    assert (state.end_reason, state.renews, state.resumable, state.wish) == (reason, False, not by_creator, None)
    assert leaving.hears(-9, 9) == [(-2, "ending_soon"), (0, "ended")]
    assert (outlook(leaving.decision), leaving.decision.state.resumable) == ((Standing.ENDED, day(0), reason), False)


def test_member_hears_of_a_cancellation_and_its_undoing_that_were_made_at_the_collector():
    staying = subscriber()

    assert (staying.changes("sub", ending=True).on(-10).state.end_reason, staying.told) == ("cancelled", ["cancelled"])
    assert (staying.changes("sub", ending=False).on(-9).state.end_reason, staying.told) == (None, ["renewing"])
    assert not staying.changes("sub", phase=Phase.CANCELLED, ended_at=day(-8)).on(-8).state.resumable


def test_wish_to_stay_is_kept_until_the_collector_shows_it():
    staying = subscriber().changes("sub", ending=True)
    staying.on(-10)

    assert staying.remembers(wish=Wish.KEEP).on(-9).actions == (SetRenewal("sub", renews=True),)
    assert staying.decision.state.wish is Wish.KEEP
    assert (staying.changes("sub", ending=False).on(-9).state.wish, staying.told) == (None, [])


def test_cancellation_that_a_restore_brought_back_does_not_end_a_later_purchase():
    assert subscriber().cancels(-31).on(-10).state.renews
    assert not subscriber().cancels(-30.01).on(-10).state.renews
    assert not subscriber().changes("sub", ours=False).cancels(-31).on(-10).state.renews


def test_cancelling_with_a_renewal_unpaid_cancels_then_voids_and_keeps_the_promised_grace():
    leaving = in_grace().cancels(2)
    assert (outlook(leaving.on(2)), leaving.decision.actions) == (("grace", day(7), "cancelled"), (Cancel("sub"),))
    assert (leaving.decision.state.resumable, leaving.decision.payable) == (False, None)

    assert leaving.changes("sub", phase=Phase.CANCELLED, ended_at=day(2)).on(2).actions == (Void("renewal"),)
    assert leaving.decision.state.recovery.ending is None
    assert leaving.changes("renewal", state=InvoiceState.VOID).on(2).state.recovery.ending is Ending.CANCELLED
    assert leaving.hears(2, 30) == [(5, "ending_soon"), (7, "ended")]
    assert outlook(leaving.decision) == (Standing.ENDED, day(7), Ending.CANCELLED)


def test_cancelling_before_a_failure_was_heard_of_earns_no_grace():
    leaving = subscriber().cancels(-1).fails()

    assert (outlook(leaving.on(0)), leaving.decision.actions) == (("ended", day(0), "cancelled"), (Cancel("sub"),))


def test_collection_ends_a_day_before_the_next_renewal_by_cancelling_first():
    out = locked_out(period_end=day(28))
    assert (out.on(26.9).state.standing, out.decision.look_at) == (Standing.LAPSED, day(27))

    assert (outlook(out.on(27)), out.decision.actions) == (("ended", day(7), "unpaid"), (Cancel("sub", unpaid=True),))
    assert out.is_dropped(27).on(27).actions == (Void("renewal"),)
    closed = out.changes("renewal", state=InvoiceState.VOID).on(28).state
    assert (closed.recovery.ending, closed.recovery.closed_at, closed.renews) == (Ending.UNPAID, day(28), False)
    assert (out.on(29).state, out.decision.look_at) == (closed, None)
    assert out.shows(subscription("new", 40), paid("again", 40, of="new")).on(40).recovered is None
    assert (out.decision.state.recovery, out.told) == (None, ["welcome"])


def test_member_gets_their_grace_although_the_collector_gave_up_before_we_heard():
    dropped = subscriber().fails(state=InvoiceState.VOID).is_dropped(0)

    assert outlook(dropped.on(1)) == (Standing.GRACE, day(7), None)


@pytest.mark.parametrize("basis", [Basis.PASS, Basis.GIFT])
def test_pass_or_gift_just_ends_after_a_reminder(basis):
    holder = member(single(basis, -30, 0))

    assert (holder.told, holder.decision.state.basis) == (["welcome"], basis)
    assert holder.hears(-29, 30) == [(-2, "ending_soon"), (0, "ended")]
    assert outlook(holder.decision) == (Standing.ENDED, day(0), Ending.EXPIRED)


def test_lifetime_replaces_the_subscription_and_is_never_looked_at_again():
    decision = subscriber().shows(single(Basis.LIFETIME, -10)).on(-10)

    assert (outlook(decision), decision.look_at) == ((Standing.PAID, FOREVER, None), None)
    assert (decision.state.endless, decision.actions) == (True, (Cancel("sub"),))


def test_outside_payment_replaces_the_subscription_and_is_expected_again():
    paying = subscriber().shows(single(Basis.OUTSIDE, 0, 30, paid_at=day(-10)))
    assert (paying.on(-10).actions, paying.decision.state.basis) == ((Cancel("sub"),), Basis.OUTSIDE)

    paying.changes("sub", phase=Phase.CANCELLED, ended_at=day(-10))
    assert paying.hears(-10, 30) == [(27, "payment_due"), (30, "failed")]
    assert paying.decision.state.recovery.decline == "outside"
    assert (
        paying.shows(single(Basis.OUTSIDE, 30, 60, id="next", paid_at=day(32))).on(32).recovered.cause is Cause.OUTSIDE
    )


@pytest.mark.parametrize(
    ("bought", "basis"),
    [
        ([subscription("new", 0, created_at=day(-5)), paid("next", 0, of="new")], Basis.SUBSCRIPTION),
        ([subscription("new", 0, ours=False, adopted_at=day(-5))], Basis.SUBSCRIPTION),
        ([single(Basis.PASS, 0, 30)], Basis.PASS),
        ([single(Basis.LIFETIME, -5)], Basis.LIFETIME),
        ([subscription("new", -5, phase=Phase.STARTING), unpaid("next", -5, of="new")], Basis.OUTSIDE),
        ([subscription("new", 0, ours=False), paid("next", 0, of="new")], Basis.OUTSIDE),
    ],
)
def test_member_pays_outside_until_they_buy_or_bring_something_else(bought, basis):
    assert member(single(Basis.OUTSIDE, -30, 0)).shows(*bought).on(0).state.basis is basis


def test_member_who_pays_outside_can_cancel_and_change_their_mind():
    state = member(single(Basis.OUTSIDE, -30, 0)).cancels(-10).on(-10).state

    assert (state.end_reason, state.resumable, state.wish) == (Ending.CANCELLED, True, Wish.CANCEL)


def test_gift_only_puts_off_an_end_that_somebody_chose():
    leaving = subscriber().changes("sub", phase=Phase.CANCELLED, ended_at=day(-10))
    leaving.on(-10)

    assert outlook(leaving.shows(single(Basis.GIFT, 0, 5, paid_at=day(-9))).on(-9)) == ("paid", day(5), "cancelled")
    assert leaving.told == ["extended"]
    leaving.on(5)
    assert leaving.shows(single(Basis.GIFT, 9, 20, id="later")).on(9).state.end_reason is Ending.EXPIRED


def test_creator_ends_it_now_and_what_was_on_its_way_is_refunded():
    ended = subscriber().shows(unpaid("renewal", 0, renewal=True, state=InvoiceState.PROCESSING, by_debit=True))
    ended.on(1)
    ended.is_cut_short(1)

    assert (ended.on(1).state.standing, ended.decision.state.end_reason) == (Standing.ENDED, Ending.BY_CREATOR)
    assert (ended.decision.actions, ended.told) == ((Cancel("sub"),), ["ended"])
    ended.changes("sub", phase=Phase.CANCELLED, ended_at=day(1)).pays(4)
    assert (ended.on(4).state.standing, ended.decision.actions) == (Standing.ENDED, (Refund("renewal"),))


@pytest.mark.parametrize(("how", "now"), [(subscriber, -10), (in_grace, 2)])
def test_ending_it_now_takes_paid_time_days_given_back_and_grace_alike(how, now):
    ended = how().remembers(credited_until=day(5))
    ended.is_cut_short(now)

    assert outlook(ended.on(now)) == (Standing.ENDED, day(min(now, 0)), Ending.BY_CREATOR)


@pytest.mark.parametrize(("lost", "reason"), [(None, Ending.REFUNDED), (dispute(DisputeState.LOST), Ending.DISPUTED)])
def test_payment_taken_back_ends_the_membership_at_once(lost, reason):
    decision = (
        subscriber().remembers(credited_until=day(3)).changes("first", taken_back_at=day(-10), dispute=lost).on(-10)
    )

    assert (decision.state.standing, decision.state.end_reason) == (Standing.ENDED, reason)
    assert (decision.actions, decision.state.credited_until) == ((Cancel("sub"),), None)


def test_refund_of_a_period_that_is_over_changes_nothing():
    renewed = subscriber().shows(paid("renewal", 0, renewal=True)).changes("sub", renews_at=day(30))

    assert outlook(renewed.changes("first", taken_back_at=day(5)).on(5)) == (Standing.PAID, day(30), None)


def test_subscription_started_after_a_refund_is_a_fresh_start():
    back = (
        subscriber().changes("first", taken_back_at=day(-20)).changes("sub", phase=Phase.CANCELLED, ended_at=day(-20))
    )
    back.on(-20)
    back.shows(single(Basis.GIFT, -10, 20), subscription("new", -10))

    assert (outlook(back.on(-10)), back.decision.actions) == ((Standing.PAID, day(20), None), ())


def test_open_dispute_stops_the_renewal_and_keeps_the_paid_time_but_an_inquiry_stops_nothing():
    asked = subscriber().changes("first", dispute=dispute(DisputeState.INQUIRY)).on(-20)
    assert (asked.state.dispute.state, asked.actions, asked.look_at) == (DisputeState.INQUIRY, (), day(-13))

    disputing = subscriber().changes("first", dispute=dispute(DisputeState.OPEN))
    assert outlook(disputing.on(-20)) == (Standing.PAID, day(0), Ending.DISPUTED)
    assert (disputing.decision.actions, disputing.decision.state.resumable) == ((SetRenewal("sub", False),), False)
    assert disputing.changes("sub", ending=True).remembers(wish=Wish.KEEP).on(-19).actions == ()


def test_reversed_debit_takes_its_period_back_after_a_days_warning():
    reversing = subscriber().changes("first", state=InvoiceState.REVERSED)

    assert (outlook(reversing.on(-10)), reversing.told) == (("grace", day(-9), None), ["reversed", "last_warning"])
    assert (reversing.decision.actions, reversing.decision.state.renews) == ((Cancel("sub", unpaid=True),), False)
    assert outlook(reversing.is_dropped(-10).on(-9)) == (Standing.ENDED, day(-9), Ending.UNPAID)


def test_reversal_of_an_old_debit_shortens_what_later_ones_bought():
    renewed = subscriber().shows(paid("renewal", 0, 40, renewal=True))
    renewed.on(0)

    assert renewed.changes("first", state=InvoiceState.REVERSED).on(1).state.paid_through == day(10)
    assert (renewed.decision.state.standing, renewed.decision.state.recovery) == (Standing.PAID, None)


def test_ban_stops_the_renewal_unannounced_and_lifting_it_restores_it():
    banned = subscriber().knows(barred=True)
    assert banned.on(-20).actions == (SetRenewal("sub", renews=False),)

    assert (banned.changes("sub", ending=True).on(-20).actions, banned.told) == ((), [])
    assert (banned.decision.state.resumable, banned.on(-2).notices) == (False, ())
    assert banned.knows(barred=False).on(-1).actions == (SetRenewal("sub", renews=True),)


def test_lifting_a_ban_does_not_restore_a_renewal_that_the_member_had_cancelled():
    banned = subscriber().knows(barred=True).cancels(-20)
    banned.on(-20)
    banned.changes("sub", ending=True).on(-20)

    assert banned.knows(barred=False).on(-10).actions == ()


def test_price_is_the_members_own_only_where_the_plan_does_not_say_it():
    def own_price(**how):
        cheaper = paid("renewal", 0, renewal=True, price=Money(700, "eur"))
        return subscriber().shows(cheaper, paid("wait", 30, deferral=True)).changes("sub", **how).on(1).state.own_price

    assert (own_price(), own_price(adjusted=True)) == (None, Money(700, "eur"))
    assert own_price(from_balance=True) == Money(700, "eur")
    assert member(single(Basis.PASS, -30, 0)).decision.state.own_price is None
    assert member(single(Basis.PASS, -30, 0, from_balance=True)).decision.state.own_price == Money(900, "eur")


def test_what_a_decision_does_not_concern_is_remembered():
    remembering = subscriber().remembers(forfeited=("old",), unwanted=("late",), wanted_price_id="yearly")
    remembering.remembers(wished_at=day(-20), wished_by_creator=True, credited_until=day(-1))
    before = remembering.facts.state

    assert remembering.on(-10).state == before
    assert remembering.changes("sub", price_id="yearly").on(-10).state == replace(before, wanted_price_id=None)


def test_member_stays_while_a_charge_of_ours_has_no_answer():
    failing = in_grace()
    failing.hears(0, 6.5)

    assert failing.tried(charge(), 6.9, Outcome.UNKNOWN).knows(on_hold=True).on(8).state.standing is Standing.GRACE


def test_nobody_who_cancelled_is_put_out_while_their_payment_is_on_its_way():
    clearing = subscriber().shows(unpaid("renewal", 0, renewal=True, state=InvoiceState.PROCESSING)).cancels(0.5)

    assert (clearing.on(1).state.standing, clearing.decision.state.debit_pending) == (Standing.PAID, False)
    assert clearing.decision.actions == (SetRenewal("sub", renews=False),)


def test_member_is_not_put_out_in_the_moment_before_a_retry_that_is_due():
    failing = in_grace(DeclineClass.HARD).remembers(backup=AMEX).knows(on_hold=True)
    failing.hears(0, 6.5)

    assert failing.knows(on_hold=False).on(7).state.standing is Standing.GRACE


def test_cancelling_after_a_late_warning_keeps_the_day_that_it_promised_and_needs_no_other():
    warned = subscriber(on_hold=True).fails()
    warned.on(20)
    assert warned.cancels(20.5).on(20.5).state.access_until == day(21)

    assert in_grace().cancels(20).on(20).state.access_until == day(7)


def test_recovery_that_closed_unpaid_stays_so_if_the_member_cancels_afterwards():
    out = locked_out().is_dropped(29).changes("renewal", state=InvoiceState.VOID)
    out.on(29)

    assert out.cancels(30).on(30).state.end_reason is Ending.UNPAID


def test_refund_during_grace_ends_it_at_once():
    failing = in_grace().changes("first", taken_back_at=day(-1)).on(1).state

    assert (failing.standing, failing.end_reason) == (Standing.ENDED, Ending.REFUNDED)


def test_reversal_warns_nobody_who_is_out_already_or_knew_of_that_end():
    ended = subscriber().changes("sub", phase=Phase.CANCELLED, ended_at=day(-10))
    ended.on(1)
    assert ended.changes("first", state=InvoiceState.REVERSED).on(2).state.standing is Standing.ENDED

    leaving = subscriber().changes("sub", ending=True)
    leaving.on(-10)
    recovery = leaving.changes("first", state=InvoiceState.REVERSED).on(-9).state.recovery
    assert (recovery.decline, leaving.decision.state.access_until) == (DeclineClass.REVERSED, day(-8))


def test_open_dispute_comes_before_an_inquiry_and_one_that_was_won_is_over():
    renewed = subscriber().shows(paid("renewal", 0, renewal=True, dispute=dispute(DisputeState.OPEN)))
    assert renewed.changes("first", dispute=dispute(DisputeState.INQUIRY)).on(1).state.dispute.state == "open"

    state = subscriber().changes("first", dispute=dispute(DisputeState.WON)).on(-10).state
    assert (state.dispute, state.renews) == (None, True)


def test_outside_record_that_is_taken_back_leaves_the_time_held_before_and_expects_nothing():
    paying = subscriber().shows(single(Basis.OUTSIDE, 0, 30, paid_at=day(-10), price=Money(0, "eur")))
    paying.changes("sub", phase=Phase.CANCELLED, ended_at=day(-10)).on(-10)
    decision = paying.changes("outside", taken_back_at=day(-5)).on(-5)

    assert (outlook(decision), decision.state.renews) == ((Standing.PAID, day(0), Ending.BY_CREATOR), False)


def test_only_an_imported_member_who_pays_outside_may_start_a_subscription():
    def with_a_card(imported):
        paying = member(single(Basis.OUTSIDE, -30, 0)).remembers(imported=imported)
        return paying.knows(saved_card=AMEX, order=Subscribe("monthly", "amex")).on(-10)

    assert with_a_card(imported=False).actions == ()
    assert with_a_card(imported=True).actions == (Subscribe("monthly", "amex", day(0)),)
    assert with_a_card(imported=True).state.imported
    assert not subscriber().remembers(imported=True).on(-10).state.imported


def test_old_outside_payment_does_not_make_a_later_gift_one():
    back = Membership(single(Basis.OUTSIDE, -90, -60), single(Basis.GIFT, -30, 0))

    assert (back.on(-30).state.basis, back.on(-29).state.renews) == (Basis.GIFT, False)


def test_subscription_that_ended_last_says_why_the_membership_did():
    old = subscription("old", -90, phase=Phase.CANCELLED, ended_at=day(-60))
    abandoned = subscription("abandoned", 1, phase=Phase.STARTING)

    assert in_grace().is_dropped(1).shows(old, abandoned).on(2).state.end_reason is None


def test_gift_does_not_excuse_a_renewal_once_it_has_run_out():
    assert in_grace().shows(single(Basis.GIFT, 0, 0.5)).on(1).payable.id == "renewal"


def test_adopted_subscription_whose_renewal_is_awaited_lets_its_member_in():
    assert Membership(subscription(adopted_at=day(1)), paid("first", -30)).on(1).state.standing is Standing.PAID


def test_ending_it_now_is_the_creators_doing_even_before_anything_was_paid():
    state = endings.cut_short(State(debit_pending=True), Ledger(), (), (), day(1))

    assert state == State(wish=Wish.CANCEL, wished_at=day(1), wished_by_creator=True)


def test_member_who_holds_time_is_not_put_on_trust_by_a_first_debit():
    holder = first_debit(debits=Debits.AT_ONCE).shows(single(Basis.GIFT, -35, -20)).remembers(standing=Standing.PAID)

    assert holder.on(-30).state.standing is Standing.PAID


def test_time_that_has_run_out_lets_nobody_in_who_was_not_in():
    assert Membership(subscription(), paid("first", -30)).on(1).state.standing is Standing.ENDED


def test_invoice_that_is_not_yet_due_gives_no_time_once_one_has_been_paid():
    assert subscriber().changes("first", due_at=day(15)).on(-10).state.paid_through == day(0)
