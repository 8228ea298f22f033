"""A failed renewal: when it is tried again, what the member hears, and what a payment then buys."""

from dataclasses import replace
from datetime import timedelta

import pytest

from billing.rules import ladder
from billing.rules.actions import Attempt, Cause, Charge, MoveRenewal, Outcome, SetAutomatic, SetRenewal, UseCard, Void
from billing.rules.declines import DeclineClass, classify
from billing.rules.ledger import Basis, InvoiceState, Ledger
from billing.rules.money import Interval
from billing.rules.policy import FIXED, STRIPE, WEAVE
from billing.rules.settling import settle
from billing.rules.state import Outage, Retry, Standing
from tests.rules.books import (
    AMEX,
    HOUR,
    PRICE,
    VISA,
    charge,
    day,
    declined,
    in_grace,
    locked_out,
    number_of,
    paid,
    single,
    subscriber,
    subscription,
    unpaid,
)

VAGUE = DeclineClass.UNEXPLAINED


def charges(decision):
    return [each for each in decision.actions if isinstance(each, Charge)]


def retry_days(failing, kind):
    """Each is declined as the first attempt was."""
    days = []
    while retry := failing.decision.state.recovery.retry:
        days.append(number := number_of(retry.at))
        (made,) = charges(failing.on(number))
        failing.tried(made, number, Outcome.DECLINED).changes("renewal", decline=declined(kind, number)).on(number)
    return days


@pytest.mark.parametrize(
    ("codes", "kind"),
    [
        (["card_declined", "insufficient_funds"], DeclineClass.FUNDS),
        (["insufficient_funds", "advice:do_not_try_again"], DeclineClass.HARD),
        (["advice:do_not_try_again", "expired_card"], DeclineClass.EXPIRED),
        ([None, "never_seen"], VAGUE),
    ],
)
def test_decline_with_several_codes_takes_the_class_that_restrains_most(codes, kind):
    assert classify(*codes) is kind


@pytest.mark.parametrize(
    ("kind", "policy", "days"),
    [
        (DeclineClass.PASSING, WEAVE, [0.25, 1, 3, 7, 16]),
        (VAGUE, WEAVE, [3, 8, 16, 24]),
        (DeclineClass.FUNDS, WEAVE, [2.125, 5.125, 9.125, 16.125, 19, 23.125 + 1.875]),
        (VAGUE, FIXED, [1, 2, 3]),
        (VAGUE, STRIPE, []),
        *((kind, WEAVE, []) for kind in (DeclineClass.HARD, DeclineClass.AUTHENTICATION, DeclineClass.DEBIT)),
    ],
)
def test_card_is_tried_on_the_days_that_its_decline_and_the_policy_give(kind, policy, days):
    assert retry_days(in_grace(kind, policy, collector_attempts=3), kind) == days


def test_retries_are_spread_further_when_the_collector_hardly_tried_and_end_with_a_last_call():
    assert retry_days(in_grace(VAGUE, collector_attempts=2), VAGUE) == pytest.approx([3.45, 9.2, 18.4, 27.6])
    assert retry_days(in_grace(VAGUE, collector_attempts=3, period_end=day(7)), VAGUE) == [3, 5.75]


@pytest.mark.parametrize(("due", "tried"), [(3, 5), (6, 5), (20, 22), (1, 2), (7, 9), (10, 9), (12, 12)])
def test_retry_for_want_of_funds_moves_to_a_nearby_first_fifteenth_or_friday(due, tried):
    """Day 2 is a Friday, day 5 the 15th and day 22 the 1st."""
    first, *_ = ladder.rungs(DeclineClass.FUNDS, day(due - 2), day(60), stretched=False)

    assert first.date() == day(tried).date()


