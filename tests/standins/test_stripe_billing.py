"""Signing up, renewing and cancelling."""

from datetime import UTC, datetime, timedelta

import pytest
import stripe

from tests.standins.stripe_shop import GOOD, OTHER, RENEWAL, START, Shop, shop_fixture  # noqa: F401


async def test_checkout_survives_a_decline_and_saves_the_card_that_paid(shop: Shop) -> None:
    created = await shop.checkout()
    secret = created.latest_invoice.confirmation_secret.client_secret
    assert (created.status, created.latest_invoice.auto_advance) == ("incomplete", False)

    declined = shop.standin.browser.confirm(secret, "4000000000009995")
    assert (declined.status, declined.decline_code, shop.status) == ("declined", "insufficient_funds", "incomplete")
    assert shop.latest("invoice")["next_payment_attempt"] is None

    assert shop.standin.browser.confirm(secret, OTHER).status == "succeeded"
    listed = await shop.api.subscriptions.list_async({"expand": ["data.default_payment_method", "data.customer"]})
    (subscription,) = listed.data
    assert (subscription.status, subscription.customer.name) == ("active", "Ada")
    assert subscription.default_payment_method.card.brand == "mastercard"
    assert shop.standin.browser.confirm(secret, OTHER).code == "payment_intent_unexpected_state"


@pytest.mark.parametrize(("approve", "status"), [(True, "active"), (False, "incomplete")])
async def test_checkout_with_three_d_secure(shop: Shop, approve: bool, status: str) -> None:
    secret = (await shop.checkout()).latest_invoice.confirmation_secret.client_secret
    assert shop.standin.browser.confirm(secret, "4000002500003155").status == "requires_action"
    assert shop.events("invoice.payment_failed")
    shop.standin.browser.authenticate(secret, approve)
    assert shop.status == status


async def test_unpaid_checkout_is_frozen_and_expires_after_23_hours(shop: Shop) -> None:
    subscription = await shop.checkout()
    with pytest.raises(stripe.InvalidRequestError, match="incomplete"):
        await shop.api.subscriptions.update_async(subscription.id, {"cancel_at_period_end": True})
    assert shop.standin.next_due() == START + timedelta(hours=23)
    shop.wait(days=2)
    assert (shop.status, shop.latest("invoice")["status"]) == ("incomplete_expired", "void")
    assert shop.standin.next_due() is None


async def test_total_under_the_minimum_is_carried_over(shop: Shop) -> None:
    subscription = await shop.checkout(amount=30)
    assert (subscription.status, subscription.latest_invoice.confirmation_secret) == ("active", None)
    shop.move_to(RENEWAL + timedelta(hours=1))
    assert shop.latest("invoice")["amount_due"] == 60


async def test_one_jump_renews_each_month_at_its_own_time(shop: Shop) -> None:
    await shop.subscribe()
    shop.move_to(datetime(2027, 4, 1, tzinfo=UTC))
    renewals = shop.standin.all("invoice")[1:]
    starts = [int(moment.timestamp()) for moment in (RENEWAL, datetime(2027, 3, 31, 12, tzinfo=UTC))]
    assert [invoice["lines"]["data"][0]["period"]["start"] for invoice in renewals] == starts
    assert [invoice["period_end"] for invoice in renewals] == starts
    assert [invoice["status_transitions"]["paid_at"] for invoice in renewals] == [start + 3600 for start in starts]
    assert ["id" in event["data"]["object"] for event in shop.events("invoice.upcoming")] == [False, False]


async def test_cancelling_at_period_end_prevents_the_renewal(shop: Shop) -> None:
    subscription = await shop.subscribe()
    updated = await shop.api.subscriptions.update_async(subscription.id, {"cancel_at_period_end": True})
    assert (updated.status, updated.canceled_at) == ("active", shop.clock.unix())
    shop.wait(days=60)
    assert (shop.latest("subscription")["ended_at"], len(shop.standin.all("invoice"))) == (RENEWAL.timestamp(), 1)
    assert (await shop.api.subscriptions.list_async()).data == []
    assert len((await shop.api.subscriptions.list_async({"status": "all"})).data) == 1
    with pytest.raises(stripe.InvalidRequestError, match="canceled"):
        await shop.api.subscriptions.update_async(subscription.id, {"cancel_at_period_end": False})


async def test_a_bare_cancel_at_is_withdrawn_only_by_clearing_it(shop: Shop) -> None:
    shop.standin.switches.portal_sets_cancel_at_only = True
    subscription = await shop.subscribe()
    shop.standin.dashboard.cancel(subscription.id, at_period_end=True)
    kept = await shop.api.subscriptions.update_async(subscription.id, {"cancel_at_period_end": False})
    assert kept.cancel_at == RENEWAL.timestamp()
    assert (await shop.api.subscriptions.update_async(subscription.id, {"cancel_at": ""})).cancel_at is None


