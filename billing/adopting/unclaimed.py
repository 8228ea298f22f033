"""Those who are not tied yet, and their links, as an owner sees them."""

from collections.abc import Callable

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from billing.adopting.showing import adoptee_view
from billing.adopting.values import AdopteeView, ClaimRefusal, Tie
from billing.errors import Denied
from billing.figures import spreadsheet
from billing.figures.spreadsheet import Separator
from billing.records.database import atomic, change
from billing.records.models import Adoptee
from billing.spelling import folded
from billing.tokens import new_token

BATCH = 200
LONGEST_ID = 255
"""The ORM raises when it is asked to compare a column with anything longer."""
HEADING = "name", "email", "offer", "status", "stripe_id", "link"


async def count(tie: Tie) -> int:
    return await _listed(tie).count()


async def page(tie: Tie, skip: int, limit: int) -> list[AdopteeView]:
    rows = await _listed(tie).order_by("name", "id").offset(skip).limit(limit)
    return [await adoptee_view(row) for row in rows]


async def search(text: str, limit: int) -> list[AdopteeView]:
    """By a part of the name or the address, or a whole Stripe id."""
    stripe_id = text[:LONGEST_ID]
    matches = Q(searchable__contains=folded(text)) | Q(subscription_id=stripe_id) | Q(customer_id=stripe_id)
    rows = await _listed(Tie.UNCLAIMED, Tie.DUPLICATE).filter(matches).order_by("name", "id").limit(limit)
    return [await adoptee_view(row) for row in rows]


async def one(adoptee_id: int) -> AdopteeView:
    return await adoptee_view(await _one(adoptee_id))


@atomic
async def replace_link(adoptee_id: int) -> AdopteeView:
    adoptee = await _one(adoptee_id)
    await change(adoptee, token=new_token())
    return await adoptee_view(adoptee)


async def replace_all_links() -> None:
    last_id: int | None = 0
    while last_id is not None:
        last_id = await _replace_links_after(last_id)


async def sheet(separator: Separator, link_for: Callable[[str], str]) -> tuple[bytes, int]:
    """A CSV file for a mail merge, and its number of rows."""
    rows = _listed(Tie.UNCLAIMED).order_by("id").limit(BATCH)
    columns = "id", "name", "email", "offer__name", "health", "subscription_id", "token"
    parts, last_id, total = [spreadsheet.BYTE_ORDER_MARK, spreadsheet.lines([HEADING], separator)], 0, 0
    while batch := await rows.filter(id__gt=last_id).values_list(*columns):
        parts.append(spreadsheet.lines(((*cells, link_for(token)) for _, *cells, token in batch), separator))
        last_id, total = batch[-1][0], total + len(batch)
    return b"".join(parts), total


@atomic
async def _replace_links_after(last_id: int) -> int | None:
    batch = await _listed(Tie.UNCLAIMED, Tie.DUPLICATE).filter(id__gt=last_id).order_by("id").limit(BATCH)
    for adoptee in batch:
        await change(adoptee, token=new_token())
    return batch[-1].id if batch else None


async def _one(adoptee_id: int) -> Adoptee:
    if adoptee := await _listed(Tie.UNCLAIMED, Tie.DUPLICATE).get_or_none(id=adoptee_id):
        return adoptee
    raise Denied(ClaimRefusal.OFF_THE_LIST)


def _listed(*ties: Tie) -> QuerySet[Adoptee]:
    return Adoptee.filter(tie__in=ties)
