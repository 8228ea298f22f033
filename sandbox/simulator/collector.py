"""Stripe, in memory: shows one renewal as a ledger, with none of its hidden state, and carries out actions on it."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import assert_never

from billing.rules import actions
from billing.rules.actions import Action, Outcome
from billing.rules.declines import DeclineClass, classify
from billing.rules.ledger import Card, Decline, Invoice, InvoiceState, Ledger, Phase, Subscription
from billing.rules.money import Money
from sandbox.simulator.world.declines import Refusal, Trouble
from sandbox.simulator.world.renewal import By, Renewal

_PRICE = Money(900, "eur")
_DRAFT_TIME = timedelta(hours=1)


class Collector:
    def __init__(self, renewal: Renewal, after_last_retry: Phase = Phase.DROPPED) -> None:
        self.renewal = renewal
        self.paid_through = renewal.member.failed_at - _DRAFT_TIME
        self.period_end = renewal.ends_at - _DRAFT_TIME
        self.subscriptions = {"sub_0": Subscription("sub_0", Phase.RUNNING, "price", self.period_end)}
        self._after_last_retry = after_last_retry
        self._place_in_schedule = 1
        began_at = self.paid_through - (self.period_end - self.paid_through)
        self._first_invoice = Invoice("in_0", "sub_0", InvoiceState.PAID, False, _PRICE, began_at, self.paid_through)
        self._give_up_if_spent()

    def read(self) -> Ledger:
        card = self.card(self.renewal.card)
        subscriptions = tuple(replace(subscription, card=card) for subscription in self.subscriptions.values())
        return Ledger(subscriptions, (self._first_invoice, self._renewal_invoice()))

    def card(self, number: int) -> Card:
        """A card that the network has updated keeps its id."""
        updated_at = self.renewal.cards[0].updated_at
        original = 0 if number == 1 and updated_at and updated_at <= self.renewal.now else number
        return Card(f"pm_{original}", "visa", f"{number:04}", fingerprint=f"fp_{original}")

    def pass_to_next_event(self, limit: datetime) -> bool:
        """Stops at the first thing that a webhook would announce, and says whether there was one."""
        renewal = self.renewal
        while (at := renewal.next_event_at) and at <= limit:
            scheduled, before = at == renewal.stripe_next_at, (len(renewal.charges), renewal.card)
            renewal.pass_to(at)
            if scheduled and at not in renewal.stripe_retries:
                self._place_in_schedule += 1
                self._give_up_if_spent()
                return True
            if before != (len(renewal.charges), renewal.card):
                return True
        renewal.pass_to(limit)
        return False

    def perform(self, action: Action, key: int) -> Outcome:
        match action:
            case actions.Charge():
                return self._charge(action)
            case actions.SetAutomatic(automatic=automatic):
                self.renewal.stripe_retrying = automatic
            case actions.Void():
                self.renewal.payable = False
            case actions.Cancel(subscription_id, unpaid):
                self._end(subscription_id, Phase.DROPPED if unpaid else Phase.CANCELLED)
            case actions.Subscribe(price_id, first_charge_at=at):
                name = f"sub_{key + 1}"
                self.subscriptions[name] = Subscription(name, Phase.RUNNING, price_id, at or self.renewal.now)
            case actions.MoveRenewal(name, to):
                self.subscriptions[name] = replace(self.subscriptions[name], renews_at=to)
            case actions.SetRenewal(name, renews):
                self.subscriptions[name] = replace(self.subscriptions[name], ending=not renews)
            case actions.Resume(name):
                self.subscriptions[name] = replace(self.subscriptions[name], phase=Phase.RUNNING)
            case actions.UseCard() | actions.Refund() | actions.ReturnFee() | actions.Sell() | actions.ChangePlan():
                raise NotImplementedError(f"No simulated member gives cause for {action}")
            case _:
                assert_never(action)
        return Outcome.DONE

    def _charge(self, charge: actions.Charge) -> Outcome:
        if not self.renewal.open:
            return Outcome.REFUSED
        self._present(charge)
        if (refusal := self.renewal.charges[-1].refusal) is None:
            return Outcome.DONE
        return Outcome.NEEDS_AUTHENTICATION if refusal.trouble is Trouble.AUTHENTICATION else Outcome.DECLINED

    def _present(self, charge: actions.Charge) -> None:
        self.renewal.charge(By.MEMBER if charge.by_member else By.SELLER)

    def _renewal_invoice(self) -> Invoice:
        renewal = self.renewal
        unpaid = InvoiceState.OPEN if renewal.payable else InvoiceState.VOID
        return Invoice(
            id="in_1",
            subscription_id="sub_0",
            state=InvoiceState.PAID if renewal.paid_at else unpaid,
            renewal=True,
            price=_PRICE,
            period_start=self.paid_through,
            period_end=self.period_end,
            first_failed_at=renewal.member.failed_at if renewal.open else None,
            decline=self._latest_decline() if renewal.open else None,
            automatic=renewal.open and renewal.stripe_retrying,
            next_attempt_at=renewal.stripe_next_at,
            collector_attempts=self._place_in_schedule,
        )

    def _latest_decline(self) -> Decline | None:
        latest = self.renewal.charges[-1]
        if latest.refusal is None:
            return None
        return Decline(self._class_of(latest.refusal), latest.at, self.card(latest.card).edition)

    def _class_of(self, refusal: Refusal) -> DeclineClass:
        return classify(refusal.code, refusal.advice and f"advice:{refusal.advice}")

    def _give_up_if_spent(self) -> None:
        if self.renewal.stripe_retries or not self.renewal.open:
            return
        if self._after_last_retry is Phase.DROPPED:
            self._end("sub_0", Phase.DROPPED)
        else:
            self.subscriptions["sub_0"] = replace(self.subscriptions["sub_0"], phase=self._after_last_retry)

    def _end(self, name: str, phase: Phase) -> None:
        self.subscriptions[name] = replace(self.subscriptions[name], phase=phase, ended_at=self.renewal.now)
        self.renewal.stripe_retrying = False
