"""Between the rules' frozen values and the columns of the same names."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

T = TypeVar("T")


def to_columns(value: Any, *, without: str = "") -> dict[str, Any]:
    parts = {field.name: getattr(value, field.name) for field in fields(value) if field.name != without}
    return {
        name: to_json(part) if is_dataclass(part) or isinstance(part, Mapping | tuple) else part
        for name, part in parts.items()
    }


def from_columns(kind: type[T], row: object, **given: object) -> T:
    names = [field.name for field in fields(kind) if field.name not in given]  # type: ignore[arg-type]
    return from_json(kind, {name: getattr(row, name) for name in names} | given)


def to_json(value: object) -> Any:
    return to_jsonable_python(value)


def from_json(kind: type[T], data: object) -> T:
    value: T = _adapter(kind).validate_python(data)  # type: ignore[arg-type]
    return value


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
