"""A creator's Stripe account: opening it, and losing it."""

import pytest

from sandbox.world import days, hours
from tests.cases import quick_and_thorough
from tests.members.members_acts import claims, gift_link, records_outside
from tests.platform.operating import looks_at


async def test_offer_opens_only_once_stripe_says_that_the_account_takes_cards(world, newcomer, buyer):
    channel = world.telegram.add_chat("Knots", owner=newcomer.user)
    await newcomer.enrols()
    await newcomer.connects(channel)
    assert "Open your Stripe account" in await newcomer.says("/newoffer")
    buyer.stripe = await newcomer.opens_stripe_account(finish=False)
    assert "yet to let your account take cards" in newcomer.last.text
    link = await newcomer.sells("Knots", channel)

    await buyer.opens(link)
    assert "not taking new payments" in buyer.last.text
    assert not buyer.stripe.all("customer")

    buyer.stripe.finish_onboarding()
    await world.settle()
    await buyer.joins(link)

    assert len(newcomer.told("your offers are on sale")) == 1
    assert buyer in channel
    assert len(buyer.payments) == 1
    assert not world.stripe.all("charge")


@pytest.mark.parametrize("typed", quick_and_thorough("España", "es", " SPAIN ", "Испания", "🇪🇸"))
async def test_country_as_people_type_it(newcomer, typed):
    await newcomer.enrols()
    await newcomer.says("/stripe")
    await newcomer.presses("Open a Stripe account")

    assert "do not know that country" in await newcomer.says("Narnia")
    assert "Country: Spain" in await newcomer.says(typed)


@pytest.mark.thorough
async def test_account_in_the_wrong_country_is_let_go(world, newcomer):
    await newcomer.enrols()
    first = await newcomer.opens_stripe_account(finish=False)
    await newcomer.presses("Start again")
    await newcomer.presses("Yes, start again")
    await newcomer.opens_stripe_account()

    first.disconnect()
    await world.settle()

    assert "✅" in await newcomer.says("/stripe")


@pytest.mark.thorough
@pytest.mark.parametrize("settings", [{"platform": "anyone", "mail": True}])
async def test_second_account_has_the_domain_registered_for_wallets_too(world, newcomer):
    await newcomer.enrols()
    first = await newcomer.opens_stripe_account()
    await world.pass_time(hours(2))
    first.disconnect()
    await world.settle()

    await newcomer.says("/stripe")
    await newcomer.presses("Start again")
    await newcomer.presses("Yes, start again")
    second = await newcomer.opens_stripe_account()
    await world.pass_time(hours(2))

    assert [len(each.all("payment_method_domain")) for each in (first, second)] == [1, 1]


@pytest.mark.parametrize("lose", quick_and_thorough("disconnect", "restrict"))
async def test_nobody_is_removed_while_the_account_is_lost(world, operator, jazz, at_jazz, lose):
    at_jazz.card.declines()
    await world.pass_to_renewal(plus=hours(1))

    getattr(jazz.stripe, lose)()
    await world.settle()
    assert "on hold" in jazz.creator.last.text
    assert "on hold" in operator.last.text
    assert "cannot be lifted by hand" in await jazz.creator.says("/hold")
    await world.pass_time(days(20))

    assert at_jazz in jazz.channel
    assert len(at_jazz.declines) == 1
    assert len([call for call in world.stripe.requests if call.status == 403]) < 80
    assert len(operator.told("News of")) == 1
    assert "Open alerts: 0" not in await looks_at(operator, jazz)


async def test_cancellation_that_cannot_reach_stripe_is_left_to_the_creator_and_both_are_told(world, jazz, at_jazz):
    jazz.stripe.disconnect()
    await world.settle()

    await at_jazz.cancels()

    assert "You can be charged again until they cancel it" in await at_jazz.says("/status")
    assert "Ben wants to cancel Jazz Notes" in jazz.creator.last.text


@pytest.mark.thorough
async def test_time_that_could_not_take_effect_is_refused_once_the_account_is_disconnected(world, jazz, at_jazz):
    guest, link = jazz.customer(world.add_buyer("Cleo")), await gift_link(jazz.creator)
    jazz.stripe.disconnect()
    await world.settle()

    await records_outside(jazz.creator, at_jazz, (world.clock.now() + days(60)).date())
    assert not jazz.creator.told("payment is recorded")
    assert "can no longer add time" in (await claims(at_jazz, link)).answer

    await claims(guest, link)
    assert guest.told("Here is your way")


@pytest.mark.thorough
async def test_restricted_accounts_time_is_added_to_grace(world, operator, jazz, at_jazz):
    at_jazz.card.declines()
    await world.pass_to_renewal(plus=days(1))
    jazz.stripe.restrict()
    await world.pass_time(days(10))

    jazz.stripe.reinstate()
    await world.pass_time(days(3))
    assert at_jazz in jazz.channel
    assert not await jazz.creator.open_alerts()
    assert "can take cards" in operator.last.text

    await world.pass_time(days(5))
    assert at_jazz not in jazz.channel


@pytest.mark.thorough
async def test_restriction_is_found_when_its_event_is_lost(world, jazz):
    world.stripe.webhooks.drop = True
    jazz.stripe.restrict()

    await world.pass_time(hours(25))

    assert jazz.creator.told("stopped your account from taking cards")


@pytest.mark.thorough
async def test_one_lost_account_stops_no_other_shop(world, yoga, jazz, at_yoga, at_jazz):
    jazz.stripe.disconnect()
    at_yoga.card.declines()

    await world.pass_to_renewal(plus=days(9))

    assert (at_yoga in yoga.channel, at_jazz in jazz.channel) == (False, True)
