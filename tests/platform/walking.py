"""Finding everything that the real dispatcher answers to, and filling its buttons in."""

from contextlib import suppress
from enum import Enum
from itertools import product
from typing import get_args

import pytest
from aiogram.filters import Command
from aiogram.filters.callback_data import CallbackQueryFilter
from pydantic import TypeAdapter, ValidationError

from bot import wiring
from handlers import fallback
from handlers.start_links import StartLink

SAMPLES = None, 1, *("a" * length for length in range(1, 33))


@pytest.fixture(name="dispatchers")
def dispatchers_fixture(monkeypatch):
    """Those that Doorkeep has made. Ask for it before `world`."""
    made, make = [], wiring.dispatcher
    monkeypatch.setattr(wiring, "dispatcher", lambda *parts: made.append(make(*parts)) or made[-1])
    return made


def handlers_of(dispatcher, *kinds):
    """Of these kinds of update, or of all."""
    return [
        handler
        for router in dispatcher.chain_tail
        for kind, observer in router.observers.items()
        for handler in observer.handlers
        if kind in (kinds or router.observers.keys() - {"update"}) and handler.callback.__module__ != fallback.__name__
    ]


def commands_of(handlers):
    return {f"/{command}" for check in _filters(handlers, Command) for command in check.commands}


def link_prefixes_of(handlers):
    """One for each handler of /start. It is empty for one that asks for none."""
    plain = ["" for check in _filters(handlers, Command) if "start" in check.commands]
    return sorted([*plain, *(check.prefix for check in _filters(handlers, StartLink))])


def buttons_of(handlers):
    return list(dict.fromkeys(check.callback_data for check in _filters(handlers, CallbackQueryFilter)))


def choices_in(field):
    """Every value of an enum or a flag, and none for any other field."""
    kinds = get_args(field.annotation) or (field.annotation,)
    if enums := [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Enum)]:
        return [*enums[0]]
    return [False, True] if bool in kinds else []


def fillings(kind, **given):
    """The button with each of its choices, and each of the values given for a field. Anything that fits elsewhere."""
    fields = kind.model_fields
    values = [given.get(name) or choices_in(field) or [_sample(field)] for name, field in fields.items()]
    return [kind(**dict(zip(fields, each, strict=True))) for each in product(*values)]


def _filters(handlers, kind):
    return [each.callback for handler in handlers for each in handler.filters if isinstance(each.callback, kind)]


def _sample(field):
    adapter = TypeAdapter(field.rebuild_annotation())
    for sample in SAMPLES:
        with suppress(ValidationError):
            return adapter.validate_python(sample, strict=True)
    raise LookupError(f"No sample fits {field}")
