"""Stripe's objects. The items of each are its wire form, and its attributes are what Stripe keeps to itself."""

from __future__ import annotations

from typing import Any, ClassVar, Literal

Json = dict[str, Any]
Initiator = Literal["stripe", "merchant", "customer"]
"""Stripe's own schedule, an off-session call to the API, or a customer who is present."""


class Resource(dict[str, Any]):
    kind: ClassVar[str]
    prefix: ClassVar[str]
    deleted = False
    """It can still be retrieved, as little more than its id, and nothing can be done with it."""

    @property
    def id(self) -> str:
        return str(self["id"])


class Account(Resource):
    kind, prefix = "v2.core.account", "acct"
    country: str
    card_payments: str
    """The capability's status."""
    reviewed_at: int | None = None
    details_submitted = False
    disconnected = False


class AccountLink(Resource):
    kind, prefix = "v2.core.account_link", "link"
    stage: Literal["new", "open", "left"] = "new"

    @property
    def urls(self) -> Json:
        urls: Json = self["use_case"]["account_onboarding"]
        return urls


class ApplicationFee(Resource):
    kind, prefix = "application_fee", "fee"

    @property
    def left(self) -> int:
        return int(self["amount"] - self["amount_refunded"])


class FeeRefund(Resource):
    kind, prefix = "fee_refund", "fr"


class Customer(Resource):
    kind, prefix = "customer", "cus"


class Product(Resource):
    kind, prefix = "product", "prod"


class Price(Resource):
    kind, prefix = "price", "price"


class Coupon(Resource):
    kind, prefix = "coupon", "coupon"


class Discount(Resource):
    kind, prefix = "discount", "di"
    coupon: Coupon


class PaymentMethod(Resource):
    kind, prefix = "payment_method", "pm"
    number: str
    authenticated = False
    detached = False

    @property
    def is_debit(self) -> bool:
        return bool(self["type"] != "card")


class PaymentMethodDomain(Resource):
    kind, prefix = "payment_method_domain", "pmd"


class SetupIntent(Resource):
    kind, prefix = "setup_intent", "seti"
    subscription: Subscription | None = None
    """The subscription whose `pending_setup_intent` this is."""


class PaymentIntent(Resource):
    kind, prefix = "payment_intent", "pi"
    invoice: Invoice
    initiator: Initiator
    confirmations = 0
    clears_at: int | None = None


class Charge(Resource):
    kind, prefix = "charge", "ch"
    initiator: Initiator
    dispute: Dispute | None = None


class Refund(Resource):
    kind, prefix = "refund", "re"


class Dispute(Resource):
    kind, prefix = "dispute", "du"

    @property
    def is_inquiry(self) -> bool:
        return bool(self["status"].startswith("warning_"))

    @property
    def holds_funds(self) -> bool:
        return not self["is_charge_refundable"]


class InvoiceItem(Resource):
    kind, prefix = "invoiceitem", "ii"


class InvoicePayment(Resource):
    kind, prefix = "invoice_payment", "inpay"


class Invoice(Resource):
    kind, prefix = "invoice", "in"
    owner: Subscription | None = None
    """None for a one-off invoice."""
    payments: tuple[InvoicePayment, ...] = ()
    intent: PaymentIntent | None = None
    default_payment: InvoicePayment | None = None
    expires_at: int | None = None
    first_failed_at: int | None = None
    final_action_at: int | None = None
    hard_declined_method: str | None = None
    debit_failures = 0
    debit_retries: list[int] | None = None
    """Once a debit has failed, this takes the place of the schedule for cards."""
    given_up = False
    resumes_on_attempt = False
    fee_amount: int | None = None
    """An invoice takes `application_fee_amount`, but only its payment shows it."""
    drafted_fee_percent: float | None = None

    @property
    def subscription(self) -> Subscription:
        assert self.owner is not None, "a one-off invoice has no subscription"
        return self.owner

    @property
    def is_sent(self) -> bool:
        """The customer is asked to pay it, and Stripe charges nothing."""
        return bool(self["collection_method"] == "send_invoice")

    @property
    def processing(self) -> bool:
        return self.intent is not None and self.intent["status"] == "processing"


class Subscription(Resource):
    kind, prefix = "subscription", "sub"
    invoices: list[Invoice]
    resumption: Invoice | None = None
    rescheduled_at = 0
    announced_renewal: int | None = None
    announced_trial_end: int | None = None

    @property
    def all_items(self) -> list[Json]:
        items: list[Json] = self["items"]["data"]
        return items

    @property
    def item(self) -> Json:
        """The first. All share one billing period."""
        return self.all_items[0]

    @property
    def saves_card(self) -> bool:
        return bool(self["payment_settings"]["save_default_payment_method"] == "on_subscription")

    @property
    def ended(self) -> bool:
        return self["status"] in ("canceled", "incomplete_expired")


class Event(Resource):
    kind, prefix = "event", "evt"


class WebhookEndpoint(Resource):
    kind, prefix = "webhook_endpoint", "we"
    secret: str

    @property
    def is_connect(self) -> bool:
        return self["application"] is not None


def as_shown(resource: Json) -> Json:
    if isinstance(resource, Resource) and resource.deleted:
        return tombstone(resource)
    return snapshot(resource)


def tombstone(resource: Resource) -> Json:
    return {"id": resource.id, "object": resource.kind, "deleted": True}


def snapshot(resource: Json) -> Json:
    """A deep copy made of plain dicts and lists."""
    return {key: _copy(value) for key, value in resource.items()}


def _copy(value: Any) -> Any:
    if isinstance(value, dict):
        return snapshot(value)
    return [_copy(each) for each in value] if isinstance(value, list) else value


def list_of(data: list[Any], url: str, *, has_more: bool = False) -> Json:
    return {"object": "list", "data": data, "has_more": has_more, "url": url}
