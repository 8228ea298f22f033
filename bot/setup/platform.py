"""The part of `doorkeep init` that turns a platform on or off."""

import asyncio
from typing import Annotated

from pydantic import BeforeValidator

from billing.platform.admission import Admission
from billing.records import database
from bot import data
from bot.errors import BadSettings
from bot.settings import DataSettings, FromEnvironment, read

NEXT_STEPS = """
For the platform:
  1. Set up Connect at https://dashboard.stripe.com/connect, in this key's mode. `doorkeep doctor` checks it.
  2. Send /platform to the bot, to set your fee and to invite creators."""
HAS_CREATORS = (
    "PLATFORM is off, but the database holds other creators ({}), whose members depend on it. Nothing was written.\n"
    "`doorkeep init --platform invitation` serves them and takes on nobody unasked."
)


class _Current(FromEnvironment):
    platform: Annotated[Admission, BeforeValidator(str.lower)] = Admission.OFF


def as_set() -> Admission:
    return read(_Current).platform


def insist_on_no_creators() -> None:
    """Without a platform they would lose their webhook, and `serve` would not start."""
    if others := asyncio.run(_count_creators(read(DataSettings))) - 1:
        raise BadSettings(HAS_CREATORS.format(others))


async def _count_creators(settings: DataSettings) -> int:
    """Nothing is migrated, since an older Doorkeep may be serving."""
    with data.in_database(settings):
        async with database.engine_for(settings.database).reading() as rows:
            return len([row async for row in rows("SELECT id FROM creator WHERE left_at IS NULL")])
