"""Where refunds, gifts, debits, codes and restores meet."""

import re

import pytest

from billing.ports import Account
from billing.rules.actions import Outcome, Refund
from billing.stripe.client import connected
from billing.stripe.collector import StripeCollector
from sandbox.world import days, hours
from tests.dashboard import subscribes_again
from tests.members.members_acts import bars, cancels, claims, gift_link, gives_time, records_outside, refunds
from tests.money.test_given import in_days
from tests.money.test_plans import buys, changes_plan, paid
from tests.operations.test_after_a_restore import back_up, lift, restore
from tests.selling.selling_steps import adds_plan, makes_code, opens_offer, sees

pytestmark = pytest.mark.thorough

IBAN = "DE89370400440532013000"


async def pays_by_debit(creator, buyer, link, admitted="once it clears"):
    await opens_offer(creator)
    await creator.takes_debits(admitted)
    await (await buyer.opens_checkout(link)).pay(IBAN)


async def stays_longer(buyer):
    await buyer.says("/status")
    return await buyer.opens_page("Stay longer")


async def test_duplicate_that_the_creator_refunds_by_hand_leaves_the_genuine_subscription(world, member):
    await world.pass_time(days(1))
    await world.stop()
    second = subscribes_again(member)
    world.stripe.dashboard.refund(member.invoice["id"])
    world.stripe.dashboard.cancel(second)

    await world.start()
    await world.pass_time(days(1))

    assert member.at_stripe("subscription")[0]["status"] == "active"
    assert member in world.channel


async def test_duplicate_that_was_marked_paid_by_hand_is_cancelled_and_not_called_refunded(world, member):
    await world.pass_time(days(1))
    subscribes_again(member, "4000000000000341")
    world.stripe.dashboard.mark_paid(member.invoice["id"])
    await world.pass_time(days(1))

    assert [each["status"] == "canceled" for each in member.at_stripe("subscription")] == [False, True]
    assert (member.told("refunded"), member in world.channel) == ([], True)


async def test_refund_of_an_invoice_that_stripe_took_no_money_for_is_refused(world, member):
    member.card.declines()
    await world.pass_to_renewal()
    world.stripe.dashboard.mark_paid(member.invoice["id"])
    account, refund = Account(member.invoice["customer"], "", {}), Refund(member.invoice["id"])

    async with connected(world.stripe.secret_key, world.stripe.url) as client:
        assert await StripeCollector(client).perform(account, refund, "key") is Outcome.REFUSED


async def test_outside_payment_outlives_the_refund_of_the_card_payment_before_it(world, creator, member):
    await world.pass_time(hours(2))
    await records_outside(creator, member, in_days(world, 36))

    world.stripe.dashboard.refund(member.at_stripe("invoice")[0]["id"])
    await world.pass_time(days(20))

    assert member in world.channel


async def test_refund_of_the_first_of_two_passes_brings_the_subscription_behind_them_forward(
    world, creator, buyer, link
):
    await adds_plan(creator, "€5", "Pass", "20")
    await buys(buyer, link, "20 days")
    page = await stays_longer(buyer)
    page.scene = await page.ask("look", plan=re.search(r'value="(\d+)"[^>]*>€5', page.scene["summary"])[1])
    await page.pay(buyer.card.number)
    await (await stays_longer(buyer)).pay(buyer.card.number)

    world.stripe.dashboard.refund(buyer.at_stripe("invoice")[0]["id"])
    await world.pass_time(days(19))
    assert paid(buyer) == [0, 500]
    await world.pass_time(days(2))

    assert (buyer in world.channel, paid(buyer)) == (True, [0, 500, 900])


async def test_change_of_plan_during_an_inquiry_does_not_outlive_the_lost_dispute(world, creator, member):
    await adds_plan(creator, "€90", "Yearly")
    dispute = world.stripe.bank.dispute(member.payments[0]["id"], inquiry=True)
    await world.pass_time(days(1))
    await changes_plan(member, "€90")

    world.stripe.bank.escalate(dispute)
    world.stripe.bank.decide(dispute, won=False)
    await world.settle()

    assert member not in world.channel


async def test_refund_that_fails_is_reported_and_its_period_counts_again(world, creator, member):
    refund = world.stripe.dashboard.refund(member.invoice["id"])
    await world.pass_time(days(2))

    world.stripe.bank.fail_refund(refund)
    await world.settle()
    await member.opens_latest_invite()
    assert creator.told("did not reach them")
    assert member in world.channel

    await refunds(creator, member)
    assert (paid(member), await creator.open_alerts()) == ([0], [])


async def test_gift_is_not_spent_on_days_that_a_debit_then_pays_for(world, creator, buyer, link):
    await pays_by_debit(creator, buyer, link)
    await world.pass_time(days(6))
    await world.pass_to_renewal(plus=days(1))
    renews_at = buyer.subscription["items"]["data"][0]["current_period_end"]

    await gives_time(creator, buyer, "14 days")
    await world.pass_time(days(8))

    assert buyer.subscription["items"]["data"][0]["current_period_end"] == renews_at + days(14).total_seconds()


