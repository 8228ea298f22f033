"""Decoding `items[0][price]=p` into nested dicts. Only the schema knows which of them are lists."""

import re
from typing import Any
from urllib.parse import parse_qsl

from sandbox.stripe.errors import Refusal


def decode(encoded: str) -> dict[str, Any]:
    form: dict[str, Any] = {}
    for key, value in parse_qsl(encoded, keep_blank_values=True):
        *parents, leaf = [key.partition("[")[0], *re.findall(r"\[([^\]]*)\]", key)]
        node = form
        for name in parents:
            node = node.setdefault(name or str(len(node)), {})
            if not isinstance(node, dict):
                raise Refusal(f"Invalid object: {key}", param=key)
        node[leaf or str(len(node))] = value
    return form
