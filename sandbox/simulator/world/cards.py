"""When a card that has just been declined would work, whoever asks and however often."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from typing import assert_never

from sandbox.simulator.world.declines import MIX, Refusal, Trouble
from sandbox.simulator.world.luck import Luck
from sandbox.simulator.world.unknowns import Unknowns

DAY = timedelta(days=1)
HORIZON = 31 * DAY
_MEAN_DAYS_TO_UPDATE = 7
_FRIDAY = 4

Spell = tuple[datetime, datetime]

_PAYDAYS: dict[Callable[[datetime], bool], float] = {
    lambda day: day.day == 1: 15,
    lambda day: day.day == 25: 10,
    lambda day: (day + DAY).day == 1: 15,
    lambda day: day.day in (1, 15): 20,
    lambda day: day.weekday() == _FRIDAY and day.toordinal() // 7 % 2 == 0: 25,
    lambda day: day.weekday() == _FRIDAY: 15,
}


@dataclass(frozen=True)
class Card:
    refusal: Refusal | None
    good_spells: tuple[Spell, ...] = ()
    updated_at: datetime | None = None

    def answer(self, at: datetime) -> Refusal | None:
        return None if any(start <= at < end for start, end in self.good_spells) else self.refusal


GOOD_CARD = Card(refusal=None)


def declined_card(luck: Luck, unknowns: Unknowns, failed_at: datetime) -> Card:
    refusal = luck.pick("decline", MIX)
    match _behind(refusal, luck, unknowns):
        case Trouble.FUNDS:
            return Card(refusal, tuple(_funded_spells(luck, unknowns, failed_at)))
        case Trouble.FAULT:
            return Card(refusal, ((failed_at + luck.wait("fault", unknowns.fault_days), failed_at + HORIZON),))
        case Trouble.REPLACED if luck.happens("update", unknowns.updated_by_network):
            return Card(refusal, updated_at=failed_at + luck.wait("update comes", _MEAN_DAYS_TO_UPDATE))
        case Trouble.REPLACED | Trouble.BLOCKED | Trouble.AUTHENTICATION | Trouble.VAGUE:
            return Card(refusal)
        case trouble:
            assert_never(trouble)


def _behind(refusal: Refusal, luck: Luck, unknowns: Unknowns) -> Trouble:
    """A bank that gives no reason may mean any of three things."""
    if refusal.trouble is not Trouble.VAGUE:
        return refusal.trouble
    if luck.happens("lasting", unknowns.vague_and_lasting):
        return Trouble.BLOCKED
    return Trouble.FUNDS if luck.happens("really funds", 0.5) else Trouble.FAULT


def _funded_spells(luck: Luck, unknowns: Unknowns, failed_at: datetime) -> Iterator[Spell]:
    if luck.happens("stays empty", unknowns.stay_empty):
        return iter(())
    spells = _after_paydays if luck.happens("has a payday", unknowns.tied_to_payday) else _now_and_then
    return spells(luck, unknowns, failed_at)


def _after_paydays(luck: Luck, unknowns: Unknowns, failed_at: datetime) -> Iterator[Spell]:
    is_payday = luck.pick("payday", _PAYDAYS)
    today = failed_at.replace(hour=0, minute=0, second=0) + DAY * luck.fraction("hour of pay")
    for days in range(HORIZON.days + 1):
        paid_at = today + days * DAY
        if paid_at > failed_at and is_payday(paid_at):
            yield paid_at, paid_at + luck.wait(f"funded {days}", unknowns.funded_days)


def _now_and_then(luck: Luck, unknowns: Unknowns, failed_at: datetime) -> Iterator[Spell]:
    end = failed_at
    for spell in count():
        start = end + luck.wait(f"empty {spell}", unknowns.empty_days)
        if start > failed_at + HORIZON:
            return
        end = start + luck.wait(f"funded {spell}", unknowns.funded_days)
        yield start, end
