import pytest

from sandbox.world import days
from tests.cases import quick_and_thorough


async def test_status_shows_the_card_and_the_next_renewal(member, link):
    status = await member.says("/status")

    assert f"Visa •••• {member.card.last4}" in status
    assert "Next renewal: Sat 10 Apr 2027" in status
    assert '<time datetime="2027-04-10T12:00:00+00:00"' in member.last.html
    await member.opens(link)
    assert member.last.text == status


async def test_renewals_that_succeed_are_quiet(world, member):
    heard = len(member.user.received)

    await world.pass_time(days(200))

    assert len(member.payments) == 7
    assert member in world.channel
    assert len(member.user.received) == heard


async def test_changed_card_is_the_one_that_stripe_charges(world, member):
    member.card.declines()
    await member.says("/status")

    assert await member.replaces_card("Change card")
    assert len(member.payments) == 1
    await world.pass_to_renewal()

    assert member.payments[-1]["payment_method_details"]["card"]["last4"] == member.card.last4
    assert not member.declines


async def test_cancelled_member_keeps_their_time_is_reminded_and_leaves(world, member):
    await member.cancels()
    await world.pass_time(days(30))
    assert member in world.channel
    assert member.told("ends on Sat 10 Apr 2027")

    await world.pass_time(days(2))
    assert member not in world.channel
    assert member.buttons == ["Subscribe again"]
    assert len(member.payments) == 1


@pytest.mark.parametrize("where", quick_and_thorough("bot", "dashboard", "portal"))
async def test_cancellation_can_be_undone(world, member, where):
    world.stripe.switches.portal_sets_cancel_at_only = where == "portal"
    if where == "bot":
        await member.cancels()
    else:
        world.stripe.dashboard.cancel(member.subscription["id"], at_period_end=True)
        await world.settle()
    assert "cancelled" in member.last.text

    await member.presses("Keep my membership")
    await world.pass_to_renewal(plus=days(5))

    assert len(member.payments) == 2
    assert member in world.channel


async def test_cancellation_survives_stripe_being_down(world, member):
    world.stripe.faults.add("GET", "/v1/", times=3)
    await member.cancels()
    assert "passing it on" in member.last.text

    await world.pass_time(days(35))

    assert len(member.payments) == 1
    assert member not in world.channel


async def test_help_terms_and_support_answer(creator, buyer):
    await creator.says("/start")

    assert "/status" in await buyer.says("/help")
    assert "/newoffer" not in buyer.last.text
    assert "/newoffer" in await creator.says("/HELP")
    assert "renews automatically" in await buyer.says("/terms")
    assert "@maya" in await buyer.says("/paysupport")
    assert "use /status" in await buyer.says("/cancel")


async def test_moderators_ban_stops_the_charges_and_is_lifted_only_on_request(world, creator, member):
    world.channel.ban(member.user, by=creator.user)
    await world.pass_time(days(5))
    assert world.channel.status(member.user) == "kicked"
    assert member.subscription["cancel_at_period_end"]
    assert "A moderator has banned you" in await member.says("/status")

    await creator.presses("Lift the ban")
    await member.opens_latest_invite()
    await world.pass_to_renewal()

    assert member in world.channel
    assert len(member.payments) == 2
