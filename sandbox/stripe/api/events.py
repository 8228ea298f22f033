"""Events, and the endpoints that they are sent to."""

import re
from fnmatch import fnmatchcase

import stripe

from sandbox.stripe.api.routing import Call, endpoint, listable, retrievable
from sandbox.stripe.errors import Refusal, not_modelled
from sandbox.stripe.model import endpoints
from sandbox.stripe.model.resources import Event, Json, WebhookEndpoint, tombstone
from sandbox.stripe.model.store import DAY

RETENTION = 30 * DAY

retrievable(Event)
retrievable(WebhookEndpoint)
listable(WebhookEndpoint)


@endpoint("GET /v1/events", "event", "List", "delivery_success type types")
def list_events(call: Call) -> Json:
    if len(call.pick("type", "types")) > 1:
        raise Refusal("You may only specify one of these parameters: type, types.")
    if len(call.params.get("types", [])) > 20:
        raise Refusal("You may pass at most 20 event types.", param="types")
    return call.page(Event, [event for event in call.store.all(Event) if _is_listed(call, event)])


@endpoint(
    "POST /v1/webhook_endpoints",
    "webhook_endpoint",
    "Create",
    "api_version connect description enabled_events metadata url",
)
def create_endpoint(call: Call) -> Json:
    _check_url(call)
    if call.params.get("api_version", stripe.api_version) != stripe.api_version:
        raise not_modelled(f"API versions other than {stripe.api_version}")
    fields = call.pick("api_version", "description", "enabled_events", "url")
    fields["metadata"] = call.metadata()
    created = endpoints.create(call.store, fields, connect=call.params.get("connect", False))
    return created | {"secret": created.secret}


@endpoint(
    "POST /v1/webhook_endpoints/:id",
    "webhook_endpoint",
    "Update",
    "description disabled enabled_events metadata url",
)
def update_endpoint(call: Call) -> Json:
    _check_url(call)
    subject = call.subject(WebhookEndpoint)
    subject.update(call.pick("description", "enabled_events", "url"), metadata=call.metadata(subject["metadata"]))
    if "disabled" in call.params:
        subject["status"] = "disabled" if call.params["disabled"] else "enabled"
    return subject


@endpoint("DELETE /v1/webhook_endpoints/:id", "webhook_endpoint", "Delete")
def delete_endpoint(call: Call) -> Json:
    subject = call.subject(WebhookEndpoint)
    call.store.remove(subject)
    return tombstone(subject)


def _is_listed(call: Call, event: Event) -> bool:
    return (
        event["created"] > call.store.now - RETENTION
        and event["type"] in call.params.get("types", [event["type"]])
        and fnmatchcase(event["type"], call.params.get("type", "*"))
        and call.params.get("delivery_success") in (None, event["pending_webhooks"] == 0)
    )


def _check_url(call: Call) -> None:
    if "url" in call.params and not re.fullmatch(r"https?://[^/\s]+\S*", call.params["url"]):
        raise Refusal("Invalid URL: an explicit scheme (such as https) must be provided.", param="url")