def test_last_two_attempts_are_kept_for_late_in_the_window():
    assert retry_days(in_grace(VAGUE, collector_attempts=12), VAGUE) == [3, 24]
    assert retry_days(in_grace(VAGUE, FIXED, collector_attempts=14), VAGUE) == [1]

    busy = in_grace(collector_attempts=13, automatic=True)
    assert busy.decision.actions == (SetAutomatic("renewal", False),)
    assert SetAutomatic("renewal", False) not in busy.on(18).actions
    assert in_grace(collector_attempts=12, automatic=True).decision.actions == ()


def test_members_own_attempts_use_up_none_of_ours():
    failing = in_grace(VAGUE, collector_attempts=14).tried(charge(Cause.PAY_NOW, by_member=True), 0.5, Outcome.DECLINED)

    assert failing.on(1).state.recovery.retry.at == day(24)


@pytest.mark.parametrize(("collectors", "retry"), [(4, None), (4.1, Retry(day(3), Cause.OUR_RETRY))])
def test_collector_gets_a_clear_day_before_its_own_attempt(collectors, retry):
    failing = in_grace(VAGUE, automatic=True, next_attempt_at=day(collectors))

    assert failing.decision.state.recovery.retry == retry
    assert failing.decision.state.recovery.collector_retry_at == day(collectors)
    assert (charges(failing.on(3.9)), failing.decision.look_at) == ([], day(collectors + HOUR))


def test_retry_waits_after_anyones_attempt_and_times_missed_make_one():
    assert in_grace(VAGUE, collector_attempts=3, decline=declined(VAGUE, 2.5)).on(2.5).state.recovery.retry.at == day(
        3.5
    )

    late = in_grace(VAGUE, FIXED)
    assert charges(late.on(2.98)) == [charge()]
    assert late.tried(charge(), 2.98, Outcome.DECLINED).on(2.98).state.recovery.retry.at == day(2.98 + HOUR)


@pytest.mark.parametrize("why", [{"barred": True}, {"on_hold": True}, {"can_admit": False}])
def test_nothing_is_retried_for_someone_who_is_banned_held_or_cannot_be_let_in(why):
    assert charges(in_grace().on(5)) == [charge()]
    assert charges(in_grace().knows(**why).on(5)) == []


@pytest.mark.parametrize(
    ("kind", "policy", "stopped"),
    [
        (VAGUE, WEAVE, False),
        (VAGUE, STRIPE, False),
        (VAGUE, FIXED, True),
        (DeclineClass.DEBIT, FIXED, False),
        (DeclineClass.EXPIRED, STRIPE, True),
    ],
)
def test_collector_is_stopped_by_a_fixed_policy_and_by_a_final_decline(kind, policy, stopped):
    assert in_grace(kind, policy, automatic=True).decision.actions == (SetAutomatic("renewal", False),) * stopped


def test_collector_is_stopped_for_someone_who_could_not_get_in():
    stop = (SetAutomatic("renewal", False),)

    assert in_grace(automatic=True).knows(barred=True).on(1).actions == stop
    assert in_grace(automatic=True).knows(can_admit=False).on(1).actions == ()
    assert locked_out(automatic=True).knows(can_admit=False).on(8).actions == stop
    assert subscriber(barred=True).shows(unpaid("renewal", 0, renewal=True, automatic=True)).on(0).actions[-1:] == stop


@pytest.mark.parametrize(
    ("policy", "by_us", "restarted"), [(STRIPE, True, True), (STRIPE, False, False), (WEAVE, True, False)]
)
def test_collector_is_started_again_for_a_new_card_only_if_we_stopped_it_and_nobody_else_would_try(
    policy, by_us, restarted
):
    failing = in_grace(DeclineClass.HARD, policy).tried(SetAutomatic("renewal" if by_us else "other", False), 0)

    assert (SetAutomatic("renewal", True) in failing.changes("sub", card=AMEX).on(1).actions) == restarted


def test_card_that_the_member_gives_is_put_in_use_and_then_charged_once():
    failing, theirs = in_grace(DeclineClass.HARD).knows(saved_card=AMEX), charge(Cause.NEW_CARD, AMEX, by_member=True)

    assert failing.on(1).actions == (UseCard("amex", "sub"),)
    assert (failing.changes("sub", card=AMEX).on(1).actions, failing.told) == ((theirs,), ["card_changed"])
    assert failing.tried(theirs, 1, Outcome.DECLINED).on(1).actions == ()


