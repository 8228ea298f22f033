"""The updates about Stars. They are facts for the bot's own creator, and no conversation."""

from datetime import UTC, datetime

from aiogram.types import BotSubscriptionUpdated, Message, RefundedPayment, SuccessfulPayment, Update

from billing.services import Services
from billing.stars import bookkeeping
from billing.stars.values import Paid, Returned, Turn

_TURNS = {"canceled": Turn.CANCELLED, "active": Turn.RESUMED, "failed": Turn.FAILED}


async def take(host: Services, update: Update) -> bool:
    """Says whether it was one of them."""
    match update.message or update.subscription:
        case Message(successful_payment=SuccessfulPayment() as payment, date=at):
            await bookkeeping.hear(host, _paid(payment, at))
        case Message(refunded_payment=RefundedPayment() as refund, date=at):
            await bookkeeping.hear(host, Returned(refund.telegram_payment_charge_id, at))
        case BotSubscriptionUpdated(invoice_payload=payload, state=state):
            if state in _TURNS:
                await bookkeeping.hear_of_turn(host, payload, _TURNS[state])
        case _:
            return False
    return True


def _paid(payment: SuccessfulPayment, at: datetime) -> Paid:
    expiry = payment.subscription_expiration_date
    return Paid(
        charge_id=payment.telegram_payment_charge_id,
        payload=payment.invoice_payload,
        stars=payment.total_amount,
        at=at,
        is_first=bool(payment.is_first_recurring or not payment.is_recurring),
        expires_at=datetime.fromtimestamp(expiry, UTC) if expiry else None,
    )
