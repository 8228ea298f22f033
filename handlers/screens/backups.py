"""What the operators are told about the daily backup."""

from datetime import datetime

from locales import Words


def caption(words: Words, made_at: datetime) -> str:
    return words("daily_backup.sent", made_at=made_at)


def too_large(words: Words, path: str) -> str:
    return words("daily_backup.too_large", path=path)


def failure(words: Words, why: str, last_at: datetime | None) -> str:
    last = words("daily_backup.last", made_at=last_at) if last_at else words("daily_backup.none_yet")
    return words("daily_backup.failed", why=why, last=last)
