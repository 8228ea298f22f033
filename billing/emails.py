"""An email address, as someone types it into the chat."""

import unicodedata

from email_validator import EmailNotValidError, validate_email

from billing.errors import Denied, Why


def read_address(typed: str) -> str:
    bare = unicodedata.normalize("NFKC", typed).strip().lower().removeprefix("mailto:").rstrip(".")
    try:
        validate_email(bare, check_deliverability=False)
    except EmailNotValidError:
        raise Denied(Why.NOT_AN_ADDRESS) from None
    return bare
