import pytest

from sandbox.world import Card, days, hours

pytestmark = pytest.mark.parametrize("policy", ["Stripe only"])


def our_charges(world):
    return [request for request in world.stripe.requests if request.path.endswith("/pay")]


@pytest.mark.parametrize(("retry_days", "last_day"), [((1, 2, 4, 6, 8, 10, 12, 14), 15), ((), 2)])
async def test_access_lasts_while_stripe_tries_and_ends_after_our_warning(world, member, retry_days, last_day):
    world.stripe.switches.retry_days, world.stripe.switches.automations = retry_days, True
    member.card.declines()
    await world.pass_to_renewal(plus=days(last_day) - hours(1))
    assert member in world.channel

    await world.pass_time(hours(4))
    assert member not in world.channel
    (warning,), (lapse,) = member.told("Last reminder"), member.told("has lapsed")
    assert lapse.at - warning.at == hours(24)
    await world.pass_time(days(30))
    assert not our_charges(world)


async def test_hard_decline_gets_a_short_grace(world, member):
    member.card.declines("lost_card")

    await world.pass_to_renewal(plus=hours(47))
    assert member in world.channel
    await world.pass_time(hours(2))
    assert member not in world.channel

    assert await member.replaces_card()
    assert len(member.payments) == 2


async def test_card_that_the_network_updates_is_left_to_stripe(world, member):
    member.card.declines("expired_card")
    await world.pass_to_renewal(plus=hours(12))

    world.stripe.bank.reissue(member.card.number, Card(world).number)
    await world.pass_time(days(1))

    assert len(member.payments) == 2
    assert not our_charges(world)
