"""Webhook endpoints."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model.resources import Event, Json, WebhookEndpoint
from sandbox.stripe.model.store import Store

MOST_ENDPOINTS = 16


def create(store: Store, fields: Json) -> WebhookEndpoint:
    if len(store.all(WebhookEndpoint)) >= MOST_ENDPOINTS:
        raise Refusal(f"You have reached the maximum of {MOST_ENDPOINTS} test webhook endpoints.")
    endpoint = store.add(WebhookEndpoint, **({"metadata": {}, "status": "enabled"} | fields))
    endpoint.secret = f"whsec_{store.token(32)}"
    return endpoint


def wants(endpoint: WebhookEndpoint, event: Event) -> bool:
    return endpoint["status"] == "enabled" and not {"*", event["type"]}.isdisjoint(endpoint["enabled_events"])
