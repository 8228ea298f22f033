"""One press of Telegram's "Confirm and Pay", and what comes of it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from sandbox.telegram.errors import NotPossible
from sandbox.telegram.stars.charges import Charge
from sandbox.telegram.stars.invoices import Invoice
from sandbox.telegram.stars.pre_checkout import PreCheckoutQuery, Verdict
from sandbox.telegram.stars.subscriptions import Subscription

if TYPE_CHECKING:
    from sandbox.telegram.network import Network
    from sandbox.telegram.users import User


class Checkout:
    def __init__(self, network: Network, user: User, invoice: Invoice, *, fails: bool) -> None:
        self.status: Literal["asking", "paid", "failed"] | Verdict = "asking"
        self.charge: Charge | None = None
        self._network = network
        self._user = user
        self._invoice = invoice
        self._fails = fails
        if obstacle := self._obstacle():
            raise NotPossible(obstacle)
        self._query = PreCheckoutQuery(network, user, invoice, self._hear)

    def __repr__(self) -> str:
        return f"<Checkout of {self._invoice.title!r}: {self.error or self.status}>"

    @property
    def error(self) -> str | None:
        """The bot's reason for refusing, which the person is shown."""
        return self._query.error

    def _obstacle(self) -> str | None:
        if self._user.stars < self._invoice.stars:
            return f"{self._user.first_name} has {self._user.stars} Stars, and needs {self._invoice.stars}"
        return None

    def _hear(self, verdict: Verdict) -> None:
        self.status = verdict
        if verdict != "approved":
            return
        if delay := self._network.star_switches.charge_delay:
            self._network.agenda.plan(self._network.agenda.now() + delay, self._settle)
        else:
            self._settle()

    def _settle(self) -> None:
        if self._fails or self._obstacle():
            self.status = "failed"
            return
        self.status, self.charge = "paid", self._collect()
        if self._network.star_switches.paying_lets_bot_write:
            self._invoice.bot.contacts[self._user.id].may_write = True

    def _collect(self) -> Charge:
        if self._invoice.period:
            return Subscription(self._network, self._user, self._invoice, self._invoice.period).start()
        charge = Charge(self._network, self._user, self._invoice, None)
        charge.collect()
        return charge
