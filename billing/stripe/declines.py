"""Why an invoice's latest payment failed."""

from datetime import datetime

import stripe

from billing.rules.declines import DeclineClass, classify
from billing.rules.ledger import Decline
from billing.stripe.methods import card_charged, card_of
from billing.stripe.objects import dig, time_of


def decline_of(invoice: stripe.Invoice, intent: stripe.PaymentIntent | None, finalized_at: datetime) -> Decline | None:
    """Any update to a PaymentIntent wipes its last error, so its latest charge is read as well."""
    error, charge = dig(intent, "last_payment_error"), dig(intent, "latest_charge")
    at = time_of(charge.created) if charge else finalized_at
    if intent and intent.status == "requires_action":
        asked = card_of(intent.payment_method)
        return Decline(DeclineClass.AUTHENTICATION, at, asked.edition if asked else None)
    if not (error or charge):
        return Decline(DeclineClass.NO_CARD, at, None) if invoice.attempted else None

    card = card_of(dig(error, "payment_method"))
    codes = [dig(error, "decline_code"), dig(error, "code"), *_advice(error)]
    if charge and (card is None or card.id == charge.payment_method):
        card = card_charged(charge)
        codes += [dig(charge, "outcome", "reason"), dig(charge, "failure_code"), *_advice(dig(charge, "outcome"))]
    return Decline(DeclineClass.DEBIT if card and card.debit else classify(*codes), at, card.edition if card else None)


def _advice(source: object) -> list[str]:
    return [f"advice:{dig(source, field)}" for field in ("advice_code", "network_advice_code")]
