"""Failed renewals, under each switch."""

from datetime import timedelta
from typing import Any

import pytest
import stripe

from tests.standins.stripe_shop import GOOD, OTHER, RENEWAL, Shop, shop_fixture  # noqa: F401


def failed_charges(shop: Shop) -> int:
    return sum(charge["status"] == "failed" for charge in shop.standin.all("charge"))


async def default_intent(shop: Shop, invoice_id: str) -> Any:
    params = {"invoice": invoice_id, "expand": ["data.payment.payment_intent.latest_charge"]}
    return (await shop.api.invoice_payments.list_async(params)).data[0].payment.payment_intent


@pytest.mark.parametrize(
    ("action", "status", "later_invoices"),
    [
        ("cancel", "canceled", []),
        ("unpaid", "unpaid", ["draft"]),
        ("past_due", "past_due", ["open"]),
        ("pause", "paused", []),
    ],
)
async def test_final_action(shop: Shop, action: Any, status: str, later_invoices: list[str]) -> None:
    shop.standin.switches.final_action = action
    await shop.fail_renewal()
    shop.wait(days=13)
    assert shop.status == "past_due"
    shop.wait(days=1)
    assert (shop.status, failed_charges(shop), shop.latest("invoice")["next_payment_attempt"]) == (status, 9, None)
    shop.wait(days=20)
    assert [invoice["status"] for invoice in shop.standin.all("invoice")[2:]] == later_invoices


@pytest.mark.parametrize(("fires", "status"), [(True, "canceled"), (False, "past_due")])
async def test_retries_off(shop: Shop, fires: bool, status: str) -> None:
    shop.standin.switches.retry_days = ()
    shop.standin.switches.final_action_without_retries = fires
    await shop.fail_renewal()
    assert shop.status == status


async def test_hard_decline_keeps_the_schedule_without_charging_until_the_card_changes(shop: Shop) -> None:
    subscription, invoice = await shop.fail_renewal("stolen_card")
    intent = await default_intent(shop, invoice)
    assert intent.last_payment_error.decline_code == intent.latest_charge.outcome.reason == "stolen_card"
    customer = shop.latest("customer")["id"]
    card = await shop.save_card(customer, OTHER)
    await shop.api.customers.update_async(customer, {"invoice_settings": {"default_payment_method": card}})
    shop.wait(days=4)
    assert (shop.latest("invoice")["attempt_count"], failed_charges(shop)) == (4, 1)

    await shop.api.subscriptions.update_async(subscription, {"default_payment_method": card})
    assert shop.status == "past_due"
    shop.wait(days=2)
    assert shop.status == "active"


@pytest.mark.parametrize(("emits", "events"), [(True, 2), (False, 1)])
async def test_manual_attempt_leaves_the_schedule_alone(shop: Shop, emits: bool, events: int) -> None:
    shop.standin.switches.manual_failures_emit_events = emits
    _, invoice = await shop.fail_renewal()
    before = shop.latest("invoice")
    with pytest.raises(stripe.CardError) as raised:
        await shop.api.invoices.pay_async(invoice)
    assert raised.value.error.decline_code == "insufficient_funds"
    assert (shop.latest("invoice"), len(shop.events("invoice.payment_failed"))) == (before, events)


async def test_stripe_may_block_a_manual_attempt_after_a_hard_decline(shop: Shop) -> None:
    shop.standin.switches.manual_pay_reaches_issuer = False
    _, invoice = await shop.fail_renewal("lost_card")
    assert not shop.standin.dashboard.pay(invoice)
    assert shop.latest("charge")["outcome"]["reason"] == "previously_declined_do_not_retry"


@pytest.mark.parametrize(("despite", "status"), [(False, "past_due"), (True, "canceled")])
async def test_auto_advance_off_stops_the_retries(shop: Shop, despite: bool, status: str) -> None:
    shop.standin.switches.final_action_despite_auto_advance_off = despite
    _, invoice = await shop.fail_renewal()
    assert (await shop.api.invoices.update_async(invoice, {"auto_advance": False})).next_payment_attempt is None
    shop.wait(days=15)
    assert (shop.status, failed_charges(shop)) == (status, 1)


