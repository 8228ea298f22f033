"""SetupIntents: saving a card or an account without charging it."""

from sandbox.stripe.model import cards, methods
from sandbox.stripe.model.issuers import AUTHENTICATE, Decline
from sandbox.stripe.model.resources import Json, PaymentMethod, SetupIntent
from sandbox.stripe.model.store import Store


def create(store: Store, fields: Json) -> SetupIntent:
    types = methods.activated(store, fields.get("allowed_payment_method_types", ["card"]))
    defaults: Json = {
        "application": store.application,
        "metadata": {},
        "usage": "off_session",
        "payment_method_types": types,
    }
    intent = store.add(SetupIntent, status="requires_payment_method", **(defaults | fields))
    intent["client_secret"] = f"{intent.id}_secret_{store.token()}"
    store.emit("setup_intent.created", intent)
    return intent


def confirm(store: Store, intent: SetupIntent, card: PaymentMethod) -> None:
    methods.require_allowed(intent, card)
    intent.update(payment_method=card.id, last_setup_error=None, next_action=None)
    answer = store.issuers.answer_setup(card)
    if answer is None:
        succeed(store, intent, card)
    elif answer == AUTHENTICATE:
        intent.update(status="requires_action", next_action=cards.challenge())
        store.emit("setup_intent.requires_action", intent)
    else:
        _fail(store, intent, cards.decline_error(card, Decline(answer)))


def authenticate(store: Store, intent: SetupIntent, *, approved: bool) -> None:
    card = store.get(PaymentMethod, intent["payment_method"])
    if approved:
        card.authenticated = True
        succeed(store, intent, card)
    else:
        _fail(store, intent, cards.authentication_error(card, intent.kind))


def succeed(store: Store, intent: SetupIntent, card: PaymentMethod) -> None:
    intent.update(status="succeeded", payment_method=card.id, next_action=None)
    if intent["customer"]:
        cards.attach(store, card, intent["customer"])
    store.emit("setup_intent.succeeded", intent)
    if (subscription := intent.subscription) and not subscription.ended:
        with store.changing(subscription):
            subscription["pending_setup_intent"] = None
            if subscription.saves_card:
                subscription["default_payment_method"] = card.id


def _fail(store: Store, intent: SetupIntent, error: Json) -> None:
    intent.update(status="requires_payment_method", payment_method=None, next_action=None, last_setup_error=error)
    store.emit("setup_intent.setup_failed", intent)
