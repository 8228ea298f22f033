"""Bank debits, and payments that are taken back."""

from datetime import timedelta
from typing import Any

import pytest
import stripe

from sandbox.stripe import Refusal
from tests.standins.stripe_shop import RENEWAL, Shop, shop_fixture  # noqa: F401

IBAN = "DE89370400440532013000"
INSTANT = {"us_bank_account": {"verification_method": "instant"}}


def secret(subscription: Any) -> str:
    return str(subscription.latest_invoice.confirmation_secret.client_secret)


async def start_debit(shop: Shop) -> Any:
    subscription = await shop.checkout(payment_method_types=["card", "sepa_debit"])
    assert shop.standin.browser.confirm(secret(subscription), IBAN).status == "processing"
    return subscription


async def fail_renewal(shop: Shop, code: str) -> None:
    await start_debit(shop)
    shop.move_to(RENEWAL + timedelta(days=4))
    assert (shop.status, shop.latest("payment_intent")["status"]) == ("active", "processing")
    shop.standin.bank.set(IBAN, code)
    shop.wait(days=2)


@pytest.mark.parametrize(
    ("kind", "currency", "account"),
    [
        ("sepa_debit", "eur", IBAN),
        ("us_bank_account", "usd", "ach:000123456789"),
        ("bacs_debit", "gbp", "bacs:00012345"),
    ],
)
async def test_first_debit_is_active_before_it_clears(shop: Shop, kind: str, currency: str, account: str) -> None:
    created = await shop.checkout(currency=currency, payment_method_types=[kind], payment_method_options=INSTANT)
    assert shop.standin.browser.confirm(secret(created), account).status == "processing"
    shop.wait(days=4)
    subscription = await shop.api.subscriptions.retrieve_async(created.id, {"expand": ["default_payment_method"]})
    assert (subscription.status, subscription.default_payment_method[kind].last4) == ("active", account[-4:])
    assert (shop.latest("invoice")["status"], shop.latest("payment_intent")["payment_method_options"]) == (
        "open",
        INSTANT,
    )

    shop.wait(days=1)
    [charge] = (await shop.api.charges.list_async({"customer": created.customer})).data
    assert charge.payment_method_details[kind].fingerprint == subscription.default_payment_method[kind].fingerprint
    assert (charge.status, shop.latest("invoice")["status"]) == ("succeeded", "paid")


async def test_failed_first_debit_voids_the_invoice_and_leaves_the_subscription_active(shop: Shop) -> None:
    await start_debit(shop)
    shop.standin.bank.settle(False, "account_closed")
    shop.wait(days=6)
    assert (shop.status, shop.latest("invoice")["status"]) == ("active", "void")
    assert (shop.latest("charge")["failure_code"], len(shop.events("invoice.payment_failed"))) == ("account_closed", 1)


@pytest.mark.parametrize(("fires", "status"), [(True, "canceled"), (False, "past_due")])
async def test_debit_is_not_retried_by_default(shop: Shop, fires: bool, status: str) -> None:
    shop.standin.switches.final_action_without_retries = fires
    await fail_renewal(shop, "insufficient_funds")
    assert (shop.status, shop.latest("invoice")["next_payment_attempt"]) == (status, None)
    assert shop.latest("payment_intent")["last_payment_error"]["code"] == "insufficient_funds"


@pytest.mark.parametrize(("code", "failures"), [("insufficient_funds", 3), ("account_closed", 1)])
async def test_debit_retries(shop: Shop, code: str, failures: int) -> None:
    shop.standin.switches.debit_retries = True
    await fail_renewal(shop, code)
    shop.wait(days=20)
    assert (shop.status, len(shop.events("charge.failed"))) == ("canceled", failures)


async def test_debit_that_clears_does_not_displace_a_newer_default(shop: Shop) -> None:
    subscription = await start_debit(shop)
    other = await shop.save_card(subscription.customer, "AT611904300234573201", "sepa_debit")
    await shop.api.subscriptions.update_async(subscription.id, {"default_payment_method": other})
    shop.wait(days=5)
    assert shop.latest("subscription")["default_payment_method"] == other


async def test_method_must_suit_the_currency_and_the_intent(shop: Shop) -> None:
    with pytest.raises(stripe.InvalidRequestError, match="currency"):
        await shop.checkout(payment_method_types=["bacs_debit"])
    subscription, invoice = await shop.fail_renewal()
    assert shop.standin.browser.pay_hosted_invoice(invoice, IBAN).code == "payment_intent_incompatible_payment_method"
    account = await shop.save_card(shop.latest("customer")["id"], IBAN, "sepa_debit")
    with pytest.raises(stripe.InvalidRequestError, match="not allowed"):
        await shop.api.invoices.pay_async(invoice, {"payment_method": account})
    change = {"default_payment_method": account}
    with pytest.raises(stripe.InvalidRequestError, match="not allowed"):
        await shop.api.subscriptions.update_async(subscription, change)
    await shop.api.subscriptions.update_async(
        subscription, change | {"payment_settings": {"payment_method_types": ["sepa_debit"]}}
    )


async def test_setting_up_an_account(shop: Shop) -> None:
    params = {"allowed_payment_method_types": ["us_bank_account"], "payment_method_options": INSTANT}
    intent = await shop.api.setup_intents.create_async(params)
    outcomes = [
        shop.standin.browser.confirm(intent.client_secret, each) for each in (IBAN, "ach:1", "ach:000123456789")
    ]
    assert [each.status for each in outcomes] == ["declined", "declined", "succeeded"]


async def test_reversed_debit_is_lost_at_once_and_leads_back_to_a_paid_invoice(shop: Shop) -> None:
    await start_debit(shop)
    charge = shop.latest("charge")["id"]
    with pytest.raises(Refusal):
        shop.standin.bank.reverse(charge)
    shop.wait(days=5)
    dispute = await shop.api.disputes.retrieve_async(shop.standin.bank.reverse(charge))
    assert (dispute.status, (await shop.api.charges.retrieve_async(charge)).disputed) == ("lost", True)
    events = [event["type"].removeprefix("charge.dispute.") for event in shop.standin.all("event")[-3:]]
    assert events == ["created", "funds_withdrawn", "closed"]
    payment = {"type": "payment_intent", "payment_intent": dispute.payment_intent}
    [row] = (await shop.api.invoice_payments.list_async({"payment": payment, "expand": ["data.invoice"]})).data
    assert (row.invoice.status, shop.status) == ("paid", "active")


async def test_card_dispute_stays_open_and_blocks_a_refund(shop: Shop) -> None:
    await shop.subscribe()
    charge = shop.latest("charge")["id"]
    shop.standin.bank.reverse(charge)
    assert [each.status for each in (await shop.api.disputes.list_async({"charge": charge})).data] == ["needs_response"]
    with pytest.raises(stripe.InvalidRequestError, match="charged back"):
        await shop.api.refunds.create_async({"charge": charge})