async def test_time_given_in_a_cancelled_grace_is_added_to_it(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal(plus=hours(2))
    await member.cancels()

    await gives_time(creator, member, "2 days")
    await world.pass_time(days(3))

    assert member in world.channel


@pytest.mark.parametrize("barred", [True, False])
async def test_debit_that_clears_after_the_creator_ended_the_membership_is_refunded(
    world, creator, buyer, link, barred
):
    await pays_by_debit(creator, buyer, link, "at once")
    await buyer.opens_latest_invite()

    await (bars(creator, buyer) if barred else cancels(creator, buyer, at_once=True))
    assert buyer not in world.channel
    await world.pass_time(days(40))

    assert (buyer in world.channel, paid(buyer)) == (False, [0])


@pytest.mark.parametrize("stop", ["outside", "bar", "cancel"])
async def test_unwanted_subscription_does_not_renew_while_its_first_debit_clears(world, creator, buyer, stop):
    world.stripe.switches.debit_days = 9
    await creator.connects(world.channel)
    await pays_by_debit(creator, buyer, await creator.sells("Chess Lab", interval="Weekly"))

    match stop:
        case "outside":
            await records_outside(creator, buyer, in_days(world, 8))
        case "bar":
            await bars(creator, buyer)
        case "cancel":
            await buyer.cancels()
    await world.pass_time(days(20))

    assert (len(buyer.at_stripe("charge")), buyer.subscription["status"]) == (1, "canceled")
    assert paid(buyer) == [900 if stop == "cancel" else 0]
    assert bool(buyer.told("Here is your way")) == (stop != "bar")


async def test_outside_member_who_has_ended_can_return_by_debit(world, creator, buyer, link):
    await buyer.says("/start")
    await records_outside(creator, buyer, in_days(world, 5))
    await world.pass_time(days(40))

    await pays_by_debit(creator, buyer, link, "at once")
    await world.pass_time(days(7))

    assert (buyer.subscription["status"], paid(buyer)) == ("active", [900])


async def test_member_cannot_undo_the_creators_cancellation(world, creator, member):
    await member.cancels()
    keep = member.last.buttons[-1][0]
    assert keep["text"] == "Keep my membership"
    await member.presses("Keep my")

    await cancels(creator, member, at_once=False)
    member.user.press_data(keep["callback_data"])
    await world.settle()

    assert member.subscription["cancel_at_period_end"]


@pytest.mark.parametrize(("duration", "first_payment"), [("For ever", 450), ("First payment", 900)])
async def test_code_for_someone_who_holds_time_works_or_says_why_not(
    world, creator, buyer, link, duration, first_payment
):
    await makes_code(creator, "HALF", "50%", duration)
    await claims(buyer, await gift_link(creator, "5 days"))
    page = await stays_longer(buyer)

    page.scene = await page.ask("look", code="HALF")
    assert ("you have time left" in page.text) is (first_payment == 900)
    await page.pay(buyer.card.number)
    await world.pass_time(days(6))

    assert paid(buyer) == [first_payment]


async def test_last_use_of_a_code_is_kept_while_a_debit_clears(world, creator, buyer, link):
    coded = await makes_code(creator, "ONE", "50%", "For ever", limit="1")
    await pays_by_debit(creator, buyer, coded)
    await world.pass_time(hours(3))

    fay = world.add_buyer("Fay")
    await fay.buys(coded)
    await world.pass_time(days(6))

    assert (paid(buyer), paid(fay)) == ([450], [900])


async def test_code_is_used_by_a_renewal_that_clears_after_the_first_debit_failed(world, creator, buyer):
    world.stripe.switches.debit_days = 9
    await creator.connects(world.channel)
    await creator.sells("Chess Lab", interval="Weekly")
    coded = await makes_code(creator, "ONE", "50%", "For ever", limit="1")
    await pays_by_debit(creator, buyer, coded, "at once")
    world.stripe.bank.set(IBAN, "insufficient_funds")
    await world.pass_time(days(10))
    world.stripe.bank.set(IBAN, None)

    fay = world.add_buyer("Fay")
    await fay.buys(coded)
    await world.pass_time(days(6.5))

    assert (paid(buyer), paid(fay)) == ([450], [900])
    assert "reached its limit" in await sees(world.add_buyer("Gus"), coded)


async def test_card_form_left_open_does_not_outlast_its_hold_on_a_code(world, creator, buyer, link):
    coded = await makes_code(creator, "ONE", "100%", limit="1")
    page = await buyer.opens_checkout(coded)
    step = (await page.begin())["step"]
    await world.pass_time(hours(3))
    fay = world.add_buyer("Fay")
    await fay.buys(coded)

    page.confirm(step, buyer.card.number)
    await world.settle()

    assert (len(fay.at_stripe("subscription")), buyer.at_stripe("subscription")) == (1, [])


@pytest.mark.parametrize("backed_up_after_cancelling", [False, True])
async def test_restore_does_not_take_a_later_purchase_for_a_mistake(
    world, creator, member, link, backed_up_after_cancelling
):
    await world.pass_time(days(1))
    file = await back_up(world)
    await cancels(creator, member, at_once=True)
    await world.pass_time(hours(1))
    file = await back_up(world) if backed_up_after_cancelling else file
    await world.pass_time(hours(2))
    await member.joins(link)

    await restore(world, file)
    await world.pass_time(hours(2))

    assert (member.subscription["status"], paid(member)) == ("active", [900, 900])


async def test_restore_finds_a_trial_and_a_price_that_came_after_the_backup(world, creator, buyer, link):
    file = await back_up(world)
    await adds_plan(creator, "€12", "Monthly")
    await opens_offer(creator, "Free trial")
    await creator.presses("7 days")
    await buyer.joins(link)

    await restore(world, file)
    await lift(creator)
    await world.pass_time(days(5))

    assert "trial" in buyer.last.text
    assert "€12.00" in buyer.last.text
