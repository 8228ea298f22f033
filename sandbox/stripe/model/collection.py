"""Attempts to pay an invoice, by Stripe's schedule, through the API or from a browser, and the other ways to end it."""

from contextlib import suppress

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import accounts, cards, dunning, finalization, invoices, methods, payments, statuses
from sandbox.stripe.model.issuers import HARD_DECLINES, PROCESSING
from sandbox.stripe.model.resources import Customer, Invoice, PaymentIntent, PaymentMethod, snapshot
from sandbox.stripe.model.store import Store

UNPAYABLE = "This invoice can no longer be paid. Consider voiding, marking as uncollectible, or marking as paid."


def advance(store: Store, invoice: Invoice) -> None:
    """Stripe's own attempt. With no usable card it is counted, but nothing is charged."""
    if invoice["status"] == "draft":
        with suppress(Refusal):
            finalize(store, invoice)
    if invoice.intent is None:
        return
    card = default_card(store, invoice)
    usable = card is not None and _usable(invoice.intent, card) and _may_collect(store, invoice)
    if card is None or not usable or not payments.confirmable(store, invoice.intent):
        _count(invoice, scheduled=True)
        dunning.record_failure(store, invoice, scheduled=True)
    else:
        invoice.debit_retries = None
        _attempt(store, invoice.intent, card, off_session=True, scheduled=True)


def pay(store: Store, invoice: Invoice, card: PaymentMethod | None = None, *, off_session: bool = True) -> None:
    """`invoices.pay`, which raises unless the payment succeeds or is processing."""
    _make_payable(store, invoice)
    if invoice.intent is None:
        return
    card = card or default_card(store, invoice)
    if card is None:
        raise Refusal("There is no `default_payment_method` set on this Customer, Subscription or Invoice.", status=402)
    confirm(store, invoice.intent, card, off_session=off_session)
    if payments.needs_authentication(invoice.intent):
        message = "This payment requires additional user action before it can be completed successfully."
        raise Refusal(message, status=402, type="card_error", code="invoice_payment_intent_requires_action")
    if error := invoice.intent["last_payment_error"]:
        raise Refusal(status=402, **snapshot(error))


def confirm(store: Store, intent: PaymentIntent, card: PaymentMethod, *, off_session: bool) -> None:
    accounts.require_charges(store)
    methods.require_allowed(intent, card)
    if not payments.confirmable(store, intent):
        raise Refusal(UNPAYABLE, code="payment_intent_unexpected_state")
    _attempt(store, intent, card, off_session=off_session, scheduled=False)


def authenticate(store: Store, intent: PaymentIntent, *, approved: bool) -> None:
    accounts.require_charges(store)
    intent.initiator = "customer"
    payments.authenticate(store, intent, approved=approved)
    _follow(store, intent, scheduled=False)


def conclude(store: Store, intent: PaymentIntent, decline_reason: str | None) -> None:
    """End a payment that was processing."""
    invoice = intent.invoice
    if invoice.expires_at is not None:
        invoice.expires_at = max(invoice.expires_at, store.now)
    was_debit = _method(store, intent).is_debit
    payments.conclude(store, intent, decline_reason)
    if was_debit and decline_reason:
        dunning.record_debit_failure(store, invoice, decline_reason)
    else:
        _follow(store, intent, scheduled=True)


def clear_debit(store: Store, intent: PaymentIntent) -> None:
    intent.clears_at = None
    answer = store.issuers.answer_clearing(_method(store, intent))
    if answer != PROCESSING:
        conclude(store, intent, answer)


def pay_out_of_band(store: Store, invoice: Invoice) -> None:
    _make_payable(store, invoice)
    if invoice["status"] != "paid":
        invoices.mark_paid_out_of_band(store, invoice)
        statuses.follow(store, invoice)


def finalize(store: Store, invoice: Invoice) -> None:
    finalization.finalize(store, invoice)
    statuses.follow(store, invoice)


def void(store: Store, invoice: Invoice) -> None:
    invoices.void(store, invoice)
    statuses.follow(store, invoice)


