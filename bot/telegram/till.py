"""Billing's `Till`, on the Bot API."""

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest
from aiogram.types import StarTransaction, TransactionPartnerUser

from billing.ports import Reason
from billing.stars.values import Paid, Returned
from bot.telegram.refusals import refusable

PAGE = 100
about_a_charge = refusable(chat_not_found=Reason.OTHER)


class TelegramTill:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    async def page(self, offset: int) -> tuple[list[Paid | Returned | None], bool]:
        listed = (await self._bot.get_star_transactions(offset, PAGE)).transactions
        return list(map(_news_in, listed)), len(listed) == PAGE

    @about_a_charge
    async def refund(self, user_id: int, charge_id: str) -> None:
        try:
            await self._bot.refund_star_payment(user_id, charge_id)
        except TelegramBadRequest as error:
            if "CHARGE_ALREADY_REFUNDED" not in error.message:
                raise

    @about_a_charge
    async def stop(self, user_id: int, first_charge_id: str, *, resumable: bool) -> None:
        """Taking our cancellation back does not restart it. It only lets its member do so."""
        await self._bot.edit_user_star_subscription(user_id, first_charge_id, is_canceled=True)
        if resumable:
            await self._bot.edit_user_star_subscription(user_id, first_charge_id, is_canceled=False)


def _news_in(transaction: StarTransaction) -> Paid | Returned | None:
    """A refund has its payment's id."""
    match transaction:
        case StarTransaction(source=TransactionPartnerUser(invoice_payload=str(payload))):
            return Paid(transaction.id, payload, transaction.amount, transaction.date)
        case StarTransaction(receiver=TransactionPartnerUser()):
            return Returned(transaction.id, transaction.date)
    return None
