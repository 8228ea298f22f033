from datetime import timedelta

import pytest
import stripe

from sandbox.stripe.model.clocks import READY_SECONDS, WORK_SECONDS
from tests.standins.stripe_shop import GOOD, RENEWAL, START, shop_fixture  # noqa: F401

BEGUN, RENEWS, HOUR = int(START.timestamp()), int(RENEWAL.timestamp()), 3600


@pytest.fixture
def clocks(shop):
    return shop.api.test_helpers.test_clocks


@pytest.fixture
async def clock(clocks):
    return await clocks.create_async({"frozen_time": BEGUN, "name": "Trying"})


@pytest.fixture
async def subscription(shop, clock):
    """Bought a minute after the clock was frozen."""
    shop.wait(minutes=1)
    customer = await shop.api.customers.create_async({"test_clock": clock.id})
    made = await shop.api.subscriptions.create_async(
        {
            "customer": customer.id,
            "items": [{"price": await shop.price()}],
            "payment_behavior": "default_incomplete",
            "payment_settings": {"save_default_payment_method": "on_subscription"},
        }
    )
    assert shop.standin.browser.pay_hosted_invoice(made.latest_invoice, GOOD).status == "succeeded"
    return made


async def test_billing_lives_at_the_frozen_time_and_payments_in_real_time(shop, clock, subscription):
    on_clock = [shop.latest(kind) for kind in ("customer", "subscription", "invoice")]

    assert {(each["created"], each["test_clock"]) for each in on_clock} == {(BEGUN, clock.id)}
    assert shop.latest("invoice")["status_transitions"]["paid_at"] == BEGUN
    assert shop.latest("charge")["created"] == shop.events("invoice.paid")[0]["created"] == BEGUN + 60
    shop.move_to(RENEWAL + timedelta(hours=3))
    assert shop.charged == [900]


async def test_advance_bills_its_own_customers_and_refuses_changes_until_it_is_ready(shop, clocks, clock, subscription):
    await shop.subscribe()
    card = await shop.api.payment_methods.attach_async(
        "pm_card_chargeCustomerFail", {"customer": subscription.customer}
    )
    await shop.api.subscriptions.update_async(subscription.id, {"default_payment_method": card.id})

    begun = await clocks.advance_async(clock.id, {"frozen_time": RENEWS + 2 * HOUR})
    assert (begun.status, begun.frozen_time) == ("advancing", BEGUN)
    shop.wait(seconds=WORK_SECONDS)

    (failed,) = shop.events("invoice.payment_failed")
    assert failed["data"]["object"]["status_transitions"]["finalized_at"] == RENEWS + HOUR
    assert failed["created"] == shop.clock.unix()
    assert (await shop.api.subscriptions.retrieve_async(subscription.id)).status == "past_due"
    for change in (shop.api.subscriptions.cancel_async(subscription.id), clocks.delete_async(clock.id)):
        with pytest.raises(stripe.RateLimitError, match="advancement underway"):
            await change
    shop.wait(seconds=READY_SECONDS)
    ready = await clocks.retrieve_async(clock.id)
    assert (ready.status, ready.frozen_time) == ("ready", RENEWS + 2 * HOUR)
    assert shop.events("test_helpers.test_clock.ready")
    assert len(shop.standin.all("invoice")) == 3


async def test_one_advance_goes_forward_by_at_most_two_intervals(clocks, clock, subscription):
    furthest = int(START.replace(month=3).timestamp())

    for refused in (BEGUN, furthest + 1):
        with pytest.raises(stripe.InvalidRequestError):
            await clocks.advance_async(clock.id, {"frozen_time": refused})
    assert (await clocks.advance_async(clock.id, {"frozen_time": furthest})).status == "advancing"


async def test_lists_show_what_is_on_a_clock_only_under_a_parent(shop, clock, subscription):
    other, api = await shop.subscribe(), shop.api

    async def ids(service, **params):
        return [each.id for each in (await service.list_async(params)).data]

    assert await ids(api.customers) == [other.customer]
    assert await ids(api.subscriptions) == [other.id]
    assert await ids(api.invoices) == [other.latest_invoice.id]
    assert await ids(api.customers, test_clock=clock.id) == [subscription.customer]
    assert await ids(api.subscriptions, test_clock=clock.id) == [subscription.id]
    assert await ids(api.invoices, customer=subscription.customer) == [subscription.latest_invoice]


@pytest.mark.parametrize("by_age", [False, True])
async def test_deleted_clock_takes_its_customers_and_leaves_their_payments(shop, clocks, clock, subscription, by_age):
    if by_age:
        shop.wait(days=30)
    else:
        await clocks.delete_async(clock.id)

    assert not any(map(shop.standin.all, ("test_helpers.test_clock", "customer", "subscription")))
    assert shop.events("customer.subscription.deleted")
    assert shop.charged == [900]


async def test_clock_has_room_for_three_customers(shop, clock):
    for _ in range(3):
        await shop.api.customers.create_async({"test_clock": clock.id})

    with pytest.raises(stripe.InvalidRequestError, match="at most 3"):
        await shop.api.customers.create_async({"test_clock": clock.id})


async def test_live_mode_has_no_clocks(shop, clocks):
    shop.standin._store.livemode = True

    with pytest.raises(stripe.InvalidRequestError, match="test mode"):
        await clocks.create_async({"frozen_time": BEGUN})
