"""A creator on the shared bot types the id of someone who has never come to them."""

import re

import pytest

from sandbox.world import Shop, hours
from tests.members.members_acts import card_of, records_outside
from tests.members.test_account import erases
from tests.moving.test_import import imports, listing
from tests.platform.conftest import joined


@pytest.fixture
async def listed(jazz, buyer):
    await imports(jazz.creator, listing([buyer.id, "2027-06-01"]))
    return buyer


async def test_imported_member_finds_their_membership_and_is_named_only_once_they_come(jazz, listed):
    await listed.says("/start")
    assert listed.told("Nothing is on sale")
    assert "@joao" in await listed.says("/paysupport")
    assert "Jazz Notes" in await listed.says("/status")
    assert "Ben" not in await card_of(jazz.creator, listed)

    await listed.opens_latest_invite()

    assert listed in jazz.channel
    assert "Ben" in await card_of(jazz.creator, listed)


@pytest.mark.thorough
async def test_being_listed_stops_no_erasure_elsewhere(jazz, operator, buyer, link):
    await buyer.opens(f"{link}-poster")
    assert "Ben" in await card_of(operator, buyer)
    await records_outside(jazz.creator, buyer, "2027-06-01")

    await erases(buyer)

    assert buyer.told("a membership that a creator entered for you")
    assert "Ben" not in await card_of(operator, buyer)
    assert "Jazz Notes" in await buyer.says("/status")


@pytest.mark.thorough
async def test_membership_that_they_bought_still_stops_it(world, jazz, buyer):
    await joined(jazz, buyer)

    await buyer.says("/mydata")
    await buyer.presses("Erase")

    assert "have erased nothing" in buyer.last.text


@pytest.mark.thorough
async def test_listed_member_is_written_to_in_their_language(world, jazz):
    olga = world.add_buyer("Olga", language_code="ru")
    await imports(jazz.creator, listing([olga.id, "2027-06-01"]))

    await olga.says("/start")

    assert {bool(re.search("[а-я]", notice.text)) for notice in olga.told("Jazz Notes")} == {True}


@pytest.mark.thorough
async def test_claim_goes_to_the_shop_that_they_came_to_last(world, jazz, buyer):
    rival = await Shop.opened(world.add_creator("Rita", username="rita"), "Rock", own_bot=False)
    for shop in (jazz, rival):
        await adopts_a_stranger(shop)
    await buyer.opens(jazz.link)
    await imports(rival.creator, listing([buyer.id, "2027-06-01"]))
    assert "@joao" in await buyer.says("/claim")

    for shop in (rival, jazz):
        await world.pass_time(hours(1))
        await buyer.opens(shop.link)
        assert f"@{shop.creator.user.username}" in await buyer.says("/claim")


async def adopts_a_stranger(shop):
    dashboard = shop.stripe.dashboard
    price = dashboard.create_price(dashboard.create_product("Old Club"), 700)
    dashboard.subscribe(dashboard.create_customer("Ada", "ada@example.com"), price, "4242424242424242", days_ago=10)
    await shop.creator.says("/adopt")
    for label in ("Old Club", "Preview", "Adopt them"):
        await shop.creator.presses(label)


@pytest.mark.thorough
async def test_creator_who_asks_to_be_erased_is_pointed_to_the_way_out(newcomer):
    await newcomer.enrols()

    await newcomer.says("/mydata")
    await newcomer.presses("Erase")

    assert "/leave" in newcomer.last.text
