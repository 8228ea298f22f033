"""The platform's share of a payment."""

import re
from dataclasses import dataclass
from decimal import Decimal

_WHOLE = 10_000
_TYPED = re.compile(r"%?\s*([0-9]{0,3})(?:[.,]([0-9]{1,2})0*)?\s*%?")


@dataclass(frozen=True)
class Fee:
    basis_points: int = 0

    @property
    def percent(self) -> Decimal:
        return Decimal(self.basis_points) / 100

    def of(self, amount_minor: int) -> int:
        return (amount_minor * self.basis_points + _WHOLE // 2) // _WHOLE


HIGHEST = Fee(_WHOLE // 2)


def read_fee(typed: str) -> Fee | None:
    """A percentage with at most two decimals, which is all that the collector takes."""
    found = _TYPED.fullmatch(typed.strip())
    if found is None or not (found[1] or found[2]):
        return None
    fee = Fee(int(found[1] or 0) * 100 + int((found[2] or "").ljust(2, "0")))
    return fee if fee.basis_points <= HIGHEST.basis_points else None


def owed_back(fee_minor: int, paid_minor: int, refunded_minor: int) -> int:
    """The same share of the fee as of the payment. Rounded down, so that it never exceeds the collector's own sum."""
    return fee_minor * min(refunded_minor, paid_minor) // paid_minor if paid_minor else 0
