"""Lists, read without building the SDK's objects, which cost several times the call. Few of their fields are wanted."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any, TypeVar, cast

import stripe

Resource = TypeVar("Resource", bound=stripe.ListableAPIResource[Any])
PAGE = 100
"""The most that Stripe gives at once."""


class _Fields:
    """JSON that is read as the SDK's object would be. Of that object's methods it has only `to_dict`."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> Any:
        return _readable(self._fields[name])

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields:
            raise AttributeError(name)
        return self[name]

    def to_dict(self) -> dict[str, Any]:
        return self._fields


async def page(client: stripe.StripeClient, kind: type[Resource], **query: object) -> tuple[list[Resource], str | None]:
    """Newest first. With it comes the `starting_after` of the next page, if there is one."""
    reply = (await client.raw_request_async("get", kind.class_url(), **{"limit": PAGE, **query})).data
    rows = [cast(Resource, _Fields(fields)) for fields in reply["data"]]
    return rows, reply["data"][-1]["id"] if reply["has_more"] else None


async def listed(client: stripe.StripeClient, kind: type[Resource], **query: object) -> AsyncIterator[Resource]:
    """A further page is asked for only when it is reached."""
    while True:
        rows, query["starting_after"] = await page(client, kind, **query)
        for row in rows:
            yield row
        if query["starting_after"] is None:
            return


def since(moment: datetime | None) -> dict[str, int] | None:
    """As a list's `created`."""
    return {"gte": int(moment.timestamp())} if moment else None


def _readable(value: object) -> object:
    if isinstance(value, dict):
        return _Fields(value)
    return [_readable(each) for each in value] if isinstance(value, list) else value
