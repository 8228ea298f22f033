"""When the data was last copied."""

from datetime import datetime

from billing.records.models.base import Record, moment


class BackupLog(Record):
    """One row."""

    made_at: datetime | None = moment()
    """Of any backup, daily or by hand."""
    daily_made_at: datetime | None = moment()
    daily_begun_at: datetime | None = moment()
