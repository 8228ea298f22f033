"""What happened between the backup and the restore, and what a hold lets through."""

import contextlib
import secrets

import pytest

from bot.backups import restoring, taking
from sandbox.world import Creator, PageRefused, days, hours
from tests.members.members_acts import claims, gift_link, on_card
from tests.members.test_team import invitation_from
from tests.selling.selling_steps import adds_plan

pytestmark = pytest.mark.thorough


async def back_up(world):
    return (await taking.take(world.settings, world.settings.data_dir, world.clock.now())).file


async def restore(world, file):
    await world.stop()
    url = f"sqlite://{world.settings.data_dir}/{secrets.token_hex(4)}.sqlite3?synchronous=OFF"
    world.settings = world.settings.model_copy(update={"database_url": url})
    restored = await restoring.restore(world.settings, file, world.clock.now())
    await world.start()
    return restored


async def hold(creator):
    await creator.says("/hold")
    await creator.presses("Put them on hold")


async def lift(creator):
    await creator.says("/hold")
    await creator.presses("Lift the hold")


async def test_member_we_removed_after_the_backup_can_come_back(world, creator, member, link):
    await member.cancels()
    await world.pass_time(days(30.5))
    file = await back_up(world)
    await world.pass_time(days(1))
    assert member not in world.channel
    await restore(world, file)
    await lift(creator)

    await member.joins(link)

    assert member in world.channel


async def test_member_removed_after_the_backup_who_pays_gets_in_and_keeps_renewing(world, creator, member):
    member.card.declines("expired_card")
    await world.pass_to_renewal(plus=days(6.5))
    file = await back_up(world)
    await world.pass_time(days(1))
    assert member not in world.channel
    await restore(world, file)
    await lift(creator)

    member.card.works()
    assert world.stripe.dashboard.pay(member.invoice["id"])
    await world.pass_time(hours(1))
    await member.opens_latest_invite()

    assert (member in world.channel, member.subscription["cancel_at_period_end"]) == (True, False)


async def test_newcomer_whose_checkout_spans_the_restore_gets_in(world, creator, buyer, link):
    file = await back_up(world)
    page = await buyer.opens_checkout(link)
    scene = await page.begin(saved_card=False)
    await restore(world, file)

    assert page.confirm(scene["step"], buyer.card.number) is None
    await world.pass_time(days(40))

    assert len(buyer.payments) == 2
    assert buyer.told("Here is your way")


async def test_newcomer_is_not_sold_a_second_subscription_before_being_found(world, creator, buyer, link):
    file = await back_up(world)
    await buyer.joins(link)
    world.stripe.faults.add("GET", "/v1/subscriptions", times=1)
    await restore(world, file)

    with contextlib.suppress(PageRefused, LookupError):
        await buyer.buys(link)
    await world.pass_time(days(1))

    assert [each["status"] for each in buyer.at_stripe("subscription")].count("active") == 1


async def test_newcomer_whose_time_ran_out_before_the_restore_is_removed(world, creator, buyer, link):
    file = await back_up(world)
    await buyer.joins(link)
    await buyer.cancels()
    await world.stop()
    await world.pass_time(days(33))
    await restore(world, file)
    await lift(creator)
    await world.pass_time(days(25))

    assert buyer not in world.channel


async def test_old_button_does_not_lift_the_hold_of_a_restore(world, creator, member):
    file = await back_up(world)
    await hold(creator)
    await creator.says("/hold")
    old = creator.last
    await restore(world, file)

    await creator.presses("Lift the hold", old)

    await creator.says("/hold")
    assert "Lift the hold" in creator.buttons


@pytest.mark.parametrize(
    ("asks", "confirms", "restored_before"), [("Remove and ban", "Yes, remove", False), ("Refund", "Yes, refund", True)]
)
async def test_old_button_names_no_other_member(world, creator, link, asks, confirms, restored_before):
    file = await back_up(world)
    if restored_before:
        await restore(world, file)
    ann, bob = world.add_buyer("Ann"), world.add_buyer("Bob")
    await ann.joins(link)
    await world.pass_time(hours(1))
    await bob.joins(link)
    await on_card(creator, ann, asks)
    old = creator.last
    await restore(world, file)
    await lift(creator)

    await creator.presses(confirms, old)

    assert (bob in world.channel, bob.subscription["status"]) == (True, "active")
    assert not world.stripe.all("refund")


async def test_old_button_names_no_other_plan(world, creator, member):
    file = await back_up(world)
    await adds_plan(creator, "€3", "Weekly")
    await member.says("/status")
    await member.presses("Change plan")
    await member.presses("€3")
    old = member.last
    await restore(world, file)
    await adds_plan(creator, "€90", "Yearly")

    await member.presses("Yes, change", old)
    await world.pass_time(days(33))

    assert [payment["amount"] for payment in member.payments] == [900, 900]


async def test_links_that_were_used_after_the_backup_work_for_nobody_else(world, creator, link):
    ann, bob, eve = world.add_buyer("Ann"), world.add_buyer("Bob"), Creator(world, world.telegram.add_user("Eve"))
    await claims(world.add_buyer("Gil"), await gift_link(creator))
    gift, invitation = await gift_link(creator), await invitation_from(creator)
    file = await back_up(world)
    await claims(ann, gift)
    await Creator(world, world.telegram.add_user("Asha")).opens(invitation)

    revoked = (await restore(world, file)).revoked

    await bob.opens(gift)
    await eve.opens(invitation)
    assert "withdrawn" in bob.last.text
    assert "withdrawn" in eve.last.text
    assert (revoked.gift_links, revoked.invitations) == (1, 1)


async def test_hold_stops_a_charge_that_never_reached_stripe(world, creator, member):
    world.stripe.switches.retry_days = ()
    member.card.declines()
    await world.pass_to_renewal(plus=hours(1))
    world.stripe.faults.add("POST", f"/v1/invoices/{member.invoice['id']}/pay", status=0, times=None)
    while not any(each.path.endswith("/pay") for each in world.stripe.requests):
        await world.pass_time(hours(0.1))
    await hold(creator)
    member.card.works()
    world.stripe.faults.clear()

    await world.pass_time(days(1))

    assert len(member.payments) == 1


async def test_brake_works_after_an_unrelated_hold_was_lifted(world, creator, link):
    members = [world.add_buyer(f"Member {number}") for number in range(7)]
    for member in members:
        await member.joins(link)
        world.stripe.dashboard.cancel(member.subscription["id"])
    await world.pass_time(days(30.9))
    await hold(creator)
    await creator.says("/hold")
    assert "remove: 0" in creator.last.text
    await creator.presses("Lift the hold")

    await world.pass_time(days(1))

    assert [member for member in members if member in world.channel]


async def test_preview_says_that_stripe_has_not_been_read(world, creator, link):
    members = [world.add_buyer(f"Member {number}") for number in range(7)]
    for member in members:
        await member.joins(link)
    file = await back_up(world)
    await world.stop()
    for member in members:
        world.stripe.dashboard.cancel(member.subscription["id"])
    await world.pass_time(days(33))
    world.stripe.faults.add("GET", "/v1/", times=None)
    await restore(world, file)

    preview = await creator.says("/hold")
    await creator.presses("Lift the hold")
    world.stripe.faults.clear()
    await world.pass_time(hours(1))

    assert "yet to read from Stripe: 7" in preview
    assert [member for member in members if member in world.channel]
