"""Dashboard settings, and behaviours that nobody has confirmed against real Stripe."""

from dataclasses import dataclass
from typing import Literal


@dataclass(slots=True)
class Switches:
    # Dashboard settings.

    retry_days: tuple[float, ...] = (1, 2, 4, 6, 8, 10, 12, 14)
    """When Stripe retries a renewal, in days after its first failure. Empty means that retries are off."""
    debit_retries: bool = False
    """Stripe retries a bank debit that failed for lack of funds, twice at most. `retry_days` is for cards only."""
    final_action: Literal["cancel", "unpaid", "past_due", "pause"] = "cancel"
    """What happens to the subscription when the retries run out."""
    final_invoice: Literal["open", "uncollectible"] = "open"
    """What happens to the invoice when the retries run out."""
    pause_on_first_failure: bool = False
    """The first failure of a renewal pauses the subscription."""
    auto_resume_on_payment: bool = False
    """Paying the invoice that paused a subscription resumes it."""
    status_follows: Literal["latest_invoice", "all_invoices"] = "latest_invoice"
    """Which invoices must be settled for a subscription to be active."""
    automations: bool = False
    """`next_payment_attempt` is null in `invoice.payment_failed`, and arrives in `invoice.updated`."""
    upcoming_days: float | None = 7
    """How long before a renewal `invoice.upcoming` fires. None means never."""
    finalization_error: str | None = None
    """An error code, such as "customer_tax_location_invalid", with which every renewal's draft fails to finalise."""

    # Unconfirmed behaviours.

    debit_days: float = 5
    """How long a bank debit is processing."""
    final_action_without_retries: bool = True
    """With retries off, the final action fires on the first failure."""
    final_action_despite_auto_advance_off: bool = False
    """The final action fires when the last retry would have, even on an invoice with `auto_advance` off."""
    auto_advance_off_clears_next_attempt: bool = True
    """Turning `auto_advance` off nulls `next_payment_attempt`. Otherwise the date stays, and nothing happens on it."""
    manual_failures_emit_events: bool = True
    """A failed manual attempt emits `invoice.payment_failed` even when it is not the invoice's first."""
    manual_pay_reaches_issuer: bool = True
    """`invoices.pay` on a card that was hard-declined is a real attempt. Otherwise Stripe blocks it."""
    authentication_leaves: Literal["requires_action", "requires_payment_method"] = "requires_action"
    """The state of the PaymentIntent after an off-session charge that needs 3-D Secure."""
    authentication_stops_retries: bool = False
    """An attempt that needs 3-D Secure is not counted, and no retry or final action follows it."""
    renewal_payment_saves_card: bool = True
    """`save_default_payment_method=on_subscription` also applies to a card that pays a later invoice."""
    confirm_limit: int = 10
    """A PaymentIntent confirmed more often than this is canceled, and no card can pay its invoice any more."""
    portal_sets_cancel_at_only: bool = False
    """Cancelling at period end outside the API sets `cancel_at` and leaves `cancel_at_period_end` false."""
    cancel_stops_all_customer_invoices: bool = False
    """Cancelling one subscription turns `auto_advance` off on the open invoices of the customer's others too."""
    cancel_marks_uncollectible: bool = False
    """Cancelling a subscription marks its open invoices uncollectible."""
    replays_server_errors: bool = False
    """An injected 500 is stored under its idempotency key, as one raised inside Stripe is, and so repeats."""
    trial_spends_once_coupon: bool = False
    """A trial's zero invoice uses up a `once` coupon. Otherwise it waits for the first invoice with an amount."""
    amount_coupons_last_forever: bool = True
    """A coupon may combine `amount_off` with `duration=forever`. Otherwise creating one is refused."""
    interval_change_bills_now: bool = False
    """Outside a trial, a price with another interval restarts the period and is charged at once. Otherwise the anchor
    stays, nothing is billed, and the period ends when the new interval, counted from the anchor, next does."""
    inquiry_marks_charge_disputed: bool = True
    """An inquiry sets `disputed` on its charge. Otherwise only a chargeback does."""
