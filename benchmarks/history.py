"""Giving stored members a year of past: names, sources, payments, failed renewals and endings."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path

from billing.rules.actions import Cause
from billing.rules.declines import DeclineClass
from billing.spelling import folded
from billing.views import LeaveReason

FIRST_NAMES = [
    "Ana",
    "Ben",
    "Chloé",
    "Дмитрий",
    "Elif",
    "Farid",
    "Greta",
    "Hugo",
    "Ирина",
    "José",
    "Kofi",
    "Lena",
    "Mei",
]
RARE_NAME = "Zinaida Quist"
SOURCES = 30
WITH_ACCESS = 0.8
"""The share of stored memberships that have not ended."""


def _ago(days: str) -> str:
    return f"datetime(julianday('now') - ({days})) || '+00:00'"


def _one_of(choices: Sequence[str], by: str) -> str:
    cases = " ".join(f"WHEN {place} THEN '{choice}'" for place, choice in enumerate(choices))
    return f"CASE ({by}) % {len(choices)} {cases} END"


def _payments(columns: str) -> str:
    return f"""
        INSERT INTO payment (reference, membership_id, paid_at, period_start, period_end, renewal, {columns})
        SELECT 'in_' || lower(hex(randomblob(12))), life.id, {_ago("age - 30 * month")}, {_ago("age - 30 * month")},
            {_ago("age - 30 * month - 30")}, month > 0, {columns}
        FROM life JOIN months ON age - 30 * month > coalesce(ended, 0) CROSS JOIN first_payment
        ORDER BY age - 30 * month DESC
    """


_CREATOR = "(SELECT creator_id FROM first_payment)"
_AS_THE_FIRST = "creator_id, plan_id, basis, amount_minor, currency, returned_minor, fee_minor, refundable, receipt_url"
_PRICE = """'{"amount_minor": 900, "currency": "eur"}'"""
_DECLINE = _one_of(list(DeclineClass)[:6], "life.id / 25")
# Of each 25 in turn, three chose to leave, two were lost to a payment, and one is in grace. Ages lean to the young.
_SCRIPT = f"""
    CREATE TEMP TABLE first_payment AS SELECT * FROM payment LIMIT 1;
    CREATE TEMP TABLE months AS
        WITH RECURSIVE counted(month) AS (SELECT 0 UNION ALL SELECT month + 1 FROM counted WHERE month < 12)
        SELECT month FROM counted;
    CREATE TEMP TABLE life (id INTEGER PRIMARY KEY, person_id, fate, age, ended);
    INSERT INTO life SELECT id, person_id,
        CASE WHEN id % 25 < 3 THEN 'cancelled' WHEN id % 25 < 5 THEN 'unpaid' WHEN id % 25 = 5 THEN 'grace' END,
        365 * (1 - id / total) * (1 - id / total / 2), NULL
        FROM membership, (SELECT max(id) + 1.0 AS total FROM membership) WHERE id > 1;
    UPDATE life SET ended = age * (id * 7919 % 1000) / 1000 WHERE fate IN ('cancelled', 'unpaid');

    UPDATE person SET name = {_one_of(FIRST_NAMES, "id")} || ' ' || hex(randomblob(4)), username = 'user' || id
        WHERE id IN (SELECT person_id FROM life);
    UPDATE person SET name = '{RARE_NAME}' WHERE id = (SELECT min(person_id) FROM life);
    UPDATE person SET searchable = folded(name || ' @' || coalesce(username, ''));
    INSERT INTO unreachable (creator_id, person_id, bot_id, reason)
        SELECT {_CREATOR}, person_id, bot_id(), 'blocked' FROM life WHERE id % 7 = 0;

    UPDATE membership SET source = 'source-' || (id * 7919 % 1009 % {SOURCES});
    UPDATE membership SET standing = 'ended', end_reason = fate, renews = 0, due_at = NULL,
        leave_reason = {_one_of(list(LeaveReason), "life.id / 25")}
        FROM life WHERE life.id = membership.id AND ended IS NOT NULL;
    UPDATE membership SET standing = 'grace', recovery_started_at = {_ago("2")}, access_until = {_ago("-5")}
        FROM life WHERE life.id = membership.id AND fate = 'grace';
    UPDATE seat SET wanted = 'out', presence = 'banned', ban_intended_at = {_ago("ended")}, removed_at = {_ago("ended")}
        FROM life WHERE life.person_id = seat.person_id AND ended IS NOT NULL;

    UPDATE stay SET source = membership.source, began_at = {_ago("age")}, ended_at = {_ago("ended")},
        ending = membership.end_reason, decline = CASE fate WHEN 'unpaid' THEN {_DECLINE} END,
        reach = CASE fate WHEN 'unpaid' THEN iif(life.id % 7, 'telegram', 'none') END,
        unpaid_seconds = 604800 * (fate IS 'unpaid'), unpaid_minor = 207 * (fate IS 'unpaid')
        FROM life JOIN membership ON membership.id = life.id WHERE life.id = stay.membership_id;
    DELETE FROM shift;
    INSERT INTO shift (day, offer_id, source, currency, creator_id, joined, members, on_trial, leaving, yearly_minor)
        SELECT ordinal(at), offer_id, source, currency, creator_id, sum(sign > 0), sum(sign), 0, 0,
            sum(sign * yearly_minor)
        FROM (SELECT *, began_at AS at, 1 AS sign FROM stay UNION ALL SELECT *, ended_at, -1 FROM stay)
        WHERE at IS NOT NULL GROUP BY 1, 2, 3, 4;

    DELETE FROM payment WHERE membership_id > 1;
    {_payments(_AS_THE_FIRST)};

    CREATE TEMP TABLE failure AS
        SELECT membership_id, paid_at AS at, paid_at AS closed_at, 'recovered' AS ending FROM payment
            WHERE renewal AND id % 12 = 0
        UNION ALL SELECT id, {_ago("ended")}, {_ago("ended")}, 'unpaid' FROM life WHERE fate = 'unpaid'
        UNION ALL SELECT id, recovery_started_at, NULL, NULL FROM membership WHERE standing = 'grace';
    INSERT OR IGNORE INTO recovery (membership_id, unpaid_since, started_at, policy, grace_cap_at, collection_ends_at,
        owed, decline, declines, collector_attempts, locked_out, ending, cause, collected, closed_at, creator_id)
        SELECT membership_id, at, at, '{{"kind": "weave", "grace": "P7D"}}', {_ago("-28")}, {_ago("-28")}, {_PRICE},
            'funds', '{{}}', 1, 0, ending, iif(ending = 'recovered', {_one_of(list(Cause)[:6], "rowid")}, NULL),
            iif(ending = 'recovered', {_PRICE}, NULL), closed_at, {_CREATOR}
        FROM failure ORDER BY at;
"""


def add(database: Path, bot_id: int) -> None:
    with closing(sqlite3.connect(database)) as connection:
        connection.create_function("bot_id", 0, lambda: bot_id)
        connection.create_function("folded", 1, folded)
        connection.create_function("ordinal", 1, lambda at: datetime.fromisoformat(at).toordinal())
        connection.executescript(
            f"PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-500000; {_SCRIPT}"
        )