def forgive(store: Store, invoice: Invoice) -> None:
    invoices.mark_uncollectible(store, invoice, "user_forgiven")
    statuses.follow(store, invoice)


def default_card(store: Store, invoice: Invoice) -> PaymentMethod | None:
    settings = store.get(Customer, invoice["customer"])["invoice_settings"]
    card_id = (invoice.owner and invoice.owner["default_payment_method"]) or settings["default_payment_method"]
    return store.get(PaymentMethod, card_id) if card_id else None


def _method(store: Store, intent: PaymentIntent) -> PaymentMethod:
    return store.get(PaymentMethod, intent["payment_method"])


def _usable(intent: PaymentIntent, card: PaymentMethod) -> bool:
    return methods.allows(intent, card) and card.id != intent.invoice.hard_declined_method


def _may_collect(store: Store, invoice: Invoice) -> bool:
    """Once an account has disconnected, Stripe still tries the platform's invoices, but does not retry them."""
    if store.disconnected and invoice["application"] and invoice.first_failed_at is not None:
        return False
    return accounts.can_charge(store) or store.switches.renewals_survive_restriction


def _make_payable(store: Store, invoice: Invoice) -> None:
    if invoice["status"] == "paid":
        raise Refusal("Invoice is already paid")
    invoices.require(invoice, "pay", "draft", "open", "uncollectible")
    if invoice["status"] == "draft":
        finalize(store, invoice)


def _attempt(store: Store, intent: PaymentIntent, card: PaymentMethod, *, off_session: bool, scheduled: bool) -> None:
    invoice = intent.invoice
    answer = store.issuers.answer_charge(card, off_session=off_session)
    if off_session and card.id == invoice.hard_declined_method and not store.switches.manual_pay_reaches_issuer:
        answer = "previously_declined_do_not_retry"
    if answer in HARD_DECLINES and card["customer"]:
        invoice.hard_declined_method = card.id
    _count(invoice, scheduled=scheduled)
    intent.initiator = "stripe" if scheduled else "merchant" if off_session else "customer"
    payments.confirm(store, intent, card, answer, off_session=off_session)
    _follow(store, intent, scheduled=scheduled)


def _count(invoice: Invoice, *, scheduled: bool) -> None:
    """`attempt_count` is a position in Stripe's schedule, so a manual attempt moves it only by being the first."""
    if scheduled or not invoice["attempted"]:
        invoice.update(attempted=True, attempt_count=invoice["attempt_count"] + 1, next_payment_attempt=None)
    if invoice.resumes_on_attempt:
        invoice.expires_at = None


def _follow(store: Store, intent: PaymentIntent, *, scheduled: bool) -> None:
    invoice = intent.invoice
    if intent["status"] == "succeeded":
        if not _method(store, intent).is_debit:
            _keep_card(store, intent)
        invoices.mark_paid(store, invoice)
        statuses.follow(store, invoice)
    elif intent["status"] == "processing":
        invoice.final_action_at = None
        store.update(invoice, next_payment_attempt=None)
        if _method(store, intent).is_debit:
            _trust_debit(store, intent)
    else:
        needs_authentication = payments.needs_authentication(intent)
        dunning.record_failure(store, invoice, scheduled=scheduled, needs_authentication=needs_authentication)


def _trust_debit(store: Store, intent: PaymentIntent) -> None:
    """Stripe does not wait for a debit to clear before it saves the account and starts the subscription."""
    if intent["setup_future_usage"]:
        cards.attach(store, _method(store, intent), intent["customer"])
    _keep_card(store, intent)
    if (subscription := intent.invoice.owner) and subscription["status"] == "incomplete":
        store.update(subscription, status="active")


def _keep_card(store: Store, intent: PaymentIntent) -> None:
    subscription = intent.invoice.owner
    saved = intent["setup_future_usage"] and not _method(store, intent).detached
    if saved and subscription and subscription.saves_card and not subscription.ended:
        store.update(subscription, default_payment_method=intent["payment_method"])
