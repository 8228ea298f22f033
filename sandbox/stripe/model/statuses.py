"""A subscription's changes of status."""

from sandbox.stripe.model import invoices
from sandbox.stripe.model.periods import period_at
from sandbox.stripe.model.resources import Invoice, Subscription
from sandbox.stripe.model.store import Store


def follow(store: Store, invoice: Invoice) -> None:
    """Bring the subscription into line with what has just happened to one of its invoices."""
    if (subscription := invoice.owner) is None:
        return
    match subscription["status"]:
        case "incomplete":
            _follow_first(store, invoice)
        case "paused":
            _follow_while_paused(store, invoice)
        case "active" | "trialing" | "past_due" | "unpaid":
            store.update(subscription, status=_running_status(store, subscription))


def set_period(subscription: Subscription, period: tuple[int, int]) -> None:
    for item in subscription.all_items:
        item.update(current_period_start=period[0], current_period_end=period[1])
    if subscription["cancel_at_period_end"]:
        subscription["cancel_at"] = period[1]


def current_period(store: Store, subscription: Subscription) -> tuple[int, int]:
    return period_at(store.now, subscription["billing_cycle_anchor"], subscription.item["price"]["recurring"])


def pause(store: Store, subscription: Subscription, cause: str) -> None:
    details = {"type": "subscription", "subscription": {"type": cause}, "transitioned_at": store.now}
    store.update(subscription, status="paused", status_details={"paused": details})
    store.emit("customer.subscription.paused", subscription)


def unpause(store: Store, subscription: Subscription, status: str = "active", anchor: int | None = None) -> None:
    with store.changing(subscription):
        subscription.update(status=status, status_details=None)
        subscription["billing_cycle_anchor"] = anchor or subscription["billing_cycle_anchor"]
        set_period(subscription, current_period(store, subscription))
    subscription.resumption, subscription.rescheduled_at = None, store.now
    store.emit("customer.subscription.resumed", subscription)


def cancel(store: Store, subscription: Subscription, reason: str) -> None:
    never_started = subscription["status"] == "incomplete"
    on_schedule = subscription["cancel_at"] == store.now
    if not on_schedule:
        subscription.update(canceled_at=store.now, cancel_at=None, cancel_at_period_end=False)
    status = "incomplete_expired" if never_started else "canceled"
    subscription.update(status=status, ended_at=store.now, status_details=None)
    subscription["cancellation_details"]["reason"] = reason
    store.emit("customer.subscription.deleted", subscription)
    if never_started and not subscription.invoices[0].processing:
        invoices.void(store, subscription.invoices[0])
    _stop_collecting(store, subscription)


def _stop_collecting(store: Store, subscription: Subscription) -> None:
    for invoice in subscription.invoices:
        invoice.final_action_at = None
        if invoice["status"] == "open" and store.switches.cancel_marks_uncollectible and not invoice.processing:
            invoices.mark_uncollectible(store, invoice, "subscription_canceled")
        elif invoice["status"] in ("draft", "open"):
            invoices.stop_collecting(store, invoice)
    if store.switches.cancel_stops_all_customer_invoices:
        for invoice in store.all(Invoice):
            if invoice["customer"] == subscription["customer"] and invoice["status"] == "open":
                invoices.stop_collecting(store, invoice)


def _follow_first(store: Store, invoice: Invoice) -> None:
    if _settled(invoice):
        store.update(invoice.subscription, status="active")
    elif invoice["status"] == "void":
        store.update(invoice.subscription, status="incomplete_expired", ended_at=store.now)


def _follow_while_paused(store: Store, invoice: Invoice) -> None:
    subscription = invoice.subscription
    if invoice is not subscription.resumption:
        if invoice["status"] == "paid" and store.switches.auto_resume_on_payment:
            unpause(store, subscription)
    elif invoice["status"] == "void":
        subscription.resumption = None
    elif _settled(invoice):
        unpause(store, subscription, anchor=invoice["created"])
    elif invoice.first_failed_at is not None and invoice.expires_at is None:
        unpause(store, subscription, "past_due", anchor=invoice["created"])


def _running_status(store: Store, subscription: Subscription) -> str:
    status: str = subscription["status"]
    ignored = ("void",) if status == "unpaid" else ("void", "draft")
    issued = [invoice for invoice in subscription.invoices if invoice["status"] not in ignored]
    governing = issued if store.switches.status_follows == "all_invoices" else issued[-1:]
    owing = [invoice for invoice in governing if not _settled(invoice)]
    if status == "trialing":
        return status
    if not owing:
        return "active"
    return "past_due" if status == "active" and any(each.first_failed_at for each in owing) else status


def _settled(invoice: Invoice) -> bool:
    forgiven = invoice["status_details"] == {"uncollectible": {"reason": "user_forgiven"}}
    return bool(forgiven or invoice["status"] == "paid")
