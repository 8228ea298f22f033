"""What every check is given."""

from dataclasses import dataclass
from typing import Any

from aiogram import Bot

from billing.doctor.records import Records
from billing.ports import Clock
from bot.settings import Settings


class NoRecords(Exception):
    pass


@dataclass(frozen=True)
class Patient:
    settings: Settings
    clock: Clock
    bot: Bot
    stripe: Any
    """The adapter's client, of which nothing outside the adapter knows the type."""
    found: Records | None

    @property
    def records(self) -> Records:
        """For a check that cannot be made without them."""
        if self.found is None:
            raise NoRecords
        return self.found