def test_card_that_the_network_has_reissued_starts_afresh():
    reissued = replace(VISA, last4="1111")
    failing = in_grace(DeclineClass.EXPIRED, collector_attempts=3).changes("sub", card=reissued)
    assert (failing.on(2).actions, failing.told) == ((charge(Cause.NEW_CARD, reissued),), [])

    failing.tried(charge(Cause.NEW_CARD, reissued), 2.5, Outcome.DECLINED)
    recovery = failing.changes("renewal", decline=declined(VAGUE, 2.5, reissued)).on(2.5).state.recovery
    assert recovery.retry == Retry(day(5), Cause.OUR_RETRY)


def test_final_answer_stands_whatever_the_card_says_later():
    failing = in_grace(DeclineClass.HARD).changes("renewal", decline=declined(VAGUE, 1))

    assert failing.on(1).state.recovery.decline is DeclineClass.HARD


def test_backup_is_tried_once_when_the_card_is_dead_and_then_takes_its_place():
    failing, backup = in_grace(DeclineClass.HARD).remembers(backup=AMEX), charge(Cause.BACKUP, AMEX)
    assert (failing.on(0).actions, failing.on(HOUR).actions) == ((), (backup,))

    assert in_grace(DeclineClass.HARD).remembers(backup=AMEX).tried(backup, HOUR, Outcome.DECLINED).on(2).actions == ()
    assert failing.tried(backup, HOUR).pays(HOUR).on(HOUR).actions == (UseCard("amex", "sub"),)
    assert (failing.decision.recovered.cause, failing.told) == (Cause.BACKUP, ["paid_by_backup"])


def test_backup_waits_until_the_retries_are_spent_and_does_not_replace_a_card_that_may_work():
    planned = in_grace(VAGUE, next_attempt_at=day(2)).remembers(backup=AMEX)
    assert planned.on(0.5).actions == ()
    assert in_grace(VAGUE, FIXED).remembers(backup=AMEX).on(0.5).actions == ()
    assert in_grace(DeclineClass.HARD).remembers(backup=replace(VISA, id="again")).on(0.5).actions == ()

    assert planned.changes("renewal", next_attempt_at=None).on(2).actions == (charge(Cause.BACKUP, AMEX),)
    assert planned.tried(charge(Cause.BACKUP, AMEX), 2).pays(2).on(2).actions == ()


def test_charge_with_no_answer_is_asked_again_only_while_it_is_still_wanted():
    def unanswered(made):
        return in_grace(VAGUE).tried(made, 1, Outcome.UNKNOWN)

    theirs = charge(Cause.PAY_NOW, by_member=True)
    assert (charges(waiting := unanswered(charge()).on(1)), waiting.look_at) == ([charge()], day(1 + HOUR / 4))
    assert charges(unanswered(charge()).knows(on_hold=True).on(1)) == []
    assert charges(unanswered(theirs).knows(on_hold=True).on(1)) == [theirs]
    assert charges(unanswered(theirs).knows(barred=True).on(1)) == []
    assert charges(unanswered(charge()).changes("sub", card=AMEX).on(1)) == []
    assert charges(unanswered(charge()).changes("renewal", state=InvoiceState.PROCESSING).on(1)) == []
    assert unanswered(charge()).cancels(1).on(1).actions == (SetRenewal("sub", renews=False),)


