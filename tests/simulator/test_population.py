from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import pytest

from sandbox.simulator.baselines import stripe_alone, volta_original
from sandbox.simulator.world.cards import DAY
from sandbox.simulator.world.members import chance_of_acting, member
from sandbox.simulator.world.renewal import By, Renewal
from sandbox.simulator.world.unknowns import Unknowns

MINUTE = timedelta(minutes=1)


@pytest.fixture(scope="module")
def members():
    return [member(seed=99, number=number, unknowns=Unknowns()) for number in range(5000)]


def share(flags):
    flags = list(flags)
    return sum(flags) / len(flags)


def declined_with(code, members):
    return next(one for one in members if one.card.refusal.code == code and not one.card.updated_at)


def test_stripe_alone_matches_the_published_figures(members):
    renewals = [stripe_alone(one) for one in members]
    days = [(renewal.paid_at - renewal.member.failed_at) / DAY for renewal in renewals if renewal.paid_at]

    assert 0.45 <= len(days) / len(members) <= 0.55
    assert 0.15 <= sum(day <= 3 for day in days) / len(members) <= 0.21
    assert 0.85 <= share(day <= 10 for day in days) <= 0.95


def test_retrying_after_stripe_adds_about_four_points(members):
    def saved_late(renewal):
        later = (renewal.member.failed_at + day * DAY for day in (16, 19, 22, 25, 28))
        return renewal.open and any(renewal.cards[-1].answer(at) is None for at in later)

    assert 0.03 <= share(saved_late(stripe_alone(one)) for one in members) <= 0.05


def test_trying_twice_in_an_hour_is_not_two_chances(members):
    def second_try_wins(one):
        first = one.failed_at + 2 * DAY
        return one.card.answer(first) is not None and one.card.answer(first + 59 * MINUTE) is None

    assert share(map(second_try_wins, members)) < 0.01


def test_two_messages_in_an_hour_are_one_chance_even_across_midnight(members):
    def second_message_works(one):
        midnight = one.failed_at + DAY
        return one.acts_at(midnight + MINUTE, earlier=[midnight - MINUTE]) is not None

    assert not any(map(second_message_works, members))


def test_luck_is_the_same_whatever_was_tried_before(members):
    def fate(one, pestered):
        renewal = Renewal(one)
        for _ in range(pestered):
            renewal.charge(By.SELLER)
        renewal.tell()
        renewal.pass_to(renewal.ends_at)
        return renewal.paid_at

    assert [fate(one, pestered=3) for one in members[:300]] == [fate(one, pestered=0) for one in members[:300]]


def test_changing_one_unknown_leaves_the_rest_of_a_member_alone(members):
    others = [member(99, number, replace(Unknowns(), unreachable=1)) for number in range(50)]

    assert [one.card for one in others] == [one.card for one in members[:50]]
    assert not any(one.reachable for one in others)


def test_each_message_is_less_likely_to_work_within_the_published_range():
    chances = [chance_of_acting(Unknowns(), earlier) for earlier in range(12)]

    assert all(0.13 >= first > second >= 0.02 for first, second in pairwise(chances))


@pytest.mark.parametrize(("code", "charges"), [("stolen_card", 1), ("expired_card", 9)])
def test_stripe_skips_its_retries_only_after_its_own_hard_codes(members, code, charges):
    assert len(stripe_alone(declined_with(code, members)).charges) == charges


def test_volta_retries_a_stolen_card_and_removes_an_unreachable_member_unwarned(members):
    one = replace(declined_with("stolen_card", members), reachable=False)

    renewal = volta_original(one)

    assert [(charge.at - one.failed_at) / DAY for charge in renewal.charges] == [0, 1, 2, 3]
    assert (renewal.removed_at, renewal.warned_at) == (one.failed_at + 3 * DAY, None)
