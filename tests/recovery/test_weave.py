from dataclasses import replace

import pytest

from sandbox.world import days
from tests.cases import quick_and_thorough


def attempts(world, member):
    """The days after the failure on which the card was declined: (at Stripe's own attempts, at ours)."""
    first = member.declines[0]["created"]
    on_days = [round((charge["created"] - first) / 86400, 2) for charge in member.declines]
    schedule = (0, *world.stripe.switches.retry_days)
    stripes, ours = [day for day in on_days if day in schedule], [day for day in on_days if day not in schedule]
    assert len(ours) == len([request for request in world.stripe.requests if request.path.endswith("/pay")])
    return stripes, ours


async def never_pays(world, member, code="insufficient_funds", **switches):
    world.stripe.switches = replace(world.stripe.switches, confirm_limit=99, **switches)
    member.card.declines(code)
    await world.pass_to_renewal(plus=days(31))
    return attempts(world, member)


@pytest.mark.parametrize("automations", quick_and_thorough(True, False))
async def test_stripes_retries_stay_on_and_ours_follow_them(world, member, automations):
    stripes, ours = await never_pays(world, member, automations=automations)

    assert stripes == [0, 1, 2, 4, 6, 8, 10, 12, 14]
    assert min(ours) > 14
    assert max(ours) > 23
    assert (member.subscription["status"], member.invoice["status"]) == ("canceled", "void")


async def test_member_has_seven_days_and_is_told_that_we_keep_trying(world, member):
    member.card.declines()
    await world.pass_to_renewal(plus=days(6.9))
    assert member in world.channel
    assert len(member.told("€9.00 renewal")) == 3
    assert "will be tried again on" in member.told("€9.00 renewal")[0].text
    assert "will not be tried again before then" in member.told("Last reminder")[0].text

    await world.pass_time(days(0.2))
    assert member not in world.channel
    assert "I will keep trying" in member.last.text

    await member.presses("Stop trying")
    await member.presses("Yes, cancel")
    member.card.works()
    await world.pass_time(days(30))
    assert len(member.payments) == 1


async def test_real_gaps_are_filled_and_stripes_attempts_are_not_crowded(world, member):
    stripes, ours = await never_pays(world, member, retry_days=(2.5, 13))

    assert [day for day in ours if 2.5 < day < 13]
    assert not [day for day in ours for theirs in stripes if 0 <= theirs - day <= 1]


async def test_ladder_is_stretched_when_stripe_hardly_tried(world, member):
    stripes, ours = await never_pays(world, member, retry_days=())

    assert stripes == [0]
    assert len(ours) >= 5
    assert max(ours) > 26


async def test_cap_holds_against_any_schedule_with_a_reserve_left_for_late(world, member):
    stripes, ours = await never_pays(world, member, retry_days=tuple(day / 2 for day in range(1, 40)))

    assert len(stripes) + len(ours) == 15
    assert len([day for day in ours if day > 17]) == 2


async def test_no_cap_stops_the_members_own_payment(world, member):
    world.stripe.switches = replace(world.stripe.switches, retry_days=tuple(range(1, 30)), confirm_limit=99)
    member.card.declines()
    await world.pass_to_renewal(plus=days(28))
    assert len(member.declines) == 15

    member.card.works()
    assert await member.pays_now()


async def test_passing_fault_is_tried_again_soon(world, member):
    _, ours = await never_pays(world, member, "processing_error", retry_days=(5,))

    assert ours[0] < 0.5


async def test_unknown_code_is_tried_sparingly(world, member):
    _, ours = await never_pays(world, member, "some_new_code", retry_days=())

    assert 1 <= len(ours) <= 4
    assert member.told("without saying why")


@pytest.mark.parametrize(
    "final",
    quick_and_thorough(
        {"final_action": "cancel"},
        {"final_action": "unpaid", "final_invoice": "uncollectible"},
        {"final_action": "past_due"},
        {"final_action": "pause"},
    ),
    ids=lambda final: final["final_action"],
)
async def test_late_payday_lets_the_member_back_in_whatever_stripe_did(world, member, final):
    world.stripe.switches = replace(world.stripe.switches, **final)
    member.card.declines()
    await world.pass_to_renewal(plus=days(16))
    member.card.works()

    await world.pass_time(days(6))
    await member.opens_latest_invite()
    assert member in world.channel
    assert len(member.payments) == 2

    await world.pass_time(days(15))
    assert len(member.payments) == 2
    await world.pass_time(days(10))
    assert len(member.payments) == 3


async def test_two_open_invoices_make_one_debt(world, creator, buyer):
    await creator.connects(world.channel)
    await buyer.joins(await creator.sells("Chess Lab", interval="Weekly"))
    world.stripe.switches.final_action = "past_due"
    buyer.card.declines()
    await world.pass_to_renewal()
    await world.stop()
    await world.pass_time(days(8))
    assert [invoice["status"] for invoice in buyer.at_stripe("invoice")] == ["paid", "open", "open"]

    await world.start()
    assert buyer in world.channel
    await buyer.replaces_card()

    assert [invoice["status"] for invoice in buyer.at_stripe("invoice")][:3] == ["paid", "void", "paid"]
    assert len(buyer.payments) == 2
