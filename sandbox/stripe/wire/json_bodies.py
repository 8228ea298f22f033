"""The bodies of v2, which are held against the SDK's types in the way that forms are."""

import json
from collections.abc import Callable
from typing import Any

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model.resources import Json


def decode(body: str) -> Json:
    """A null is taken as a field left out."""
    try:
        decoded = json.loads(body or "{}", object_hook=_without_nulls)
    except ValueError:
        decoded = None
    if not isinstance(decoded, dict):
        raise Refusal("The request body must be a JSON object.", code="invalid_request_json_body")
    return decoded


def parse(body: Json, parse_form: Callable[[Json], Json]) -> Json:
    try:
        parsed = parse_form(_as_form(body))
    except Refusal as refusal:
        raise Refusal(str(refusal), code="invalid_fields") from refusal
    # A form has only strings, so a value of the wrong JSON type comes back as a different one.
    if wrong := [name for name in body if parsed[name] != body[name]]:
        raise Refusal(f"{wrong[0]}: a value has the wrong type.", code="invalid_fields")
    return parsed


def _without_nulls(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _as_form(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _as_form(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return {str(index): _as_form(inner) for index, inner in enumerate(value)}
    return value if isinstance(value, str) else json.dumps(value)
