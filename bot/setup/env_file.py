"""Changing some values in `.env`, and nothing else in it."""

import re
from collections.abc import Mapping
from io import StringIO
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from bot.files import OWNER_ONLY, written_whole


def save(path: Path, values: Mapping[str, str]) -> bool:
    """Says whether anything differed."""
    before = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    after = _edited(before, values)
    if after == before:
        path.chmod(OWNER_ONLY)
    else:
        with written_whole(path.resolve()) as file:
            file.write(after.encode())
    return after != before


def _edited(text: str, values: Mapping[str, str]) -> str:
    bindings = list(parse_stream(StringIO(text)))
    kept = "".join(_line(binding, values) for binding in bindings)
    added = "".join(f"{name}={value}\n" for name, value in values.items() if name not in map(_name, bindings))
    return kept + ("\n" if kept and added and not kept.endswith("\n") else "") + added


def _line(binding: Binding, values: Mapping[str, str]) -> str:
    """Values are not quoted, since Docker's --env-file would take the quotes as part of them."""
    name, original = _name(binding), binding.original.string
    if name not in values or values[name] == binding.value:
        return original
    lead = re.findall(r"^\s*(?:export\s+)?", original)[0]
    comment = "".join(re.findall(r"[ \t]+#.*", original))
    return f"{lead}{name}={values[name]}{comment}\n"


def _name(binding: Binding) -> str:
    return (binding.key or "").upper()
