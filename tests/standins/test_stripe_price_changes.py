"""Moving a subscription to another price."""

from datetime import timedelta
from typing import Any

import pytest
import stripe

from tests.standins.stripe_shop import GOOD, RENEWAL, START, Shop, shop_fixture  # noqa: F401


async def change(shop: Shop, price: str, **params: Any) -> Any:
    subscription = shop.latest("subscription")
    items = [{"id": subscription["items"]["data"][0]["id"], "price": price}]
    return await shop.api.subscriptions.update_async(
        subscription["id"], {"items": items, "proration_behavior": "none"} | params
    )


def renews_at(shop: Shop) -> int:
    return int(shop.latest("subscription")["items"]["data"][0]["current_period_end"])


async def test_price_with_the_same_interval_waits_for_the_renewal(shop: Shop) -> None:
    await shop.subscribe()
    shop.wait(days=10)
    changed = await change(shop, await shop.price(1500))
    assert (changed.status, len(shop.standin.all("invoice")), renews_at(shop)) == ("active", 1, RENEWAL.timestamp())
    shop.move_to(RENEWAL + timedelta(hours=1))
    assert shop.charged == [900, 1500]


@pytest.mark.parametrize("bills_now", [False, True])
async def test_trial_end_holds_a_yearly_price_back_until_the_month_is_over(shop: Shop, bills_now: bool) -> None:
    shop.standin.switches.interval_change_bills_now = bills_now
    await shop.subscribe()
    shop.wait(days=10)
    changed = await change(shop, await shop.price(9000, interval="year"), trial_end=renews_at(shop))
    invoice = shop.latest("invoice")
    assert (changed.status, invoice["billing_reason"], invoice["total"]) == ("trialing", "subscription_update", 0)

    shop.move_to(RENEWAL)
    assert shop.charged == [900]
    shop.wait(hours=1)
    assert (shop.charged, renews_at(shop)) == ([900, 9000], RENEWAL.replace(year=2028).timestamp())


@pytest.mark.parametrize(("bills_now", "charged", "days"), [(False, [900], 365), (True, [900, 9000], 375)])
async def test_yearly_price_without_trial_end(shop: Shop, bills_now: bool, charged: list[int], days: int) -> None:
    shop.standin.switches.interval_change_bills_now = bills_now
    await shop.subscribe()
    shop.wait(days=10)
    await change(shop, await shop.price(9000, interval="year"))
    assert (shop.charged, renews_at(shop)) == (charged, (START + timedelta(days=days)).timestamp())


async def test_change_stands_when_its_charge_fails_and_is_retried(shop: Shop) -> None:
    shop.standin.switches.interval_change_bills_now = True
    await shop.subscribe()
    shop.standin.bank.set(GOOD, "insufficient_funds")
    assert (await change(shop, await shop.price(9000, interval="year"))).status == "past_due"
    shop.standin.bank.set(GOOD, None)
    shop.wait(days=1)
    assert (shop.status, shop.charged) == ("active", [900, 9000])


async def test_refused_change_leaves_the_subscription_as_it_was(shop: Shop) -> None:
    await shop.subscribe()
    before, dearer = shop.latest("subscription"), await shop.price(1500)
    for price, params, reason in [
        (dearer, {"items": [{"price": dearer}]}, "does not model an item without"),
        (dearer, {"items": [{"id": "si_other", "price": dearer}]}, "No such subscription item"),
        (dearer, {"proration_behavior": None}, "does not model prorations"),
        (await shop.price(currency="usd"), {}, "only supports `usd`"),
        (await shop.price(interval=None), {}, "type=recurring"),
    ]:
        with pytest.raises(stripe.InvalidRequestError, match=reason):
            await change(shop, price, **params)
    assert shop.latest("subscription") == before