@pytest.mark.parametrize(
    ("shown", "minutes", "outcome"),
    [
        ({"state": InvoiceState.PAID}, 0, Outcome.DONE),
        ({"state": InvoiceState.PROCESSING}, 0, Outcome.DONE),
        ({"decline": declined(VAGUE, 1)}, 14, Outcome.UNKNOWN),
        ({"decline": declined(VAGUE, 1)}, 15, Outcome.DECLINED),
        ({"decline": declined(VAGUE, 0.99)}, 15, Outcome.NOT_MADE),
        ({}, 15, Outcome.NOT_MADE),
    ],
)
def test_charge_with_no_answer_is_settled_by_the_invoice(shown, minutes, outcome):
    attempt = Attempt(charge(), day(1) + timedelta(milliseconds=300), Outcome.UNKNOWN)

    assert (
        settle(attempt, Ledger((), (unpaid("renewal", 0, **shown),)), attempt.at + timedelta(minutes=minutes))
        is outcome
    )


def test_invoice_that_takes_no_more_attempts_is_neither_charged_nor_offered():
    decision = in_grace(state=InvoiceState.UNPAYABLE).on(5)

    assert (decision.payable, decision.actions, decision.state.recovery.retry) == (None, (), None)


def test_second_renewal_takes_the_firsts_place_and_does_not_restart_grace():
    failing = in_grace(period_end=day(7)).shows(unpaid("newer", 7, 14, renewal=True))
    recovery = failing.on(7).state.recovery

    assert (recovery.started_at, recovery.invoice_id, recovery.collection_ends_at) == (day(0), "newer", day(13))
    assert (recovery.owed, recovery.collector_attempts, failing.decision.actions) == (PRICE, 0, (Void("renewal"),))


@pytest.mark.parametrize(
    ("kind", "policy", "heard"),
    [
        (
            VAGUE,
            WEAVE,
            {
                3: "reminder",
                6: "last_warning",
                7: "lapsed",
                14: "still_unpaid",
                21: "still_unpaid",
                28: "still_unpaid",
                29: "ended",
            },
        ),
        (
            DeclineClass.HARD,
            FIXED,
            {
                2: "reminder",
                3: "last_warning",
                4: "lapsed",
                11: "still_unpaid",
                18: "still_unpaid",
                25: "still_unpaid",
                29: "ended",
            },
        ),
        (
            DeclineClass.AUTHENTICATION,
            WEAVE,
            dict.fromkeys([5, 10, 15, 20, 25], "reminder") | {28: "last_warning", 29: "ended"},
        ),
    ],
)
def test_member_who_never_pays_hears_this_much_and_no_more(kind, policy, heard):
    failing = subscriber(policy=policy, on_hold=True).fails(kind)

    assert failing.hears(0, 60) == [(0, "failed"), *heard.items()]


def test_after_downtime_the_warning_comes_alone_and_has_its_full_day():
    assert subscriber(on_hold=True).fails().hears(20, 22) == [(20, "last_warning"), (21, "lapsed")]


def test_banned_member_is_warned_but_not_asked_to_pay():
    assert subscriber(barred=True).fails().hears(0, 60) == [(6, "last_warning")]


def test_time_given_is_announced_and_its_end_gets_a_warning_of_its_own():
    failing = in_grace(DeclineClass.HARD)
    failing.hears(0, 6)
    failing.remembers(recovery=replace(failing.facts.state.recovery, given_until=day(9)))

    assert failing.hears(6.5, 9) == [(6.5, "time_given"), (8, "last_warning"), (9, "lapsed")]


def test_grace_grows_by_the_part_of_an_outage_that_fell_in_it():
    outages = tuple(Outage(day(start), day(end)) for start, end in [(-5, -4), (-1, 1), (7.5, 8.5), (9, 12)])

    assert in_grace().knows(outages=outages).on(1).state.access_until == day(9)


def test_grace_on_a_weekly_plan_is_the_six_days_that_the_buyer_was_shown():
    assert subscriber(interval=Interval.WEEK).fails(on=HOUR, period_end=day(7)).on(1).state.access_until == day(
        6 + HOUR
    )


def test_under_the_stripe_policy_access_lasts_a_day_past_its_last_attempt_and_never_shrinks():
    failing = in_grace(VAGUE, STRIPE, next_attempt_at=day(5))

    assert failing.changes("renewal", next_attempt_at=None).on(1).state.access_until == day(6 + 2 * HOUR)
    assert in_grace(DeclineClass.HARD, STRIPE, next_attempt_at=day(5)).decision.state.access_until == day(2)
    assert in_grace(VAGUE, WEAVE, next_attempt_at=day(9)).decision.state.access_until == day(7)


