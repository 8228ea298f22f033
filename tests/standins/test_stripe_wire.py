"""The protocol: strictness, expansion, paging, idempotency and injected faults."""

from typing import Any

import pytest
import stripe

from tests.standins.stripe_shop import GOOD, Shop, open_shop, problems_in, shop_fixture  # noqa: F401


async def test_wrong_key_is_refused(shop: Shop) -> None:
    with pytest.raises(stripe.AuthenticationError):
        await shop.client("sk_test_wrong").v1.balance.retrieve_async()


@pytest.mark.parametrize(
    ("params", "complaint"),
    [
        ({"coupon": "FRIENDS"}, "unknown parameter: coupon"),
        ({"payment_settings": {"save": "off"}}, r"unknown parameter: payment_settings\[save\]"),
        ({"proration_behavior": "never"}, "must be one of"),
        ({"billing_cycle_anchor": "now"}, "Invalid value for billing_cycle_anchor"),
        ({"cancel_at_period_end": "soon"}, "Invalid value for cancel_at_period_end"),
        ({"metadata": {"note": "x" * 501}}, "Metadata"),
        ({"trial_end": 5}, "in the future"),
        ({"days_until_due": 3}, "does not model the parameter `days_until_due`"),
        ({"expand": ["latest_invoice.payment_intent"]}, "cannot be expanded"),
        ({"expand": ["status"]}, "cannot be expanded"),
        ({"expand": ["latest_invoice.payments.data.payment.payment_intent"]}, "more than 4 levels"),
    ],
)
async def test_bad_update_is_refused_and_changes_nothing(shop: Shop, params: dict[str, Any], complaint: str) -> None:
    subscription = await shop.subscribe()
    before = shop.latest("subscription")
    with pytest.raises(stripe.InvalidRequestError, match=complaint):
        await shop.api.subscriptions.update_async(subscription.id, {"description": "changed", **params})
    assert shop.latest("subscription") == before


async def test_missing_things(shop: Shop) -> None:
    with pytest.raises(stripe.InvalidRequestError, match="Missing required param: name"):
        await shop.api.products.create_async({})
    with pytest.raises(stripe.InvalidRequestError, match="No such invoice") as raised:
        await shop.api.invoices.retrieve_async("in_nothing")
    assert (raised.value.http_status, raised.value.code) == (404, "resource_missing")
    with pytest.raises(stripe.InvalidRequestError) as raised:
        await shop.api.setup_intents.create_async({"payment_method_types": ["card"]})
    assert raised.value.code == "payment_method_types_no_longer_supported"


async def test_secret_and_payments_appear_only_when_expanded(shop: Shop) -> None:
    await shop.subscribe()
    (plain,) = (await shop.api.invoices.list_async()).data
    assert "payments" not in plain and "confirmation_secret" not in plain
    (full,) = (await shop.api.invoices.list_async({"expand": ["data.payments", "data.confirmation_secret"]})).data
    assert full.confirmation_secret.client_secret.startswith(full.payments.data[0].payment.payment_intent)


async def test_updates_merge_metadata_and_unset_with_an_empty_string(shop: Shop) -> None:
    customer = await shop.api.customers.create_async({"name": "Ada", "metadata": {"1": "a", "2": "b"}})
    updated = await shop.api.customers.update_async(customer.id, {"name": "", "metadata": {"1": "", "3": "c"}})
    assert (updated.name, updated.metadata.to_dict()) == (None, {"2": "b", "3": "c"})


async def test_archived_price_cannot_be_sold(shop: Shop) -> None:
    price = await shop.api.prices.update_async(await shop.price(), {"active": False})
    assert (await shop.api.products.update_async(price.product, {"name": "Go Lab"})).name == "Go Lab"
    customer = await shop.api.customers.create_async()
    with pytest.raises(stripe.InvalidRequestError, match="inactive"):
        await shop.api.subscriptions.create_async(
            {"customer": customer.id, "items": [{"price": price.id}], "payment_behavior": "default_incomplete"}
        )


async def test_events_are_paged_newest_first_and_kept_for_30_days(shop: Shop) -> None:
    customers = []
    for _ in range(5):
        shop.wait(days=1)
        customers.append((await shop.api.customers.create_async()).id)
    params = {"types": ["customer.created"], "limit": 2, "created": {"gte": shop.clock.unix() - 3 * 86400}}
    page = await shop.api.events.list_async(params)
    assert [event.data.object.id async for event in page.auto_paging_iter()] == customers[:0:-1]
    shop.wait(days=29.5)
    assert len((await shop.api.events.list_async()).data) == 1


async def test_a_key_replays_its_decline_for_a_day(shop: Shop) -> None:
    shop.standin.switches.retry_days = (5,)
    _, invoice = await shop.fail_renewal()
    key = {"idempotency_key": "attempt-1"}
    for _ in range(2):
        with pytest.raises(stripe.CardError):
            await shop.api.invoices.pay_async(invoice, {}, key)
        shop.standin.bank.set(GOOD, None)
    assert shop.events("invoice.payment_failed")[-1]["request"]["idempotency_key"] == "attempt-1"
    with pytest.raises(stripe.IdempotencyError):
        await shop.api.invoices.pay_async(invoice, {"off_session": True}, key)
    shop.wait(hours=24)
    assert (await shop.api.invoices.pay_async(invoice, {}, key)).status == "paid"


@pytest.mark.parametrize(("status", "error"), [(500, stripe.APIError), (0, stripe.APIConnectionError)])
@pytest.mark.parametrize("after", [False, True])
async def test_retry_after_a_fault_acts_once(shop: Shop, status: int, error: type[Exception], after: bool) -> None:
    shop.standin.faults.add("POST", "/v1/customers", status=status, after=after)
    with pytest.raises(error):
        await shop.api.customers.create_async({}, {"idempotency_key": "ada"})
    assert len(shop.standin.all("customer")) == after
    await shop.api.customers.create_async({}, {"idempotency_key": "ada"})
    assert len(shop.standin.all("customer")) == 1
    assert [record.status for record in shop.standin.requests] == [status, 200]


async def test_a_stored_server_error_repeats(shop: Shop) -> None:
    shop.standin.switches.replays_server_errors = True
    shop.standin.faults.add("POST", "/v1/customers")
    for _ in range(2):
        with pytest.raises(stripe.APIError):
            await shop.api.customers.create_async({}, {"idempotency_key": "ada"})


async def test_a_hook_wins_the_race(shop: Shop) -> None:
    _, invoice = await shop.fail_renewal()
    shop.standin.faults.before("POST", "/pay$", lambda: shop.standin.dashboard.mark_paid(invoice))
    with pytest.raises(stripe.InvalidRequestError, match="already paid"):
        await shop.api.invoices.pay_async(invoice)


async def test_a_seed_repeats_a_run(shop: Shop) -> None:
    async with open_shop() as twin:
        assert twin.standin.dashboard.sell_something_else() == shop.standin.dashboard.sell_something_else()


async def test_the_reply_check_notices_an_outdated_shape(shop: Shop) -> None:
    await shop.subscribe()
    assert problems_in(shop.latest("invoice") | {"subscription": "sub_1"}) == ["invoice.subscription is unknown"]
    assert problems_in(shop.latest("subscription") | {"status": "lapsed"})
