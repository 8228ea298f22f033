"""The metadata that we put on Stripe's objects, to know them again."""

from billing.stripe.objects import dig

INSTALLATION = "doorkeep_installation"
OFFER = "doorkeep_offer"
TELEGRAM_ID = "telegram_id"
PLACEHOLDER = "doorkeep_placeholder"
"""On a customer who bought on the web and has been claimed: the id that stood for them until then."""
BASIS = "doorkeep_basis"
"""On the invoice of a pass or a lifetime."""
PROMO = "doorkeep_promo"
TRIAL_END = "doorkeep_trial_end"


def label_of(found: object, label: str) -> str:
    """Empty if it has none."""
    return dig(found, "metadata", label) or ""


def bears(found: object, labels: dict[str, str]) -> bool:
    return all(label_of(found, label) == value for label, value in labels.items())
