"""Invoices that belong to no subscription."""

from typing import Any

import pytest
import stripe

from tests.standins.stripe_shop import GOOD, START, Shop, shop_fixture  # noqa: F401

WEEK = {"start": int(START.timestamp()), "end": int(START.timestamp()) + 7 * 86400}


async def draft(shop: Shop, **params: Any) -> Any:
    terms = {
        "customer": (await shop.api.customers.create_async({})).id,
        "currency": "eur",
        "auto_advance": False,
        "collection_method": "charge_automatically",
        "pending_invoice_items_behavior": "exclude",
        "metadata": {"seat": "7"},
        "payment_settings": {"payment_method_types": ["card"]},
    }
    return await shop.api.invoices.create_async(terms | params)


async def add_pass(shop: Shop, invoice: Any, /, **params: Any) -> None:
    pricing = {"price": await shop.price(500, interval=None)}
    terms = {"customer": invoice.customer, "invoice": invoice.id, "pricing": pricing, "period": WEEK}
    await shop.api.invoice_items.create_async(terms | params)


async def finalize(shop: Shop, invoice: Any) -> Any:
    params = {"auto_advance": False, "expand": ["confirmation_secret"]}
    return await shop.api.invoices.finalize_invoice_async(invoice.id, params)


async def bill(shop: Shop, **params: Any) -> Any:
    invoice = await draft(shop, **params)
    await add_pass(shop, invoice)
    return await finalize(shop, invoice)


async def test_pass_is_paid_in_the_browser_and_saves_no_card(shop: Shop) -> None:
    invoice = await bill(shop, discounts=await shop.discounts(percent_off=20))
    assert (invoice.billing_reason, invoice.parent, invoice.subtotal, invoice.amount_due) == ("manual", None, 500, 400)
    assert shop.standin.browser.confirm(invoice.confirmation_secret.client_secret, GOOD).status == "succeeded"

    (paid,) = (await shop.api.invoices.list_async({"customer": invoice.customer, "expand": ["data.payments"]})).data
    assert (paid.status, paid.amount_paid, paid.status_transitions.paid_at) == ("paid", 400, WEEK["start"])
    assert [row.payment.payment_intent for row in paid.payments.data] == [shop.latest("charge")["payment_intent"]]
    (line,) = paid.lines.data
    assert (line.period.to_dict(), line.pricing.price_details.price) == (WEEK, shop.latest("price")["id"])
    assert (await shop.api.payment_methods.list_async({"customer": invoice.customer})).data == []


async def test_declined_pass_is_never_retried_and_stays_open_until_voided(shop: Shop) -> None:
    shop.standin.switches.pause_on_first_failure = shop.standin.switches.final_action_despite_auto_advance_off = True
    shop.standin.switches.finalization_error = "customer_tax_location_invalid"
    invoice = await bill(shop)
    secret = invoice.confirmation_secret.client_secret
    assert shop.standin.browser.confirm(secret, "4000000000009995").status == "declined"
    assert (shop.latest("invoice")["status"], shop.standin.next_due()) == ("open", None)

    await shop.api.invoices.void_invoice_async(invoice.id)
    assert shop.standin.browser.confirm(secret, GOOD).code == "payment_intent_unexpected_state"


async def test_pass_paid_by_debit_waits_for_the_bank(shop: Shop) -> None:
    invoice = await bill(shop, payment_settings={"payment_method_types": ["sepa_debit"]})
    shop.standin.browser.confirm(invoice.confirmation_secret.client_secret, "AT611904300234573201")
    assert shop.latest("invoice")["status"] == "open"
    shop.wait(days=5)
    assert shop.latest("invoice")["status"] == "paid"


async def test_invoice_that_is_free_or_has_no_lines_is_paid_as_it_is_finalised(shop: Shop) -> None:
    free = await bill(shop, discounts=await shop.discounts(amount_off=900, currency="eur"))
    empty = await finalize(shop, await draft(shop))
    assert [(each.status, each.total, each.confirmation_secret) for each in (free, empty)] == [("paid", 0, None)] * 2


async def test_pass_marked_paid_has_a_number_and_no_payment_intent_that_paid(shop: Shop) -> None:
    shop.standin.dashboard.mark_paid((await bill(shop)).id)
    (paid,) = (await shop.api.invoices.list_async({"expand": ["data.payments"]})).data
    assert (paid.amount_paid, paid.amount_paid_off_stripe, paid.status_transitions.paid_at) == (500, 500, WEEK["start"])
    assert (paid.number[-5:], paid.hosted_invoice_url) == ("-0001", f"{shop.standin.url}/i/{paid.id}")
    rows = [(row.payment.type, row.status) for row in paid.payments.data]
    assert rows == [("payment_record", "paid"), ("payment_intent", "canceled")]


async def test_draft_is_deleted_and_a_finalised_invoice_is_frozen(shop: Shop) -> None:
    unwanted, final = await draft(shop), await bill(shop)
    await add_pass(shop, unwanted)
    with pytest.raises(stripe.InvalidRequestError, match="only void open"):
        await shop.api.invoices.void_invoice_async(unwanted.id)
    assert (await shop.api.invoices.delete_async(unwanted.id)).deleted

    with pytest.raises(stripe.InvalidRequestError, match="only delete draft"):
        await shop.api.invoices.delete_async(final.id)
    with pytest.raises(stripe.InvalidRequestError, match="only add items to draft"):
        await add_pass(shop, final)
    assert [each.id for each in (await shop.api.invoices.list_async()).data] == [final.id]


async def test_item_must_suit_its_invoice(shop: Shop) -> None:
    invoice, other = await draft(shop), await draft(shop)
    for params, reason in [
        ({"pricing": {"price": await shop.price()}}, "type=one_time"),
        ({"pricing": {"price": await shop.price(currency="usd", interval=None)}}, "only supports `usd`"),
        ({"customer": other.customer}, "does not belong"),
        ({"period": {"start": 2, "end": 1}}, "before its start"),
        ({"invoice": None}, "does not model"),
    ]:
        with pytest.raises(stripe.InvalidRequestError, match=reason):
            await add_pass(shop, invoice, **params)


async def test_listing_by_subscription_leaves_a_pass_out(shop: Shop) -> None:
    subscription = await shop.subscribe()
    await bill(shop, customer=subscription.customer)
    listed = await shop.api.invoices.list_async({"subscription": subscription.id})
    assert [each.id for each in listed.data] == [subscription.latest_invoice.id]