@pytest.mark.parametrize(
    ("by_member", "decline", "until"), [(True, VAGUE, 7), (False, DeclineClass.AUTHENTICATION, 29)]
)
def test_member_cannot_earn_a_long_grace_by_walking_away_from_their_bank(by_member, decline, until):
    failing = in_grace(VAGUE).tried(charge(by_member=by_member), 1, Outcome.NEEDS_AUTHENTICATION)
    state = failing.changes("renewal", decline=declined(DeclineClass.AUTHENTICATION, 1)).on(1).state

    assert (state.recovery.decline, state.access_until) == (decline, day(until))


def test_slow_payment_keeps_access_for_thirty_days_at_most_and_lets_nobody_back_in():
    patient = replace(WEAVE, collection_window=timedelta(days=60))
    assert in_grace(DeclineClass.DEBIT, patient, period_end=day(365)).decision.state.access_until == day(30)

    out = locked_out().changes("renewal", decline=declined(DeclineClass.DEBIT, 8))
    assert out.on(8).state.standing is Standing.LAPSED


@pytest.mark.parametrize(
    ("attempt", "attempts", "cause", "told"),
    [
        ((charge(), 1, Outcome.DONE), 2, Cause.OUR_RETRY, "collected"),
        ((charge(), 1, Outcome.DECLINED), 2, Cause.COLLECTOR_RETRY, "collected"),
        ((charge(), 1, Outcome.NEEDS_AUTHENTICATION), 1, Cause.BY_HAND, "recovered"),
        ((charge(Cause.PAY_NOW, by_member=True), 1, Outcome.DECLINED), 1, Cause.BY_HAND, "recovered"),
        (
            (charge(Cause.PAY_NOW, by_member=True), 1, Outcome.NEEDS_AUTHENTICATION),
            1,
            Cause.AUTHENTICATION,
            "recovered",
        ),
        ((charge(Cause.NEW_CARD, by_member=True), 1, Outcome.NEEDS_AUTHENTICATION), 1, Cause.NEW_CARD, "recovered"),
    ],
)
def test_recovery_is_recorded_once_with_its_cause_and_amount(attempt, attempts, cause, told):
    failing = in_grace(next_attempt_at=day(9)).tried(*attempt).pays(2, collector_attempts=attempts)
    recovered = failing.on(2).recovered

    assert (recovered.ending, recovered.cause, recovered.collected, recovered.closed_at) == (
        "recovered",
        cause,
        PRICE,
        day(2),
    )
    assert (recovered.retry, recovered.collector_retry_at, failing.told) == (None, None, [told])
    assert (failing.on(2).recovered, failing.decision.state.paid_through) == (None, day(30))


def test_forgiveness_and_a_gift_close_a_recovery_with_nothing_collected():
    forgiven = in_grace().changes("renewal", state=InvoiceState.FORGIVEN).on(2).recovered
    assert (forgiven.cause, forgiven.collected) == (Cause.FORGIVEN, None)

    gifted = in_grace().shows(single(Basis.GIFT, 2, 12)).on(2)
    assert (gifted.recovered.cause, gifted.recovered.collected) == (Cause.GIFT, None)
    assert gifted.actions == (Void("renewal"),)


def test_late_payment_moves_the_renewal_by_the_days_locked_out():
    decision = locked_out().pays(10).on(10)

    assert (decision.state.paid_through, decision.actions) == (day(33), (MoveRenewal("sub", day(33)),))
    assert decision.recovered.locked_out == timedelta(days=3)


def test_days_locked_out_add_up_across_time_given():
    failing = locked_out()
    failing.remembers(recovery=replace(failing.facts.state.recovery, given_until=day(12))).hears(9, 12)

    assert failing.pays(13).on(13).state.paid_through == day(33)


