"""Recoveries in which Stripe, or the creator in its Dashboard, does something unusual."""

import pytest

from sandbox.world import Card, days
from tests.dashboard import subscribes_again

pytestmark = pytest.mark.thorough


async def test_late_issued_invoice_gets_its_grace(world, creator, member):
    world.stripe.switches.finalization_error = "customer_tax_location_invalid"
    await world.pass_to_renewal(plus=days(12))
    member.card.declines()
    world.stripe.switches.finalization_error = None
    world.stripe.dashboard.finalize(member.invoice["id"])
    await world.pass_time(days(3))
    assert member in world.channel


async def test_very_late_issued_invoice_does_not_cancel_a_good_payer(world, creator, member):
    world.stripe.switches.finalization_error = "customer_tax_location_invalid"
    await world.pass_to_renewal(plus=days(29.2))
    world.stripe.switches.finalization_error = None
    world.stripe.dashboard.finalize(member.invoice["id"])
    await world.pass_time(days(3))
    assert member in world.channel


async def test_stuck_alert_closes(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal()
    world.stripe.faults.add("GET", "/v1/invoices", times=None)
    await world.pass_time(days(1.2))
    assert creator.told("keeps failing")
    world.stripe.faults.clear()
    await member.replaces_card()
    await world.pass_time(days(40))
    assert not [a.text for a in await creator.open_alerts()]


async def test_one_refused_write_does_not_close_the_pages(world, creator, member):
    world.stripe.faults.add("POST", "/v1/refunds", status=400, times=None)
    world.stripe.faults.add("GET", "/v1/events", status=500)
    await world.pass_time(days(25))
    subscribes_again(member, Card(world).number)
    member.card.declines("expired_card")
    await world.pass_time(days(7))
    assert await member.replaces_card()


async def test_payment_processing_for_ever_raises_an_alert(world, creator, member):
    member.card.is_slow()
    await world.pass_to_renewal(plus=days(70))
    assert member in world.channel
    assert "payment still on its way" in creator.last.text


async def test_declined_card_change_keeps_the_backup(world, member):
    member.card = Card(world)
    await member.says("/status")
    await (await member.opens_page("Change card")).pay(member.card.number, keep_backup=True)
    assert "Backup" in await member.says("/status")
    bad = Card(world)
    bad.declines("stolen_card")
    assert not await (await member.opens_page("Change card")).pay(bad.number)
    assert "Backup" in await member.says("/status")


@pytest.mark.parametrize("policy", ["Stripe only"])
async def test_stripe_policy_promises_no_backup(world, member):
    await member.says("/status")
    assert not (await member.opens_page("Change card")).scene["form"]["keepBackup"]


async def test_weekly_policy_refuses_retries_after_collection(world, creator):
    await creator.connects(world.channel)
    await creator.sells("Chess Lab", interval="Weekly")
    await creator.says("/policy")
    await creator.presses("Fixed")
    await creator.presses("Retries")
    text = await creator.says("1, 10, 20 days")
    assert "too late" in text


async def test_dead_card_is_not_presented_again_after_the_backup_paid(world, member):
    world.stripe.switches.renewal_payment_saves_card = False
    member.card = Card(world)
    await member.says("/status")
    await (await member.opens_page("Change card")).pay(member.card.number, keep_backup=True)
    member.card.declines("stolen_card")
    await world.pass_time(days(95))
    assert len(member.declines) == 1


async def test_asking_for_time_after_removal_shows_no_past_deadline(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal(plus=days(12))
    await member.presses("Ask for more time")
    await creator.presses("Keep the deadline")
    assert "17 Apr" not in member.last.text


async def test_renewal_voided_by_hand_raises_an_alert(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal()

    world.stripe.dashboard.void(member.invoice["id"])
    await world.settle()

    assert "was voided in Stripe" in creator.last.text
