"""The cards that the buyer has on file at Stripe, whichever numbers were typed, and what their bank says."""

from typing import Literal

from sandbox.stripe.model.resources import PaymentMethod
from sandbox.telegram import NotPossible
from sandbox.world import Buyer

Behaviour = Literal["works", "insufficient_funds", "expired_card", "authentication_required"]


class Wallet:
    def __init__(self, buyer: Buyer) -> None:
        self._buyer = buyer
        self._bank = buyer.world.stripe.bank
        # The bank knows a card by its number, which Stripe's API never shows.
        self._store = buyer.world.stripe._store
        self._changed: list[PaymentMethod] = []

    @property
    def cards(self) -> list[PaymentMethod]:
        """Newest membership first."""
        subscriptions = reversed(self._buyer.at_stripe("subscription"))
        ids = [each["default_payment_method"] for each in subscriptions if each["status"] != "canceled"]
        return [self._store.get(PaymentMethod, card_id) for card_id in ids if card_id]

    @property
    def behaviour(self) -> str | None:
        """How the next renewal would be answered, or None with no card on file."""
        if not self.cards:
            return None
        return self._store.issuers.answer_charge(self.cards[0], off_session=True) or "works"

    def make_cards(self, behaviour: Behaviour) -> None:
        """A card that failed before works again, so that there is always a good one to change to."""
        if not self.cards:
            raise NotPossible(f"{self._buyer} has no card on file yet")
        for card in self._changed:
            self._bank.set(card.number, None)
        self._changed = self.cards
        for card in self._changed:
            self._bank.set(card.number, None if behaviour == "works" else behaviour)
