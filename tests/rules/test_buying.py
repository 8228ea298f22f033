"""What a payment page asks, and what comes of claiming a purchase made on the web."""

from dataclasses import replace
from datetime import timedelta

import pytest

from billing.rules import claims
from billing.rules.actions import Cancel, Outcome, Refund, Sell, SetRenewal, Subscribe, Void
from billing.rules.checkout import Task, keeps_old_price, task_for, toward_checkout
from billing.rules.claims import Verdict
from billing.rules.ledger import FOREVER, Basis, InvoiceState, Phase
from billing.rules.policy import WEAVE
from billing.rules.state import Ending, Standing, State, Wish
from tests.rules.books import (
    AMEX,
    HOUR,
    Membership,
    charge,
    day,
    in_grace,
    locked_out,
    member,
    paid,
    single,
    subscriber,
    subscription,
    unpaid,
)

MONTHLY, LIFETIME = Subscribe("monthly"), Sell("life", "eur", day(0), days=None)
SUBSCRIBED = State(Standing.PAID, paid_through=day(10), renews=True)
PASS = State(Standing.PAID, paid_through=day(10), basis=Basis.PASS)
FOR_GOOD = State(Standing.PAID, paid_through=FOREVER, basis=Basis.LIFETIME)


def test_page_asks_for_the_one_thing_that_is_due():
    assert task_for(Membership().on(0)) is Task.SUBSCRIBE
    assert task_for(subscriber().on(-10)) is Task.CHANGE_CARD
    assert task_for(locked_out().on(8)) is Task.REPAIR
    assert task_for(member(single(Basis.PASS, -30, 0)).on(-10)) is Task.RENEW_LATER
    assert task_for(member(single(Basis.OUTSIDE, -30, 0)).on(-10)) is Task.RENEW_LATER
    assert task_for(subscriber().changes("sub", from_balance=True, failed_at=day(-11)).on(-10)) is Task.RENEW_LATER


def test_page_takes_nothing_while_money_may_be_on_its_way():
    unwanted = in_grace().changes("renewal", state=InvoiceState.PROCESSING).remembers(unwanted=("renewal",))

    assert task_for(unwanted.on(1)) is Task.WAIT
    assert task_for(in_grace().tried(charge(), 1, Outcome.UNKNOWN).on(1)) is Task.WAIT
    assert task_for(in_grace().is_dropped(1).pays(2).on(2)) is Task.WAIT


def test_checkout_starts_only_when_nothing_else_is_left_to_pay():
    out = locked_out(state=InvoiceState.UNPAYABLE)

    assert toward_checkout(out.on(8), MONTHLY, day(8)) == Cancel("sub", unpaid=True)
    assert toward_checkout(out.is_dropped(8).on(8), MONTHLY, day(8)) == Void("renewal")
    assert toward_checkout(out.changes("renewal", state=InvoiceState.VOID).on(8), MONTHLY, day(8)) == MONTHLY


def test_subscription_that_is_paid_up_runs_on_until_its_lifetime_is_paid_for():
    renewing = subscriber().shows(unpaid("renewal", 0, renewal=True))
    assert toward_checkout(renewing.on(0), LIFETIME, day(0)) == LIFETIME

    renewing.shows(bill := unpaid("bill", 0, of=None, basis=Basis.LIFETIME, price_id="life"))
    assert toward_checkout(renewing.on(0), LIFETIME, day(0)) == bill
    assert toward_checkout(renewing.on(0), replace(LIFETIME, price_id="pass"), day(0)) == Void("bill")


@pytest.mark.parametrize(
    ("wanted", "now", "reused"),
    [
        (MONTHLY, 0.9 * HOUR, True),
        (MONTHLY, HOUR, False),
        (Subscribe("yearly"), 0, False),
        (Subscribe("monthly", promo="HALF"), 0, False),
        (Subscribe("monthly", debit_currency="eur"), 0, False),
        (replace(LIFETIME, price_id="monthly"), 0, False),
    ],
)
def test_open_checkout_is_used_again_only_if_it_is_fresh_and_for_the_same_thing(wanted, now, reused):
    bill = unpaid("first", 0, price_id="monthly")
    buyer = Membership(subscription("old", phase=Phase.CANCELLED), subscription(start=0, phase=Phase.STARTING), bill)

    assert toward_checkout(buyer.on(now), wanted, day(now)) == (bill if reused else Void("first"))
    assert toward_checkout(buyer.shows(unpaid("second", 0, of=None)).on(now), wanted, day(now)) == Void("first")


def test_old_price_is_held_for_a_member_and_for_sixty_days_for_one_lost_to_a_payment():
    lost = State(Standing.ENDED, Ending.UNPAID, paid_through=day(0))
    assert [keeps_old_price(lost, WEAVE, day(number)) for number in (59, 60)] == [True, False]
    assert keeps_old_price(SUBSCRIBED, WEAVE, day(100))
    assert keeps_old_price(locked_out().decision.state, replace(WEAVE, price_hold=timedelta()), day(8))

    for other in (State(), PASS, replace(lost, end_reason=Ending.CANCELLED), replace(lost, basis=Basis.OUTSIDE)):
        assert not keeps_old_price(other, WEAVE, day(1))


