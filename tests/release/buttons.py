"""What a button sends. One that was sent stays in its chat for good, so each sample must go on meaning the same."""

from contextlib import suppress
from types import NoneType
from typing import get_args

from aiogram.filters.callback_data import CallbackQueryFilter
from pydantic import ValidationError

from tests.release.surface import choices, filters

_TEXTS = "5f0c1a9e2b", "0123456789abcdef0123456789abcdef", "0123456789abcdef", "89abcdef"
"""An offer's code, a token, a key and a mark. A field gets the first that it takes."""
_BY_NAME = {"language": "es", "term": "month", "text": "ann", "value": "7"}


def buttons(frozen):
    """For the frozen samples and for today's, each that some handler takes, and what it reads there."""
    takers = [each for each in filters("callback_query") if isinstance(each, CallbackQueryFilter)]
    todays = {sample for kind in {each.callback_data for each in takers} for sample in _samples(kind)}
    for sample, taker in ((sample, taker) for sample in todays | frozen for taker in takers):
        with suppress(TypeError, ValueError):
            button = taker.callback_data.unpack(sample)
            if taker.rule is None or taker.rule.resolve(button):
                meaning = " ".join(f"{name}={value}" for name, value in button.model_dump(mode="json").items())
                yield f"{sample:<56} {meaning}".rstrip()


def _samples(kind):
    """One with every field filled, and one more for each choice, and for each field that may be empty."""
    values = {name: _values(kind, name, number) for number, name in enumerate(kind.model_fields, start=1)}
    usual = {name: first for name, (first, *_) in values.items()}
    others = (usual | {name: value} for name, (_, *rest) in values.items() for value in rest)
    return {kind(**each).pack() for each in (usual, *others)}


def _values(kind, name, number):
    annotation = kind.model_fields[name].annotation
    if annotation is bool:
        return [False, True]
    candidates = _BY_NAME.get(name, number), *_TEXTS
    filled = choices(annotation) or [next(each for each in candidates if _takes(kind, name, each))]
    return [*filled, None] if NoneType in get_args(annotation) else filled


def _takes(kind, name, value):
    try:
        kind.__pydantic_validator__.validate_assignment(kind.model_construct(), name, value)
    except ValidationError:
        return False
    return True
