"""What the buyer owes and has on file at Stripe, whichever numbers were typed, and what their bank says."""

from typing import Literal

from sandbox.telegram import NotPossible
from sandbox.telegram.wire import Json
from sandbox.world import Buyer

Behaviour = Literal["works", "insufficient_funds", "expired_card", "authentication_required"]


class Wallet:
    def __init__(self, buyer: Buyer) -> None:
        self._buyer = buyer
        self._stripe = buyer.world.stripe
        self._changed: list[str] = []

    @property
    def debt(self) -> Json | None:
        """The renewal that failed. It is still collected after Stripe has cancelled its subscription."""
        behind = {each["id"] for each in self._subscriptions if each["status"] in ("past_due", "unpaid", "canceled")}
        invoices: list[Json] = self._buyer.at_stripe("invoice")
        for invoice in reversed(invoices):
            unpaid = invoice["status"] == "open" and invoice["billing_reason"] != "subscription_create"
            if unpaid and invoice["parent"]["subscription_details"]["subscription"] in behind:
                return invoice
        return None

    @property
    def cards(self) -> list[Json]:
        """Newest membership first. For a debt that has outlived its subscription, the card last tried."""
        ids = [each["default_payment_method"] for each in self._subscriptions if each["status"] != "canceled"]
        if self.debt and not any(ids):
            ids = [each["payment_method"] for each in self._buyer.declines[-1:]]
        saved = {each["id"]: each for each in self._buyer.at_stripe("payment_method")}
        return [saved[card_id] for card_id in ids if card_id in saved]

    @property
    def behaviour(self) -> str | None:
        """How the next charge would be answered, or None with no card on file."""
        cards = self.cards
        return (self._stripe.bank.would_answer(cards[0]["id"]) or "works") if cards else None

    def make_cards(self, behaviour: Behaviour) -> None:
        """A card that failed before works again, so that there is always a good one to change to."""
        bank = self._stripe.bank
        if not self.cards:
            raise NotPossible(f"{self._buyer} has no card on file yet")
        for number in self._changed:
            bank.set(number, None)
        self._changed = [bank.number_of(card["id"]) for card in self.cards]
        for number in self._changed:
            bank.set(number, None if behaviour == "works" else behaviour)

    @property
    def _subscriptions(self) -> list[Json]:
        return self._buyer.at_stripe("subscription")[::-1]
