"""PaymentIntents. What their outcome means for an invoice is in `collection`."""

from sandbox.stripe.model import cards, charges, fees, methods
from sandbox.stripe.model.issuers import AUTHENTICATE, PROCESSING, DebitFailure, Decline
from sandbox.stripe.model.resources import Charge, Invoice, Json, PaymentIntent, PaymentMethod, snapshot
from sandbox.stripe.model.store import DAY, Store

_DESCRIPTIONS = {"manual": "Payment for Invoice", "subscription_create": "Subscription creation"}


def create(store: Store, invoice: Invoice, *, saves_card: bool) -> PaymentIntent:
    intent = store.add(
        PaymentIntent,
        amount=invoice["amount_due"],
        amount_capturable=0,
        amount_received=0,
        application=invoice["application"],
        application_fee_amount=fees.due_on(store, invoice),
        capture_method="automatic",
        confirmation_method="automatic",
        currency=invoice["currency"],
        customer=invoice["customer"],
        description=_DESCRIPTIONS.get(invoice["billing_reason"], "Subscription update"),
        metadata={},
        payment_method_options=snapshot(invoice["payment_settings"])["payment_method_options"],
        payment_method_types=methods.types_in(invoice["payment_settings"]),
        setup_future_usage="off_session" if saves_card else None,
        status="requires_payment_method",
    )
    intent["client_secret"] = f"{intent.id}_secret_{store.token()}"
    intent.invoice = invoice
    store.emit("payment_intent.created", intent)
    return intent


def confirmable(store: Store, intent: PaymentIntent) -> bool:
    """Asking for one confirmation too many is what cancels the intent."""
    if intent.confirmations >= store.switches.confirm_limit:
        cancel(store, intent, "automatic")
    return bool(intent["status"] != "canceled")


def confirm(store: Store, intent: PaymentIntent, card: PaymentMethod, answer: str | None, *, off_session: bool) -> None:
    intent.confirmations += 1
    intent.update(payment_method=card.id, last_payment_error=None, next_action=None)
    if answer == AUTHENTICATE and (not off_session or store.switches.authentication_leaves == "requires_action"):
        intent.update(status="requires_action", next_action=cards.challenge())
        store.emit("payment_intent.requires_action", intent)
    else:
        _charge(store, intent, card, answer)


def authenticate(store: Store, intent: PaymentIntent, *, approved: bool) -> None:
    card = store.get(PaymentMethod, intent["payment_method"])
    intent["next_action"] = None
    if not approved:
        _fail(store, intent, cards.authentication_error(card, intent.kind))
        return
    card.authenticated = True
    answer = store.issuers.answer_charge(card, off_session=False)
    _charge(store, intent, card, None if answer == AUTHENTICATE else answer)


def conclude(store: Store, intent: PaymentIntent, decline_reason: str | None) -> None:
    """The issuer's last word on the intent's pending charge."""
    card = store.get(PaymentMethod, intent["payment_method"])
    charge = store.get(Charge, intent["latest_charge"])
    intent.clears_at = None
    if decline_reason:
        decline = DebitFailure(decline_reason) if card.is_debit else Decline(decline_reason)
        charges.fail(store, charge, decline)
        _fail(store, intent, cards.decline_error(card, decline) | {"charge": charge.id})
        return
    charges.succeed(store, charge)
    if intent["setup_future_usage"]:
        cards.attach(store, card, intent["customer"])
    intent.update(status="succeeded", amount_received=intent["amount"])
    store.emit("payment_intent.succeeded", intent)


def cancel(store: Store, intent: PaymentIntent, reason: str) -> None:
    if intent["status"] != "canceled":
        intent.update(status="canceled", canceled_at=store.now, cancellation_reason=reason)
        intent.update(last_payment_error=None, next_action=None)
        store.emit("payment_intent.canceled", intent)


def needs_authentication(intent: PaymentIntent) -> bool:
    return intent["status"] == "requires_action" or (intent["last_payment_error"] or {}).get("code") == AUTHENTICATE


def _charge(store: Store, intent: PaymentIntent, card: PaymentMethod, answer: str | None) -> None:
    charge = charges.present(store, intent, card)
    if answer == PROCESSING:
        intent["status"] = "processing"
        intent.clears_at = store.now + round(store.switches.debit_days * DAY) if card.is_debit else None
        store.emit("charge.pending", charge)
        store.emit("payment_intent.processing", intent)
    else:
        conclude(store, intent, answer)


def _fail(store: Store, intent: PaymentIntent, error: Json) -> None:
    intent.update(status="requires_payment_method", payment_method=None, last_payment_error=error)
    store.emit("payment_intent.payment_failed", intent)
