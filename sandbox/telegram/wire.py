"""Helpers for the shapes that travel over the Bot API."""

from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]


def present(**fields: Any) -> Json:
    """Telegram leaves a field out rather than sending null."""
    return {name: value for name, value in fields.items() if value is not None}


def unix(moment: datetime) -> int:
    return int(moment.timestamp())


def scheme_and_host(url: str) -> tuple[str, str]:
    """Both are empty if the address cannot be parsed."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "", ""
    return parts.scheme, parts.hostname or ""


def is_https(url: str) -> bool:
    scheme, host = scheme_and_host(url)
    return scheme == "https" and bool(host)


def is_loopback(url: str) -> bool:
    scheme, host = scheme_and_host(url)
    return scheme in ("http", "https") and host in ("127.0.0.1", "localhost", "::1")


def is_link(url: str) -> bool:
    scheme, host = scheme_and_host(url)
    return scheme in ("http", "https", "tg") and bool(host)
