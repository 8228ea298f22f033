"""Finding whom a creator means, among their members or everyone whom the bot has met."""

import re
from dataclasses import dataclass
from typing import Any

from tortoise.expressions import Q
from tortoise.functions import Count

from billing.records import walls
from billing.records.models import Membership, Person, Unreachable
from billing.roster.people import profile_of
from billing.rules.state import Standing
from billing.services import Services
from billing.spelling import folded
from billing.views import Profile

TELEGRAM_ID = r"[1-9][0-9]{0,15}"
_JOINERS = re.compile("['`\u2018\u2019\u02bc\u2010-\u2014-]")
"""Apostrophes and hyphens, of which each keyboard has its own."""
_NOT_A_MERE_VISITOR = Q(standing__not=Standing.PENDING) | Q(person__telegram_id__gt=0)


@dataclass(frozen=True)
class Listed:
    membership_id: int
    member: Profile
    offer_name: str
    standing: Standing
    unclaimed: bool


@dataclass(frozen=True)
class Found:
    page: list[Listed]
    counts: dict[Standing, int]
    """Of everyone who matches, whichever standing was asked for."""


@dataclass(frozen=True)
class Contact:
    profile: Profile
    reachable: bool
    """As far as we know, the bot can message them."""


async def search(text: str, standing: Standing | None, skip: int, limit: int) -> Found:
    """Newest first."""
    rows = Membership.filter(_named(text, "person__"), _NOT_A_MERE_VISITOR, creator_id=walls.creator_id())
    tally = await rows.annotate(count=Count("id")).group_by("standing").values_list("standing", "count")
    chosen = rows.filter(standing=standing) if standing else rows
    page = await chosen.order_by("-id").offset(skip).limit(limit).select_related("person", "offer") if tally else []
    listed = [
        Listed(row.id, profile_of(row.person), row.offer.name, row.standing, row.unclaimed and row.standing.entitles)
        for row in page
    ]
    return Found(listed, dict(tally))


async def acquaintances(text: str, limit: int) -> list[Profile]:
    """Among everyone whom the bot has met, members or not, newest first."""
    met = Person.filter(_named(text), telegram_id__gt=0)
    return [profile_of(person) for person in await met.order_by("-id").limit(limit)]


async def contact(services: Services, named: Profile) -> Contact:
    """What we know of them is kept, over what a forwarded message says."""
    person = await Person.get_or_none(telegram_id=named.telegram_id)
    if person is None:
        return Contact(named, reachable=False)
    return Contact(profile_of(person), not await Unreachable.exists(person=person, bot_id=services.bot_id))


def _named(text: str, through: str = "") -> Q:
    """Every word is part of their name or username, or else the text is their id."""

    def where(column: str, value: Any) -> Q:
        return Q(**{through + column: value})

    words = _JOINERS.sub(" ", folded(text)).split() or text.split()
    by_name = Q(*[where("searchable__contains", word) for word in words])
    return by_name | where("telegram_id", int(text)) if re.fullmatch(TELEGRAM_ID, text) else by_name
