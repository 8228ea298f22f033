"""The secret in a link that is for one person, and the digest that is kept in place of a secret."""

import secrets
from hashlib import sha256

TOKEN = r"[0-9a-f]{32}"


def new_token() -> str:
    return secrets.token_hex(16)


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
