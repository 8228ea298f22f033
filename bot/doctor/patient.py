"""What every check is given."""

from dataclasses import dataclass
from typing import Any

from aiogram import Bot

from billing.doctor.records import Records
from billing.platform.admission import Admission
from billing.platform.values import CreatorView
from billing.ports import Clock
from billing.stripe.client import Clients
from bot.settings import Settings


class NoRecords(Exception):
    pass


@dataclass(frozen=True)
class Patient:
    settings: Settings
    clock: Clock
    bot: Bot
    clients: Clients
    found: Records | None
    tenant: CreatorView | None = None
    """The creator who is examined, unless the whole installation is. The bot and the records are then theirs."""

    @property
    def stripe(self) -> Any:
        """The adapter's client, of which nothing outside the adapter knows the type."""
        return self.clients.on(self.tenant.stripe_account) if self.tenant else self.clients.own

    @property
    def is_platform(self) -> bool:
        return self.settings.platform is not Admission.OFF

    @property
    def records(self) -> Records:
        """For a check that cannot be made without them."""
        if self.found is None:
            raise NoRecords
        return self.found
