"""Starting, renewing and rescheduling subscriptions."""

from collections.abc import Sequence
from contextlib import suppress

from sandbox.stripe.errors import Refusal, not_modelled
from sandbox.stripe.model import catalog, collection, discounts, drafts, invoices, methods, setups, statuses
from sandbox.stripe.model.periods import period_at
from sandbox.stripe.model.resources import Coupon, Customer, Invoice, Json, Price, Subscription, list_of
from sandbox.stripe.model.store import DAY, HOUR, Store

PAYMENT_WINDOW = 23 * HOUR


def create(
    store: Store,
    customer: Customer,
    price: Price,
    fields: Json,
    trial_end: int | None = None,
    coupon: Coupon | None = None,
    *,
    quantity: int = 1,
    also: Sequence[Price] = (),
) -> Subscription:
    """The first invoice is left open, unless nothing is due on it. Each price in `also` is a further item."""
    for position, each in enumerate((price, *also)):
        catalog.check_usable(each, "recurring", f"items[{position}][price]", price["currency"])
        if each["recurring"] != price["recurring"]:
            raise not_modelled("items with different intervals")
    customer["currency"] = price["currency"]
    subscription = store.add(Subscription, **(_defaults(store, customer, price) | fields))
    items = [_item(store, subscription, price, quantity), *(_item(store, subscription, each, 1) for each in also)]
    subscription["items"] = list_of(items, "/v1/subscription_items")
    subscription.invoices = []
    discounts.redeem(store, coupon, subscription)
    period = _begin_trial(store, subscription, trial_end) if trial_end else statuses.current_period(store, subscription)
    statuses.set_period(subscription, period)
    invoice = _issue(store, subscription, "subscription_create", period)
    if invoice.is_sent:
        subscription["status"] = "trialing" if trial_end else "active"
    elif invoice["status"] == "open":
        invoice.expires_at = store.now + PAYMENT_WINDOW
    elif not trial_end:
        subscription["status"] = "active"
        if collection.default_card(store, invoice) is None:
            _ask_for_card(store, subscription)
    store.emit("customer.subscription.created", subscription)
    return subscription


def renew(store: Store, subscription: Subscription) -> None:
    """The period rolls forward with the draft, whether or not it is ever paid."""
    period = statuses.current_period(store, subscription)
    with store.changing(subscription):
        if subscription["status"] == "trialing":
            subscription["status"] = "active"
        if subscription["collection_method"] == "send_invoice":
            _issue(store, subscription, "subscription_cycle", period)
        else:
            drafts.create(store, subscription, "subscription_cycle", period, auto=subscription["status"] != "unpaid")
        statuses.set_period(subscription, period)


def move_renewal(store: Store, subscription: Subscription, trial_end: int) -> None:
    period = _begin_trial(store, subscription, trial_end)
    statuses.set_period(subscription, period)
    _issue(store, subscription, "subscription_update", period)


def schedule_cancellation(store: Store, subscription: Subscription, moment: int | None) -> None:
    """None withdraws it."""
    subscription.rescheduled_at = store.now
    subscription.update(cancel_at=moment, cancel_at_period_end=False, canceled_at=store.now if moment else None)
    subscription["cancellation_details"]["reason"] = "cancellation_requested" if moment else None


def cancel_at_period_end(store: Store, subscription: Subscription) -> None:
    schedule_cancellation(store, subscription, max(store.now, subscription.item["current_period_end"]))
    subscription["cancel_at_period_end"] = True


def resume_with_invoice(store: Store, subscription: Subscription, *, only_on_success: bool) -> None:
    period = period_at(store.now, store.now, subscription.item["price"]["recurring"])
    with store.changing(subscription):
        invoice = subscription.resumption = _issue(store, subscription, "subscription_cycle", period)
    statuses.follow(store, invoice)
    if invoice["status"] == "paid":
        return
    invoice.expires_at = store.now + PAYMENT_WINDOW
    invoice.resumes_on_attempt = not only_on_success
    if only_on_success:
        with suppress(Refusal):
            collection.pay(store, invoice)


def announce_renewal(store: Store, subscription: Subscription) -> None:
    renews_at = subscription.announced_renewal = subscription.item["current_period_end"]
    period = period_at(renews_at, subscription["billing_cycle_anchor"], subscription.item["price"]["recurring"])
    store.emit("invoice.upcoming", drafts.preview(store, subscription, period))


def announce_trial_end(store: Store, subscription: Subscription) -> None:
    subscription.announced_trial_end = subscription["trial_end"]
    store.emit("customer.subscription.trial_will_end", subscription)


def _issue(store: Store, subscription: Subscription, reason: str, period: tuple[int, int]) -> Invoice:
    invoice = drafts.create(store, subscription, reason, period, auto=False)
    if invoice.is_sent:
        # Stripe keeps it as a draft for an hour first, which is left out.
        invoice["due_date"] = invoice.final_action_at = store.now + subscription["days_until_due"] * DAY
    invoices.finalize(store, invoice)
    discounts.spend(store, invoice)
    return invoice


def _ask_for_card(store: Store, subscription: Subscription) -> None:
    types = methods.types_in(subscription["payment_settings"])
    intent = setups.create(store, {"customer": subscription["customer"], "payment_method_types": types})
    intent.subscription, subscription["pending_setup_intent"] = subscription, intent.id


def _begin_trial(store: Store, subscription: Subscription, trial_end: int) -> tuple[int, int]:
    subscription.update(status="trialing", trial_start=store.now, trial_end=trial_end, billing_cycle_anchor=trial_end)
    return store.now, trial_end


def _defaults(store: Store, customer: Customer, price: Price) -> Json:
    return {
        "automatic_tax": {"enabled": False},
        "billing_cycle_anchor": store.now,
        "billing_mode": {"type": "flexible"},
        "billing_schedules": [],
        "cancel_at_period_end": False,
        "cancellation_details": dict.fromkeys(("comment", "feedback", "reason")),
        "collection_method": "charge_automatically",
        "currency": price["currency"],
        "customer": customer.id,
        "default_tax_rates": [],
        "discounts": [],
        "invoice_settings": {"issuer": {"type": "self"}},
        "metadata": {},
        "payment_settings": payment_settings({}),
        "start_date": store.now,
        "status": "incomplete",
        "trial_settings": {"end_behavior": {"missing_payment_method": "create_invoice"}},
    }


def payment_settings(given: Json) -> Json:
    return {"payment_method_options": None, "payment_method_types": None, "save_default_payment_method": "off"} | given


def _item(store: Store, subscription: Subscription, price: Price, quantity: int) -> Json:
    return {
        "id": store.new_id("si"),
        "object": "subscription_item",
        "created": store.now,
        "discounts": [],
        "metadata": {},
        "plan": catalog.as_plan(price),
        "price": price,
        "quantity": quantity,
        "subscription": subscription.id,
        "tax_rates": [],
    }
