"""Which processes may serve one database together."""

from contextlib import AbstractAsyncContextManager

from bot import data, keys
from bot.settings import Settings

_TAKEN = "Another Doorkeep process is using this database"
_ON_SQLITE = (
    f"{_TAKEN}, and a SQLite file takes only one. Stop the other. "
    "A different bot needs its own DATA_DIR, and several processes for one bot need PostgreSQL: see docs/scaling.md."
)
_ON_POSTGRES = (
    f"{_TAKEN}. To serve together, every process needs TELEGRAM_MODE=webhook, a REDIS_URL and the same SECRET_KEY."
)


def admitted(settings: Settings) -> AbstractAsyncContextManager[None]:
    """Two pollers cut each other off, a dialog in memory is lost between processes, and another key reads no update."""
    can_share = settings.telegram_mode == "webhook" and settings.redis_url is not None
    team = keys.Keys(keys.secret_key(settings)).team if can_share else None
    return data.claimed(settings, team, refusal=_ON_SQLITE if settings.on_sqlite else _ON_POSTGRES)
