"""The platform's fees, which live in its own account. An invoice does not show its fee, so its charges are read."""

from collections.abc import Iterable
from dataclasses import dataclass

import stripe

from billing.rules.fees import owed_back
from billing.stripe.objects import dig, id_of


@dataclass(frozen=True)
class Taken:
    """In the charge's currency."""

    fee_minor: int = 0
    returned_minor: int = 0


async def by_payment(platform: stripe.StripeClient, charges: Iterable[stripe.Charge]) -> dict[str | None, Taken]:
    return {
        id_of(charge.payment_intent): await _taken(platform, charge)
        for charge in charges
        if charge.status == "succeeded" and dig(charge, "application_fee_amount")
    }


async def give_back(platform: stripe.StripeClient, charge: stripe.Charge, once: stripe.RequestOptions) -> None:
    """Whatever of the refunded share is still with the platform."""
    fee = await _fee_of(platform, charge)
    if fee and (owed := _owed(fee, charge)) > 0:
        await platform.v1.application_fees.refunds.create_async(fee.id, {"amount": owed}, once)


async def _taken(platform: stripe.StripeClient, charge: stripe.Charge) -> Taken:
    """The fee itself may be in another currency, so its return is taken as a share."""
    fee_minor = charge.application_fee_amount or 0
    fee = await _fee_of(platform, charge) if charge.amount_refunded else None
    if fee is None:
        return Taken(fee_minor)
    in_proportion = fee_minor * fee.amount_refunded // fee.amount
    if _owed(fee, charge) > 0:
        return Taken(fee_minor, in_proportion)
    return Taken(fee_minor, max(in_proportion, owed_back(fee_minor, charge.amount, charge.amount_refunded)))


async def _fee_of(platform: stripe.StripeClient, charge: stripe.Charge) -> stripe.ApplicationFee | None:
    fee_id = id_of(dig(charge, "application_fee"))
    return await platform.v1.application_fees.retrieve_async(fee_id) if fee_id else None


def _owed(fee: stripe.ApplicationFee, charge: stripe.Charge) -> int:
    return owed_back(fee.amount, charge.amount, charge.amount_refunded) - fee.amount_refunded
