"""What the fault simulation has found on a platform."""

from sandbox.world import days, hours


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
