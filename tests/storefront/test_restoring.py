"""A web purchase, across a restore."""

import pytest

from sandbox.world import days, hours
from tests.operations.test_after_a_restore import back_up, lift, restore
from tests.storefront.steps import kept, running

pytestmark = pytest.mark.thorough


async def test_claim_link_is_replaced(world, ann, buyer, bought):
    old = ann.claim_link

    await restore(world, await back_up(world))

    await buyer.opens(old)
    assert "used or replaced" in buyer.last.text
    await ann.claims_as(buyer)
    assert buyer.told("Here is your way")
    assert not ann.subscription["cancel_at_period_end"]


@pytest.mark.parametrize("cancelled", [False, True])
async def test_claim_since_the_backup_is_found_in_stripe(world, creator, ann, buyer, bought, cancelled):
    file = await back_up(world)
    await ann.claims_as(buyer)
    await buyer.opens_latest_invite()
    if cancelled:
        await buyer.cancels()

    await restore(world, file)
    await lift(creator)
    await world.pass_time(days(32))

    assert len(ann.emails) == 1
    assert (kept(ann), buyer in world.channel) == (([900], False) if cancelled else ([900, 900], True))


async def test_purchase_since_the_backup_is_found_and_can_be_claimed(world, ann, buyer, shop):
    file = await back_up(world)
    await ann.buys(shop)
    old = ann.claim_link

    await restore(world, file)

    assert ann.claim_link != old
    await ann.claims_as(buyer)
    await buyer.opens_latest_invite()
    assert buyer in world.channel


async def test_takeover_since_the_backup_is_made_again(world, creator, member, ann, shop):
    member.card.declines()
    await world.pass_to_renewal()
    file = await back_up(world)
    await world.pass_time(hours(1))
    await ann.joins(shop, member)

    await restore(world, file)
    await lift(creator)
    await world.pass_time(days(32))

    assert (kept(ann), running(world), member in world.channel) == ([900, 900], [ann.subscription], True)


async def test_claim_since_the_backup_stands_though_its_renewal_has_failed(world, creator, ann, buyer, bought):
    file = await back_up(world)
    await ann.claims_as(buyer)
    await buyer.opens_latest_invite()
    ann.card.declines()
    await world.pass_time(days(32))

    await restore(world, file)
    await lift(creator)
    assert buyer in world.channel
    await world.pass_time(days(45))

    assert (kept(ann), running(world), buyer in world.channel) == ([900], [], False)


async def test_purchase_that_was_claimed_and_used_since_the_backup_is_not_refunded(world, creator, ann, buyer, bought):
    file = await back_up(world)
    await ann.claims_as(buyer)
    await buyer.opens_latest_invite()
    await buyer.cancels()
    await world.pass_time(days(32))

    await restore(world, file)
    await lift(creator)
    await world.pass_time(days(1))
    assert (kept(ann), buyer in world.channel) == ([900], False)