def test_new_subscription_starts_today_and_earns_no_days_back():
    back = locked_out().is_dropped(10).changes("renewal", state=InvoiceState.VOID)
    decision = back.shows(subscription("new", 10), paid("again", 10, of="new")).on(10)

    assert (decision.recovered.cause, decision.state.paid_through) == (Cause.NEW_SUBSCRIPTION, day(40))


def test_payment_for_a_period_that_is_over_still_buys_a_day_unless_they_have_cancelled():
    assert in_grace().is_dropped(1).pays(31).on(31).state.paid_through == day(32)
    assert in_grace().pays(31).on(31).state.paid_through == day(30)
    assert in_grace().is_dropped(1).cancels(2).pays(31).on(31).state.paid_through == day(30)


def test_room_is_left_for_the_attempts_that_the_collector_has_yet_to_make():
    def retry_after(ours):
        failing = in_grace(VAGUE, next_attempt_at=day(28))
        for _ in range(ours):
            failing.tried(charge(), 0, Outcome.DECLINED)
        return failing.on(0).state.recovery.retry

    assert [retry and retry.at for retry in map(retry_after, (3, 4, 6))] == [day(3), day(24), None]


def test_no_retry_is_planned_for_a_bank_account_or_past_the_end_of_collection():
    account = replace(AMEX, debit=True)

    assert in_grace(VAGUE).changes("sub", card=account).on(1).state.recovery.retry is None
    assert in_grace(VAGUE, decline=declined(VAGUE, 28.5)).on(28.5).state.recovery.retry is None
    assert in_grace(VAGUE, next_attempt_at=day(40)).on(29).state.recovery.collector_retry_at is None
    assert in_grace(VAGUE).on(29).state.recovery.retry is None


@pytest.mark.parametrize("kind", [DeclineClass.AUTHENTICATION, DeclineClass.HARD])
def test_member_is_not_promised_an_attempt_that_the_collector_will_skip(kind):
    assert in_grace(kind, next_attempt_at=day(2)).decision.state.recovery.collector_retry_at is None


def test_failure_is_looked_at_again_in_case_the_collector_has_yet_to_show_its_next_attempt():
    assert in_grace(VAGUE, automatic=True, collector_attempts=3).decision.look_at == day(HOUR)
    assert in_grace(VAGUE, collector_attempts=5).decision.look_at == day(3)
    assert in_grace(DeclineClass.PASSING, collector_attempts=3).decision.look_at == day(0.25)


def test_fixed_policy_lets_the_collector_make_a_first_attempt_that_it_never_made():
    silent = subscriber(policy=FIXED).shows(unpaid("renewal", 0, renewal=True, automatic=True))

    assert (silent.on(3).actions, silent.decision.state.recovery.decline) == ((), DeclineClass.NO_NEWS)
    assert silent.changes("sub", card=AMEX).on(4).state.recovery.decline is DeclineClass.UNTRIED
    assert silent.changes("sub", card=None).on(4).state.recovery.decline is DeclineClass.NO_CARD


@pytest.mark.parametrize("card", [VISA, None])
def test_backup_does_not_wait_for_the_collector_when_the_card_is_dead_or_gone(card):
    failing = in_grace(DeclineClass.EXPIRED, next_attempt_at=day(5)).changes("sub", card=card).remembers(backup=AMEX)
    backup = charge(Cause.BACKUP, AMEX)

    assert failing.on(1).actions == (backup,)
    assert failing.tried(backup, 1, Outcome.UNKNOWN).on(1).actions == (backup,)
    assert failing.remembers(backup=None).on(1).actions == ()


def test_backup_takes_the_dead_cards_place_only_if_it_paid_and_never_on_a_customer_that_is_not_ours():
    def dead():
        return in_grace(DeclineClass.HARD).remembers(backup=AMEX)

    def uses(failing):
        return [each for each in failing.pays(1).on(1).actions if isinstance(each, UseCard)]

    backup = charge(Cause.BACKUP, AMEX)
    assert uses(dead()) == []
    assert uses(dead().tried(backup, 1).is_dropped(1)) == [UseCard("amex", None)]
    assert uses(dead().tried(backup, 1).is_dropped(1).knows(shared_customer=True)) == []
    assert uses(dead().tried(backup, 1).knows(shared_customer=True)) == [UseCard("amex", "sub")]