async def test_trial_end_moves_the_renewal(shop: Shop) -> None:
    subscription = await shop.subscribe()
    later = RENEWAL + timedelta(days=5)
    params = {"trial_end": int(later.timestamp()), "proration_behavior": "none", "expand": ["latest_invoice"]}
    invoice = (await shop.api.subscriptions.update_async(subscription.id, params)).latest_invoice
    assert (invoice.billing_reason, invoice.status, invoice.total) == ("subscription_update", "paid", 0)
    assert (shop.status, invoice.lines.data[0].period.end) == ("trialing", later.timestamp())

    shop.move_to(later)
    assert (shop.status, shop.latest("invoice")["status"], len(shop.standin.all("charge"))) == ("active", "draft", 1)
    shop.wait(hours=1)
    assert shop.latest("invoice")["amount_paid"] == 900


async def test_subscription_can_start_later_on_a_saved_card(shop: Shop) -> None:
    customer = await shop.api.customers.create_async()
    subscription = await shop.api.subscriptions.create_async(
        {
            "customer": customer.id,
            "items": [{"price": await shop.price()}],
            "default_payment_method": await shop.save_card(customer.id, "4000000000000341"),
            "trial_end": shop.clock.unix() + 86400,
            "proration_behavior": "none",
        }
    )
    assert (subscription.status, shop.latest("invoice")["status"]) == ("trialing", "paid")
    shop.wait(hours=25)
    assert (shop.status, shop.latest("invoice")["billing_reason"]) == ("past_due", "subscription_cycle")


async def test_a_card_belongs_to_one_customer(shop: Shop) -> None:
    ada, bob = await shop.api.customers.create_async(), await shop.api.customers.create_async()
    card = await shop.api.payment_methods.attach_async("pm_card_visa", {"customer": ada.id})
    twin = await shop.api.payment_methods.retrieve_async(await shop.save_card(bob.id, GOOD))
    assert card.card.fingerprint == twin.card.fingerprint
    assert [each.id for each in (await shop.api.payment_methods.list_async({"customer": ada.id})).data] == [card.id]
    with pytest.raises(stripe.InvalidRequestError, match="must be attached"):
        await shop.api.customers.update_async(bob.id, {"invoice_settings": {"default_payment_method": card.id}})


async def test_refunds_leave_the_invoice_paid_and_lead_back_to_it(shop: Shop) -> None:
    subscription = await shop.subscribe()
    intent = shop.latest("charge")["payment_intent"]
    await shop.api.refunds.create_async({"payment_intent": intent, "amount": 400})
    assert (await shop.api.refunds.create_async({"payment_intent": intent})).amount == 500
    with pytest.raises(stripe.InvalidRequestError, match="already been refunded"):
        await shop.api.refunds.create_async({"payment_intent": intent})
    payment = {"type": "payment_intent", "payment_intent": intent}
    (row,) = (await shop.api.invoice_payments.list_async({"payment": payment, "expand": ["data.invoice"]})).data
    assert (row.invoice.status, row.invoice.parent.subscription_details.subscription) == ("paid", subscription.id)


async def test_unrelated_sale_reaches_the_balance(shop: Shop) -> None:
    shop.standin.dashboard.sell_something_else()
    assert (await shop.api.accounts.retrieve_current_async()).charges_enabled
    assert (await shop.api.balance.retrieve_async()).available[0].amount == 4900


async def test_one_card_has_one_fingerprint_whoever_saves_it(shop: Shop) -> None:
    for number in (GOOD, GOOD, OTHER):
        await shop.save_card((await shop.api.customers.create_async({})).id, number)
    first, same, other = (method["card"]["fingerprint"] for method in shop.standin.all("payment_method"))
    assert first == same != other


async def test_customer_whose_details_and_card_are_erased_cannot_be_charged_again(shop: Shop) -> None:
    customer = (await shop.subscribe()).customer
    await shop.api.customers.update_async(customer, {"email": "ada@example.com"})
    erased = await shop.api.customers.update_async(customer, {"name": "", "email": ""})
    (card,) = (await shop.api.payment_methods.list_async({"customer": customer})).data
    await shop.api.payment_methods.detach_async(card.id)
    assert (erased.name, erased.email) == (None, None)
    assert (await shop.api.payment_methods.list_async({"customer": customer})).data == []

    with pytest.raises(stripe.InvalidRequestError, match="not attached"):
        await shop.api.payment_methods.detach_async(card.id)
    with pytest.raises(stripe.InvalidRequestError, match="may not be used again"):
        await shop.api.payment_methods.attach_async(card.id, {"customer": customer})
    shop.move_to(RENEWAL + timedelta(hours=1))
    assert (shop.status, shop.charged) == ("past_due", [900])
