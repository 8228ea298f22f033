"""A subscription to a bot, which Telegram renews from the person's balance."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Literal

from sandbox.telegram.agenda import Timer
from sandbox.telegram.errors import NotPossible
from sandbox.telegram.stars.charges import Charge
from sandbox.telegram.stars.invoices import Invoice
from sandbox.telegram.stars.pre_checkout import PreCheckoutQuery, Verdict

if TYPE_CHECKING:
    from sandbox.telegram.network import Network
    from sandbox.telegram.users import User

RETRY_INTERVAL = timedelta(days=1)


class Subscription:
    def __init__(self, network: Network, user: User, invoice: Invoice, period: timedelta) -> None:
        self.user = user
        self.invoice = invoice
        self.state: Literal["active", "retrying", "cancelled", "failed"] = "active"
        self.until = network.agenda.now()
        """The end of the time that has been paid for."""
        self.charges: list[Charge] = []
        self.barred = False
        """The bot has cancelled it, and the person cannot resume it until the bot allows."""
        self._network = network
        self._period = period
        self._failures = 0
        self._timer: Timer | None = None

    def __repr__(self) -> str:
        return f"<Subscription of {self.user.first_name}: {self.state}, paid until {self.until:%Y-%m-%d %H:%M}>"

    @property
    def renews(self) -> bool:
        return self.state in ("active", "retrying")

    @property
    def is_over(self) -> bool:
        return not self.renews and self.until <= self._network.agenda.now()

    def start(self) -> Charge:
        self.invoice.bot.till.subscriptions.append(self)
        return self._charge(announced=True)

    def cancel(self) -> None:
        """What the person does in Telegram's settings."""
        self.user.require_account()
        if not self.renews:
            raise NotPossible(f"This subscription is {self.state}, and does not renew")
        self._stop()
        self._announce("canceled")

    def resume(self) -> None:
        """What the person does in Telegram's settings. Once it is over, they can only pay its link again."""
        self.user.require_account()
        if self.barred:
            raise NotPossible("The bot has cancelled this subscription")
        if self.state != "cancelled" or self.is_over:
            raise NotPossible("Only a cancelled subscription with time left can be resumed")
        self._await_renewal()
        self._announce("active")

    def cancel_by_bot(self) -> None:
        self.barred = True
        if self.renews:
            self._stop()
            if self._network.star_switches.bot_cancellations_are_announced:
                self._announce("canceled")

    def _charge(self, *, announced: bool) -> Charge:
        charge = Charge(self._network, self.user, self.invoice, self)
        self.charges.append(charge)
        self.until += self._period
        charge.collect(announced=announced)
        self._await_renewal()
        return charge

    def _await_renewal(self) -> None:
        self.state, self._failures = "active", 0
        self._plan_attempt(self.until + self._network.star_switches.renewal_delay)

    def _plan_attempt(self, due_at: datetime) -> None:
        self._drop_attempt()
        self._timer = self._network.agenda.plan(due_at, self._attempt)

    def _drop_attempt(self) -> None:
        if self._timer:
            self._timer.cancelled = True

    def _stop(self) -> None:
        self.state = "cancelled"
        self._drop_attempt()

    def _attempt(self) -> None:
        if self.user.deleted or self.invoice.bot.deleted:
            self._stop()
        elif self._network.star_switches.renewals_ask_first and self._is_affordable():
            attempt = self._timer
            PreCheckoutQuery(self._network, self.user, self.invoice, lambda verdict: self._hear(attempt, verdict))
        else:
            self._renew_or_fail()

    def _hear(self, attempt: Timer | None, verdict: Verdict) -> None:
        if attempt and attempt.cancelled:
            return
        if verdict == "approved":
            self._renew_or_fail()
        else:
            self._fail()

    def _is_affordable(self) -> bool:
        return self.user.stars >= self.invoice.stars

    def _renew_or_fail(self) -> None:
        switches = self._network.star_switches
        if not self._is_affordable():
            self._fail()
            return
        if self._failures and switches.late_renewal_restarts_period:
            self.until = max(self.until, self._network.agenda.now())
        self._charge(announced=switches.renewals_are_announced)

    def _fail(self) -> None:
        self._failures += 1
        if self._failures <= self._network.star_switches.renewal_retries:
            self.state = "retrying"
            self._plan_attempt(self._network.agenda.now() + RETRY_INTERVAL)
        else:
            self.state = "failed"
        self._announce("failed")

    def _announce(self, state: Literal["canceled", "active", "failed"]) -> None:
        if self._network.star_switches.subscription_updates:
            change = {"user": self.user.to_json(), "invoice_payload": self.invoice.payload, "state": state}
            self.invoice.bot.updates.emit("subscription", change)
