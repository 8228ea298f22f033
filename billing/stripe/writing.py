"""From an action to the calls that carry it out."""

from dataclasses import replace
from datetime import timedelta
from typing import assert_never

import stripe
import structlog
from stripe.params import (
    InvoiceItemCreateParams,
    RefundCreateParams,
    SubscriptionCancelParams,
    SubscriptionCreateParams,
    SubscriptionUpdateParams,
)

from billing.ports import Account
from billing.rules.actions import (
    Action,
    Cancel,
    ChangePlan,
    Charge,
    MoveRenewal,
    Outcome,
    Refund,
    Resume,
    ReturnFee,
    Sell,
    SetAutomatic,
    SetRenewal,
    Subscribe,
    UseCard,
    Void,
)
from billing.rules.ledger import Basis
from billing.stripe import fees
from billing.stripe.errors import FAILURES, describe
from billing.stripe.invoices import payment_of
from billing.stripe.labels import BASIS, PROMO, TRIAL_END
from billing.stripe.methods import method_options, method_types, refuses_debits
from billing.stripe.objects import dig
from billing.stripe.subscriptions import DROPPED_BY_US

log = structlog.get_logger()


class _NothingToRefund(Exception):
    """Stripe took no money for the invoice, as when it was marked paid by hand."""


async def perform(
    client: stripe.StripeClient, platform: stripe.StripeClient | None, account: Account, action: Action, key: str
) -> Outcome:
    try:
        await _call(client, platform, account, action, key)
    except _NothingToRefund:
        return Outcome.REFUSED
    except FAILURES as error:
        outcome = _outcome_of(action, error)
        log.info("stripe call failed", action=type(action).__name__, outcome=str(outcome), why=describe(error))
        return outcome
    return Outcome.DONE


def _outcome_of(action: Action, error: Exception) -> Outcome:
    match error:
        case stripe.StripeError(code="charge_already_refunded"):
            return Outcome.DONE
        case stripe.StripeError(code="invoice_payment_intent_requires_action" | "authentication_required"):
            return Outcome.NEEDS_AUTHENTICATION
        case stripe.CardError():
            return Outcome.DECLINED
        case stripe.InvalidRequestError() if isinstance(action, Subscribe) and action.card_id is None:
            return Outcome.DECLINED if refuses_debits(error, action.debit_currency) else Outcome.REFUSED
        case stripe.InvalidRequestError():
            return Outcome.REFUSED
        case stripe.RateLimitError() | stripe.AuthenticationError() | stripe.PermissionError():
            return Outcome.NOT_MADE
        case _:
            return Outcome.UNKNOWN


async def _call(
    client: stripe.StripeClient, platform: stripe.StripeClient | None, account: Account, action: Action, key: str
) -> None:
    invoices, subscriptions = client.v1.invoices, client.v1.subscriptions
    once: stripe.RequestOptions = {"idempotency_key": key}
    match action:
        case Charge(invoice_id, card_id, by_member=by_member, draft=draft):
            if draft:
                await invoices.finalize_invoice_async(invoice_id, {"auto_advance": False}, _beside(key))
            await invoices.pay_async(invoice_id, {"payment_method": card_id, "off_session": not by_member}, once)
        case SetAutomatic(invoice_id, automatic):
            await invoices.update_async(invoice_id, {"auto_advance": automatic}, once)
        case Void(invoice_id):
            await invoices.void_invoice_async(invoice_id, options=once)
        case Refund():
            await _refund(client, action, once)
        case ReturnFee(invoice_id):
            if platform and (charge := dig(await payment_of(client, invoice_id), "latest_charge")):
                await fees.give_back(platform, charge, once)
        case Subscribe():
            await _subscribe(client, account, action, key)
        case Sell():
            await _sell(client, account, action, key)
        case ChangePlan(subscription_id, price_id, at):
            # Without the trial, a change of interval would be charged at once.
            item = (await subscriptions.retrieve_async(subscription_id))["items"].data[0]
            await subscriptions.update_async(
                subscription_id,
                {
                    "items": [{"id": item.id, "price": price_id}],
                    "trial_end": int(at.timestamp()),
                    "proration_behavior": "none",
                },
                once,
            )
        case UseCard(card_id, subscription_id):
            # The subscription's default outranks the customer's, so both are set, if the customer is ours.
            if account.adopted is None:
                await client.v1.customers.update_async(
                    account.customer_id, {"invoice_settings": {"default_payment_method": card_id}}, _beside(key)
                )
            if subscription_id:
                await subscriptions.update_async(subscription_id, {"default_payment_method": card_id}, once)
        case SetRenewal(subscription_id, renews):
            await subscriptions.update_async(subscription_id, await _renewal(client, subscription_id, renews), once)
        case MoveRenewal(subscription_id, to):
            await subscriptions.update_async(
                subscription_id, {"trial_end": int(to.timestamp()), "proration_behavior": "none"}, once
            )
        case Resume(subscription_id):
            await subscriptions.resume_async(
                subscription_id, {"billing_cycle_anchor": {"type": "unchanged"}, "proration_behavior": "none"}, once
            )
        case Cancel(subscription_id, unpaid):
            why: SubscriptionCancelParams = {"cancellation_details": {"comment": DROPPED_BY_US}} if unpaid else {}
            await subscriptions.cancel_async(subscription_id, why)
        case _:
            assert_never(action)


