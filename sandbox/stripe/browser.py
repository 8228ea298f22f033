"""What a buyer's browser can do at Stripe, holding no more than a client secret or a link."""

from dataclasses import dataclass
from typing import Literal

from sandbox.stripe.errors import Refusal, no_such
from sandbox.stripe.model import accounts, cards, collection, customers, debits, invoices, setups
from sandbox.stripe.model.resources import Invoice, Json, PaymentIntent, PaymentMethod, SetupIntent
from sandbox.stripe.model.store import Store

Intent = PaymentIntent | SetupIntent


@dataclass(frozen=True)
class Confirmation:
    status: Literal["succeeded", "requires_action", "processing", "declined"]
    error: Json | None = None

    @property
    def code(self) -> str | None:
        return (self.error or {}).get("code")

    @property
    def decline_code(self) -> str | None:
        return (self.error or {}).get("decline_code")

    @property
    def message(self) -> str | None:
        return (self.error or {}).get("message")


class Browser:
    """As in Stripe.js, anything that goes wrong comes back as a result: `declined`, with its error.

    `account` is Stripe.js's `stripeAccount`, and "" is none. Left out, it is the account whose browser this is.
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    def confirm(
        self,
        client_secret: str,
        card_number: str | None = None,
        *,
        payment_method: str | None = None,
        expiry: tuple[int, int] | None = None,
        account: str | None = None,
    ) -> Confirmation:
        """Confirm with a new card or account, a saved one, or else the one last tried. `expiry` is (month, year)."""
        try:
            store, intent = self._reach(account), self.intent(client_secret, account)
            _require(intent, "requires_payment_method", "requires_action")
            if intent["customer"]:
                customers.require(store, intent["customer"])
            if card_number is None:
                card = _saved_card(store, intent, payment_method)
            elif debits.is_account(card_number):
                card = debits.create(store, card_number)
            else:
                card = cards.create(store, card_number, expiry)
            with store.modifying(intent.id):
                if isinstance(intent, SetupIntent):
                    setups.confirm(store, intent, card)
                else:
                    collection.confirm(store, intent, card, off_session=False)
        except Refusal as refusal:
            return Confirmation("declined", refusal.error)
        return _outcome(intent)

    def authenticate(self, client_secret: str, approve: bool, *, account: str | None = None) -> Confirmation:
        """Answer the 3-D Secure challenge."""
        try:
            store, intent = self._reach(account), self.intent(client_secret, account)
            _require(intent, "requires_action")
            with store.modifying(intent.id):
                if isinstance(intent, SetupIntent):
                    setups.authenticate(store, intent, approved=approve)
                else:
                    collection.authenticate(store, intent, approved=approve)
        except Refusal as refusal:
            return Confirmation("declined", refusal.error)
        return _outcome(intent)

    def pay_hosted_invoice(self, invoice_id: str, card_number: str) -> Confirmation:
        store = self._store.holder_of(invoice_id)
        invoice = store.get(Invoice, invoice_id)
        try:
            invoices.require(invoice, "pay", "open", "uncollectible")
        except Refusal as refusal:
            return Confirmation("declined", refusal.error)
        assert invoice.intent is not None, "an invoice with nothing due is paid as it is finalised"
        return Browser(store).confirm(invoice.intent["client_secret"], card_number)

    def intent(self, client_secret: str, account: str | None = None) -> Intent:
        intent_id = client_secret.partition("_secret_")[0]
        intent = self._reach(account).find(intent_id)
        if not isinstance(intent, Intent) or intent["client_secret"] != client_secret:
            raise no_such("setupintent" if intent_id.startswith(SetupIntent.prefix) else "payment_intent", intent_id)
        return intent

    def _reach(self, account: str | None) -> Store:
        return self._store if account is None else accounts.reach(self._store.platform, account)


def _saved_card(store: Store, intent: Intent, card_id: str | None) -> PaymentMethod:
    if card_id is None and intent["payment_method"]:
        return store.get(PaymentMethod, intent["payment_method"])
    card_id = card_id or (_last_error(intent) or {}).get("payment_method", {}).get("id")
    if card_id is None:
        raise Refusal("A payment method was expected, but the intent has none and none was provided.")
    return cards.saved(store, card_id, intent["customer"], "payment_method")


def _require(intent: Intent, *statuses: str) -> None:
    if intent["status"] not in statuses:
        message = f"This {type(intent).__name__} cannot proceed because it has a status of {intent['status']}."
        raise Refusal(message, code=f"{intent.kind}_unexpected_state")


def _last_error(intent: Intent) -> Json | None:
    error: Json | None = intent["last_setup_error" if isinstance(intent, SetupIntent) else "last_payment_error"]
    return error


def _outcome(intent: Intent) -> Confirmation:
    error = _last_error(intent)
    return Confirmation("declined", error) if error else Confirmation(intent["status"])
