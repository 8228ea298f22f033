"""Webhook endpoints."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model.resources import Event, Json, WebhookEndpoint
from sandbox.stripe.model.store import Store

MOST_ENDPOINTS = 16


def create(store: Store, fields: Json, *, connect: bool = False) -> WebhookEndpoint:
    if store.account is not None:
        message = "You are not permitted to configure webhook endpoints on a connected account."
        raise Refusal(f"{message} Did you mean to create a Connect webhook on your account instead?", status=403)
    if len(store.all(WebhookEndpoint)) >= MOST_ENDPOINTS:
        raise Refusal(f"You have reached the maximum of {MOST_ENDPOINTS} test webhook endpoints.")
    endpoint = store.add(WebhookEndpoint, **({"metadata": {}, "status": "enabled"} | fields))
    endpoint["application"] = store.application_id if connect else None
    endpoint.secret = f"whsec_{store.token(32)}"
    return endpoint


def wants(endpoint: WebhookEndpoint, event: Event) -> bool:
    if endpoint.is_connect != ("account" in event):
        return False
    return endpoint["status"] == "enabled" and not {"*", event["type"]}.isdisjoint(endpoint["enabled_events"])
