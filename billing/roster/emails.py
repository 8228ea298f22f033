"""An email address, as someone types it."""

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


def deliverable(typed: str) -> str | None:
    """In the form that any mail server takes, if it has one."""
    try:
        return validate_email(typed.strip(), check_deliverability=False, allow_smtputf8=False).ascii_email
    except EmailNotValidError:
        return None
