"""What nobody has published, with the value assumed and the range thought plausible."""

from dataclasses import dataclass, field, fields


def _unknown(assumed: float, low: float, high: float) -> float:
    return field(default=assumed, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Unknowns:
    # Accounts that are short of funds
    stay_empty: float = _unknown(0.15, 0.10, 0.22)
    tied_to_payday: float = _unknown(0.30, 0.15, 0.50)
    empty_days: float = _unknown(4.5, 3.0, 6.0)
    funded_days: float = _unknown(6.0, 4.0, 10.0)

    # Other declines
    fault_days: float = _unknown(2.0, 0.5, 4.0)
    vague_and_lasting: float = _unknown(0.25, 0.10, 0.45)
    updated_by_network: float = _unknown(0.20, 0.05, 0.40)

    # People
    unreachable: float = _unknown(0.15, 0.05, 0.30)
    acts_on_first: float = _unknown(0.112, 0.02, 0.13)
    interest_kept: float = _unknown(0.65, 0.40, 0.85)
    delay_days: float = _unknown(0.5, 0.1, 2.0)
    has_another_card: float = _unknown(0.85, 0.60, 1.00)


RANGES: dict[str, tuple[float, float]] = {unknown.name: unknown.metadata["range"] for unknown in fields(Unknowns)}
