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
    interval_change_bills_now: bool = False
    """Outside a trial, a price with another interval restarts the period and is charged at once. Otherwise the anchor
    stays, nothing is billed, and the period ends when the new interval, counted from the anchor, next does."""
    inquiry_marks_charge_disputed: bool = True
    """An inquiry sets `disputed` on its charge. Otherwise only a chargeback does."""
    deleted_customers_have_lists: bool = True
    """A deleted customer's invoices, subscriptions and charges can be listed. Otherwise it is `resource_missing`."""

    # Connect. The first two are read on the platform, and the others on the connected account.

    accounts_v2_access_blocked: bool = False
    """The platform has not been given Accounts v2, and every call to it is refused."""
    merchant_needs_contact_email: bool = True
    """An account with the merchant configuration cannot be made without `contact_email`."""
    review_minutes: float = 0
    """How long `card_payments` is `pending` after onboarding."""
    v2_accounts_emit_account_updated: bool = True
    """A change to an account that was made through v2 sends the snapshot event `account.updated`."""
    restriction_refuses: Literal["creation", "payment"] = "creation"
    """An account that cannot charge is refused a new subscription or one-off invoice, or only its payment."""
    renewals_survive_restriction: bool = False
    """Stripe's own attempts go on while an account cannot charge. Otherwise they fail, and no card is presented."""
    foreign_subscription_status: Literal[400, 403] = 403
    """The answer to changing a subscription that the platform did not make."""
    draft_fixes_fee_percent: bool = False
    """An invoice takes the `application_fee_percent` in force when it was drafted, and not when it was finalised."""
    fees_round_down: bool = False
    """Otherwise a fee, or a refund's share of it, goes to the nearest minor unit, with halves going up."""
    refunding_absent_fee_fails: bool = True
    """`refund_application_fee` on a charge that has no fee is refused. Otherwise it is ignored."""