def test_collectors_own_attempt_that_needs_the_member_earns_the_long_grace_but_a_payment_page_does_not():
    def access_until(attempts):
        asked = {"decline": declined(DeclineClass.AUTHENTICATION, 2), "collector_attempts": attempts}
        return in_grace(VAGUE, collector_attempts=2).changes("renewal", **asked).on(2).state.access_until

    assert (access_until(2), access_until(3)) == (day(7), day(29))


def test_attempt_that_was_already_seen_to_fail_is_not_taken_for_the_cause():
    assert in_grace(collector_attempts=3).pays(1).on(1).recovered.cause is Cause.BY_HAND
    assert in_grace(DeclineClass.AUTHENTICATION).pays(1).on(1).recovered.cause is Cause.AUTHENTICATION
    assert in_grace().shows(paid("newer", 30, renewal=True)).on(30).recovered.cause is Cause.COLLECTOR_RETRY


def test_charge_that_was_never_made_or_was_for_another_invoice_is_not_counted():
    theirs = charge(Cause.NEW_CARD, by_member=True)
    failing = in_grace().tried(theirs, 0.5, Outcome.NOT_MADE).tried(replace(theirs, invoice_id="first"), -30)

    assert failing.knows(saved_card=VISA).on(1).actions == (theirs,)


def test_nothing_is_voided_or_closed_while_a_charge_has_no_answer():
    decision = in_grace().is_dropped(1).tried(charge(), 28.99, Outcome.UNKNOWN).on(29)

    assert (decision.actions, decision.state.recovery.ending) == ((), None)
    assert in_grace().changes("renewal", state=InvoiceState.VOID).on(29).state.recovery.ending is None


def test_reminder_that_is_late_keeps_its_distance_from_the_first_notice_and_from_the_warning():
    def heard(*numbers):
        failing = subscriber(on_hold=True).fails()
        return [(number, each.kind) for number in numbers for each in failing.on(number).notices]

    assert heard(2.5, 3, 3.5) == [(2.5, "failed"), (3.5, "reminder")]
    assert heard(0, 5.5) == [(0, "failed")]
    assert heard(3.5, 5) == [(3.5, "failed")]


def test_member_whose_lost_time_comes_back_is_told():
    out = locked_out().knows(outages=(Outage(day(1), day(6)),))

    assert (out.on(8).state.standing, out.told) == (Standing.GRACE, ["reminder"])


def test_card_with_a_new_expiry_is_tried_an_hour_after_the_old_ones_decline():
    renewed = replace(VISA, expires_at=day(1000))
    failing = in_grace(DeclineClass.EXPIRED).changes("sub", card=renewed)

    assert failing.on(0).state.recovery.retry == Retry(day(HOUR), Cause.NEW_CARD)


def test_card_that_has_failed_on_this_renewal_is_no_backup():
    failing = in_grace(DeclineClass.HARD).changes("sub", card=AMEX).remembers(backup=VISA)

    assert failing.changes("renewal", decline=declined(DeclineClass.HARD, 1, AMEX)).on(2).actions == ()


def test_grace_that_was_promised_does_not_shrink_when_the_collector_plans_an_earlier_attempt():
    failing = in_grace(VAGUE, STRIPE, next_attempt_at=day(5)).changes("renewal", next_attempt_at=day(3))

    assert failing.on(1).state.access_until == day(6 + 2 * HOUR)


def test_collector_that_someone_else_stopped_after_we_restarted_it_stays_stopped():
    failing = in_grace(VAGUE, STRIPE).tried(SetAutomatic("renewal", False), 0).tried(SetAutomatic("renewal", True), 1)

    assert failing.on(1).actions == ()
