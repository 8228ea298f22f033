"""The `expand` parameter."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from sandbox.stripe.errors import Refusal, not_modelled
from sandbox.stripe.model.resources import Invoice, Json, Refund, as_shown, list_of, snapshot
from sandbox.stripe.model.store import Store
from sandbox.stripe.wire.schema import ListOf, PageOf, fields

MAX_DEPTH = 4


@cache
def check(path: str, reply: Any) -> None:
    """By type, since Stripe refuses a bad path before acting, and even if the field is null or the list empty."""
    segments = path.split(".")
    if len(segments) > MAX_DEPTH:
        raise Refusal(f"You cannot expand more than {MAX_DEPTH} levels of a property. Property: {path}", param="expand")
    arms: list[Any] = [reply]
    for segment in segments:
        arms = [inner for arm in arms for inner in _step(arm, segment)]
    if arms and segments[-1] in _INCLUDABLE:
        return
    if arms and not {"account", "application"}.isdisjoint(segments):
        raise not_modelled(f"expanding `{path}`")
    if any(isinstance(arm, PageOf) for arm in arms) and segments[-1] not in ("items", "lines"):
        raise not_modelled(f"expanding `{path}`")
    if not any(hasattr(arm, "OBJECT_NAME") or isinstance(arm, PageOf) for arm in arms):
        raise Refusal(f"This property cannot be expanded ({path}).", param="expand")


def render(store: Store, resource: Json, paths: list[str]) -> Json:
    rendered = as_shown(resource)
    for path in paths:
        _expand(store, rendered, path.split("."))
    return rendered


def _step(arm: Any, segment: str) -> Iterator[Any]:
    if isinstance(arm, PageOf):
        yield from arm.arms if segment == "data" else ()
    elif hasattr(arm, "_inner_class_types") and segment in fields(arm):
        for inner in fields(arm)[segment].arms:
            yield from inner.arms if isinstance(inner, ListOf) else (inner,)


def _expand(store: Store, node: Any, segments: list[str]) -> None:
    if isinstance(node, list):
        for each in node:
            _expand(store, each, segments)
    elif isinstance(node, dict) and segments:
        name = segments[0]
        if name in _INCLUDABLE and name not in node:
            node[name] = _INCLUDABLE[name](store.holder_of(node["id"]), node["id"])
        elif name in node:
            node[name] = _resolved(store, node[name])
        _expand(store, node.get(name), segments[1:])


def _resolved(store: Store, value: Any) -> Any:
    """An application fee and its charge name each other across accounts."""
    if isinstance(value, list):
        return [_resolved(store, each) for each in value]
    return as_shown(target) if isinstance(value, str) and (target := store.holder_of(value).find(value)) else value


def _confirmation_secret(store: Store, invoice_id: str) -> Json | None:
    intent = store.get(Invoice, invoice_id).intent
    return {"type": "payment_intent", "client_secret": intent["client_secret"]} if intent else None


def _payments(store: Store, invoice_id: str) -> Json:
    rows = [snapshot(row) for row in reversed(store.get(Invoice, invoice_id).payments)]
    return list_of(rows, "/v1/invoice_payments")


def _refunds(store: Store, charge_id: str) -> Json:
    rows = [snapshot(row) for row in reversed(store.all(Refund)) if row["charge"] == charge_id]
    return list_of(rows, f"/v1/charges/{charge_id}/refunds")


# Fields that are absent unless they are asked for.
_INCLUDABLE: dict[str, Callable[[Store, str], Json | None]] = {
    "confirmation_secret": _confirmation_secret,
    "payments": _payments,
    "refunds": _refunds,
}
