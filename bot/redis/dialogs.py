"""Where half-finished dialogs are kept."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

from aiogram.fsm.storage.base import BaseStorage, DefaultKeyBuilder, StateType, StorageKey
from aiogram.fsm.storage.memory import MemoryStorage
from aiogram.fsm.storage.redis import RedisStorage
from redis.exceptions import RedisError

from billing.ports import TryLater
from bot.errors import BadSettings

LIFETIME_SECONDS = 24 * 3600
TIMEOUT_SECONDS = 2


@asynccontextmanager
async def opened(redis_url: str | None) -> AsyncIterator[BaseStorage]:
    if redis_url is None:
        yield MemoryStorage()
        return
    try:
        storage = _InRedis.from_url(
            redis_url,
            connection_kwargs={"socket_timeout": TIMEOUT_SECONDS, "socket_connect_timeout": TIMEOUT_SECONDS},
            key_builder=DefaultKeyBuilder(prefix="doorkeep", with_bot_id=True),
            state_ttl=LIFETIME_SECONDS,
            data_ttl=LIFETIME_SECONDS,
        )
        await storage.redis.ping()
    except (RedisError, TypeError, ValueError) as error:  # Their messages can quote part of the password.
        raise BadSettings(f"REDIS_URL leads to no Redis that answers ({type(error).__name__}).") from None
    try:
        yield storage
    finally:
        await storage.close()


class _InRedis(RedisStorage):
    """While Redis is down only the dialogs stop: aiogram asks for the state before every update, joins included."""

    async def get_state(self, key: StorageKey) -> str | None:
        with suppress(RedisError):
            return await super().get_state(key)
        return None

    async def set_state(self, key: StorageKey, state: StateType = None) -> None:
        with _answered():
            await super().set_state(key, state)

    async def get_data(self, key: StorageKey) -> dict[str, Any]:
        with _answered():
            return await super().get_data(key)

    async def set_data(self, key: StorageKey, data: Mapping[str, Any]) -> None:
        with _answered():
            await super().set_data(key, data)


@contextmanager
def _answered() -> Iterator[None]:
    try:
        yield
    except RedisError:
        raise TryLater("Redis did not answer") from None
