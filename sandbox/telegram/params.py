"""The parameters of one Bot API call."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from sandbox.telegram.errors import BadRequest
from sandbox.telegram.files import Upload
from sandbox.telegram.wire import Json

T = TypeVar("T")

# A form does not say which values are JSON, and the text "1" must stay a string.
TEXT_PARAMETERS = frozenset(
    {"text", "caption", "name", "url", "secret_token", "callback_query_id", "parse_mode", "language_code", "file_id"}
    | {"title", "description", "payload", "currency", "provider_token", "error_message"}
    | {"pre_checkout_query_id", "telegram_payment_charge_id"}
)


def decode_form(form: Mapping[str, object]) -> Json:
    return {name: str(value) if name in TEXT_PARAMETERS else _decoded(str(value)) for name, value in form.items()}


def attach(values: Json, uploads: Mapping[str, Upload]) -> Json:
    """A file comes under its parameter's name, or under another that the parameter gives as attach://name."""
    unclaimed = dict(uploads)
    for name, value in values.items():
        if name not in TEXT_PARAMETERS and isinstance(value, str) and value.startswith("attach://"):
            values[name] = unclaimed.pop(value.removeprefix("attach://"), value)
    return values | unclaimed


def _decoded(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return value


class Params:
    """Typed access to a call's parameters, or to the fields of an object among them."""

    def __init__(self, values: object, known: str) -> None:
        """`known` lists the accepted names, separated by spaces."""
        if not isinstance(values, dict):
            raise BadRequest("object expected")
        if unknown := sorted(values.keys() - known.split()):
            raise BadRequest(f'unknown parameter "{unknown[0]}"')
        self.values: Json = values

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def text(self, name: str) -> str:
        return self._typed(name, str, "String") or ""

    def required_text(self, name: str) -> str:
        if not (text := self.text(name)):
            raise BadRequest(f'parameter "{name}" is required')
        return text

    def integer(self, name: str, default: int = 0) -> int:
        value = self._typed(name, int, "Number")
        return default if value is None else value

    def flag(self, name: str) -> bool:
        return self._typed(name, bool, "Boolean") or False

    def array(self, name: str) -> list[Any] | None:
        return self._typed(name, list, "Array")

    def mapping(self, name: str) -> Json | None:
        return self._typed(name, dict, "Object")

    def _typed(self, name: str, kind: type[T], label: str) -> T | None:
        value: T | None = self.values.get(name)
        if value is not None and type(value) is not kind:
            raise BadRequest(f'field "{name}" must be of type {label}')
        return value
