"""Cards that the network updates in place."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import cards, methods
from sandbox.stripe.model.resources import Invoice, PaymentMethod
from sandbox.stripe.model.store import Store

EXTRA_YEARS = 3


def reissue(store: Store, number: str, new_number: str | None, expiry: tuple[int, int] | None) -> None:
    number = methods.normalise(number)
    saved = [
        card
        for each in store.everyone
        for card in each.all(PaymentMethod)
        if card.number == number and card["customer"]
    ]
    if not saved or saved[0].is_debit:
        raise Refusal("No customer has saved a card with that number.")
    for card in saved:
        renewed = (card["card"]["exp_month"], card["card"]["exp_year"] + (0 if new_number else EXTRA_YEARS))
        _update(store.holder_of(card.id), card, methods.normalise(new_number or number), expiry or renewed)


def _update(store: Store, card: PaymentMethod, number: str, expiry: tuple[int, int]) -> None:
    details = cards.details(store, number, expiry)
    previous = {field: value for field, value in card["card"].items() if details[field] != value}
    card["card"], card.number = details, number
    for invoice in store.all(Invoice):
        if invoice.hard_declined_method == card.id:
            invoice.hard_declined_method = None
    store.emit("payment_method.automatically_updated", card, {"card": previous})
