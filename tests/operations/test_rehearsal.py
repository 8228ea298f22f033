import re
from dataclasses import replace
from datetime import timedelta

import pytest

from billing.records.models import Installation, Shift
from sandbox.stripe.model.resources import WebhookEndpoint
from sandbox.world import days, hours

thorough = pytest.mark.thorough
GOOD = "4242424242424242"


def reports(creator):
    """Such as "✅1 ❌2"."""
    found = (re.match(r"(.) Step (\d)", message.text) for message in creator.user.received)
    return " ".join(each[1] + each[2] for each in found if each)


async def until(creator, words, *, within=timedelta(minutes=3), stride=timedelta(seconds=2)):
    """Let real time pass until the owner is newly told this."""
    world, seen = creator.world, len(creator.told(words))
    deadline = world.clock.now() + within
    while len(creator.told(words)) == seen:
        assert world.clock.now() < deadline, creator.last.text
        await world.pass_time(stride)
    return creator.told(words)[-1].text


async def rehearsal_link(creator):
    await creator.says("/rehearse")
    await creator.presses("Rehearse Chess Lab")
    return (await creator.presses("Copy the link")).copied


async def enters(creator, buyer):
    assert await (await buyer.opens_checkout(await rehearsal_link(creator))).pay(GOOD)
    await buyer.opens_latest_invite()
    assert buyer in creator.world.channel


async def returns(creator, buyer, button="Use another card"):
    assert creator.world.channel.status(buyer.user) == "kicked"
    assert await (await buyer.opens_page(button)).pay(GOOD)
    await buyer.opens_latest_invite()
    assert buyer in creator.world.channel
    return await until(creator, "The rehearsal ")


async def stops(creator):
    await creator.presses("Stop the rehearsal")


def is_cleared_up(world, buyer):
    gone = not world.stripe.all("test_helpers.test_clock") and not buyer.at_stripe("subscription")
    return gone and world.channel.status(buyer.user) == "left"


ALL_PASSED = "✅1 ✅2 ✅3 ✅4 ✅5 ✅6 ✅7 ✅8"


@pytest.mark.parametrize(
    "policy", [None, pytest.param("Fixed", marks=thorough), pytest.param("Stripe only", marks=thorough)]
)
async def test_whole_story_takes_minutes_and_touches_nobody_else(world, creator, member):
    second, began = world.add_buyer("Second"), world.clock.now()
    stats, heard = await creator.says("/stats"), len(member.user.received)

    await enters(creator, second)
    await until(creator, "Step 6")
    assert second.declines
    assert second.told("Last")
    assert "The rehearsal passed" in await returns(creator, second)

    assert reports(creator) == ALL_PASSED
    assert world.clock.now() - began < timedelta(minutes=3)
    assert is_cleared_up(world, second)
    assert await creator.says("/stats") == stats
    assert await world.process.inside(days_with_figures()) == [began.toordinal()]
    assert (member in world.channel, len(member.payments), len(member.user.received)) == (True, 1, heard)


async def days_with_figures():
    return [shift.day for shift in await Shift.all()]


@thorough
async def test_stopped_while_banned_it_can_be_repeated_and_the_account_is_back_in_real_time(
    world, creator, buyer, link
):
    await enters(creator, buyer)
    await until(creator, "Step 6")
    await stops(creator)
    assert "stopped at step 7" in creator.last.text
    assert is_cleared_up(world, buyer)

    await enters(creator, buyer)
    await until(creator, "Step 3")
    await world.pass_time(timedelta(seconds=2))
    assert world.stripe.all("test_helpers.test_clock")[0]["status"] == "advancing"
    await stops(creator)
    await until(creator, "stopped at step 4")
    assert is_cleared_up(world, buyer)

    await buyer.joins(link)
    await world.pass_time(days(5))
    assert (buyer in world.channel, buyer.subscription["test_clock"]) == (True, None)


@thorough
async def test_it_survives_a_restart_at_every_turn(world, creator, buyer, link):
    await enters(creator, buyer)
    for _ in range(12):
        await world.stop()
        await world.pass_time(timedelta(seconds=4))
        await world.start()
    await world.pass_time(timedelta(minutes=2))

    assert "The rehearsal passed" in await returns(creator, buyer)
    assert reports(creator) == ALL_PASSED


