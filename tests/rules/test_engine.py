"""The promises, checked from outside, under any terms, any schedule of Stripe's and any order of events."""

from datetime import timedelta
from itertools import accumulate, pairwise

from hypothesis import example, given, settings
from hypothesis import strategies as st

from billing.rules.actions import Cause
from billing.rules.ledger import Phase
from billing.rules.money import Interval
from billing.rules.notices import ASK_FOR_PAYMENT, NoticeKind
from billing.rules.policy import FIXED_PRESETS, STRIPE, WEAVE, Policy, PolicyKind, contradiction_in
from sandbox.simulator.measures import attempts, collisions
from sandbox.simulator.world.declines import MIX, Refusal, Trouble
from sandbox.simulator.world.renewal import By
from tests.simulator.ordeal import BOUNCED, START, Ordeal, is_hard

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
SHORT_OF_FUNDS = Refusal("insufficient_funds", Trouble.FUNDS)
briefly = settings(max_examples=settings().max_examples * 2 // 3)


def hours(least, most):
    return st.integers(least, most).map(lambda count: count * HOUR)


def schedules(gaps, most):
    counts = st.sampled_from([0, 1, 3, 8, most])
    return counts.flatmap(lambda count: st.lists(gaps, min_size=count, max_size=count)).map(
        lambda gaps: list(accumulate(gaps))
    )


@st.composite
def terms(draw, kinds):
    kind, interval = draw(st.sampled_from(kinds)), draw(st.sampled_from(Interval))
    window = draw(st.just(30 * DAY) | hours(24, 60 * 24))
    usable = min(window, interval.shortest - DAY)
    retries = draw(schedules(hours(1, 72), 14)) if kind is PolicyKind.FIXED else []
    grace = min(
        draw(st.sampled_from([policy.grace for policy in (WEAVE, STRIPE, *FIXED_PRESETS)]) | hours(1, 500)), usable
    )
    policy = Policy(kind, grace, tuple(at for at in retries if at < usable), window)
    assert contradiction_in(policy, interval) is None
    return policy, interval


def event(name, *details):
    return st.tuples(st.just(name), *details)


soft = st.sampled_from([*(refusal for refusal in MIX if not refusal.final), Refusal("never_seen", Trouble.VAGUE)])
final = st.sampled_from(
    [*(refusal for refusal in MIX if refusal.final), Refusal("insufficient_funds", Trouble.BLOCKED, "do_not_try_again")]
)
refusals = st.just(SHORT_OF_FUNDS) | soft | final
answers = refusals | st.none()
card_or_debit = refusals | st.just(BOUNCED)
waits = event("time_passes", st.integers(0, 90).map(lambda count: timedelta(minutes=count)) | hours(1, 8 * 24))
happenings = st.one_of(
    event("sleeps_through", hours(1, 10 * 24), st.booleans()),
    event("goes_down") | event("comes_back", st.booleans()),
    event("wake"),
    event("bank_now_answers", answers),
    event("network_updates_card", answers),
    event("member_gives_card", answers | st.just(BOUNCED)),
    event("member_keeps_backup", answers),
    event("stripe_goes_silent", hours(1, 72), st.booleans()),
    event("creator_gives_time", hours(24, 7 * 24)),
    st.sampled_from([("member_pays",), ("member_cancels",), ("creator_cancels_in_stripe",)]),
)


def ordeals(kinds=tuple(PolicyKind), first_answer=card_or_debit, ending=()):
    return st.builds(
        Ordeal,
        terms=terms(kinds),
        first_answer=first_answer,
        stripe_retries=schedules(hours(1, 12) | hours(12, 120), 20),
        after_last_retry=st.sampled_from([Phase.DROPPED, Phase.PAUSED, Phase.RUNNING]),
        reachable=st.booleans(),
        events=st.lists(st.tuples(waits, happenings), max_size=10).map(lambda pairs: [*sum(pairs, ()), *ending]),
    )


def rarely(*events, stripe_days=(), policy=WEAVE):
    """An order of events that a short random search seldom finds."""
    retries = [days * DAY for days in stripe_days]
    return example(Ordeal((policy, Interval.MONTH), SHORT_OF_FUNDS, retries, Phase.RUNNING, True, list(events)))


def ours(charges):
    return [charge for charge in charges if charge.by is By.SELLER]


@briefly
@given(ordeals([PolicyKind.WEAVE], first_answer=soft))
@rarely(*[("network_updates_card", SHORT_OF_FUNDS), ("time_passes", 2 * HOUR)] * 20)
def test_weave_never_passes_fifteen_attempts(ordeal):
    played = ordeal.play()

    past_the_cap = attempts(played.renewal)[15:]
    assert not (ours(past_the_cap) if played.ever_slept else past_the_cap)


@briefly
@given(ordeals([PolicyKind.WEAVE, PolicyKind.FIXED]))
@rarely(stripe_days=[3])
@rarely(("sleeps_through", 4.5 * DAY, False), stripe_days=[5])
def test_we_never_charge_within_a_day_before_stripe_does(ordeal):
    assert not collisions(ordeal.play().renewal)


@briefly
@given(ordeals([PolicyKind.WEAVE, PolicyKind.FIXED]))
def test_we_never_retry_a_hard_decline_or_a_bank_debit(ordeal):
    charges = ordeal.play().renewal.charges

    for index, charge in enumerate(charges):
        if is_hard(charge.refusal) or charge.refusal == BOUNCED:
            assert charge.card not in [later.card for later in ours(charges[index + 1 :])]


@briefly
@given(ordeals([PolicyKind.STRIPE]))
def test_the_stripe_policy_never_charges_unasked(ordeal):
    charges = ordeal.play().renewal.charges

    asked = sum(name in ("member_gives_card", "member_pays") for name, *_ in ordeal.events)
    assert not ours(charges)
    assert sum(charge.by is By.MEMBER for charge in charges) <= asked


@briefly
@given(ordeals(ending=[("member_pays",)]))
def test_whoever_has_paid_is_inside_and_is_not_asked_again(ordeal):
    played = ordeal.play()

    assert not [at for at, paid in played.removals if paid]
    assert not [kind for _, kind, paid in played.notices if paid and kind in ASK_FOR_PAYMENT]
    assert played.renewal.paid_at is None or played.locked_out_since is None


@briefly
@given(ordeals())
@rarely(("sleeps_through", 9 * DAY, False))
def test_nobody_is_removed_unwarned_or_before_their_grace_is_over(ordeal):
    played, (policy, interval) = ordeal.play(), ordeal.terms

    for removed_at, _ in played.removals:
        assert removed_at >= played.collector.paid_through + policy.grace_on(interval)
        if played.cancelled_at is None or removed_at < played.cancelled_at:
            warnings = [at for at, kind, _ in played.notices if kind is NoticeKind.LAST_WARNING and at <= removed_at]
            assert warnings
            assert removed_at - warnings[-1] >= min(DAY, policy.grace)


@briefly
@given(ordeals(), st.integers(0, 6), st.sampled_from(["member_cancels", "creator_cancels_in_stripe"]))
def test_nobody_is_charged_after_a_cancellation(ordeal, when, cancellation):
    ordeal.events.insert(when, (cancellation,))
    played = ordeal.play()

    if played.cancelled_at:
        later = played.renewal.charges[played.charges_before_cancelling :]
        assert not (ours(later) if played.ever_slept else [charge for charge in later if charge.by is not By.MEMBER])


@briefly
@given(ordeals(ending=[("bank_now_answers", None)]))
@rarely(("time_passes", 2 * DAY), ("member_pays",), stripe_days=[1, 9])
def test_a_payment_is_recorded_as_one_recovery_with_its_cause(ordeal):
    played = ordeal.play()
    causes = {
        By.STRIPE: {Cause.COLLECTOR_RETRY},
        By.SELLER: {Cause.OUR_RETRY, Cause.NEW_CARD, Cause.BACKUP},
        By.MEMBER: {Cause.NEW_CARD, Cause.AUTHENTICATION, Cause.BY_HAND},
    }

    assert len(played.recoveries) == (played.renewal.paid_at is not None)
    saw_everything = not played.ever_slept and played.collector.silent_until == START
    if played.recoveries and saw_everything:
        assert played.recoveries[0].cause in causes[played.renewal.charges[-1].by]


@briefly
@given(ordeals())
@rarely(("sleeps_through", 6 * DAY - HOUR, False), policy=Policy(PolicyKind.WEAVE, grace=14 * DAY))
def test_a_reminder_never_follows_close_on_another_request(ordeal):
    requests = [(at, kind) for at, kind, _ in ordeal.play().notices if kind in ASK_FOR_PAYMENT]

    for (earlier, _), (at, kind) in pairwise(requests):
        assert kind not in (NoticeKind.REMINDER, NoticeKind.STILL_UNPAID) or at - earlier >= 20 * HOUR
