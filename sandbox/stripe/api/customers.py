"""Customers and their saved payment methods."""

from sandbox.stripe.api.routing import Call, endpoint, listable, retrievable
from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import cards, clocks, customers, methods, setups
from sandbox.stripe.model.issuers import AUTHENTICATE, Decline
from sandbox.stripe.model.resources import Customer, Json, PaymentMethod, SetupIntent

_DETAILS = ("description", "email", "name", "preferred_locales")

retrievable(Customer)
retrievable(PaymentMethod)
retrievable(SetupIntent)
listable(Customer, "email")


@endpoint("POST /v1/customers", "customer", "Create", "description email metadata name preferred_locales test_clock")
def create_customer(call: Call) -> Json:
    if "test_clock" in call.params:
        clocks.require_room(call.store, call.named(clocks.Clock, "test_clock"))
    return customers.create(call.store, call.pick(*_DETAILS) | {"metadata": call.metadata()})


@endpoint(
    "POST /v1/customers/:id",
    "customer",
    "Update",
    "description email invoice_settings.default_payment_method metadata name preferred_locales",
)
def update_customer(call: Call) -> Json:
    customer = call.subject(Customer)
    settings = customer["invoice_settings"]
    card_id = call.params.get("invoice_settings", settings)["default_payment_method"] or None
    if card_id:
        cards.saved(call.store, card_id, customer.id, "invoice_settings[default_payment_method]")
    call.store.update(
        customer,
        **call.pick(*_DETAILS),
        invoice_settings=settings | {"default_payment_method": card_id},
        metadata=call.metadata(customer["metadata"]),
    )
    return customer


@endpoint("GET /v1/payment_methods", "payment_method", "List", "customer type")
def list_payment_methods(call: Call) -> Json:
    call.named(Customer, "customer")
    return call.page(PaymentMethod, call.matching(PaymentMethod, "customer", "type"))


@endpoint("POST /v1/payment_methods/:id/attach", "payment_method", "Attach", "customer")
def attach_payment_method(call: Call) -> Json:
    customer = call.named(Customer, "customer")
    number = cards.TOKENS.get(call.subject_id)
    card = cards.create(call.store, number) if number else call.subject(PaymentMethod)
    if card["customer"] == customer.id:
        return card
    if card["customer"]:
        raise Refusal("The payment method you provided has already been attached to a customer.")
    if card.detached:
        raise Refusal("This PaymentMethod was detached from a Customer, and may not be used again.")
    if (answer := call.store.issuers.answer_setup(card)) and answer != AUTHENTICATE:
        raise Refusal(status=402, **Decline(answer).error())
    # Stripe makes a SetupIntent of its own here, which an integration must not mistake for one that it made.
    intent = setups.create(call.store, {"customer": customer.id, "payment_method_types": [card["type"]]})
    setups.succeed(call.store, intent, card)
    return card


@endpoint("POST /v1/payment_methods/:id/detach", "payment_method", "Detach")
def detach_payment_method(call: Call) -> Json:
    method = call.subject(PaymentMethod)
    customers.detach(call.store, method)
    return method


@endpoint(
    "POST /v1/setup_intents",
    "setup_intent",
    "Create",
    "allowed_payment_method_types automatic_payment_methods customer description metadata usage "
    "payment_method_options.us_bank_account.verification_method",
)
def create_setup_intent(call: Call) -> Json:
    if "customer" in call.params:
        call.named(Customer, "customer")
    choice = call.pick("allowed_payment_method_types", "automatic_payment_methods")
    if len(choice) > 1:
        raise Refusal(f"You may only specify one of these parameters: {', '.join(choice)}.")
    methods.check_types(choice.get("allowed_payment_method_types", ["card"]), "allowed_payment_method_types")
    methods.check_options(call.params.get("payment_method_options"))
    fields = call.pick("customer", "description", "payment_method_options", "usage")
    return setups.create(call.store, fields | choice | {"metadata": call.metadata()})


@endpoint("POST /v1/setup_intents/:id/cancel", "setup_intent", "Cancel")
def cancel_setup_intent(call: Call) -> Json:
    intent = call.subject(SetupIntent)
    if not intent["status"].startswith("requires_"):
        message = f"You cannot cancel this SetupIntent because it has a status of {intent['status']}."
        raise Refusal(message, code="setup_intent_unexpected_state")
    intent.update(status="canceled", next_action=None)
    call.store.emit("setup_intent.canceled", intent)
    return intent