@thorough
@pytest.mark.parametrize(("interval", "button"), [("Weekly", "Subscribe again"), ("Yearly", "Use another card")])
async def test_other_intervals(world, creator, buyer, interval, button):
    await creator.connects(world.channel)
    await creator.sells("Chess Lab", world.channel, interval=interval)
    await enters(creator, buyer)

    assert button in await until(creator, "Step 6")
    assert "The rehearsal passed" in await returns(creator, buyer, button)


@thorough
async def test_trial_longer_than_one_advance_may_go(world, creator, buyer):
    await creator.connects(world.channel)
    await creator.sells("Chess Lab", world.channel, interval="Weekly")
    await creator.presses("trial")
    await creator.presses("30 days")
    await enters(creator, buyer)

    await until(creator, "Step 6")
    assert reports(creator) == "✅1 ✅2 ✅3 ✅4 ✅5 ✅6"


@thorough
@pytest.mark.parametrize("final_action", ["cancel", "unpaid", "pause"])
@pytest.mark.parametrize("policy", ["Stripe only"])
async def test_whatever_stripe_does_after_its_last_retry(world, creator, buyer, link, final_action):
    world.stripe.switches = replace(world.stripe.switches, final_action=final_action)
    await enters(creator, buyer)
    await until(creator, "Step 6")

    assert "The rehearsal passed" in await returns(creator, buyer)


@thorough
async def test_webhook_that_never_came_fails_its_step_although_the_event_was_fetched(world, creator, buyer, link):
    await world.pass_time(timedelta(minutes=14))  # The next catch-up comes while the step waits.
    world.stripe.webhooks.drop = True
    await enters(creator, buyer)

    said = await until(creator, "❌")
    assert "invoice.paid webhook never arrived" in said
    assert "STRIPE_WEBHOOK_SECRET" in said
    world.stripe.webhooks.drop = False
    await until(creator, "Step 6")
    assert "did not pass" in await returns(creator, buyer)
    assert reports(creator) == ALL_PASSED.replace("✅2", "❌2")


@thorough
async def test_endpoint_that_lacks_an_event_is_named(world, creator, buyer, link):
    world.stripe.objects(WebhookEndpoint)[0]["enabled_events"] = ["invoice.paid"]
    await enters(creator, buyer)

    said = await until(creator, "❌")
    assert "invoice.payment_failed webhook never arrived" in said
    assert "not subscribed" in said


@thorough
async def test_hold_is_explained_and_lifting_it_lets_the_rehearsal_go_on(world, creator, buyer, link):
    await creator.says("/hold")
    await creator.presses(creator.buttons[0])
    await enters(creator, buyer)
    assert creator.told("will wait at the removal")

    assert "removals are on hold" in await until(creator, "❌ Step 6")
    assert buyer in world.channel
    await creator.presses(creator.buttons[0])
    await creator.presses("Lift the hold")
    await until(creator, "✅ Step 6")


@thorough
async def test_missing_right_is_explained_before_and_during(world, creator, buyer, link):
    world.channel.set_bot_rights(creator.user, restrict=False)
    await creator.says("/rehearse")
    await creator.presses("Rehearse Chess Lab")
    assert creator.told("I cannot rehearse yet")
    world.channel.set_bot_rights(creator.user)
    await enters(creator, buyer)
    world.channel.set_bot_rights(creator.user, restrict=False)

    assert "Ban users" in await until(creator, "❌ Step 6")
    await stops(creator)
    assert "Remove the second account there by hand" in creator.last.text
    assert not [alert for alert in await creator.open_alerts() if "Ben" in alert.text]


@thorough
async def test_blocked_bot_is_explained_and_the_warning_arrives_on_time(world, creator, buyer, link):
    await enters(creator, buyer)
    buyer.user.block()

    assert "they have blocked me" in await until(creator, "❌ Step 4")
    assert [alert for alert in creator.user.received if alert.text.startswith("⚠️")]
    buyer.user.unblock()
    await buyer.says("/start")
    await until(creator, "✅ Step 6")


