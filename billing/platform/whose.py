"""Whose something is, before any walls are entered. Only ids come out of here."""

from dataclasses import dataclass

from billing.records import walls
from billing.records.database import query
from billing.services import Shared
from billing.tokens import digest

_NAMED = """SELECT creator_id FROM offer WHERE code = $1
    UNION ALL SELECT creator_id FROM gift WHERE token = $1
    UNION ALL SELECT creator_id FROM adoptee WHERE token = $1
    UNION ALL SELECT creator_id FROM webpurchase WHERE token = $1
    UNION ALL SELECT creator_id FROM rehearsal WHERE token = $1
    UNION ALL SELECT creator_id FROM invitation WHERE digest = $2"""
_TEAM = "SELECT teammate.creator_id FROM person JOIN teammate ON person_id = person.id WHERE telegram_id = $1"
_KNOWN = """SELECT creator_id, bot_id, chosen_language, came_at IS NOT NULL AS came
    FROM person JOIN creator ON creator.id = creator_id
    WHERE telegram_id = $1 AND left_at IS NULL ORDER BY came_at NULLS FIRST, person.id"""


@dataclass(frozen=True)
class Acquaintance:
    """A creator who has a row for someone."""

    creator_id: int
    bot_id: int | None
    chosen_language: str | None
    came: bool


async def name(code_or_token: str) -> int | None:
    """An offer's code, or the token in a link."""
    return await _one_of(_NAMED, code_or_token, digest(code_or_token))


async def chat(telegram_id: int) -> int | None:
    return await _one_of("SELECT creator_id FROM chat WHERE telegram_id = $1 AND NOT forgotten", telegram_id)


async def team(telegram_id: int) -> int | None:
    """A person is on one at most."""
    return await _one_of(_TEAM, telegram_id)


async def bot(bot_id: int) -> int | None:
    return await _one_of("SELECT id FROM creator WHERE bot_id = $1", bot_id)


async def account(shared: Shared, account_id: str) -> int | None:
    if not account_id:
        return shared.platform.house_id
    return await _one_of("SELECT id FROM creator WHERE stripe_account = $1", account_id)


async def acquaintances(telegram_id: int) -> list[Acquaintance]:
    """The one that they came to last is last."""
    with walls.lifted():
        return [Acquaintance(**row) for row in await query(_KNOWN, telegram_id)]


async def _one_of(ids: str, *values: object) -> int | None:
    with walls.lifted():
        rows = await query(f"SELECT id FROM creator WHERE id IN ({ids}) AND left_at IS NULL", *values)
    return rows[0]["id"] if rows else None
