"""What the fault simulation has found on a platform."""

from sandbox.world import Card, days, hours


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


async def test_alert_about_a_second_payment_stays_open_until_it_is_refunded(world, jazz, at_jazz):
    dashboard, ours = jazz.stripe.dashboard, at_jazz.subscription
    second = dashboard.subscribe(ours["customer"], ours["items"]["data"][0]["price"]["id"], Card(world).number)
    paid_twice = at_jazz.invoice["id"]
    dashboard.cancel(second)

    await world.pass_time(days(125))
    (alert,) = await jazz.creator.open_alerts()
    assert "has paid twice" in alert.text

    dashboard.refund(paid_twice)
    await world.settle()
    assert not await jazz.creator.open_alerts()
