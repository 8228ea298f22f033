"""Moving a subscription to another price, without prorations."""

from sandbox.stripe.model import catalog, drafts, statuses
from sandbox.stripe.model.resources import Invoice, Price, Subscription
from sandbox.stripe.model.store import Store


def change(store: Store, subscription: Subscription, price: Price, *, starts_trial: bool) -> Invoice | None:
    """Returns the draft that is to be charged at once, if the change makes one."""
    old = subscription.item["price"]
    subscription.item.update(price=price, plan=catalog.as_plan(price))
    same_terms = old["recurring"] == price["recurring"] and (old["unit_amount"] or not price["unit_amount"])
    if same_terms or starts_trial or subscription["status"] == "trialing":
        return None
    subscription.rescheduled_at = store.now
    if not store.switches.interval_change_bills_now:
        _, end = statuses.current_period(store, subscription)
        statuses.set_period(subscription, (subscription.item["current_period_start"], end))
        return None
    subscription["billing_cycle_anchor"] = store.now
    period = statuses.current_period(store, subscription)
    statuses.set_period(subscription, period)
    return drafts.create(store, subscription, "subscription_update", period, auto=True)
