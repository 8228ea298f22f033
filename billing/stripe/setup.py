"""Our webhook endpoint at Stripe.

Stripe shows a signing secret only once, so the endpoint is labelled with a fingerprint of it. That says whether the
secret we hold is the right one, and tells our endpoint from another installation's in the same account.
"""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import stripe

from billing.stripe.client import answered, describe
from billing.stripe.events import EVENT_TYPES

LABEL = "doorkeep_secret_fingerprint"
_NOT_SAVED = "not saved"
_EVENTS: list[Any] = list(EVENT_TYPES)


class Rejected(Exception):
    """Stripe said no, and would say it again."""


@dataclass(frozen=True)
class Registration:
    endpoint_id: str
    secrets: tuple[str, ...] = field(repr=False)
    """All that the server should accept. A new endpoint's comes first."""
    created: bool = False
    moved_from: str | None = None
    corrected: bool = False
    outdated: tuple[str, ...] = ()
    """Our other endpoints, which stay until the secrets are saved."""
    strangers: tuple[str, ...] = ()
    """Endpoints at our address that we did not make."""


async def check_key(client: stripe.StripeClient) -> None:
    with _asking():
        await client.v1.webhook_endpoints.list_async({"limit": 1})


async def register(client: stripe.StripeClient, url: str, held: Collection[str]) -> Registration:
    """Have an endpoint at `url` whose secret we know. Save the secrets, and then call `complete`."""
    fingerprints = {_fingerprint(secret) for secret in held}
    with _asking():
        endpoints = (await client.v1.webhook_endpoints.list_async({"limit": 100})).data
        known = [each for each in endpoints if _label(each) in fingerprints]
        usable = next((each for each in known if each.api_version == stripe.api_version), None)
        made = await _correct(client, usable, url, held) if usable else await _create(client, url)

    ours = [each for each in endpoints if each in known or (_label(each) and each.url == url)]
    strangers = tuple(each.id for each in endpoints if each.url == url and each not in ours)
    theirs = [secret for secret in held if strangers and _fingerprint(secret) not in map(_label, ours)]
    return replace(
        made,
        secrets=tuple(dict.fromkeys([*made.secrets, *theirs])),
        outdated=tuple(each.id for each in ours if each is not usable),
        strangers=strangers,
    )


async def complete(client: stripe.StripeClient, registration: Registration) -> None:
    with answered():
        if registration.created:
            label = {LABEL: _fingerprint(registration.secrets[0])}
            await client.v1.webhook_endpoints.update_async(registration.endpoint_id, {"metadata": label})
        for endpoint_id in registration.outdated:
            await client.v1.webhook_endpoints.delete_async(endpoint_id)


def signs_with(endpoint: stripe.WebhookEndpoint, held: Collection[str]) -> bool | None:
    """Whether its secret is one of these. None for an endpoint that we did not make."""
    return label in map(_fingerprint, held) if (label := _label(endpoint)) else None


async def retire(client: stripe.StripeClient, held: Collection[str]) -> bool:
    """Remove the endpoints that these secrets belong to, and say whether there were any."""
    with _asking():
        endpoints = (await client.v1.webhook_endpoints.list_async({"limit": 100})).data
        ours = [each for each in endpoints if signs_with(each, held)]
        for endpoint in ours:
            await client.v1.webhook_endpoints.delete_async(endpoint.id)
    return bool(ours)


async def _create(client: stripe.StripeClient, url: str) -> Registration:
    version: Any = stripe.api_version
    created = await client.v1.webhook_endpoints.create_async(
        {
            "url": url,
            "enabled_events": _EVENTS,
            "api_version": version,
            "description": "Doorkeep",
            "metadata": {LABEL: _NOT_SAVED},
        }
    )
    return Registration(created.id, (created["secret"],), created=True)


async def _correct(
    client: stripe.StripeClient, endpoint: stripe.WebhookEndpoint, url: str, held: Collection[str]
) -> Registration:
    as_it_is = Registration(endpoint.id, tuple(held))
    if (endpoint.url, set(endpoint.enabled_events), endpoint.status) == (url, set(EVENT_TYPES), "enabled"):
        return as_it_is
    await client.v1.webhook_endpoints.update_async(
        endpoint.id, {"url": url, "enabled_events": _EVENTS, "disabled": False}
    )
    return replace(as_it_is, corrected=True, moved_from=endpoint.url if endpoint.url != url else None)


def _label(endpoint: stripe.WebhookEndpoint) -> str | None:
    return getattr(endpoint.metadata, LABEL, None)


def _fingerprint(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()[:16]


@contextmanager
def _asking() -> Iterator[None]:
    with answered():
        try:
            yield
        except stripe.PermissionError:
            raise Rejected("The Stripe key lacks the permission to write Webhook Endpoints") from None
        except (stripe.AuthenticationError, stripe.InvalidRequestError) as error:
            raise Rejected(describe(error).rstrip(".")) from None
