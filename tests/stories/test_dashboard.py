"""What the creator does in Stripe's Dashboard has the same effect as what is done here."""

import pytest

from sandbox.world import Card, days
from tests.dashboard import subscribes_again


async def test_cancelling_at_once_leaves_the_paid_time(world, member):
    world.stripe.dashboard.cancel(member.subscription["id"])

    await world.pass_time(days(30.9))
    assert member in world.channel
    assert member.told("is cancelled")
    await world.pass_time(days(0.2))
    assert member not in world.channel


async def test_member_cancelled_there_can_renew_without_paying_twice_for_a_day(world, member):
    world.stripe.dashboard.cancel(member.subscription["id"])
    await world.pass_time(days(1))

    page = await member.opens_page("Subscribe again")
    assert "Nothing is charged today" in page.text
    assert await page.pay(member.card.number)
    assert len(member.payments) == 1

    await world.pass_time(days(31))
    assert len(member.payments) == 2
    assert member in world.channel


async def test_cancelling_with_a_renewal_unpaid_ends_our_retries(world, member):
    member.card.declines()
    await world.pass_to_renewal()
    world.stripe.dashboard.cancel(member.subscription["id"])
    member.card.works()

    await world.pass_time(days(7.1))

    assert member.invoice["status"] == "void"
    assert len(member.payments) == 1
    assert member not in world.channel


async def test_second_subscription_is_cancelled_and_refunded(world, member):
    subscribes_again(member)

    await world.pass_time(days(1))

    assert [each["status"] for each in member.at_stripe("subscription")] == ["active", "canceled"]
    assert [payment["amount_refunded"] for payment in member.payments] == [0, 900]
    assert member.told("I have refunded")


async def test_other_products_in_the_account_are_never_touched(world, link):
    made = len(world.stripe.requests)
    world.stripe.dashboard.sell_something_else()
    world.stripe.bank.set("4000056655665556", "insufficient_funds")

    await world.pass_time(days(50))

    assert {request.path for request in world.stripe.requests[made:]} == {"/v1/events"}


@pytest.mark.thorough
async def test_late_payment_of_a_subscription_that_was_replaced_is_refunded(world, member):
    member.card.is_slow()
    await world.pass_to_renewal()
    subscribes_again(member, Card(world).number)
    await world.pass_time(days(1))

    world.stripe.bank.settle(succeeds=True)
    await world.pass_time(days(1))

    assert [each["status"] for each in member.at_stripe("subscription")] == ["canceled", "active"]
    assert [payment["amount_refunded"] for payment in member.payments] == [0, 900, 0]
    assert member in world.channel


@pytest.mark.thorough
async def test_subscription_made_there_for_days_already_paid_is_undone(world, member):
    world.stripe.dashboard.cancel(member.subscription["id"])
    await world.pass_time(days(10))

    subscribes_again(member)
    await world.pass_time(days(20))

    assert [each["status"] for each in member.at_stripe("subscription")] == ["canceled", "canceled"]
    assert [payment["amount_refunded"] for payment in member.payments] == [0, 900]
    assert member in world.channel
