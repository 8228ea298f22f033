"""Stars that a person has paid to a bot, and their way back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sandbox.telegram.accounts import Account
from sandbox.telegram.errors import NotPossible
from sandbox.telegram.formatted import Formatted
from sandbox.telegram.stars.invoices import Invoice
from sandbox.telegram.wire import Json, present, unix

if TYPE_CHECKING:
    from sandbox.telegram.network import Network
    from sandbox.telegram.stars.subscriptions import Subscription
    from sandbox.telegram.users import User

# Real ids are about this long, so a column of 128 characters must fail here too.
ID_LENGTH = 140


class Charge:
    def __init__(self, network: Network, user: User, invoice: Invoice, subscription: Subscription | None) -> None:
        self.id = "stx" + network.random_code(ID_LENGTH - 3)
        self.at = network.agenda.now()
        self.user = user
        self.invoice = invoice
        self.stars = invoice.stars
        self.subscription = subscription
        self.refunded = False
        self._network = network
        self._provider_id = f"{user.id}_{len(invoice.bot.till.charges) + 1}"

    def __repr__(self) -> str:
        return f"<Charge of {self.stars} Stars to {self.user.first_name}{', refunded' * self.refunded}>"

    def collect(self, *, announced: bool = True) -> None:
        self.invoice.bot.till.charges[self.id] = self
        self._move(self.stars)
        if announced:
            self._announce(self.user, successful_payment=self._to_json() | self._recurrence_json())

    def refund(self, *, announced: bool = True) -> None:
        switches = self._network.star_switches
        self.refunded = True
        self._move(-self.stars)
        if self.subscription and switches.refund_cancels_subscription:
            self.subscription.cancel_by_bot()
        if announced:
            sender = self.invoice.bot if switches.refunds_come_from_bot else self.user
            self._announce(sender, refunded_payment=self._to_json())

    def refund_by_telegram(self) -> None:
        """After a complaint or an app store's chargeback. It can take the bot's balance below zero."""
        if self.refunded:
            raise NotPossible("This payment has been refunded already")
        self.refund(announced=self._network.star_switches.telegram_refunds_are_announced)

    def _move(self, stars: int) -> None:
        period = self.invoice.period
        partner = present(
            type="user",
            transaction_type="invoice_payment",
            user=self.user.to_json(),
            invoice_payload=self.invoice.payload,
            subscription_period=period and int(period.total_seconds()),
        )
        self.user.stars -= stars
        self.invoice.bot.till.enter(self.id, stars, partner)

    def _announce(self, sender: Account, **attachment: Json) -> None:
        """Whoever the update names as its sender, a service message is not among what the bot has said."""
        bot = self.invoice.bot
        message = bot.record(self.user.chat_json(), self.user, Formatted())
        message.attachment = attachment
        bot.updates.emit("message", message.to_json() | {"from": sender.to_json()})

    def _to_json(self) -> Json:
        ids = {"telegram_payment_charge_id": self.id, "provider_payment_charge_id": self._provider_id}
        return self.invoice.order_json() | ids

    def _recurrence_json(self) -> Json:
        if self.subscription is None:
            return {}
        return present(
            subscription_expiration_date=unix(self.subscription.until),
            is_recurring=True,
            is_first_recurring=self is self.subscription.charges[0] or None,
        )
