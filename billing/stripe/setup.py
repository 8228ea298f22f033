"""Our webhook endpoints at Stripe: one for the key's own account and, on a platform, one for its creators'.

Stripe shows a signing secret only once, so each endpoint is labelled with a fingerprint of it. That says whether the
secret we hold is the right one, and tells our endpoint from another installation's in the same account.
"""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

import stripe

from billing.stripe.errors import answered, describe
from billing.stripe.events import CONNECT_EVENT_TYPES, EVENT_TYPES

LABEL = "doorkeep_secret_fingerprint"
_SCOPE = "doorkeep_scope"
_NOT_SAVED = "not saved"


class Rejected(Exception):
    """Stripe said no, and would say it again."""


class Scope(StrEnum):
    """Whose events an endpoint is sent. It cannot be changed."""

    OWN = auto()
    CONNECT = auto()

    @property
    def event_types(self) -> tuple[str, ...]:
        return CONNECT_EVENT_TYPES if self is Scope.CONNECT else EVENT_TYPES


@dataclass(frozen=True)
class Hook:
    endpoint_id: str
    new_secret: str | None = field(default=None, repr=False)
    """If it was made just now."""
    moved_from: str | None = None
    corrected: bool = False


@dataclass(frozen=True)
class Registration:
    hooks: dict[Scope, Hook]
    secrets: tuple[str, ...] = field(repr=False)
    """All that the server should accept. The new ones come first."""
    outdated: dict[str, Scope]
    """Our other endpoints, by id, which stay until the secrets are saved."""
    strangers: tuple[str, ...]
    """Endpoints at our address that we did not make."""


async def check_key(client: stripe.StripeClient) -> None:
    with _asking():
        await client.v1.webhook_endpoints.list_async({"limit": 1})


async def register(client: stripe.StripeClient, url: str, held: Collection[str], *, platform: bool) -> Registration:
    """Have endpoints at `url` whose secrets we know. Save the secrets, and then call `complete`."""
    with _asking():
        endpoints = (await client.v1.webhook_endpoints.list_async({"limit": 100})).data
        known = [each for each in endpoints if signs_with(each, held)]
        # Connect's is the likelier to be refused, so it is asked for while nothing has changed.
        connect = {Scope.CONNECT: await _have(client, Scope.CONNECT, url, known)} if platform else {}
        hooks = {Scope.OWN: await _have(client, Scope.OWN, url, known), **connect}

    ours = [each for each in endpoints if each in known or (_label(each) and each.url == url)]
    outdated = [each for each in ours if each.id not in (hook.endpoint_id for hook in hooks.values())]
    strangers = tuple(each.id for each in endpoints if each.url == url and each not in ours)
    new = [hook.new_secret for hook in hooks.values() if hook.new_secret]
    # A secret that no label names is the operator's own doing, unless it may be that of an endpoint being replaced.
    replaces = hooks[Scope.OWN].new_secret or (new and any(each not in known for each in outdated))

    def is_kept(secret: str) -> bool:
        endpoint = next((each for each in known if signs_with(each, [secret])), None)
        return bool(strangers or not replaces) if endpoint is None else endpoint not in outdated

    secrets = tuple(dict.fromkeys([*new, *filter(is_kept, held)]))
    return Registration(hooks, secrets, {each.id: scope_of(each) for each in outdated}, strangers)


async def complete(client: stripe.StripeClient, registration: Registration) -> None:
    with answered():
        for hook in registration.hooks.values():
            if hook.new_secret:
                label = {LABEL: _fingerprint(hook.new_secret)}
                await client.v1.webhook_endpoints.update_async(hook.endpoint_id, {"metadata": label})
        for endpoint_id in registration.outdated:
            await client.v1.webhook_endpoints.delete_async(endpoint_id)


def scope_of(endpoint: stripe.WebhookEndpoint) -> Scope:
    """Stripe does not list it. So ours are labelled, and any other is judged by whether it names an application."""
    is_connect = getattr(endpoint.metadata, _SCOPE, None) == Scope.CONNECT if _label(endpoint) else endpoint.application
    return Scope.CONNECT if is_connect else Scope.OWN


def signs_with(endpoint: stripe.WebhookEndpoint, held: Collection[str]) -> bool | None:
    """Whether its secret is one of these. None for an endpoint that we did not make."""
    return label in map(_fingerprint, held) if (label := _label(endpoint)) else None


async def retire(client: stripe.StripeClient, held: Collection[str]) -> int:
    """Remove the endpoints that these secrets belong to, and say how many there were."""
    with _asking():
        endpoints = (await client.v1.webhook_endpoints.list_async({"limit": 100})).data
        ours = [each for each in endpoints if signs_with(each, held)]
        for endpoint in ours:
            await client.v1.webhook_endpoints.delete_async(endpoint.id)
    return len(ours)


async def _have(client: stripe.StripeClient, scope: Scope, url: str, known: list[stripe.WebhookEndpoint]) -> Hook:
    usable = next((e for e in known if scope_of(e) is scope and e.api_version == stripe.api_version), None)
    return await _correct(client, scope, url, usable) if usable else await _create(client, scope, url)


async def _create(client: stripe.StripeClient, scope: Scope, url: str) -> Hook:
    version: Any = stripe.api_version
    events: list[Any] = list(scope.event_types)
    created = await client.v1.webhook_endpoints.create_async(
        {
            "url": url,
            "connect": scope is Scope.CONNECT,
            "enabled_events": events,
            "api_version": version,
            "description": "Doorkeep",
            "metadata": {LABEL: _NOT_SAVED, _SCOPE: scope.value},
        }
    )
    return Hook(created.id, new_secret=created["secret"])


async def _correct(client: stripe.StripeClient, scope: Scope, url: str, endpoint: stripe.WebhookEndpoint) -> Hook:
    events: list[Any] = list(scope.event_types)
    if (endpoint.url, set(endpoint.enabled_events), endpoint.status) == (url, set(events), "enabled"):
        return Hook(endpoint.id)
    await client.v1.webhook_endpoints.update_async(
        endpoint.id, {"url": url, "enabled_events": events, "disabled": False}
    )
    return Hook(endpoint.id, corrected=True, moved_from=endpoint.url if endpoint.url != url else None)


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
