from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from billing.rules import grace
from billing.rules.policy import Policy
from billing.rules.seats import Wanted, wanted_for
from billing.rules.state import Outage, Recovery, Standing

START = datetime(2027, 1, 1, tzinfo=UTC)

spans = st.integers(1, 24 * 40).map(lambda count: timedelta(hours=count))
moments = spans.map(lambda span: START + span)
recoveries = st.builds(
    Recovery,
    unpaid_since=st.just(START),
    started_at=st.just(START),
    policy=st.builds(Policy, grace=spans, retries=st.just(())),
    grace_cap_at=moments,
    collection_ends_at=moments,
    given_until=st.none() | moments,
    warned_at=st.none() | moments,
)
outages = st.lists(moments, max_size=6, unique=True).map(sorted).map(lambda at: list(map(Outage, at[::2], at[1::2])))


@given(recoveries, outages, moments)
def test_access_outlasts_the_warning_by_its_full_time(recovery, outages, now):
    if grace.access_end(recovery, outages, now) <= now:
        assert recovery.warned_at + min(timedelta(hours=24), recovery.policy.grace) <= now


@given(recoveries, outages, moments)
def test_time_given_is_kept_whatever_the_cap(recovery, outages, now):
    assert grace.access_end(recovery, outages, now) >= (recovery.given_until or START)


@given(recoveries, outages)
def test_downtime_adds_to_grace_no_more_than_it_lasted_and_never_past_the_cap(recovery, outages):
    down = sum((outage.ended_at - outage.started_at for outage in outages), timedelta())
    undisturbed = grace.grace_end(recovery, [])

    assert undisturbed <= grace.grace_end(recovery, outages) <= min(undisturbed + down, recovery.grace_cap_at)


@given(st.lists(st.sampled_from(Standing)), st.sampled_from(Wanted))
def test_seat_is_taken_only_from_someone_we_seated_who_has_no_entitlement_left(standings, before):
    wanted = wanted_for(standings, before)

    assert (wanted is Wanted.IN) == bool(
        {Standing.CLEARING, Standing.TRIAL, Standing.PAID, Standing.GRACE} & set(standings)
    )
    if wanted is Wanted.OUT:
        assert before is not Wanted.UNMANAGED
        assert set(standings) - {Standing.PENDING}


def test_seat_that_we_gave_is_taken_once_the_last_membership_is_lost():
    assert wanted_for([Standing.PENDING, Standing.LAPSED], Wanted.IN) is Wanted.OUT
