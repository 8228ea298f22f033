"""Refunds, and disputes over card payments."""

import aiohttp
import pytest
import stripe

from sandbox.stripe import Refusal
from tests.standins.stripe_shop import Shop, shop_fixture  # noqa: F401


async def paid_charge(shop: Shop) -> str:
    await shop.subscribe()
    return str(shop.latest("charge")["id"])


async def balance(shop: Shop) -> int:
    return sum(each.amount for each in (await shop.api.balance.retrieve_async()).available)


def refunded(shop: Shop) -> tuple[int, bool]:
    return shop.latest("charge")["amount_refunded"], shop.latest("charge")["refunded"]


def dispute_events(shop: Shop) -> list[str]:
    types = (event["type"] for event in shop.standin.all("event"))
    return [each.removeprefix("charge.dispute.") for each in types if each.startswith("charge.dispute.")]


async def test_dashboard_refunds_a_part_and_then_the_rest(shop: Shop) -> None:
    invoice = (await shop.subscribe()).latest_invoice.id
    shop.standin.dashboard.refund(invoice, 400)
    assert refunded(shop) == (400, False)
    async with aiohttp.request("GET", shop.latest("charge")["receipt_url"]) as receipt:
        assert "Refunded: 4.00 EUR" in await receipt.text()

    shop.standin.dashboard.refund(invoice)
    assert (refunded(shop), len(shop.events("charge.refunded")), shop.status) == ((900, True), 2, "active")


async def test_invoice_paid_out_of_band_has_nothing_to_refund(shop: Shop) -> None:
    invoice = (await shop.checkout()).latest_invoice.id
    shop.standin.dashboard.mark_paid(invoice)
    with pytest.raises(Refusal, match="no payment"):
        shop.standin.dashboard.refund(invoice)


async def test_failed_refund_comes_back_and_can_be_made_again(shop: Shop) -> None:
    charge = await paid_charge(shop)
    shop.standin.bank.fail_refund((await shop.api.refunds.create_async({"charge": charge})).id)
    (event,) = shop.events("refund.failed")
    assert (event["data"]["object"]["status"], refunded(shop), await balance(shop)) == ("failed", (0, False), 900)
    assert (await shop.api.refunds.create_async({"charge": charge})).amount == 900


async def test_unanswered_chargeback_is_lost_when_its_time_is_up(shop: Shop) -> None:
    charge = await paid_charge(shop)
    shop.standin.bank.dispute(charge)
    (dispute,) = (await shop.api.disputes.list_async({"charge": charge})).data
    assert (dispute.status, dispute.amount, dispute.reason) == ("needs_response", 900, "fraudulent")
    assert shop.standin.next_due().timestamp() == dispute.evidence_details.due_by

    shop.wait(days=14)
    assert (shop.latest("dispute")["status"], await balance(shop), shop.status) == ("lost", 0, "active")
    assert dispute_events(shop) == ["created", "funds_withdrawn", "closed"]
    with pytest.raises(stripe.InvalidRequestError, match="charged back"):
        await shop.api.refunds.create_async({"charge": charge})


async def test_won_chargeback_returns_the_money_and_leaves_the_charge_disputed(shop: Shop) -> None:
    dispute = shop.standin.bank.dispute(await paid_charge(shop))
    shop.standin.dashboard.contest(dispute)
    shop.wait(days=20)
    shop.standin.bank.decide(dispute, won=True)
    assert (shop.latest("dispute")["status"], shop.latest("charge")["disputed"]) == ("won", True)
    assert (dispute_events(shop)[2:], await balance(shop)) == (["updated", "closed", "funds_reinstated"], 900)
    with pytest.raises(Refusal, match="closed already"):
        shop.standin.bank.decide(dispute, won=False)


@pytest.mark.parametrize("marks", [False, True])
async def test_inquiry_takes_no_money_until_it_is_escalated(shop: Shop, marks: bool) -> None:
    shop.standin.switches.inquiry_marks_charge_disputed = marks
    dispute = shop.standin.bank.dispute(await paid_charge(shop), inquiry=True)
    shop.wait(days=20)
    assert (shop.latest("dispute")["status"], await balance(shop)) == ("warning_needs_response", 900)
    assert shop.latest("charge")["disputed"] == marks

    shop.standin.bank.escalate(dispute)
    shop.wait(days=1)
    assert (shop.latest("dispute")["status"], shop.latest("charge")["disputed"]) == ("needs_response", True)
    assert (dispute_events(shop), await balance(shop)) == (["created", "updated", "funds_withdrawn"], 0)


async def test_inquiry_allows_a_refund_and_is_dropped_in_the_end(shop: Shop) -> None:
    charge = await paid_charge(shop)
    shop.standin.bank.dispute(charge, inquiry=True)
    assert (await shop.api.refunds.create_async({"charge": charge})).status == "succeeded"
    shop.wait(days=120)
    assert (shop.latest("dispute")["status"], dispute_events(shop)) == ("warning_closed", ["created", "closed"])