async def test_automations_move_the_next_attempt_to_another_event(shop: Shop) -> None:
    shop.standin.switches.automations = True
    await shop.fail_renewal()
    assert shop.events("invoice.payment_failed")[-1]["data"]["object"]["next_payment_attempt"] is None
    assert shop.events("invoice.updated")[-1]["data"]["object"]["next_payment_attempt"] == shop.clock.unix() + 86400


@pytest.mark.parametrize("state", ["requires_action", "requires_payment_method"])
async def test_renewal_that_needs_authentication(shop: Shop, state: Any) -> None:
    shop.standin.switches.authentication_leaves = state
    _, invoice = await shop.fail_renewal("authentication_required")
    with pytest.raises(stripe.CardError) as raised:
        await shop.api.invoices.pay_async(invoice)
    intent = await default_intent(shop, invoice)
    assert (raised.value.code, intent.status) == ("invoice_payment_intent_requires_action", state)
    assert shop.events("invoice.payment_action_required")
    assert shop.standin.browser.confirm(intent.client_secret, None).status == "requires_action"
    assert shop.standin.browser.authenticate(intent.client_secret, True).status == "succeeded"
    assert shop.status == "active"


async def test_authentication_may_leave_nothing_scheduled(shop: Shop) -> None:
    shop.standin.switches.authentication_stops_retries = True
    await shop.fail_renewal("authentication_required")
    shop.wait(days=20)
    assert (shop.status, shop.latest("invoice")["attempt_count"]) == ("past_due", 0)


@pytest.mark.parametrize(("succeeds", "status"), [(True, "active"), (False, "past_due")])
async def test_processing_payment_blocks_others_until_it_settles(shop: Shop, succeeds: bool, status: str) -> None:
    _, invoice = await shop.fail_renewal("processing")
    shop.wait(days=3)
    with pytest.raises(stripe.InvalidRequestError, match="processing"):
        await shop.api.invoices.pay_async(invoice)
    shop.standin.bank.settle(succeeds)
    assert (shop.status, shop.latest("invoice")["next_payment_attempt"] is None) == (status, succeeds)


async def test_too_many_confirmations_make_the_invoice_unpayable(shop: Shop) -> None:
    shop.standin.switches.confirm_limit = 1
    _, invoice = await shop.fail_renewal()
    shop.standin.bank.set(GOOD, None)
    with pytest.raises(stripe.InvalidRequestError, match="no longer be paid"):
        await shop.api.invoices.pay_async(invoice)
    assert (await default_intent(shop, invoice)).status == "canceled"


@pytest.mark.parametrize("action", ["mark_paid", "forgive", "void"])
async def test_active_does_not_mean_charged(shop: Shop, action: str) -> None:
    _, invoice = await shop.fail_renewal()
    getattr(shop.standin.dashboard, action)(invoice)
    assert (shop.status, len(shop.events("invoice.payment_succeeded"))) == ("active", 1)


async def test_invoice_written_off_by_stripe_can_still_be_paid(shop: Shop) -> None:
    shop.standin.switches.final_action, shop.standin.switches.final_invoice = "unpaid", "uncollectible"
    _, invoice = await shop.fail_renewal()
    shop.wait(days=15)
    assert shop.latest("invoice")["status_details"] == {"uncollectible": {"reason": "max_payment_attempts"}}
    assert shop.standin.browser.pay_hosted_invoice(invoice, OTHER).status == "succeeded"
    assert shop.status == "active"


async def test_paying_does_not_revive_a_canceled_subscription(shop: Shop) -> None:
    subscription, invoice = await shop.fail_renewal()
    await shop.api.subscriptions.cancel_async(subscription)
    assert shop.standin.next_due() is None
    assert shop.standin.browser.pay_hosted_invoice(invoice, OTHER).status == "succeeded"
    assert shop.status == "canceled"
    with pytest.raises(stripe.InvalidRequestError, match="paid"):
        await shop.api.invoices.void_invoice_async(invoice)


