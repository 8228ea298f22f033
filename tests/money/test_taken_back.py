"""Refunds and disputes."""

import pytest

from sandbox.world import PageRefused, days
from tests.members.members_acts import gives_time
from tests.money.test_plans import buys, changes_plan, lifetime_page, paid
from tests.selling.selling_steps import adds_plan

thorough = pytest.mark.thorough


def first_invoice(member):
    return member.at_stripe("invoice")[0]["id"]


async def test_full_refund_of_the_current_period_ends_the_membership_at_once(world, member, link):
    await world.pass_time(days(3))

    world.stripe.dashboard.refund(first_invoice(member))
    await world.settle()

    assert member not in world.channel
    assert member.subscription["status"] == "canceled"
    assert member.told("your payment was refunded")

    await member.joins(link)
    await world.pass_time(days(32))
    assert member in world.channel
    assert paid(member) == [0, 900, 900]


@thorough
async def test_partial_refund_and_refund_of_a_past_period_change_nothing(world, member):
    world.stripe.dashboard.refund(first_invoice(member), amount=400)
    await world.pass_time(days(33))
    world.stripe.dashboard.refund(first_invoice(member))
    await world.pass_time(days(33))

    assert member in world.channel
    assert paid(member) == [0, 900, 900]


@thorough
async def test_refund_is_found_without_its_webhook(world, member):
    world.stripe.webhooks.drop = True
    world.stripe.dashboard.refund(first_invoice(member))

    await world.pass_time(days(0.1))

    assert member not in world.channel


@thorough
async def test_neither_a_change_of_plan_nor_a_gift_keeps_refunded_time_alive(world, creator, member):
    await adds_plan(creator, "€90", "Yearly")
    await changes_plan(member, "€90")
    await gives_time(creator, member, "2 days")
    await world.pass_time(days(5))

    world.stripe.dashboard.refund(first_invoice(member))
    await world.settle()

    assert member not in world.channel
    assert member.subscription["status"] == "canceled"


@thorough
@pytest.mark.parametrize(("days_later", "inside"), [(3, True), (5, False)])
async def test_gift_does_not_wait_for_another_that_a_refund_has_moved_up(world, creator, member, days_later, inside):
    await gives_time(creator, member, "4 days")
    await world.pass_time(days(10))
    await gives_time(creator, member, "4 days")
    await world.pass_time(days(days_later))

    world.stripe.dashboard.refund(first_invoice(member))
    await world.settle()

    assert (member in world.channel) == inside


@thorough
async def test_refunded_lifetime_leaves_the_month_that_was_paid_for(world, creator, member):
    await adds_plan(creator, "€200", "Lifetime")
    await (await lifetime_page(member)).pay(member.card.number)
    await world.pass_time(days(1))

    world.stripe.dashboard.refund(member.invoice["id"])
    await world.pass_time(days(29))
    assert member in world.channel
    await world.pass_time(days(2))

    assert member not in world.channel
    assert paid(member) == [900, 0]


@thorough
async def test_refunded_pass_ends(world, creator, buyer, link):
    await adds_plan(creator, "€5", "Pass", "10")
    await buys(buyer, link, "10 days")

    world.stripe.dashboard.refund(buyer.invoice["id"])
    await world.settle()

    assert buyer not in world.channel


async def test_dispute_stops_charges_and_removes_only_when_it_is_lost(world, creator, member):
    dispute = world.stripe.bank.dispute(member.payments[0]["id"])
    await world.pass_time(days(5))
    assert member in world.channel
    assert member.subscription["cancel_at_period_end"]
    assert len(await creator.open_alerts()) == 1

    world.stripe.bank.decide(dispute, won=False)
    await world.settle()

    assert member not in world.channel
    assert member.subscription["status"] == "canceled"
    assert await creator.open_alerts() == []


@pytest.mark.thorough
@pytest.mark.parametrize(("repaid", "status"), [(True, "canceled"), (False, "active")])
async def test_prevented_dispute_ends_the_membership_only_if_the_money_went_back(world, member, repaid, status):
    world.stripe.bank.prevent_dispute(member.payments[0]["id"], repaid=repaid)
    await world.pass_time(days(1))

    assert (member in world.channel, member.subscription["status"]) == (not repaid, status)


@thorough
async def test_after_a_dispute_is_won_only_the_member_can_restart_the_charges(world, member):
    dispute = world.stripe.bank.dispute(member.payments[0]["id"])
    await world.pass_time(days(5))
    await member.says("/status")
    assert "Keep my membership" not in member.buttons

    world.stripe.bank.decide(dispute, won=True)
    await world.pass_time(days(1))
    assert member.subscription["cancel_at_period_end"]
    await member.says("/status")
    await member.presses("Keep my membership")
    await world.pass_time(days(30))

    assert paid(member) == [900, 900]


@thorough
async def test_dispute_during_grace_ends_the_retries_and_closes_the_checkout(world, member, link):
    member.card.declines()
    await world.pass_to_renewal()
    dispute = world.stripe.bank.dispute(member.payments[0]["id"])
    world.stripe.dashboard.contest(dispute)
    member.card.works()

    await world.pass_time(days(20))

    assert paid(member) == [900]
    with pytest.raises(PageRefused, match="disputed"):
        await member.opens_checkout(link)


@pytest.mark.parametrize("marks_the_charge", [False, pytest.param(True, marks=thorough)])
async def test_inquiry_alerts_and_changes_nothing(world, creator, member, marks_the_charge):
    world.stripe.switches.inquiry_marks_charge_disputed = marks_the_charge
    world.stripe.bank.dispute(member.payments[0]["id"], inquiry=True)

    await world.pass_time(days(32))

    assert len(await creator.open_alerts()) == 1
    assert member in world.channel
    assert paid(member) == [900, 900]
