"""The storefront beside Stars."""

import pytest

from sandbox.world import Card, PageRefused, days, hours
from tests.storefront.steps import kept, next_charge


@pytest.fixture
async def in_stars(creator, buyer, link):
    await creator.takes_stars()
    buyer.user.stars = 500
    await buyer.joins_in_stars(link)
    return buyer


@pytest.fixture
async def by_card(creator, ann, buyer, shop):
    """Of an offer that the bot sells only for Stars."""
    await creator.takes_stars("500", "Stars only")
    await ann.joins(shop, buyer)
    return buyer


async def test_old_button_to_a_card_page_sends_them_back_to_the_bot(creator, buyer, link):
    await buyer.opens(link)
    await creator.takes_stars("500", "Stars only")

    with pytest.raises(PageRefused, match="Go back to the bot"):
        await buyer.opens_page("Subscribe")


async def test_member_who_pays_by_card_gets_the_way_to_repair_it_by_email(world, ann, by_card):
    assert len(ann.emails) == 1
    ann.card.declines()
    await world.pass_to_renewal()

    assert by_card.told("€9.00 renewal")
    assert ann.emails[-1].subject == "Your Chess Lab renewal is unpaid"
    assert by_card.told("in this chat")
    assert not any("cannot message you" in email.text or "in this chat" in email.text for email in ann.emails)
    assert (await ann.opens_account()).links["Receipt from Stripe"]
    assert await (await ann.opens(ann.emails[-1].link("/repair/"))).pay(Card(world).number)
    assert kept(ann) == [900, 900]


@pytest.mark.thorough
async def test_mail_server_that_is_down_delays_the_copy_and_repeats_no_message(world, ann, by_card):
    ann.card.declines()
    world.mail.down = True
    await world.pass_to_renewal()
    world.mail.down = False

    await world.pass_time(hours(1))

    assert len(by_card.told("€9.00 renewal")) == 1
    assert len([email for email in ann.emails if "unpaid" in email.subject]) == 1


@pytest.mark.thorough
async def test_purchase_beside_a_subscription_in_stars_is_a_duplicate(ann, in_stars, bought):
    assert "already has" in await ann.claims_as(in_stars)
    assert kept(ann) == [0]


@pytest.mark.thorough
async def test_purchase_takes_the_place_of_stars_that_failed(world, ann, in_stars, shop):
    await world.pass_time(days(32))
    await ann.buys(shop)
    await ann.claims_as(in_stars)
    in_stars.user.stars = 500

    await world.pass_time(days(33))

    assert (kept(ann), in_stars.user.stars, in_stars in world.channel) == ([900, 900], 500, True)


@pytest.mark.thorough
async def test_days_left_in_stars_follow_the_purchase(world, ann, in_stars, shop):
    await in_stars.cancels()
    await world.pass_time(days(10))
    await ann.buys(shop)
    bought_until = next_charge(ann.subscription)

    await ann.claims_as(in_stars)

    assert next_charge(ann.subscription) == bought_until + days(20)


@pytest.mark.thorough
async def test_rehearsal_says_at_once_that_it_needs_cards(creator, link):
    await creator.takes_stars("500", "Stars only")

    assert "you take only Stars" in await creator.says("/rehearse")
