"""The creator deletes a member's customer in Stripe's Dashboard."""

import pytest

from sandbox.world import Card, days
from tests.cases import quick_and_thorough
from tests.dashboard import subscribes_again
from tests.members.test_account import erases
from tests.money.test_plans import buys
from tests.moving.adopting_steps import club_fixture, gets_in  # noqa: F401
from tests.operations.test_audit import audit
from tests.selling.selling_steps import adds_plan


@pytest.fixture(autouse=True, params=quick_and_thorough(True, False), ids=["listed", "unlisted"])
def _whether_its_invoices_are_still_listed(request, world):
    world.stripe.switches.deleted_customers_have_lists = request.param


async def deletes_customer(world):
    world.stripe.dashboard.delete_customer(world.stripe.all("customer")[-1]["id"])
    await world.settle()


async def test_member_keeps_the_paid_time_and_can_subscribe_again(world, creator, member, link):
    await deletes_customer(world)
    await world.pass_time(days(30))
    assert member in world.channel
    await world.pass_time(days(2))
    assert member not in world.channel

    await member.joins(link)

    assert (member in world.channel, len(member.payments)) == (True, 2)
    assert await creator.open_alerts() == []


@pytest.mark.thorough
class TestCorners:
    async def test_new_subscription_first_charges_when_the_paid_time_ends(self, world, member, link):
        await deletes_customer(world)
        await world.pass_time(days(10))

        assert await member.buys(link)

        await world.pass_time(days(20))
        assert len(member.payments) == 1
        await world.pass_time(days(2))
        assert (member in world.channel, len(member.payments)) == (True, 2)
        assert (await audit(world))[0] == []

    @pytest.mark.parametrize("retry_days", [(), (3, 5)])
    async def test_member_with_a_renewal_unpaid_can_pay(self, world, creator, member, retry_days):
        world.stripe.switches.retry_days = retry_days
        member.card.declines()
        await world.pass_to_renewal(plus=days(1))
        await deletes_customer(world)

        assert await member.replaces_card()

        await world.pass_time(days(20))
        assert (member in world.channel, len(member.payments)) == (True, 2)
        assert await creator.open_alerts() == []

    @pytest.mark.parametrize("plan", ["€9", "€200"])
    async def test_checkout_that_was_left_open_is_made_again(self, world, creator, buyer, link, plan):
        await adds_plan(creator, "€200", "Lifetime")
        await buyer.opens(link)
        page = await buyer.opens_page(plan)
        await page.begin()
        await deletes_customer(world)

        assert await page.pay(Card(world).number)

        await buyer.opens_latest_invite()
        assert (buyer in world.channel, len(buyer.payments)) == (True, 1)

    async def test_duplicate_that_was_refunded_long_ago_takes_no_time_away(self, world, member):
        subscribes_again(member)
        await world.pass_time(days(1))
        assert len(world.stripe.all("refund")) == 1

        await deletes_customer(world)
        await world.pass_time(days(25))

        assert member in world.channel

    async def test_lifetime_stands(self, world, creator, buyer, link):
        await adds_plan(creator, "€200", "Lifetime")
        await buys(buyer, link, "€200")
        await buyer.opens_latest_invite()
        await deletes_customer(world)

        await buyer.opens(link)
        await world.pass_time(days(400))

        assert buyer in world.channel
        assert (await audit(world))[0] == []

    async def test_adopted_member_can_subscribe_again(self, world, buyer, link, club):
        club.sells(buyer)
        await club.adopts()
        await gets_in(buyer)
        await club.turns_on()
        await deletes_customer(world)
        await world.pass_time(days(25))
        assert buyer not in world.channel

        await buyer.joins(link)

        await world.pass_time(days(35))
        assert (buyer in world.channel, len(buyer.payments)) == (True, 2)

    async def test_member_can_still_be_erased(self, world, member):
        await deletes_customer(world)
        await world.pass_time(days(32))

        await erases(member)

        assert "erased" in member.last.text
