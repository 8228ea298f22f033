"""Subscriptions."""

from contextlib import suppress

from sandbox.stripe.api import coupons, fees
from sandbox.stripe.api.routing import Call, endpoint, retrievable
from sandbox.stripe.errors import Refusal, no_such, not_modelled
from sandbox.stripe.model import (
    accounts,
    cards,
    catalog,
    collection,
    discounts,
    methods,
    price_changes,
    statuses,
    subscriptions,
)
from sandbox.stripe.model.resources import Customer, Json, Price, Subscription
from sandbox.stripe.model.store import DAY
from sandbox.stripe.wire.params import missing

LONGEST_TRIAL = 730 * DAY
_STILL_UPDATABLE = {
    "incomplete": {"metadata"},
    "canceled": {"metadata", "cancellation_details"},
}
_PAYMENT_SETTINGS = (
    "payment_settings.payment_method_options.us_bank_account.verification_method "
    "payment_settings.payment_method_types payment_settings.save_default_payment_method"
)

retrievable(Subscription)


@endpoint(
    "POST /v1/subscriptions",
    "subscription",
    "Create",
    "customer default_payment_method description discounts.coupon items.price metadata off_session payment_behavior "
    f"{_PAYMENT_SETTINGS} application_fee_percent proration_behavior trial_end",
)
def create(call: Call) -> Json:
    customer, price, trial_end = call.named(Customer, "customer"), _only_price(call), _trial_end(call)
    accounts.require_new_sales(call.store)
    behaviour = call.params.get("payment_behavior", "allow_incomplete")
    if behaviour not in ("allow_incomplete", "default_incomplete") and not trial_end:
        raise not_modelled(f"`payment_behavior={behaviour}`")
    settings = _payment_settings(call, price["currency"], subscriptions.payment_settings({}))
    _check_method(call, customer.id, settings)
    coupon = coupons.to_redeem(call, price["currency"])
    if not (call.params.get("default_payment_method") or customer["invoice_settings"]["default_payment_method"]):
        if trial_end:
            raise not_modelled("a trial without a payment method")
        free = coupon is not None and discounts.reduction(coupon, price["unit_amount"]) == price["unit_amount"]
        if behaviour == "allow_incomplete" and not free:
            raise Refusal("This customer has no attached payment source or default payment method.")
    fields = call.pick("default_payment_method", "description") | fees.percent(call)
    fields |= {"application": call.store.application, "metadata": call.metadata(), "payment_settings": settings}
    subscription = subscriptions.create(call.store, customer, price, fields, trial_end, coupon)
    if behaviour == "allow_incomplete" and subscription["status"] == "incomplete":
        with suppress(Refusal):
            collection.pay(call.store, subscription.invoices[0], off_session=call.params.get("off_session", False))
    return subscription


@endpoint("GET /v1/subscriptions", "subscription", "List", "customer price status")
def list_subscriptions(call: Call) -> Json:
    rows = [row for row in call.matching(Subscription, "customer") if _has_status(row, call.params.get("status"))]
    if "price" in call.params:
        price = call.named(Price, "price")
        rows = [row for row in rows if any(item["price"] is price for item in row.all_items)]
    return call.page(Subscription, rows)


@endpoint(
    "POST /v1/subscriptions/:id",
    "subscription",
    "Update",
    "cancel_at cancel_at_period_end cancellation_details.comment cancellation_details.feedback "
    "default_payment_method description discounts.coupon items.id items.price metadata "
    f"{_PAYMENT_SETTINGS} application_fee_percent proration_behavior trial_end",
)
def update(call: Call) -> Json:
    subscription = _own_subject(call)
    _check_updatable(call, subscription)
    settings = _payment_settings(call, subscription["currency"], subscription["payment_settings"])
    _check_method(call, subscription["customer"], settings)
    _check_cancel_at(call)
    trial_end, price = _trial_end(call), _new_price(call, subscription)
    coupon, fee = coupons.to_redeem(call, subscription["currency"]), fees.percent(call)
    if (trial_end or price) and call.params.get("proration_behavior") != "none":
        raise not_modelled("prorations: pass `proration_behavior=none` with `trial_end` or `items`")
    with call.store.changing(subscription):
        subscription.update(call.pick("default_payment_method", "description") | fee, payment_settings=settings)
        subscription["metadata"] = call.metadata(subscription["metadata"])
        subscription["cancellation_details"].update(call.params.get("cancellation_details", {}))
        if "discounts" in call.params:
            discounts.redeem(call.store, coupon, subscription)
        draft = price_changes.change(call.store, subscription, price, starts_trial=bool(trial_end)) if price else None
        if trial_end:
            subscriptions.move_renewal(call.store, subscription, trial_end)
        _update_cancellation(call, subscription)
    if draft:
        collection.advance(call.store, draft)
    return subscription


@endpoint(
    "DELETE /v1/subscriptions/:id",
    "subscription",
    "Cancel",
    "cancellation_details.comment cancellation_details.feedback invoice_now prorate",
)
def cancel(call: Call) -> Json:
    subscription = _own_subject(call)
    if subscription.ended:
        raise no_such("subscription", subscription.id)
    if call.params.get("invoice_now") or call.params.get("prorate"):
        raise not_modelled("final invoices and prorations")
    subscription["cancellation_details"].update(call.params.get("cancellation_details", {}))
    statuses.cancel(call.store, subscription, "cancellation_requested")
    return subscription


