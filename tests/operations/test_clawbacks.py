"""Refunds and disputes whose events never reached us."""

import pytest

from sandbox.world import days, hours
from tests.money.test_plans import buys
from tests.operations.test_after_a_restore import back_up, lift, restore
from tests.operations.test_audit import audit
from tests.selling.selling_steps import adds_plan

thorough = pytest.mark.thorough


def refund(world, buyer):
    world.stripe.dashboard.refund(buyer.invoice["id"])


def partial_refund(world, buyer):
    world.stripe.dashboard.refund(buyer.invoice["id"], 100)


def dispute(world, buyer):
    world.stripe.bank.dispute(buyer.payments[0]["id"])


def inquiry(world, buyer):
    world.stripe.switches.inquiry_marks_charge_disputed = False
    world.stripe.bank.dispute(buyer.payments[0]["id"], inquiry=True)


@pytest.fixture
async def for_life(creator, buyer, link):
    """No renewal will ever make us look at them."""
    await adds_plan(creator, "€200", "Lifetime")
    await buys(buyer, link, "€200")
    return buyer


async def is_down_for_weeks_after(world, clawback, buyer):
    await world.stop()
    world.stripe.webhooks.drop = True
    clawback(world, buyer)
    await world.pass_time(days(46))


@pytest.mark.parametrize(
    "clawback", [refund, *(pytest.param(each, marks=thorough) for each in (partial_refund, dispute, inquiry))]
)
async def test_audit_finds_it_and_takes_it_in_only_on_request(world, member, clawback):
    world.stripe.webhooks.drop = True
    clawback(world, member)

    assert ("record_differs", "Ben") in (await audit(world))[0]
    await world.settle()
    assert member in world.channel

    left, report = await audit(world, fix=True)
    assert (left, report.fixed[0].problem) == ([], "record_differs")
    assert (member in world.channel) is (clawback is not refund)


@thorough
@pytest.mark.parametrize("clawback", [refund, dispute])
async def test_it_is_found_after_a_downtime_that_outlasts_the_events(world, for_life, clawback):
    await is_down_for_weeks_after(world, clawback, for_life)
    world.stripe.faults.add("GET", "/v1/disputes")

    await world.start()
    await world.pass_time(hours(1))

    assert for_life not in world.channel


@thorough
async def test_it_is_found_after_restoring_an_old_backup(world, creator, for_life):
    file = await back_up(world)
    await is_down_for_weeks_after(world, refund, for_life)

    await restore(world, file)
    assert for_life in world.channel
    await lift(creator)

    assert for_life not in world.channel


@thorough
async def test_inquiry_about_a_newcomer_is_found_after_a_restore(world, creator, buyer, link):
    file = await back_up(world)
    await buyer.joins(link)
    await world.stop()
    world.stripe.webhooks.drop = True
    inquiry(world, buyer)
    world.stripe.faults.add("GET", "/v1/subscriptions")  # So the event is read before they are found.

    await restore(world, file)
    await world.pass_time(hours(1))

    assert creator.told("inquiry")
