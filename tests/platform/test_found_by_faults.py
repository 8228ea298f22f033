"""What the fault simulation has found on a platform."""

import pytest

from sandbox.world import Card, days, hours
from tests.cases import quick_and_thorough
from tests.dashboard import subscribes_again
from tests.members.members_acts import on_card


def charges_again_in_the_dashboard(shop, member):
    """For one month, on a subscription that the platform cannot change. Gives its invoice."""
    second = subscribes_again(member, Card(member.world).number)
    shop.stripe.dashboard.cancel(second, at_period_end=True)
    return member.invoice["id"]


@pytest.mark.thorough
async def test_member_who_lapsed_during_a_restriction_hears_that_they_have_time_again(world, jazz, at_jazz):
    at_jazz.card.declines()
    await world.pass_to_renewal(plus=days(5))
    jazz.stripe.restrict()
    await world.pass_time(days(2.5))
    assert "has lapsed" in at_jazz.last.text

    jazz.stripe.reinstate()
    await world.pass_time(hours(2))

    assert "You keep access until" in at_jazz.last.text
    assert await at_jazz.replaces_card()


@pytest.mark.thorough
async def test_alert_about_a_second_payment_stays_open_until_it_is_refunded(world, jazz, at_jazz):
    paid_twice = charges_again_in_the_dashboard(jazz, at_jazz)

    await world.pass_time(days(125))
    (alert,) = await jazz.creator.open_alerts()
    assert "has paid twice" in alert.text

    jazz.stripe.dashboard.refund(paid_twice)
    await world.settle()
    assert not await jazz.creator.open_alerts()


@pytest.mark.thorough
async def test_dismissed_alert_about_a_second_payment_returns_only_for_another(world, jazz, at_jazz):
    charges_again_in_the_dashboard(jazz, at_jazz)
    await world.pass_time(hours(1))

    await jazz.creator.presses("Dismiss")
    await world.pass_time(days(155))
    assert not await jazz.creator.open_alerts()

    charges_again_in_the_dashboard(jazz, at_jazz)
    await world.pass_time(hours(1))
    assert any("has paid twice" in alert.text for alert in await jazz.creator.open_alerts())


@pytest.mark.thorough
async def test_member_who_is_cancelled_now_stays_out_though_a_second_subscription_goes_on(world, jazz, at_jazz):
    subscribes_again(at_jazz, Card(world).number)
    await world.pass_time(days(1))
    await on_card(jazz.creator, at_jazz, "Cancel membership", "at period end")

    await on_card(jazz.creator, at_jazz, "Cancel membership")
    assert "I charge them nothing more" in jazz.creator.last.text
    assert "Stripe goes on billing that one" in jazz.creator.last.text
    await jazz.creator.presses("Cancel now")
    await world.pass_time(days(5))

    assert at_jazz not in jazz.channel
    assert "has ended" in at_jazz.last.text
    assert "still being billed" in at_jazz.last.text
    alerts = "".join(alert.text for alert in await jazz.creator.open_alerts())
    assert "should stop" in alerts
    assert "has paid twice" in alerts


@pytest.mark.parametrize("cancels", quick_and_thorough(True, False), ids=["cancelled", "declined"])
async def test_member_keeps_the_days_of_a_second_payment_that_was_never_refunded(world, jazz, at_jazz, cancels):
    await world.pass_time(days(20))
    charges_again_in_the_dashboard(jazz, at_jazz)
    at_jazz.card.declines()
    if cancels:
        await at_jazz.cancels()

    await world.pass_time(days(27))
    assert at_jazz in jazz.channel

    await world.pass_time(days(14))
    assert at_jazz not in jazz.channel


@pytest.mark.thorough
async def test_second_payment_that_is_refunded_gives_no_days(world, jazz, at_jazz):
    await world.pass_time(days(20))
    paid_twice = charges_again_in_the_dashboard(jazz, at_jazz)
    await at_jazz.cancels()

    jazz.stripe.dashboard.refund(paid_twice)
    await world.pass_time(days(7))
    assert at_jazz in jazz.channel

    await world.pass_time(days(5))
    assert at_jazz not in jazz.channel
