from dataclasses import replace

import pytest

from sandbox.world import Card, days
from tests.cases import quick_and_thorough

pytestmark = pytest.mark.parametrize("policy", ["Fixed"])

STRIPE_SETTINGS = {
    "retries off, cancel": {"retry_days": ()},
    "default": {},
    "retries off, unpaid": {"retry_days": (), "final_action": "unpaid", "final_invoice": "uncollectible"},
    "retries off, past due": {"retry_days": (), "final_action": "past_due"},
    "retries off, pause": {"retry_days": (), "final_action": "pause"},
    "cancels despite us": {"retry_days": (2,), "final_action_despite_auto_advance_off": True},
    "cancel marks uncollectible": {"retry_days": (), "cancel_marks_uncollectible": True},
    "pauses at once": {"pause_on_first_failure": True, "auto_resume_on_payment": True},
}


@pytest.fixture(params=quick_and_thorough(*STRIPE_SETTINGS))
async def debtor(request, world, member):
    """A member whose renewal has just failed, under each of Stripe's settings for the end of its retries."""
    world.stripe.switches = replace(world.stripe.switches, **STRIPE_SETTINGS[request.param])
    member.card.declines()
    await world.pass_to_renewal()
    return member


def live_subscriptions(member):
    return [each for each in member.at_stripe("subscription") if each["status"] != "canceled"]


async def test_member_who_pays_on_day_ten_gets_back_in_and_loses_no_days(world, debtor):
    await world.pass_time(days(3.9))
    assert debtor in world.channel
    await world.pass_time(days(6.1))
    assert debtor not in world.channel

    await debtor.replaces_card()
    await debtor.opens_latest_invite()
    assert debtor in world.channel
    assert len(live_subscriptions(debtor)) == 1

    await world.pass_time(days(25.9))
    assert len(debtor.payments) == 2
    await world.pass_time(days(0.2))
    assert len(debtor.payments) == 3
    assert debtor in world.channel


async def test_member_who_pays_on_day_forty_gets_back_in(world, debtor):
    await world.pass_time(days(40))
    assert not live_subscriptions(debtor)
    assert {invoice["status"] for invoice in debtor.at_stripe("invoice")} == {"paid", "void"}

    assert await (await debtor.opens_page("Subscribe again")).pay(Card(world).number)
    await debtor.opens_latest_invite()

    assert debtor in world.channel
    assert len(debtor.payments) == 2


async def test_old_button_still_brings_a_member_back_at_their_old_price(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal(plus=days(40))
    await creator.presses("Change price")
    await creator.says("€15")
    await creator.presses("Monthly")
    await creator.presses("Save")

    await member.replaces_card()

    assert [payment["amount"] for payment in member.payments] == [900, 900]
    assert world.channel.status(member.user) == "left"


async def test_payment_never_lifts_a_moderators_ban(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal()
    world.channel.ban(member.user, by=creator.user)
    await world.pass_time(days(5))
    assert len(member.declines) == 1

    world.stripe.dashboard.mark_paid(member.invoice["id"])
    await world.pass_time(days(1))

    assert world.channel.status(member.user) == "kicked"
    assert any("A moderator banned" in alert.text for alert in await creator.open_alerts())
