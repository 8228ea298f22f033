"""Filling a database with members: the rows that one real purchase left, copied under new ids."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from billing.records.models import Due

_PERSON = "person_id + n"
_LANE = "'buyer:' || creator_id || ':'"
_OWN = {
    "person_id": _PERSON,
    "membership_id": "membership_id + n",
    "lane": f"{_LANE} || ({_PERSON})",
}
_THROUGH_MEMBERSHIP = _OWN | {"lane": f"{_LANE} || ((SELECT max(person_id) FROM original) + n)"}
_SCATTERED = "lower(hex(randomblob(12)))"
_COPIES = {
    "person": ("id = (SELECT person_id FROM original)", {"telegram_id": "9000000000 + n"}),
    "membership": (
        "true",
        _OWN
        | {
            "stripe_customer_id": f"'cus_' || {_SCATTERED}",
            "due_at": "datetime('now', '+1 day', (abs(random()) % 500000) || ' seconds') || '+00:00'",
        },
    ),
    "seat": ("true", _OWN),
    "notice": ("true", _THROUGH_MEMBERSHIP),
    "intent": ("true", _OWN),
    "payment": ("true", _OWN | {"reference": f"'in_' || {_SCATTERED}"}),
    "stay": ("true", _OWN),
    "timelineentry": ("true", _OWN),
    "inboxitem": (
        "id IN (SELECT id FROM inboxitem WHERE key LIKE 'stripe:%' ORDER BY id DESC LIMIT 3)",
        {"key": f"'stripe:evt_' || {_SCATTERED}", "received_at": "datetime('now') || '+00:00'"},
    ),
}
"""For each table: which rows are copied, and the columns that differ in the nth copy."""


@dataclass(frozen=True)
class Member:
    """One that the stand-ins know too."""

    telegram_id: int
    customer_id: str


def store(database: Path, total: int, known: Sequence[Member]) -> None:
    """Those who are known are spread evenly among the rest."""
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-500000")
        connection.execute("CREATE TEMP TABLE original AS SELECT id, person_id FROM membership")
        for table, (which, differences) in _COPIES.items():
            _copy(connection, table, which, differences, total)
        for place, member in enumerate(known):
            _introduce(connection, member, 1 + place * total // len(known))


def skip_downtime(database: Path) -> None:
    """As though Doorkeep had been serving until now."""
    with closing(sqlite3.connect(database)) as connection, connection:
        now = [str(datetime.now(UTC))]
        connection.execute("UPDATE installation SET alive_at = ?", now)
        connection.execute("UPDATE creator SET events_read_at = ?", now)


def has_work(database: Path) -> bool:
    due = " UNION ALL ".join(f"SELECT 1 FROM {model.__name__} WHERE due_at <= ?1" for model in Due.__subclasses__())
    return bool(count(database, f"({due} UNION ALL SELECT 1 FROM lease LIMIT 1)", str(datetime.now(UTC))))


def count(database: Path, rows: str, *values: str) -> int:
    with closing(sqlite3.connect(database)) as connection:
        return int(connection.execute(f"SELECT count(*) FROM {rows}", values).fetchone()[0])


def _copy(connection: sqlite3.Connection, table: str, which: str, differences: dict[str, str], copies: int) -> None:
    columns = [name for _, name, *_ in connection.execute(f"PRAGMA table_info({table})") if name != "id"]
    names, values = (", ".join(each.get(name, f'"{name}"') for name in columns) for each in ({}, differences))
    connection.execute(f"CREATE TEMP TABLE copied AS SELECT * FROM {table} WHERE {which}")
    connection.execute(f"""
        WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < {copies})
        INSERT INTO {table} ({names}) SELECT {values} FROM copy CROSS JOIN copied
    """)
    connection.execute("DROP TABLE copied")


def _introduce(connection: sqlite3.Connection, member: Member, n: int) -> None:
    person = "UPDATE person SET telegram_id = ? WHERE id = (SELECT person_id FROM original) + ?"
    membership = "UPDATE membership SET stripe_customer_id = ? WHERE id = (SELECT id FROM original) + ?"
    connection.execute(person, [member.telegram_id, n])
    connection.execute(membership, [member.customer_id, n])
