"""Lists, read without building the SDK's objects, which cost several times the call. Few of their fields are wanted."""

from collections.abc import AsyncIterator
from typing import Any, TypeVar, cast

import stripe

Resource = TypeVar(
    "Resource", stripe.Charge, stripe.Dispute, stripe.Invoice, stripe.InvoicePayment, stripe.Refund, stripe.Subscription
)


class _Fields:
    """JSON that is read as the SDK's object would be. It has none of that object's methods."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> Any:
        return _readable(self._fields[name])

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields:
            raise AttributeError(name)
        return self[name]


async def listed(client: stripe.StripeClient, kind: type[Resource], **query: object) -> AsyncIterator[Resource]:
    """Newest first. A further page is asked for only when it is reached."""
    while True:
        page = (await client.raw_request_async("get", kind.class_url(), **query)).data
        for fields in page["data"]:
            yield cast(Resource, _Fields(fields))
        if not page["has_more"]:
            return
        query["starting_after"] = page["data"][-1]["id"]


def _readable(value: object) -> object:
    if isinstance(value, dict):
        return _Fields(value)
    return [_readable(each) for each in value] if isinstance(value, list) else value
