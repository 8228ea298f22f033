"""Coupons on subscriptions."""

from datetime import timedelta
from typing import Any

import pytest
import stripe

from tests.standins.stripe_shop import GOOD, RENEWAL, START, Shop, shop_fixture  # noqa: F401

RENEWED = RENEWAL + timedelta(hours=1)


async def test_once_coupon_is_gone_from_the_subscription_before_the_first_payment(shop: Shop) -> None:
    subscription = await shop.subscribe(await shop.discounts(amount_off=200, currency="eur", duration="once"))
    invoice = subscription.latest_invoice
    assert (invoice.subtotal, invoice.total, invoice.amount_due, invoice.lines.data[0].amount) == (900, 700, 700, 900)
    assert ([each.amount for each in invoice.total_discount_amounts], subscription.discounts) == ([200], [])

    shop.move_to(RENEWED)
    assert shop.charged == [700, 900]


async def test_forever_coupon_lasts_until_it_is_cleared(shop: Shop) -> None:
    subscription = await shop.subscribe(await shop.discounts(percent_off=12.5, duration="forever", name="FRIENDS"))
    listed = await shop.api.subscriptions.list_async({"expand": ["data.discounts.source.coupon"]})
    assert [each.source.coupon.name for each in listed.data[0].discounts] == ["FRIENDS"]
    shop.move_to(RENEWED)
    assert shop.events("invoice.upcoming")[0]["data"]["object"]["amount_due"] == 787

    await shop.api.subscriptions.update_async(subscription.id, {"discounts": ""})
    shop.wait(days=31)
    assert shop.charged == [787, 787, 900]


@pytest.mark.parametrize(("spent", "charged"), [(False, [450, 900]), (True, [900, 900])])
async def test_once_coupon_on_a_trial(shop: Shop, spent: bool, charged: list[int]) -> None:
    shop.standin.switches.trial_spends_once_coupon = spent
    customer = await shop.api.customers.create_async({})
    await shop.api.subscriptions.create_async(
        {
            "customer": customer.id,
            "items": [{"price": await shop.price()}],
            "default_payment_method": await shop.save_card(customer.id, GOOD),
            "discounts": await shop.discounts(percent_off=50, duration="once"),
            "trial_end": int((START + timedelta(days=7)).timestamp()),
        }
    )
    shop.wait(days=4)
    assert (shop.status, len(shop.events("customer.subscription.trial_will_end"))) == ("trialing", 1)
    shop.wait(days=35)
    assert shop.charged == charged


@pytest.mark.parametrize(("duration", "status"), [("forever", "active"), ("once", "past_due")])
async def test_full_discount_needs_no_card_while_it_lasts(shop: Shop, duration: str, status: str) -> None:
    subscription = await shop.checkout(discounts=await shop.discounts(percent_off=100, duration=duration))
    invoice = subscription.latest_invoice
    assert (subscription.status, invoice.status, invoice.confirmation_secret) == ("active", "paid", None)

    shop.move_to(RENEWED)
    assert (shop.status, shop.standin.all("charge")) == (status, [])
    assert bool(shop.events("invoice.payment_failed")) == (status == "past_due")


async def test_free_first_month_offers_to_save_a_card_for_the_second(shop: Shop) -> None:
    subscription = await shop.checkout(discounts=await shop.discounts(percent_off=100))
    shop.standin.browser.confirm(subscription.pending_setup_intent.client_secret, GOOD)
    shop.move_to(RENEWED)
    assert shop.charged == [900]


async def test_what_a_coupon_leaves_under_the_minimum_is_added_to_the_renewal(shop: Shop) -> None:
    subscription = await shop.checkout(discounts=await shop.discounts(amount_off=880, currency="eur"))
    assert (subscription.status, subscription.latest_invoice.amount_due) == ("active", 0)
    shop.move_to(RENEWED)
    assert shop.latest("invoice")["amount_due"] == 920

    shop.standin.dashboard.void(shop.latest("invoice")["id"])
    assert shop.latest("customer")["balance"] == 20


@pytest.mark.parametrize(
    ("terms", "reason"),
    [
        ({}, "exactly one"),
        ({"percent_off": 101}, "at most 100"),
        ({"amount_off": 100}, "must pass `currency`"),
        ({"percent_off": 5, "name": "x" * 41}, "40 characters"),
        ({"percent_off": 5, "duration": "repeating"}, "does not model"),
        ({"amount_off": 100, "currency": "usd"}, "cannot be applied in eur"),
    ],
)
async def test_bad_coupon_starts_no_subscription(shop: Shop, terms: dict[str, Any], reason: str) -> None:
    with pytest.raises(stripe.InvalidRequestError, match=reason):
        await shop.checkout(discounts=await shop.discounts(**terms))
    assert shop.standin.all("subscription") == []
