"""All of a creator's figures for one period."""

from collections import defaultdict

from billing.errors import Denied, Why
from billing.figures import churn, doorway, growth, money
from billing.figures.growth import monthly, sum_of
from billing.figures.scope import Row, Scope
from billing.figures.values import Figures, Period, Source, by_currency
from billing.records.lookups import find
from billing.records.models import Offer
from billing.services import Services
from billing.urgency import urgency


async def figures(services: Services, period: Period, offer_code: str = "") -> Figures:
    """Of one offer, or with no code of them all."""
    if offer_code and offer_code not in await offer_names():
        raise Denied(Why.NOT_FOUND)
    scope = Scope(offer_code, period)
    with urgency(False):  # Other work gets a turn between any two statements.
        totals, endings, payments = await growth.totals(scope), await churn.endings(scope), await money.payments(scope)
        return Figures(
            period=period,
            growth=await growth.growth(scope, totals),
            churn=churn.churn(endings),
            risk=await money.risk(scope, services.bot_id),
            recovered=await money.recovered(scope),
            takings=money.takings(payments),
            doorway=await doorway.doorway(scope, services.bot_id),
            sources=_sources(totals, endings, payments),
        )


async def offer_names() -> dict[str, str]:
    """By their codes."""
    return {offer.code: offer.name for offer in await find(Offer)}


def _sources(*tables: list[Row]) -> list[Source]:
    totals, endings, payments = map(_by_source, tables)
    sources = [
        Source(
            tag=tag,
            members=sum_of("members", totals[tag]),
            mrr=by_currency(monthly(row["yearly_minor"], row["currency"]) for row in totals[tag]),
            joined=sum_of("joined", totals[tag]),
            left=sum_of("stays", endings[tag]),
            kept=money.takings(payments[tag]).kept,
        )
        for tag in {*totals, *payments}
    ]
    return sorted(sources, key=lambda source: (-source.members, -source.joined, source.tag))


def _by_source(rows: list[Row]) -> defaultdict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["source"]].append(row)
    return grouped
