"""Application fees. Each is taken from a connected account's charge, and is an object of the platform's."""

from fractions import Fraction
from math import floor

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model.resources import ApplicationFee, Charge, FeeRefund, Invoice, Json, list_of
from sandbox.stripe.model.store import Store


def due_on(store: Store, invoice: Invoice) -> int | None:
    """An amount set on the invoice overrides its subscription's percentage."""
    amount = _percentage(store, invoice) if invoice.fee_amount is None else invoice.fee_amount
    return min(amount, int(invoice["amount_due"])) or None


def collect(store: Store, charge: Charge) -> None:
    platform = store.platform
    with platform.at(store.real_now):
        fee = platform.add(
            ApplicationFee,
            account=store.account_id,
            amount=charge["application_fee_amount"],
            amount_refunded=0,
            application=store.application,
            charge=charge.id,
            currency=charge["currency"],
            fee_source={"type": "charge", "charge": charge.id},
            refunded=False,
        )
        fee["refunds"] = list_of([], f"/v1/application_fees/{fee.id}/refunds")
        charge["application_fee"] = fee.id
        platform.emit("application_fee.created", fee)


def refund(platform: Store, fee: ApplicationFee, amount: int | None, metadata: Json) -> FeeRefund:
    if not fee.left:
        raise Refusal(f"Application fee {fee.id} has already been refunded.")
    if amount is not None and not 0 < amount <= fee.left:
        raise Refusal(f"Refund amount ({amount}) must be between 1 and the unrefunded {fee.left}.", param="amount")
    made = platform.add(FeeRefund, amount=amount or fee.left, currency=fee["currency"], fee=fee.id, metadata=metadata)
    del made["livemode"]
    previous = {"amount_refunded": fee["amount_refunded"]}
    fee["amount_refunded"] += made["amount"]
    fee["refunded"] = not fee.left
    fee["refunds"]["data"].insert(0, made)
    platform.emit("application_fee.refunded", fee, previous)
    return made


def refund_share(store: Store, charge: Charge, just_refunded: int) -> None:
    """Shares are rounded on the running total, so that those of a charge refunded in parts add up to its fee."""
    fee = store.platform.get(ApplicationFee, charge["application_fee"])
    rate, total = Fraction(fee["amount"], charge["amount"]), charge["amount_refunded"]
    share = _rounded(store, rate * total) - _rounded(store, rate * (total - just_refunded))
    if amount := min(share, fee.left):
        refund(store.platform, fee, amount, {})


def _percentage(store: Store, invoice: Invoice) -> int:
    current = invoice.owner["application_fee_percent"] if invoice.owner else None
    percent = invoice.drafted_fee_percent if store.switches.draft_fixes_fee_percent else current
    return _rounded(store, Fraction(str(percent or 0)) * invoice["amount_due"] / 100)


def _rounded(store: Store, amount: Fraction) -> int:
    return floor(amount if store.switches.fees_round_down else amount + Fraction(1, 2))
