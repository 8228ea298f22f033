"""What an operator sees of the creators, and does to one. It is totals: no member's name comes out of here."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from billing import creators
from billing.errors import Denied, Why
from billing.figures.values import Amounts, Span, by_currency
from billing.platform import fees
from billing.platform.values import CreatorView
from billing.records import walls
from billing.records.database import change, query
from billing.records.models import Creator, Installation, Teammate
from billing.roster import people
from billing.rules.fees import Fee
from billing.rules.ledger import Basis
from billing.rules.money import Money
from billing.services import Shared
from billing.urgency import urgency
from billing.views import Profile

SPAN = Span.MONTH
_MEMBERS = "SELECT creator_id, sum(members) AS count FROM shift GROUP BY 1"
_ALERTS = "SELECT creator_id, count(*) AS count FROM alert WHERE open_key > '' GROUP BY 1"
_MONEY = f"""SELECT creator_id, currency, sum(amount_minor - returned_minor) AS volume, sum(fee_minor) AS fees
    FROM payment WHERE paid_at >= $1 AND basis NOT IN ('{Basis.GIFT}', '{Basis.OUTSIDE}') GROUP BY 1, 2"""


@dataclass(frozen=True)
class Totals:
    members: int
    volume: Amounts
    """Paid through Stripe in the last 30 days, less what was returned of it."""
    fees: Amounts
    open_alerts: int


async def overview(now: datetime) -> dict[CreatorView, Totals]:
    """Every creator but the house. Those with open alerts come first, and then the largest."""
    with walls.lifted(), urgency(False):
        everyone = [creators.view_of(each) for each in await Creator.filter(left_at=None).order_by("id")]
        members, alerts = [_counts(await query(sql)) for sql in (_MEMBERS, _ALERTS)]
        money = defaultdict(list)
        for row in await query(_MONEY, SPAN.up_to(now.date()).starts_at):
            money[row["creator_id"]].append(row)
    totals = {
        each: Totals(members[each.id], _sum("volume", money[each.id]), _sum("fees", money[each.id]), alerts[each.id])
        for each in everyone
        if not each.is_house
    }
    return dict(sorted(totals.items(), key=lambda item: (not item[1].open_alerts, -item[1].members)))


def together(totals: Iterable[Totals]) -> Totals:
    every = list(totals)
    return Totals(
        members=sum(each.members for each in every),
        volume=by_currency(amount for each in every for amount in each.volume),
        fees=by_currency(amount for each in every for amount in each.fees),
        open_alerts=sum(each.open_alerts for each in every),
    )


async def one(creator_id: int) -> tuple[CreatorView, list[Profile]]:
    """With its owners."""
    if creator_id not in (await creators.all_ids())[1:]:
        raise Denied(Why.NOT_FOUND)
    with walls.within(creator_id):
        return await creators.in_hand(), await people.owners()


async def operators(shared: Shared) -> list[Profile]:
    with walls.within(shared.platform.house_id):
        return await people.owners()


async def set_fee(creator_id: int, fee: Fee | None) -> list[Profile]:
    """None follows the usual one. Gives the owners, if that changes what they pay."""
    before, owners = await one(creator_id)
    with walls.within(creator_id):
        await change(await creators.row(), fee_basis_points=fee and fee.basis_points)
        return owners if await fees.of(before) != await fees.of(await creators.in_hand()) else []


async def set_usual_fee(fee: Fee) -> list[Profile]:
    """Gives the owners for whom that changes what they pay."""
    if fee == await fees.usual():
        return []
    await change(await Installation.get(), fee_basis_points=fee.basis_points)
    with walls.lifted():
        following = Teammate.filter(assistant=False, creator__fee_basis_points=None, creator__leaving=False)
        posts = await following.exclude(creator_id=await creators.house_id()).select_related("person")
    return [people.profile_of(post.person) for post in posts]


async def suspend(creator_id: int, *, suspended: bool) -> bool:
    """Nothing new is sold, and those who have paid are looked after as before. Says whether that is a change."""
    before, _ = await one(creator_id)
    with walls.within(creator_id):
        await change(await creators.row(), suspended=suspended)
    return before.suspended != suspended


def _counts(rows: list[dict[str, Any]]) -> Counter[int]:
    return Counter({row["creator_id"]: int(row["count"]) for row in rows})


def _sum(column: str, rows: list[dict[str, Any]]) -> Amounts:
    return by_currency(Money(int(row[column]), row["currency"]) for row in rows)