@pytest.mark.parametrize(("automatic", "status"), [(True, "active"), (False, "paused")])
async def test_paying_while_paused(shop: Shop, automatic: bool, status: str) -> None:
    shop.standin.switches.pause_on_first_failure = True
    shop.standin.switches.auto_resume_on_payment = automatic
    _, invoice = await shop.fail_renewal()
    await shop.api.invoices.pay_async(invoice, {"paid_out_of_band": True})
    assert shop.status == status


async def test_resuming_on_the_old_anchor_makes_no_invoice(shop: Shop) -> None:
    shop.standin.switches.final_action = "pause"
    subscription, invoice = await shop.fail_renewal()
    shop.wait(days=15)
    params = {"billing_cycle_anchor": {"type": "unchanged"}, "proration_behavior": "none"}
    resumed = await shop.api.subscriptions.resume_async(subscription, params)
    assert (resumed.status, resumed.latest_invoice) == ("active", invoice)


async def test_resuming_now_waits_23_hours_for_its_invoice(shop: Shop) -> None:
    shop.standin.switches.final_action = "pause"
    subscription, _ = await shop.fail_renewal()
    shop.wait(days=15)
    await shop.api.subscriptions.resume_async(subscription)
    shop.wait(hours=23)
    assert (shop.status, shop.latest("invoice")["status"]) == ("paused", "void")

    shop.standin.bank.set(GOOD, None)
    await shop.api.invoices.pay_async((await shop.api.subscriptions.resume_async(subscription)).latest_invoice)
    assert (shop.status, shop.latest("subscription")["billing_cycle_anchor"]) == ("active", shop.clock.unix())


async def test_draft_with_auto_advance_off_waits_to_be_finalised(shop: Shop) -> None:
    await shop.subscribe()
    shop.move_to(RENEWAL + timedelta(minutes=1))
    invoice = shop.latest("invoice")["id"]
    await shop.api.invoices.update_async(invoice, {"auto_advance": False})
    shop.wait(days=1)
    assert (await shop.api.invoices.finalize_invoice_async(invoice)).attempted is False
    assert (await shop.api.invoices.pay_async(invoice)).attempt_count == 1


async def test_reissued_card_is_retried_after_a_hard_decline(shop: Shop) -> None:
    await shop.fail_renewal("lost_card")
    shop.standin.bank.reissue(GOOD, OTHER)
    shop.wait(days=1)
    last, *_, first = (await shop.api.charges.list_async()).data
    assert (shop.status, last.payment_method) == ("active", first.payment_method)
    assert [each.payment_method_details.card.last4 for each in (first, last)] == ["4242", "4444"]
    [event] = shop.events("payment_method.automatically_updated")
    assert event["data"]["previous_attributes"]["card"]["last4"] == "4242"


async def test_card_expires_with_the_clock_until_it_is_reissued(shop: Shop) -> None:
    secret = (await shop.checkout()).latest_invoice.confirmation_secret.client_secret
    assert shop.standin.browser.confirm(secret, GOOD, expiry=(1, 2027)).status == "succeeded"
    shop.move_to(RENEWAL + timedelta(hours=1))
    assert shop.latest("charge")["failure_code"] == "expired_card"
    shop.standin.bank.reissue(GOOD)
    shop.wait(days=1)
    assert shop.status == "active"


async def test_draft_that_cannot_be_finalised_waits_for_the_dashboard(shop: Shop) -> None:
    code = shop.standin.switches.finalization_error = "customer_tax_location_invalid"
    await shop.subscribe()
    shop.move_to(RENEWAL + timedelta(days=3))
    invoice = await shop.api.invoices.retrieve_async(shop.latest("invoice")["id"])
    assert (invoice.status, invoice.attempted, invoice.last_finalization_error.code) == ("draft", False, code)
    assert (shop.status, len(shop.events("invoice.finalization_failed"))) == ("active", 1)
    for call in (shop.api.invoices.finalize_invoice_async, shop.api.invoices.pay_async):
        with pytest.raises(stripe.InvalidRequestError, match="could not be finalized"):
            await call(invoice.id)

    shop.standin.switches.finalization_error = None
    shop.standin.dashboard.finalize(invoice.id)
    shop.wait(hours=1)
    assert (shop.latest("invoice")["status"], shop.latest("subscription")["collection_details"]) == ("paid", None)
