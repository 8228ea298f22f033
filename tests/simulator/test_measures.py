from dataclasses import replace
from datetime import timedelta

import pytest

from sandbox.simulator.measures import Tally
from sandbox.simulator.world.cards import DAY, GOOD_CARD, Card
from sandbox.simulator.world.declines import Refusal, Trouble
from sandbox.simulator.world.members import member
from sandbox.simulator.world.renewal import By, Renewal
from sandbox.simulator.world.unknowns import Unknowns

SOMEONE = member(seed=1, number=0, unknowns=Unknowns())
START = SOMEONE.failed_at


@pytest.fixture
def renewal():
    """A stolen card, which Stripe has scheduled for day 3."""
    stolen = Card(Refusal("stolen_card", Trouble.REPLACED))
    return Renewal(replace(SOMEONE, card=stolen, stripe_retries=(START + 3 * DAY,)))


def figures(renewal):
    tally = Tally()
    tally.count(renewal)
    return tally.figures()


def test_a_careless_seller_is_caught_on_every_count(renewal):
    for day in (1, 2.5):
        renewal.pass_to(START + day * DAY)
        renewal.charge(By.SELLER)
    renewal.pass_to(START + 4 * DAY)
    renewal.remove()

    assert figures(renewal) == {
        "recovered": 0,
        "attempts_per_failure": 3,
        "hard_decline_retries": 2,
        "collisions": 1,
        "unpaid_access_days": 4,
        "removed_unwarned": 1,
    }


def test_neither_the_members_own_charge_nor_a_new_card_is_a_hard_decline_retry(renewal):
    renewal.charge(By.MEMBER)
    renewal.change_card(GOOD_CARD)
    renewal.pass_to(START + 5 * DAY)

    assert figures(renewal) == {
        "recovered": 1,
        "attempts_per_failure": 2,
        "hard_decline_retries": 0,
        "collisions": 0,
        "unpaid_access_days": 3,
        "removed_unwarned": 0,
    }


@pytest.mark.parametrize(("hours", "unwarned"), [(23, 1), (24, 0)])
def test_a_warning_counts_only_after_a_full_day(renewal, hours, unwarned):
    renewal.pass_to(START + DAY)
    renewal.warn()
    renewal.pass_to(renewal.now + timedelta(hours=hours))
    renewal.remove()

    assert figures(renewal)["removed_unwarned"] == unwarned
