"""What holds under every policy."""

import pytest

from sandbox.world import Card, days, hours
from tests.cases import quick_and_thorough

every_policy = pytest.mark.parametrize("policy", quick_and_thorough(None, "Fixed", "Stripe only"))


def last4s(charges):
    return [charge["payment_method_details"]["card"]["last4"] for charge in charges]


@every_policy
async def test_final_answer_is_retried_by_nobody(world, member):
    member.card.declines("invalid_account")  # Stripe's own list of hard declines lacks it.

    await world.pass_to_renewal(plus=days(30))

    assert len(member.declines) == 1


async def test_card_that_the_network_updated_starts_afresh(world, member):
    member.card.declines("expired_card")
    await world.pass_to_renewal(plus=days(10))

    world.stripe.bank.reissue(member.card.number, Card(world).number)
    await world.settle()
    await member.opens_latest_invite()

    assert member in world.channel
    assert len(member.payments) == 2


@every_policy
async def test_authentication_keeps_access_to_the_end_of_collection_with_six_reminders(world, member):
    member.card.needs_authentication()
    await world.pass_to_renewal()
    failed_at = world.clock.now()

    await world.pass_time(days(28))
    assert member in world.channel
    asked = [round((notice.at - failed_at) / days(1)) for notice in member.told("wants the payment confirmed")]
    assert asked == [0, 5, 10, 15, 20, 25, 28]

    assert await (await member.opens_page("Confirm the payment")).pay(None)
    assert len(member.payments) == 2


async def test_walking_away_from_three_d_secure_buys_no_time(world, member):
    member.card.declines()
    await world.pass_to_renewal()
    member.card.needs_authentication()
    await (await member.opens_page("Pay now")).begin(saved_card=True)
    member.card.declines()

    await world.pass_time(days(7.1))

    assert member not in world.channel


async def keeps_a_backup(world, member):
    backup, member.card = member.card, Card(world)
    await member.says("/status")
    await (await member.opens_page("Change card")).pay(member.card.number, keep_backup=True)
    assert f"Backup: Visa •••• {backup.last4}" in await member.says("/status")
    return backup


@pytest.mark.parametrize(("code", "day"), [("stolen_card", 0), ("insufficient_funds", 14)])
async def test_backup_pays_when_the_card_is_dead_or_stripe_has_given_up(world, member, code, day):
    backup = await keeps_a_backup(world, member)
    member.card.declines(code)

    await world.pass_to_renewal(plus=days(day))
    assert len(member.payments) == 1
    await world.pass_time(hours(2))

    assert last4s(member.payments) == [backup.last4] * 2
    assert member.told(f"I used your backup, Visa •••• {backup.last4}")


async def test_backup_is_tried_once(world, member):
    backup = await keeps_a_backup(world, member)
    backup.declines()
    member.card.declines("stolen_card")

    await world.pass_to_renewal(plus=days(30))

    assert last4s(member.declines) == [member.card.last4, backup.last4]


@pytest.mark.parametrize("withdrawn", [False, True])
async def test_old_card_is_not_charged_without_consent(world, member, withdrawn):
    if withdrawn:
        await keeps_a_backup(world, member)
        await member.presses("Stop using the backup")
    else:
        await member.says("/status")
        await member.replaces_card("Change card")
    member.card.declines("stolen_card")

    await world.pass_to_renewal(plus=days(5))

    assert len(member.payments) == 1


async def test_member_asks_for_time_once_and_is_given_it(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal()
    await member.presses("Ask for more time")
    assert "already passed" in (await member.presses("Ask for more time")).answer
    assert len(creator.told("asks for more time")) == 1

    await creator.presses("Give 7 days")
    assert "given more time" in member.last.text
    assert not await creator.open_alerts()

    await world.pass_time(days(13.9))
    assert member in world.channel
    await world.pass_time(days(0.2))
    assert member not in world.channel


async def test_member_hears_when_time_is_refused(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal()
    await member.presses("Ask for more time")

    await creator.presses("Keep the deadline")

    assert "cannot give you more time" in member.last.text
