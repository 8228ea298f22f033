from dataclasses import replace
from datetime import timedelta

import pytest

from billing.rules.money import Interval
from billing.rules.outline import outline
from billing.rules.policy import FIXED, FIXED_PRESETS, STRIPE, WEAVE, Contradiction, Policies, contradiction_in

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@pytest.mark.parametrize(
    ("term", "allowed", "too_far", "contradiction"),
    [
        ("grace", HOUR, HOUR / 2, Contradiction.GRACE_TOO_SHORT),
        ("grace", 27 * DAY, 27 * DAY + HOUR, Contradiction.GRACE_OUTLASTS_COLLECTION),
        ("retries", (HOUR, 2 * HOUR), (HOUR, 1.5 * HOUR), Contradiction.RETRIES_TOO_CLOSE),
        ("retries", (DAY, 26 * DAY), (DAY, 27 * DAY), Contradiction.RETRY_AFTER_COLLECTION),
        ("retries", [n * DAY for n in range(1, 15)], [n * DAY for n in range(1, 16)], Contradiction.TOO_MANY_RETRIES),
        ("collection_window", 60 * DAY, 61 * DAY, Contradiction.WINDOW_TOO_LONG),
        ("price_hold", 30 * DAY, 29 * DAY, Contradiction.PRICE_HOLD_TOO_SHORT),
        ("price_hold", 365 * DAY, 366 * DAY, Contradiction.PRICE_HOLD_TOO_LONG),
    ],
)
def test_terms_are_refused_just_past_their_limit(term, allowed, too_far, contradiction):
    assert contradiction_in(replace(FIXED, **{term: allowed}), Interval.MONTH) is None
    assert contradiction_in(replace(FIXED, **{term: too_far}), Interval.MONTH) is contradiction


def test_only_a_yearly_plan_has_terms_of_its_own():
    assert [each for each in Interval if Policies(monthly=FIXED, yearly=STRIPE).on(each) is STRIPE] == [Interval.YEAR]


@pytest.mark.parametrize(
    ("policy", "interval", "days"),
    [
        (WEAVE, Interval.MONTH, {3: "reminder", 6: "last_warning", 7: "removal"}),
        (WEAVE, Interval.WEEK, {3: "reminder", 5: "last_warning", 6: "removal"}),
        (FIXED, Interval.MONTH, {1: "retry", 2: "retry reminder", 3: "retry last_warning", 4: "removal"}),
        (FIXED_PRESETS[2], Interval.MONTH, {0.5: "retry", 1: "retry last_warning", 1.5: "retry", 2: "retry removal"}),
        (replace(FIXED, grace=DAY, retries=(6 * DAY,)), Interval.WEEK, {0: "last_warning", 1: "removal"}),
        (STRIPE, Interval.MONTH, {}),
    ],
)
def test_outline_has_the_dates_that_can_be_known_beforehand(policy, interval, days):
    assert {at / DAY: " ".join(what) for at, what in outline(policy, interval).items()} == days
