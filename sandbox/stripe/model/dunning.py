"""What follows a failed payment: Stripe's retries, and its final action when they run out."""

from sandbox.stripe.model import invoices, statuses
from sandbox.stripe.model.drafts import DRAFT_WINDOW
from sandbox.stripe.model.resources import Invoice
from sandbox.stripe.model.store import DAY, Store

MOST_DEBIT_RETRIES = 2
DEBIT_RETRY_DELAY = 3 * DAY


def record_failure(store: Store, invoice: Invoice, *, scheduled: bool, needs_authentication: bool = False) -> None:
    first = invoice.first_failed_at is None
    invoice.first_failed_at = invoice.first_failed_at or store.now
    halted = needs_authentication and store.switches.authentication_stops_retries
    planning = _in_dunning(invoice) and invoice["next_payment_attempt"] is None and not halted
    retry_at = _next_retry(store, invoice) if planning and invoice["auto_advance"] else invoice["next_payment_attempt"]
    if halted and (scheduled or first):
        invoice["attempt_count"] -= 1
    if scheduled or first or store.switches.manual_failures_emit_events:
        _announce(store, invoice, retry_at, needs_authentication=needs_authentication)
    store.update(invoice, next_payment_attempt=retry_at)
    statuses.follow(store, invoice)
    if first and store.switches.pause_on_first_failure and invoice.owner and invoice.owner["status"] == "past_due":
        statuses.pause(store, invoice.owner, "first_payment_failure")
    if planning and not invoice["auto_advance"]:
        _plan_final_action(store, invoice)
    elif planning and retry_at is None and _has_final_action(store, invoice):
        give_up(store, invoice)


def record_debit_failure(store: Store, invoice: Invoice, reason: str) -> None:
    if invoice["billing_reason"] == "subscription_create":
        # The subscription became active while this was processing, and Stripe leaves it so.
        _announce(store, invoice, None, needs_authentication=False)
        invoices.void(store, invoice)
        return
    invoice.debit_failures += 1
    retriable = reason == "insufficient_funds" and invoice.debit_failures <= MOST_DEBIT_RETRIES
    invoice.debit_retries = [store.now + DEBIT_RETRY_DELAY] if store.switches.debit_retries and retriable else []
    record_failure(store, invoice, scheduled=True)


def set_auto_advance(store: Store, invoice: Invoice, *, enabled: bool) -> None:
    if enabled == invoice["auto_advance"]:
        return
    if enabled:
        moment = _next_retry(store, invoice) or store.now + DRAFT_WINDOW
        finalizes_at = moment if invoice["status"] == "draft" else None
        store.update(invoice, auto_advance=True, next_payment_attempt=moment, automatically_finalizes_at=finalizes_at)
        invoice.final_action_at = None
        return
    shown = None if store.switches.auto_advance_off_clears_next_attempt else invoice["next_payment_attempt"]
    store.update(invoice, auto_advance=False, next_payment_attempt=shown, automatically_finalizes_at=None)
    _plan_final_action(store, invoice)


def give_up(store: Store, invoice: Invoice) -> None:
    invoice.given_up, invoice.final_action_at = True, None
    if invoice.is_sent:
        _fall_overdue(store, invoice)
        return
    invoices.stop_collecting(store, invoice)
    if store.switches.final_invoice == "uncollectible":
        invoices.mark_uncollectible(store, invoice, "max_payment_attempts")
    subscription = invoice.subscription
    if subscription["status"] != "past_due":
        return
    match store.switches.final_action:
        case "cancel":
            statuses.cancel(store, subscription, "payment_failed")
        case "unpaid":
            store.update(subscription, status="unpaid")
        case "pause":
            statuses.pause(store, subscription, "final_payment_failure")
        case "past_due":
            pass


def _fall_overdue(store: Store, invoice: Invoice) -> None:
    if invoice.subscription["status"] == "active":
        store.update(invoice.subscription, status="past_due")


def _announce(store: Store, invoice: Invoice, retry_at: int | None, *, needs_authentication: bool) -> None:
    shown = invoice | {"next_payment_attempt": None if store.switches.automations else retry_at}
    store.emit("invoice.payment_failed", shown)
    if needs_authentication:
        store.emit("invoice.payment_action_required", shown)


def _in_dunning(invoice: Invoice) -> bool:
    retried = invoice["billing_reason"] in ("subscription_cycle", "subscription_update")
    collected = invoice["status"] == "open" and not invoice.is_sent and not invoice.given_up
    return retried and collected and not invoice.subscription.ended


def _has_final_action(store: Store, invoice: Invoice) -> bool:
    retries_on = bool(store.switches.retry_days) if invoice.debit_retries is None else store.switches.debit_retries
    return retries_on or store.switches.final_action_without_retries


def _retries(store: Store, invoice: Invoice) -> list[int]:
    if invoice.debit_retries is not None:
        return invoice.debit_retries
    if invoice.first_failed_at is None:
        return []
    return [invoice.first_failed_at + round(days * DAY) for days in store.switches.retry_days]


def _next_retry(store: Store, invoice: Invoice) -> int | None:
    return min((moment for moment in _retries(store, invoice) if moment > store.now), default=None)


def _plan_final_action(store: Store, invoice: Invoice) -> None:
    applies = store.switches.final_action_despite_auto_advance_off and _has_final_action(store, invoice)
    if applies and invoice.first_failed_at is not None and _in_dunning(invoice):
        invoice.final_action_at = max([store.now, *_retries(store, invoice)])
