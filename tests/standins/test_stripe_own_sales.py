"""What an account's owner sells without the integration."""

from tests.standins.stripe_shop import GOOD, shop_fixture  # noqa: F401


def a_price(dashboard, amount=900, **terms):
    return dashboard.create_price(dashboard.create_product("Chess Lab"), amount, **terms)


async def test_every_item_is_billed_and_found_by_its_price(shop):
    dashboard = shop.standin.dashboard
    club, coaching = a_price(dashboard), a_price(dashboard, 4000)
    both = dashboard.subscribe(dashboard.create_customer(), club, GOOD, quantity=2, also=[coaching], percent_off=50)
    dashboard.sell_by_link(club, GOOD, "Ada", "ada@example.com")
    shop.wait(days=29)

    found = await shop.api.subscriptions.list_async({"price": coaching, "expand": ["data.customer"]})
    assert [each.id for each in found.data] == [both]
    assert len({item.current_period_end for item in found.data[0].items.data}) == 1
    assert sorted(shop.charged) == [900, 900, 2900, 2900]


async def test_sent_invoice_is_never_charged_and_falls_overdue(shop):
    dashboard = shop.standin.dashboard
    dashboard.subscribe(dashboard.create_customer(), a_price(dashboard), None)
    assert (shop.status, shop.latest("invoice")["status"]) == ("active", "open")
    shop.wait(days=15)
    assert shop.status == "past_due"
    dashboard.mark_paid(shop.latest("invoice")["id"])
    shop.wait(days=15)
    assert (shop.status, shop.latest("invoice")["status"], shop.charged) == ("active", "open", [])


async def test_backdated_subscription_catches_up(shop):
    dashboard = shop.standin.dashboard
    dashboard.subscribe(dashboard.create_customer(), a_price(dashboard), GOOD, days_ago=32)
    shop.standin.bank.set(GOOD, "insufficient_funds")
    shop.standin.run_due()
    assert (shop.status, shop.charged) == ("past_due", [900])


async def test_prices_are_listed_with_how_they_bill(shop):
    for terms in ({"tiered": True}, {"metered": True}, {"interval": None}):
        a_price(shop.standin.dashboard, **terms)
    metered, tiered = (await shop.api.prices.list_async({"type": "recurring", "expand": ["data.product"]})).data
    assert (metered.recurring.usage_type, metered.product.name) == ("metered", "Chess Lab")
    assert (tiered.billing_scheme, tiered.unit_amount) == ("tiered", None)
