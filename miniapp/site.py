"""What every route is given."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass

from billing import creators
from billing.platform import whose
from billing.platform.values import OwnBot
from billing.services import Services, Shared
from miniapp.hosts import Hosts


@dataclass(frozen=True)
class Site:
    shared: Shared
    token_of: Callable[[OwnBot | None], str]
    picture_of: Callable[[OwnBot | None, str], Awaitable[bytes | None]]
    publishable_key: str
    hosts: Hosts

    def serving(self, creator_id: int | None) -> AbstractAsyncContextManager[Services]:
        """What is nobody's is looked for at the house, and is not found there."""
        return creators.serving(self.shared, creator_id or self.shared.platform.house_id)

    @asynccontextmanager
    async def selling(self, offer_code: str) -> AsyncIterator[Services]:
        """Within the walls of whoever sells it."""
        async with self.serving(await whose.name(offer_code)) as services:
            yield services

    def tokens_of(self, services: Services) -> list[str]:
        """Those that can sign for this creator's buyers. A token may have been revoked because it leaked."""
        return [] if services.creator.token_revoked else [self.token_of(services.creator.bot)]
