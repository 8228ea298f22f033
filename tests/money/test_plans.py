"""Passes, lifetimes, trials and changes of plan, from the payment to the door."""

import re

import pytest

from sandbox.world import PageRefused, days, hours
from tests.selling.selling_steps import adds_plan, makes_code, opens_offer

thorough = pytest.mark.thorough


def paid(buyer):
    return [payment["amount"] - payment["amount_refunded"] for payment in buyer.payments]


async def buys(buyer, link, plan):
    await buyer.opens(link)
    assert await (await buyer.opens_page(plan)).pay(buyer.card.number)
    await buyer.opens_latest_invite()


async def changes_plan(member, plan):
    await member.says("/status")
    for label in ("Change plan", plan, "Yes, change"):
        await member.presses(label)


async def lifetime_page(member):
    await member.says("/status")
    await member.presses("Change plan")
    return await member.opens_page("for life")


@pytest.fixture
async def trial(creator, link):
    await opens_offer(creator, "Free trial")
    await creator.presses("7 days")


async def test_pass_ends_on_its_date_after_a_reminder(world, creator, buyer, link):
    await adds_plan(creator, "€5", "Pass", "10")
    await buys(buyer, link, "10 days")

    await world.pass_time(days(9.9))
    assert buyer in world.channel
    assert buyer.told("ends on")
    await world.pass_time(days(0.2))

    assert buyer not in world.channel
    assert buyer.told("its time is up")
    assert paid(buyer) == [500]


@thorough
async def test_second_pass_begins_when_the_first_ends(world, creator, buyer, link):
    await adds_plan(creator, "€5", "Pass", "10")
    await buys(buyer, link, "10 days")
    await world.pass_time(days(9))

    page = await buyer.opens_page("Stay longer")
    pass_id = re.search(r'value="(\d+)"[^>]*>€5', page.scene["summary"])[1]
    page.scene = await page.ask("look", plan=pass_id)
    assert await page.pay(buyer.card.number)

    await world.pass_time(days(10.9))
    assert buyer in world.channel
    await world.pass_time(days(0.2))
    assert buyer not in world.channel


@thorough
async def test_pass_holder_who_subscribes_is_first_charged_when_it_ends(world, creator, buyer, link):
    await adds_plan(creator, "€5", "Pass", "10")
    await buys(buyer, link, "10 days")
    await buyer.says("/status")

    assert await (await buyer.opens_page("Stay longer")).pay(buyer.card.number)
    await world.pass_time(days(9.9))
    assert paid(buyer) == [500]
    await world.pass_time(days(1))

    assert paid(buyer) == [500, 900]
    assert buyer in world.channel


@thorough
async def test_second_tab_does_not_buy_a_second_pass(world, creator, buyer, link):
    await adds_plan(creator, "€5", "Pass", "10")
    await buyer.opens(link)
    first, second = [await buyer.opens_page("10 days") for _ in range(2)]
    await first.pay(buyer.card.number)

    with pytest.raises(PageRefused, match="terms_changed"):
        await second.pay(buyer.card.number)
    assert paid(buyer) == [500]


@thorough
async def test_abandoned_checkout_for_a_pass_is_voided(world, creator, buyer, link):
    await adds_plan(creator, "€5", "Pass", "10")
    await buyer.opens(link)
    await (await buyer.opens_page("10 days")).begin()

    await world.pass_time(hours(3))

    assert buyer.invoice["status"] == "void"


async def test_buying_lifetime_cancels_the_subscription_but_only_once_it_is_paid(world, creator, member):
    await adds_plan(creator, "€200", "Lifetime")
    page = await lifetime_page(member)
    await page.begin()
    assert member.subscription["status"] == "active"

    assert await page.pay(member.card.number)
    await world.pass_time(days(70))

    assert member.subscription["status"] == "canceled"
    assert paid(member) == [900, 20000]
    assert member in world.channel
    assert "yours for good" in await member.says("/status")


@thorough
async def test_renewal_charged_before_we_heard_of_a_lifetime_is_refunded(world, creator, member):
    await adds_plan(creator, "€200", "Lifetime")
    await world.pass_time(days(30))
    page = await lifetime_page(member)
    step = (await page.begin())["step"]
    await world.stop()
    page.confirm(step, member.card.number)
    await world.pass_time(days(2))

    await world.start()

    assert paid(member) == [900, 20000, 0]
    assert member.subscription["status"] == "canceled"


@pytest.mark.parametrize("bills_now", [False, pytest.param(True, marks=thorough)])
async def test_change_of_plan_takes_effect_at_the_next_renewal(world, creator, member, bills_now):
    world.stripe.switches.interval_change_bills_now = bills_now
    await adds_plan(creator, "€90", "Yearly")
    await world.pass_time(days(10))

    await changes_plan(member, "€90")
    await world.pass_time(days(20.9))
    assert paid(member) == [900]
    assert not member.told("trial")
    await world.pass_time(days(45))

    assert paid(member) == [900, 9000]


@thorough
async def test_change_of_plan_can_be_undone_at_a_price_that_has_left_sale(world, creator, member):
    await adds_plan(creator, "€90", "Yearly")
    await adds_plan(creator, "€12", "Monthly")
    await changes_plan(member, "€90")

    await changes_plan(member, "€9.00")
    await world.pass_time(days(32))

    assert paid(member) == [900, 900]


async def test_trial_needs_a_card_and_reminds_before_the_first_charge(world, buyer, link, trial):
    page = await buyer.opens_checkout(link)
    await page.begin()
    await world.pass_time(hours(1))
    assert not buyer.told("Here is your way")

    assert await page.pay(buyer.card.number)
    await buyer.opens_latest_invite()
    await world.pass_time(days(6.9))
    assert buyer in world.channel
    assert buyer.told("free trial of Chess Lab ends")
    assert paid(buyer) == []
    await world.pass_time(days(1))

    assert paid(buyer) == [900]
    assert "active" in await buyer.says("/status")


@thorough
async def test_a_person_has_one_trial(world, buyer, link, trial):
    await buyer.joins(link)
    await buyer.cancels()
    await world.pass_time(days(8))
    assert (buyer in world.channel, paid(buyer)) == (False, [])

    await buyer.joins(link)

    assert paid(buyer) == [900]


async def test_a_card_has_one_trial(world, buyer, link, trial):
    await buyer.joins(link)
    friend = world.add_buyer("Fay")

    page = await friend.opens_checkout(link)
    await page.pay(buyer.card.number)

    assert "already had a free trial" in page.text
    assert (friend.at_stripe("subscription"), friend.told("Here is your way")) == ([], [])
    assert await page.pay(buyer.card.number)
    assert paid(friend) == [900]


@thorough
async def test_trial_starts_for_someone_who_closed_the_page(world, buyer, link, trial):
    page = await buyer.opens_checkout(link)
    page.confirm((await page.begin())["step"], buyer.card.number)

    await world.settle()

    assert buyer.told("Your free trial")


@thorough
async def test_failed_first_charge_after_a_trial_is_warned_of(world, buyer, link, trial):
    await buyer.joins(link)
    buyer.card.declines()

    await world.pass_time(days(15))

    assert buyer.told("Last reminder")
    assert buyer not in world.channel


@thorough
async def test_code_that_died_while_the_page_was_open_charges_nothing(world, creator, buyer, link):
    coded = await makes_code(creator, "HALF", "50%", limit="1")
    page = await buyer.opens_checkout(coded)
    await world.add_buyer("Fay").buys(coded)

    with pytest.raises(PageRefused, match="terms_changed"):
        await page.pay(buyer.card.number)
    assert paid(buyer) == []
