"""Members and payments as CSV, a page at a time."""

from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from operator import itemgetter

from billing.figures.prices import HAS_A_PLAN, LAST_PAID, NOT_UNDONE, PRICE
from billing.figures.scope import Row
from billing.figures.spreadsheet import BYTE_ORDER_MARK, Cell, Separator, lines
from billing.importing.known import PAID_THROUGH
from billing.platform.values import CreatorView
from billing.records.database import query
from billing.records.values import from_json
from billing.rules.ledger import FOREVER
from billing.rules.money import Money
from billing.rules.state import Standing
from billing.urgency import urgency

PAGE_ROWS = 250
Column = Callable[[Row], Cell]


@dataclass(frozen=True)
class Page:
    rows: int
    content: bytes


@dataclass(frozen=True)
class Sheet:
    name: str
    sql: str
    """The creator's rows after id $1."""
    columns: Mapping[str, Column | None]
    """None for the query's column of that name, as it is."""

    def heading(self, separator: Separator) -> bytes:
        return BYTE_ORDER_MARK + lines([self.columns], separator)

    async def pages(self, separator: Separator) -> AsyncIterator[Page]:
        columns, after = [column or itemgetter(name) for name, column in self.columns.items()], 0
        while rows := await self._rows(after):
            yield Page(len(rows), lines(([column(row) for column in columns] for row in rows), separator))
            after = rows[-1]["id"]

    async def _rows(self, after: int) -> list[Row]:
        with urgency(False):
            return await query(f"{self.sql.strip()} LIMIT {PAGE_ROWS}", after)


def _moment(name: str) -> Column:
    def cell(row: Row) -> Cell:
        moment = row[name] and from_json(datetime, row[name])
        return "lifetime" if moment == FOREVER else moment

    return cell


def _amount(name: str) -> Callable[[Row], Decimal]:
    return lambda row: Money(row[name], row["currency"]).amount


def _telegram_id(row: Row) -> Cell:
    """A placeholder's would mean nothing to whoever reads it."""
    return max(row["telegram_id"], 0) or None


def _plan(row: Row) -> Cell:
    if row["plan_id"] is None:
        return None
    return f"{row['every']}ly" if row["every"] else f"{row['days']}-day pass" if row["days"] else "lifetime"


def _has_price(row: Row) -> bool:
    return bool(row["plan_id"] or row["amount_minor"])


MEMBERS = Sheet(
    "members",
    f"""
    SELECT m.id, CASE WHEN {HAS_A_PLAN} THEN m.plan_id END AS plan_id,
        m.standing, m.basis, m.renews, {PAID_THROUGH} AS paid_through, m.access_until, m.end_reason, m.leave_reason,
        m.source, m.stripe_customer_id AS stripe_id, who.telegram_id, who.name, who.username, who.email,
        offer.name AS offer, offer.code AS offer_code, plan."interval" AS every, plan.days, {PRICE},
        (SELECT min(began_at) FROM stay WHERE membership_id = m.id) AS joined_at
    FROM membership m CROSS JOIN person who CROSS JOIN offer CROSS JOIN plan {LAST_PAID}
    WHERE m.id > $1 AND m.creator_id + 0 = $creator AND (m.standing <> '{Standing.PENDING}' OR m.imported)
        AND who.id = m.person_id AND offer.id = m.offer_id AND plan.id = m.plan_id
    ORDER BY m.id
    """,
    {
        "telegram_id": _telegram_id,
        **dict.fromkeys(["name", "username", "email", "offer"]),
        "plan": _plan,
        "price": lambda row: _amount("amount_minor")(row) if _has_price(row) else None,
        "currency": lambda row: row["currency"].upper() if _has_price(row) else None,
        **dict.fromkeys(["standing", "basis"]),
        "renews": lambda row: bool(row["renews"]),
        "joined_at": _moment("joined_at"),
        "paid_until": _moment("paid_through"),
        "access_until": _moment("access_until"),
        **dict.fromkeys(["end_reason", "leave_reason", "source", "stripe_id", "offer_code"]),
    },
)
PAYMENTS = Sheet(
    "payments",
    f"""
    SELECT p.id, p.plan_id, p.paid_at, p.amount_minor, p.returned_minor, p.fee_minor, p.currency, p.basis, p.renewal,
        p.dispute, p.period_start, p.period_end, p.reference, m.source, m.stripe_customer_id AS stripe_id,
        who.telegram_id, who.name, offer.name AS offer, plan."interval" AS every, plan.days
    FROM payment p CROSS JOIN membership m CROSS JOIN person who CROSS JOIN offer LEFT JOIN plan ON plan.id = p.plan_id
    WHERE p.id > $1 AND p.creator_id = $creator AND {NOT_UNDONE}
        AND m.id = p.membership_id AND who.id = m.person_id AND offer.id = m.offer_id
    ORDER BY p.id
    """,
    {
        "paid_at": _moment("paid_at"),
        "telegram_id": _telegram_id,
        **dict.fromkeys(["name", "offer"]),
        "plan": _plan,
        "amount": _amount("amount_minor"),
        "returned": _amount("returned_minor"),
        "currency": lambda row: row["currency"].upper(),
        "basis": None,
        "renewal": lambda row: bool(row["renewal"]),
        "period_start": _moment("period_start"),
        "period_end": _moment("period_end"),
        **dict.fromkeys(["dispute", "source", "reference", "stripe_id"]),
    },
)


def sheets_of(creator: CreatorView) -> tuple[Sheet, Sheet]:
    """The house pays no fee."""
    with_fee = replace(PAYMENTS, columns={**PAYMENTS.columns, "platform_fee": _amount("fee_minor")})
    return MEMBERS, PAYMENTS if creator.is_house else with_fee
