"""The buyers' banks, as a test or a demo controls them."""

from sandbox.stripe.model import collection
from sandbox.stripe.model.resources import PaymentIntent
from sandbox.stripe.model.store import Store


class Bank:
    def __init__(self, store: Store) -> None:
        self._store = store

    def set(self, card_number: str, behaviour: str | None) -> None:
        """None approves. Otherwise a decline code, "authentication_required" or "processing"."""
        self._store.issuers.behaviours[card_number.replace(" ", "")] = behaviour

    def settle(self, succeeds: bool, decline_code: str = "insufficient_funds") -> None:
        """End every payment that is processing."""
        for intent in self._store.all(PaymentIntent):
            if intent["status"] == "processing":
                collection.conclude(self._store, intent, None if succeeds else decline_code)