@endpoint(
    "POST /v1/subscriptions/:id/resume",
    "subscription",
    "Resume",
    "billing_cycle_anchor payment_behavior proration_behavior",
)
def resume(call: Call) -> Json:
    subscription = _own_subject(call)
    if subscription["status"] != "paused":
        raise Refusal("You can only resume a subscription if it is `paused`.")
    if subscription.resumption is not None:
        raise Refusal("This subscription already has an open resumption invoice.")
    if call.params.get("billing_cycle_anchor") != {"type": "unchanged"}:
        only_on_success = call.params.get("payment_behavior") == "resume_on_payment_success"
        subscriptions.resume_with_invoice(call.store, subscription, only_on_success=only_on_success)
    elif call.params.get("proration_behavior") == "none":
        statuses.unpause(call.store, subscription)
    else:
        raise not_modelled("prorations: pass `proration_behavior=none` with an unchanged anchor")
    return subscription


def _own_subject(call: Call) -> Subscription:
    subscription = call.subject(Subscription)
    if subscription["application"] != call.store.application:
        message = "You cannot update or cancel a subscription that was not created by your application."
        raise Refusal(message, status=call.store.switches.foreign_subscription_status)
    return subscription


def _only_price(call: Call) -> Price:
    if "items" not in call.params:
        raise missing("items")
    if len(call.params["items"]) > 1:
        raise not_modelled("subscriptions with several items")
    return call.store.get(Price, call.params["items"][0]["price"], "items[0][price]")


def _new_price(call: Call, subscription: Subscription) -> Price | None:
    if "items" not in call.params:
        return None
    item = call.params["items"][0]
    if item.keys() != {"id", "price"}:
        raise not_modelled("an item without both `id` and `price`: without `id`, Stripe adds a second item")
    if len(subscription.all_items) > 1:
        raise not_modelled("changing the price of a subscription with several items")
    if item["id"] != subscription.item["id"]:
        raise no_such("subscription item", item["id"], "items[0][id]")
    if subscription["status"] == "paused":
        raise not_modelled("changing the price of a paused subscription")
    price = _only_price(call)
    if price is not subscription.item["price"]:
        catalog.check_usable(price, "recurring", "items[0][price]", subscription["currency"])
    return price


def _payment_settings(call: Call, currency: str, current: Json) -> Json:
    given: Json = call.params.get("payment_settings", {})
    methods.check_settings(call.store, given, currency)
    return current | given


def _trial_end(call: Call) -> int | None:
    if call.params.get("trial_end") == "now":
        raise not_modelled("`trial_end=now`")
    trial_end: int | None = call.params.get("trial_end")
    if trial_end is not None and not call.store.now < trial_end <= call.store.now + LONGEST_TRIAL:
        raise Refusal("Invalid timestamp: must be in the future, and at most two years ahead.", param="trial_end")
    return trial_end


def _check_method(call: Call, customer_id: str, settings: Json) -> None:
    param = "default_payment_method"
    if method_id := call.params.get(param):
        method_type = cards.saved(call.store, method_id, customer_id, param)["type"]
        if method_type not in methods.types_in(settings):
            raise Refusal(f"The payment method type `{method_type}` is not allowed on this subscription.", param=param)


def _check_updatable(call: Call, subscription: Subscription) -> None:
    status = subscription["status"]
    if status == "incomplete_expired":
        raise Refusal("You cannot update a subscription that is `incomplete_expired`.")
    if (allowed := _STILL_UPDATABLE.get(status)) and call.params.keys() - allowed - {"expand"}:
        raise Refusal(f"A subscription that is {status} can only update its {' and '.join(sorted(allowed))}.")
    if subscription["schedule"] and call.pick("cancel_at", "cancel_at_period_end"):
        raise Refusal("The subscription is managed by a schedule, so its cancellation cannot be updated directly.")
    if subscription["managed_payments"] == {"enabled": True} and "default_payment_method" in call.params:
        raise Refusal("With Managed Payments, only the customer can change the payment method.")
    if status == "paused" and "trial_end" in call.params:
        raise Refusal("You cannot set `trial_end` while a subscription is `paused`. Resume it first.")


def _check_cancel_at(call: Call) -> None:
    moment = call.params.get("cancel_at")
    if moment is not None and "cancel_at_period_end" in call.params:
        raise Refusal("Received both cancel_at_period_end and cancel_at parameters. Please pass in only one.")
    if isinstance(moment, int) and moment <= call.store.now:
        raise Refusal("Invalid timestamp: must be in the future.", param="cancel_at")


def _update_cancellation(call: Call, subscription: Subscription) -> None:
    match call.params:
        case {"cancel_at_period_end": True}:
            subscriptions.cancel_at_period_end(call.store, subscription)
        case {"cancel_at_period_end": False} if subscription["cancel_at_period_end"]:
            subscriptions.schedule_cancellation(call.store, subscription, None)
        case {"cancel_at": ""}:
            subscriptions.schedule_cancellation(call.store, subscription, None)
        case {"cancel_at": int(moment)}:
            subscriptions.schedule_cancellation(call.store, subscription, moment)
        case {"cancel_at": str()}:
            # With one item, every named moment is the end of its period.
            subscriptions.cancel_at_period_end(call.store, subscription)
            subscription["cancel_at_period_end"] = False


def _has_status(subscription: Subscription, wanted: str | None) -> bool:
    match wanted:
        case None:
            return bool(subscription["status"] != "canceled")
        case "ended":
            return subscription.ended
        case _:
            return wanted in ("all", subscription["status"])
