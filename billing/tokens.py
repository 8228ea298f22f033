"""The secret in a link that is for one person, and the digest that is kept in place of a secret."""

import re
import secrets
from hashlib import sha256

TOKEN = r"[0-9a-f]{32}"


def new_token() -> str:
    return secrets.token_hex(16)


def is_token(text: str) -> bool:
    """Ask before looking one up, since the ORM raises at a value that is longer than its column."""
    return re.fullmatch(TOKEN, text) is not None


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