@thorough
async def test_moderators_ban_ends_it_and_is_left_standing(world, creator, buyer, link):
    await enters(creator, buyer)
    await until(creator, "Step 6")
    world.channel.unban(buyer.user, creator.user)
    world.channel.ban(buyer.user, creator.user)

    await until(creator, "did not pass")
    assert creator.told("a moderator has banned")
    assert world.channel.status(buyer.user) == "kicked"


@thorough
async def test_paying_too_soon_ends_it(world, creator, buyer, link):
    await enters(creator, buyer)
    await until(creator, "Step 4")
    assert await buyer.replaces_card()

    await until(creator, "did not pass")
    assert creator.told("settled before the removal")
    assert is_cleared_up(world, buyer)


@thorough
async def test_declined_purchase_times_out_with_what_stripe_shows(world, creator, buyer, link):
    buyer.card.declines()
    assert not await buyer.buys(await rehearsal_link(creator))

    assert "(open, funds)" in await until(creator, "❌ Step 2", within=hours(0.2), stride=hours(0.1))
    await until(creator, "did not pass", within=hours(1), stride=hours(0.5))
    assert reports(creator) == "✅1 ❌2"
    assert is_cleared_up(world, buyer)


@thorough
async def test_stripes_refusals_are_passed_on(world, creator, buyer, link):
    world.stripe.faults.add("POST", "test_clocks$", status=403)
    await creator.says("/rehearse")
    await creator.presses("Rehearse Chess Lab")
    assert "lacks a permission" in creator.last.text

    world.stripe.faults.add("POST", "/advance", status=500, times=None)
    await enters(creator, buyer)
    assert "Stripe answered 500" in await until(creator, "❌ Step 4")
    world.stripe.faults.clear()
    await until(creator, "✅ Step 4")


async def test_link_is_for_one_outsider(world, creator, member):
    url = await rehearsal_link(creator)
    admin, insider, banned, first, late = map(world.add_buyer, ["Ada", "Ines", "Bo", "Fay", "Lee"])
    for person in (admin, insider):
        world.channel.add(person.user)
    world.channel.promote(admin.user)
    world.channel.ban(banned.user, creator.user)

    for person, answer in [
        (creator, "on the team"),
        (member, "has a membership"),
        (admin, "no bot remove an admin"),
        (insider, "already in"),
        (banned, "is banned"),
        (first, "This is a rehearsal"),
        (late, "used by another account"),
        (first, "This is a rehearsal"),
    ]:
        await person.opens(url)
        assert answer in person.last.text
    assert len([each for each in world.stripe.all("customer") if each["test_clock"]]) == 1
    assert "step 2 of 8" in await creator.says("/rehearse")


@thorough
async def test_real_stars_are_neither_taken_nor_erased(world, creator, buyer, link):
    await creator.takes_stars()
    payer = world.add_buyer("Pia")
    payer.user.stars = buyer.user.stars = 5000
    await payer.joins_in_stars(link)
    await payer.cancels()
    await world.pass_time(days(32))
    await buyer.opens(link)
    await buyer.presses("⭐")
    bill, url = buyer.last, await rehearsal_link(creator)

    await payer.opens(url)
    await buyer.opens(url)
    await buyer.pays_bill(bill)

    assert "Stars are real money" in payer.last.text
    assert not [label for label in buyer.buttons if "⭐" in label]
    assert buyer.user.stars == 5000


@thorough
async def test_account_whose_test_membership_is_over_can_rehearse(world, creator, member):
    await member.cancels()
    await world.pass_time(days(32))
    assert world.channel.status(member.user) == "kicked"

    await enters(creator, member)
    await until(creator, "✅ Step 4")


@thorough
async def test_unused_link_expires_with_its_clock(world, creator, buyer, link):
    url = await rehearsal_link(creator)
    await world.pass_time(hours(1))

    await buyer.opens(url)
    assert "its rehearsal is over" in buyer.last.text
    assert is_cleared_up(world, buyer)


async def test_it_needs_test_keys_and_a_subscription(world, creator):
    async def go_live():
        await Installation.all().update(live=True)

    assert "/newoffer" in await creator.says("/rehearse")
    await world.process.inside(go_live())
    assert "needs Stripe test keys" in await creator.says("/rehearse")