@pytest.mark.parametrize(
    ("bought", "own", "verdict"),
    [
        (SUBSCRIBED, State(), Verdict.CONTINUES),
        (SUBSCRIBED, PASS, Verdict.CONTINUES),
        (SUBSCRIBED, replace(SUBSCRIBED, renews=False), Verdict.CONTINUES),
        (SUBSCRIBED, replace(SUBSCRIBED, standing=Standing.GRACE), Verdict.CONTINUES),
        (SUBSCRIBED, replace(SUBSCRIBED, basis=Basis.OUTSIDE), Verdict.CONTINUES),
        (FOR_GOOD, SUBSCRIBED, Verdict.CONTINUES),
        (PASS, SUBSCRIBED, Verdict.DUPLICATE),
        (PASS, FOR_GOOD, Verdict.DUPLICATE),
        (PASS, State(followed=True), Verdict.DUPLICATE),
        (SUBSCRIBED, replace(PASS, paid_through=day(95)), Verdict.DUPLICATE),
        (replace(SUBSCRIBED, standing=Standing.TRIAL), State(), Verdict.TRIAL_HAD),
    ],
)
def test_claim_is_turned_away_if_they_would_pay_twice_or_have_a_second_trial(bought, own, verdict):
    assert claims.verdict(bought, own, day(100), day(0), is_new=False, code_had=False) is verdict


def test_newcomer_keeps_a_trial_but_nobody_has_a_code_twice():
    trial = replace(SUBSCRIBED, standing=Standing.TRIAL)

    assert claims.verdict(trial, State(), day(100), day(0), is_new=True, code_had=False) is Verdict.CONTINUES
    assert claims.verdict(trial, State(), day(100), day(0), is_new=True, code_had=True) is Verdict.CODE_HAD


def test_paid_time_is_carried_into_a_claim_but_grace_is_not():
    assert claims.time_left(PASS, day(4)) == timedelta(days=6)
    assert (
        claims.time_left(PASS, day(11))
        == claims.time_left(replace(PASS, standing=Standing.GRACE), day(4))
        == timedelta()
    )


def test_claimed_purchase_takes_the_place_of_a_failing_subscription_and_is_no_duplicate():
    own, bought = in_grace(), State(Standing.PAID, paid_through=day(29), backup=AMEX, renewal_held=True)
    own.knows(state=claims.continued(own.facts.state, own.facts.ledger, (), bought, day(1)))
    decision = own.shows(subscription("web", -1, ending=True, card=AMEX), paid("bought", -1, of="web")).on(1)

    assert decision.actions == (Cancel("sub"), SetRenewal("web", renews=True), Void("renewal"))
    assert (decision.state.paid_through, decision.state.backup, own.told) == (day(29), AMEX, ["recovered"])
    assert Refund("renewal") in own.pays(2).on(2).actions


def test_cancellation_made_on_the_web_carries_over_and_refunds_nothing_earlier():
    bought = replace(SUBSCRIBED, wish=Wish.CANCEL, wished_at=day(-9), wished_by_creator=True, credited_until=day(12))
    own = State(wanted_price_id="yearly", imported=True)
    state = claims.continued(own, Membership().facts.ledger, (), bought, day(1))

    assert state == State(wish=Wish.CANCEL, wished_at=day(1), wished_by_creator=True, credited_until=day(12))


def test_unclaimed_purchase_does_not_renew_and_one_that_is_turned_away_is_refunded():
    bought = subscriber().remembers(unclaimed=True)
    assert bought.on(-29).actions == (SetRenewal("sub", renews=False),)

    bought.knows(state=claims.turned_away(bought.facts.state, bought.facts.ledger, day(-20)))
    assert (bought.on(-20).state.standing, bought.decision.state.unclaimed) == (Standing.ENDED, False)
    assert bought.decision.actions == (Cancel("sub"), Refund("first"))


def test_purchase_is_never_used_once_its_time_has_run_out_unclaimed():
    ledger = Membership(single(Basis.PASS, -30, 0), single(Basis.GIFT, 0, 1)).facts.ledger
    ran_out = State(Standing.ENDED, unclaimed=True)

    assert claims.never_used(ran_out, ledger) == {"pass"}
    for other in ({"unclaimed": False}, {"standing": Standing.PAID}, {"forfeited": ("pass",)}):
        assert claims.never_used(replace(ran_out, **other), ledger) == set()


def test_what_they_had_gives_way_to_a_claim_unless_the_purchase_is_a_lifetime():
    ledger = in_grace().facts.ledger

    assert claims.continued(SUBSCRIBED, ledger, ["older"], PASS, day(1)).forfeited == ("first", "older", "sub")
    assert claims.continued(SUBSCRIBED, ledger, ["older"], FOR_GOOD, day(1)).forfeited == ()
    assert claims.continued(SUBSCRIBED, ledger, [], FOR_GOOD, day(1)).unwanted == ("renewal",)


def test_unclaimed_buyer_who_asks_to_keep_it_has_it_renew_once_they_claim():
    bought = subscriber().changes("sub", ending=True).remembers(unclaimed=True, wish=Wish.KEEP)
    assert bought.on(-20).actions == ()

    assert bought.remembers(unclaimed=False, wish=None).on(-19).actions == (SetRenewal("sub", renews=True),)
