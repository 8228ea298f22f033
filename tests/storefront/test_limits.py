"""Against card testing, and floods of email."""

import pytest
from aiohttp.test_utils import make_mocked_request

from billing.storefront import limits
from billing.storefront.values import Act
from miniapp.networks import network_of
from sandbox.world import Card, PageRefused, hours
from tests.selling.selling_steps import adds_plan, opens_offer


@pytest.fixture
def lower(monkeypatch):
    return lambda by, act, most: monkeypatch.setitem(by, act, {limits.HOUR: most})


async def is_declined(visitor, shop):
    visitor.card.declines()
    assert not await visitor.buys(shop)


async def test_network_is_limited_whatever_address_it_gives(world, ann, shop, lower):
    lower(limits.BY_NETWORK, Act.PAY, 2)
    first, second, third = (
        world.add_web_buyer(f"{each}@example.com", network=f"198.51.100.{each}, 2001:db8:ff:{each}::{each}")
        for each in (1, 2, 3)
    )
    await is_declined(first, shop)
    await is_declined(second, shop)

    with pytest.raises(PageRefused, match=r"429.*from your network"):
        await third.buys(shop)

    assert len(world.stripe.all("customer")) == 2
    assert await ann.buys(shop)
    await world.pass_time(hours(1.1))
    assert await third.buys(shop)


@pytest.mark.thorough
async def test_mailbox_is_limited_however_it_is_spelt(world, shop):
    for spelling in ("ann", "A.nn", "ann+1"):
        await world.add_web_buyer(f"{spelling}@example.com").asks_for_link(shop)

    with pytest.raises(PageRefused, match=r"429.*this email address"):
        await world.add_web_buyer("ann+2@example.com").asks_for_link(shop)


@pytest.mark.thorough
async def test_offer_is_limited_by_attempts_that_bought_nothing(world, buyer, link, shop, lower):
    lower(limits.BY_OFFER, Act.PAY, 2)
    visitors = [world.add_web_buyer(f"{each}@example.com") for each in range(5)]
    for visitor in visitors[:2]:
        assert await visitor.buys(shop)
    for visitor in visitors[2:4]:
        await is_declined(visitor, shop)

    with pytest.raises(PageRefused, match=r"429.*This offer"):
        await visitors[4].buys(shop)

    assert await buyer.buys(link)


@pytest.mark.parametrize(
    "plan", ["a month", *(pytest.param(each, marks=pytest.mark.thorough) for each in ("for life", "trial"))]
)
async def test_secret_that_met_a_decline_takes_no_other_card(world, creator, ann, shop, plan):
    await adds_plan(creator, "€200", "Lifetime")
    if plan == "trial":
        await opens_offer(creator, "Free trial")
        await creator.presses("7 days")
    page = await ann.opens_checkout(shop, plan.replace("trial", "a month"))
    step = (await page.begin())["step"]
    ann.card.declines("stolen_card")
    assert page.confirm(step, ann.card.number)
    await world.settle()

    assert "canceled" in page.confirm(step, Card(world).number)

    assert await page.pay(Card(world).number)
    assert len(ann.emails) == 1


@pytest.mark.parametrize(
    ("peer", "forwarded", "network"),
    [
        ("203.0.113.7", "198.51.100.1", "203.0.113.7"),
        ("127.0.0.1", "198.51.100.1, 203.0.113.7", "203.0.113.7"),
        ("172.18.0.2", "203.0.113.7:4711, 10.0.0.5", "203.0.113.7"),
        ("::1", "::ffff:203.0.113.7", "203.0.113.7"),
        ("::1", "[2001:db8:1:2ff::9]:443", "2001:db8:1:200::/56"),
        ("127.0.0.1", "203.0.113.7, nonsense", "nearby"),
        ("127.0.0.1", "", "nearby"),
    ],
)
def test_only_a_nearby_proxy_is_believed(peer, forwarded, network):
    request = make_mocked_request("GET", "/", headers={"X-Forwarded-For": forwarded}).clone(remote=peer)

    assert network_of(request) == network
