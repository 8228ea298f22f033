"""Whose members a command works on."""

from billing import creators
from bot.errors import BadSettings


async def chosen_creator(creator_id: int | None) -> int:
    """For `--creator`. Without it, the operator's own."""
    if creator_id is not None and creator_id not in await creators.all_ids():
        raise BadSettings(f"There is no creator number {creator_id}. /platform in the bot shows each one's number.")
    return creator_id or await creators.house_id()
