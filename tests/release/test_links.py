"""Links as they were handed out. They live on in posts, chats and mailboxes, so no literal here may change."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest

from billing.links import Grant, Purpose
from billing.selling.arrivals import Link
from billing.stars.values import Bill
from sandbox.world import storefront_of
from tests.members.members_acts import gift_link
from tests.moving.adopting_steps import Club
from tests.platform.operating import invites
from tests.selling.selling_steps import makes_code

CODE, PROMO_KEY = "5f0c1a9e2b", "8d41c7e063"
SIGNED = {
    "checkout": "/app/checkout/5f0c1a9e2b"
    "#link=WyJjaGVja291dCIsIjVmMGMxYTllMmIiLDcwMDAwMDAwMDEsMywxODA0NjgzNjAwXQ.yf_fP5ptKRuJtAImH4kT5ItleOQ",
    "card": "/app/card/5f0c1a9e2b"
    "#link=WyJjYXJkIiwiNWYwYzFhOWUyYiIsNzAwMDAwMDAwMSwzLDE4MDQ2ODM2MDBd.uxEzJJwKqGrl51wMH30MaIiVMD8",
    "repair": "/app/repair/5f0c1a9e2b"
    "#link=WyJyZXBhaXIiLCI1ZjBjMWE5ZTJiIiw3MDAwMDAwMDAxLDMsMTgwNzI3MjAwMF0.H2-3qOcnrw2Rnl9oDF_Pz6KKhIA",
    "account": "/app/account/5f0c1a9e2b"
    "#link=WyJhY2NvdW50IiwiNWYwYzFhOWUyYiIsNzAwMDAwMDAwMSwzLDE4MDcyNzIwMDBd.Zik8TwJYTfbY-2LLzy8kEf48HP0",
}


@pytest.fixture
def settings():
    return {"platform": "invitation", "mail": True, "secret_key": "the key of the frozen links"}


@contextmanager
def drawing(value, module="billing.tokens"):
    """What is made meanwhile gets this in place of a random name."""
    with patch(f"{module}.secrets") as secrets:
        secrets.token_hex.return_value = value
        yield


@pytest.fixture
async def link(world, creator):
    await creator.connects(world.channel)
    with drawing(CODE, "billing.selling.offers"):
        return await creator.sells("Chess Lab", world.channel)


async def follows(person, payload):
    await person.opens(f"https://t.me/{person.world.telegram.bot_username}?start={payload}")
    return "\n".join([person.last.text, *person.buttons])


async def test_links_to_an_offer(world, creator, buyer, link):
    with drawing(PROMO_KEY, "billing.selling.offers"):
        await makes_code(creator, "SPRING", "50%")
    visitor = world.add_web_buyer("ann@example.com")

    assert "Chess Lab" in await follows(buyer, "5f0c1a9e2b")
    assert "Chess Lab" in await follows(buyer, "5f0c1a9e2b-youtube")
    assert "€4.50" in await follows(world.add_buyer("Cleo"), "5f0c1a9e2b_8d41c7e063")
    assert "€4.50" in await follows(buyer, "5f0c1a9e2b_8d41c7e063-podcast")
    assert "€4.50" in await visitor.visits(f"{world.url}/shop/5f0c1a9e2b_8d41c7e063-podcast")
    assert Link.read("5f0c1a9e2b_8d41c7e063-podcast").tag == "podcast"


async def test_links_for_one_person(world, creator, link):
    with drawing("1" * 32):
        await gift_link(creator)
    with drawing("2" * 32):
        await creator.says("/team")
        await creator.presses("Invite an assistant")
    with drawing("3" * 32):
        await invites(creator)
    with drawing("4" * 32):
        club = Club(world)
        club.sells()
        await club.adopts()
    with drawing("5" * 32):
        await world.add_web_buyer("ann@example.com").buys(storefront_of(world, link))
    with drawing("6" * 32):
        await creator.says("/rehearse")
        await creator.presses("Rehearse Chess Lab")

    for payload, sign in {
        "gift_11111111111111111111111111111111": "Claim the gift",
        "team-22222222222222222222222222222222": "/members",
        "sell-33333333333333333333333333333333": "Become a creator",
        "claim_44444444444444444444444444444444": "It is mine",
        "web_55555555555555555555555555555555": "It is mine",
        "rehearse-66666666666666666666666666666666": "Subscribe",
    }.items():
        assert sign in await follows(world.add_buyer("Ben"), payload), payload


async def test_links_that_stand_for_a_command(creator, link):
    for command in ("status", "claim", "help", "connect", "offers", "sell", "stripe", "bot"):
        assert (await follows(creator, command)).startswith(await creator.says(f"/{command}")), command


async def test_signed_links(world, link):
    links = world.process.doorkeep.links
    for purpose, address in SIGNED.items():
        path, token = address.split("#link=")
        assert links.verify(token, world.clock.now()) == Grant(Purpose(purpose), CODE, 7000000001, 3)
        async with world.http.get(world.url + path) as page:
            assert page.ok


def test_bill_in_stars():
    """Telegram sends it back with each renewal."""
    bill = Bill.read("a1b2c3d4e5f6:5f0c1a9e2b:7000000001:month:0f1e2d3c4b5a", "a1b2c3d4e5f6")

    assert bill == Bill("a1b2c3d4e5f6", CODE, 7000000001, "month", "0f1e2d3c4b5a")