async def _refund(client: stripe.StripeClient, action: Refund, once: stripe.RequestOptions) -> None:
    payment = await payment_of(client, action.invoice_id)
    if payment is None or payment.status != "succeeded":
        raise _NothingToRefund
    params: RefundCreateParams = {
        "payment_intent": payment.id,
        "reason": "requested_by_customer" if action.by_creator else "duplicate",
    }
    if dig(payment, "application_fee_amount"):
        params["refund_application_fee"] = True
    await client.v1.refunds.create_async(params, once)


async def _subscribe(client: stripe.StripeClient, account: Account, action: Subscribe, key: str) -> None:
    """A member who has given a card is not held up because the account takes no debits."""
    create = client.v1.subscriptions.create_async
    try:
        await create(_new_subscription(account, action), {"idempotency_key": key})
    except stripe.InvalidRequestError as error:
        if not (action.card_id and refuses_debits(error, action.debit_currency)):
            raise
        await create(_new_subscription(account, replace(action, debit_currency=None)), _beside(key, "cards"))


def _new_subscription(account: Account, action: Subscribe) -> SubscriptionCreateParams:
    notes = {PROMO: action.promo, TRIAL_END: action.trial_ends_at and int(action.trial_ends_at.timestamp())}
    params: SubscriptionCreateParams = {
        "customer": account.customer_id,
        "items": [{"price": action.price_id}],
        "metadata": account.labels | {label: str(note) for label, note in notes.items() if note},
        "payment_settings": {
            "save_default_payment_method": "on_subscription",
            "payment_method_types": method_types(action.debit_currency),
        },
    }
    params["payment_settings"].update(method_options(action.debit_currency))
    if action.coupon_id:
        params["discounts"] = [{"coupon": action.coupon_id}]
    if action.fee and action.fee.basis_points:
        params["application_fee_percent"] = float(action.fee.percent)
    if action.card_id:
        params["default_payment_method"] = action.card_id
    if action.first_charge_at:
        params["trial_end"] = int(action.first_charge_at.timestamp())
    else:
        params["payment_behavior"] = "default_incomplete"
    return params


async def _sell(client: stripe.StripeClient, account: Account, action: Sell, key: str) -> None:
    """An invoice and not a bare payment, so that it has a period and a receipt, and is read with the others."""
    invoice = await client.v1.invoices.create_async(
        {
            "customer": account.customer_id,
            "currency": action.currency,
            "auto_advance": False,
            "collection_method": "charge_automatically",
            "pending_invoice_items_behavior": "exclude",
            "payment_settings": {"payment_method_types": ["card"]},
            "metadata": account.labels | {BASIS: (Basis.PASS if action.days else Basis.LIFETIME).value},
        },
        _beside(key),
    )
    item: InvoiceItemCreateParams = {
        "customer": account.customer_id,
        "invoice": invoice.id,
        "pricing": {"price": action.price_id},
    }
    if action.days:
        ends_at = action.starts_at + timedelta(days=action.days)
        item["period"] = {"start": int(action.starts_at.timestamp()), "end": int(ends_at.timestamp())}
    await client.v1.invoice_items.create_async(item, _beside(key, "item"))
    if action.fee_minor:
        await client.v1.invoices.update_async(
            invoice.id, {"application_fee_amount": action.fee_minor}, _beside(key, "fee")
        )
    await client.v1.invoices.finalize_invoice_async(invoice.id, {"auto_advance": False}, {"idempotency_key": key})


async def _renewal(client: stripe.StripeClient, subscription_id: str, renews: bool) -> SubscriptionUpdateParams:
    """Stripe's portal can cancel through `cancel_at` alone, and then that is the field to clear."""
    if renews and not (await client.v1.subscriptions.retrieve_async(subscription_id)).cancel_at_period_end:
        return {"cancel_at": ""}
    return {"cancel_at_period_end": not renews}


def _beside(key: str, step: str = "first") -> stripe.RequestOptions:
    """A key for one of an action's other calls."""
    return {"idempotency_key": f"{key}-{step}"}
