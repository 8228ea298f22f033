"""A subscription of Stripe's, in the ledger's terms."""

import stripe

from billing.ports import Adopted
from billing.rules.fees import Fee
from billing.rules.ledger import Phase, Subscription
from billing.rules.money import Money
from billing.stripe.intervals import interval_of
from billing.stripe.labels import INSTALLATION, PROMO, TRIAL_END, label_of
from billing.stripe.methods import card_of, is_debit
from billing.stripe.objects import dig, is_a, time_of

DROPPED_BY_US = "Doorkeep stopped collecting an unpaid renewal."


def subscription_of(subscription: stripe.Subscription, adopted: Adopted | None, *, connected: bool) -> Subscription:
    item, *other_items = subscription["items"].data
    adopted_at = adopted.at if adopted and adopted.subscription_id == subscription.id else None
    invoiced = subscription.collection_method == "send_invoice"
    cancels = subscription.cancel_at is not None and subscription.cancel_at <= item.current_period_end
    on_trial = adopted_at and subscription.status == "trialing"
    trial_end = str(subscription.trial_end) if on_trial else label_of(subscription, TRIAL_END)
    return Subscription(
        id=subscription.id,
        phase=_phase(subscription),
        price_id=item.price.id,
        renews_at=time_of(item.current_period_end),
        ending=subscription.cancel_at_period_end or cancels,
        ended_at=time_of(subscription.ended_at or subscription.created) if subscription.status == "canceled" else None,
        card=None if invoiced else card_of(_payment_method(subscription)),
        takes_debits=any(map(is_debit, dig(subscription, "payment_settings", "payment_method_types") or ())),
        created_at=time_of(subscription.created),
        promo=label_of(subscription, PROMO) or None,
        ours=bool(label_of(subscription, INSTALLATION)),
        trial_ends_at=time_of(int(trial_end)) if trial_end.isdecimal() else None,
        price=None if other_items else Money(item.price.unit_amount or 0, item.price.currency),
        interval=interval_of(item.price),
        adopted_at=adopted_at,
        followed=invoiced or bool(other_items) or _is_out_of_reach(subscription, connected=connected),
        adjusted=adopted_at is not None and _costs_other_than_its_price(subscription, item),
        fee=Fee(round(percent * 100)) if (percent := dig(subscription, "application_fee_percent")) else None,
    )


def _is_out_of_reach(subscription: stripe.Subscription, *, connected: bool) -> bool:
    """Stripe would refuse some of our changes to it, or the creator has taken it in hand."""
    return bool(
        (connected and not dig(subscription, "application"))  # A platform may change only those that it made.
        or dig(subscription, "schedule")  # Only the schedule can end it at a later date.
        or dig(subscription, "managed_payments", "enabled")  # Only Stripe's portal can change its card.
        or dig(subscription, "pause_collection")
    )


def _costs_other_than_its_price(subscription: stripe.Subscription, item: stripe.SubscriptionItem) -> bool:
    discounts = subscription.discounts, dig(item, "discounts"), dig(subscription, "customer", "discount")
    taxes = (
        dig(subscription, "default_tax_rates"),
        dig(item, "tax_rates"),
        dig(subscription, "automatic_tax", "enabled"),
    )
    in_another_currency = subscription.currency != item.price.currency  # A price can have several.
    return any(discounts) or any(taxes) or dig(item, "quantity") != 1 or in_another_currency


def _phase(subscription: stripe.Subscription) -> Phase:
    match subscription.status:
        case "incomplete":
            return Phase.STARTING
        case "canceled":
            dropped = (
                dig(subscription, "cancellation_details", "reason") == "payment_failed"
                or dig(subscription, "cancellation_details", "comment") == DROPPED_BY_US
            )
            return Phase.DROPPED if dropped else Phase.CANCELLED
        case "paused" if dig(subscription, "status_details", "paused", "subscription", "type") != "pause_requested":
            return Phase.PAUSED
        case _:
            return Phase.RUNNING


def _payment_method(subscription: stripe.Subscription) -> object:
    """The one that Stripe would charge. A cancelled subscription cannot be given a new one, so there the newer wins."""
    methods = [
        method
        for method in (
            subscription.default_payment_method,
            dig(subscription, "customer", "invoice_settings", "default_payment_method"),
        )
        if is_a(method, stripe.PaymentMethod) and method.customer
    ]
    if subscription.status == "canceled":
        methods.reverse()
        methods.sort(key=lambda method: method.created, reverse=True)
    return next(iter(methods), None)
