import random
from datetime import UTC, datetime

import pytest

from billing.doctor.findings import Check
from billing.rules.inference import Fight, Inferred, LastStep, Sighting, fight_with, infer
from billing.rules.money import Interval
from billing.rules.policy import FIXED, STRIPE, WEAVE
from sandbox.world import days
from tests.cases import quick_and_thorough
from tests.doctor.doctoring import codes

THEN = datetime(2027, 1, 1, tzinfo=UTC)
OFFER = ("Chess Lab",)


def test_failure_that_was_paid_or_stopped_before_any_retry_shows_nothing():
    nothing = Inferred(None, None, days(0))

    assert infer([]) == infer([Sighting(THEN, 1), Sighting(THEN, 1, cut_short=True)]) == nothing
    assert infer([Sighting(THEN, 1, last_step=LastStep.CANCELS, cut_short=True)]).retries is None
    assert infer([Sighting(THEN, 1, last_step=LastStep.PAUSES_AT_ONCE)]).retries is None
    assert fight_with(nothing, STRIPE, Interval.MONTH) is None


def test_only_the_newest_settings_are_inferred_whatever_came_before():
    chance = random.Random(1)

    def ran_its_course(failed_at):
        attempts, step = chance.randint(1, 9), chance.choice(sorted(set(LastStep) - {LastStep.PAUSES_AT_ONCE}))
        span = days(chance.randint(3, 60) if attempts > 1 else 0)
        return Sighting(failed_at, attempts, None, step, failed_at + span), Inferred(attempts > 1, step, span)

    for _ in range(300):
        newest, truth = ran_its_course(THEN)
        older = [ran_its_course(THEN - days(chance.randint(1, 90)))[0] for _ in range(chance.randint(0, 5))]
        mute = [Sighting(THEN + days(chance.randint(-9, 9)), 1, cut_short=chance.random() < 0.5) for _ in range(3)]
        seen = [newest, *older, *mute]
        chance.shuffle(seen)
        assert infer(seen) == truth


@pytest.mark.parametrize(
    ("retries", "span", "policy", "interval", "fight"),
    [
        (False, 0, WEAVE, Interval.MONTH, Fight.OFF_UNDER_WEAVE),
        (False, 0, STRIPE, Interval.MONTH, Fight.OFF_UNDER_STRIPE),
        (False, 0, FIXED, Interval.MONTH, None),
        (True, 14, WEAVE, Interval.MONTH, None),
        (True, 29, WEAVE, Interval.MONTH, Fight.OUTLASTS_COLLECTION),
        (True, 29, WEAVE, Interval.YEAR, None),
        (True, 60, FIXED, Interval.MONTH, None),
    ],
)
def test_which_settings_fight_which_policy(retries, span, policy, interval, fight):
    assert fight_with(Inferred(retries, None, days(span)), policy, interval) is fight


@pytest.mark.parametrize(
    ("policy", "switches", "after", "found"),
    quick_and_thorough(
        (None, {"retry_days": ()}, 1, {"off_under_weave": OFFER, "cancels": OFFER}),
        (None, {}, 1, {"retries_on": (), "last_step_unseen": ()}),
        (None, {}, 31, {"retries_on": (), "cancels": OFFER}),
        (None, {"retry_days": (1,), "final_action": "past_due"}, 2, {"retries_on": (), "leaves_past_due": ()}),
        (None, {"retry_days": (1,), "final_action": "unpaid"}, 2, {"retries_on": (), "marks_unpaid": OFFER}),
        (None, {"retry_days": (1,), "final_action": "pause"}, 2, {"retries_on": (), "pauses": OFFER}),
        (None, {"pause_on_first_failure": True}, 0, {"retries_on": (), "pauses_at_once": OFFER}),
        (None, {"retry_days": (1, 45)}, 2, {"outlasts_collection": OFFER, "last_step_unseen": ()}),
        (
            "Stripe only",
            {"retry_days": (), "final_action": "past_due"},
            1,
            {"off_under_stripe": OFFER, "leaves_past_due": ()},
        ),
        ("Fixed", {}, 5, {"retries_unseen": ()}),
        ("Fixed", {"final_action_despite_auto_advance_off": True}, 15, {"retries_unseen": (), "cancels": OFFER}),
    ),
)
async def test_settings_are_inferred_from_what_stripe_did(world, member, switches, after, found):
    for name, value in switches.items():
        setattr(world.stripe.switches, name, value)
    member.card.declines()
    await world.pass_to_renewal(plus=days(after))

    assert await codes(world, Check.RETRIES) == found


@pytest.mark.thorough
async def test_renewal_that_waits_for_authentication_is_not_taken_for_retries_being_off(world, member):
    world.stripe.switches.authentication_stops_retries = True
    member.card.needs_authentication()
    await world.pass_to_renewal(plus=days(1))

    assert await codes(world, Check.RETRIES) == {"retries_unseen": ()}
