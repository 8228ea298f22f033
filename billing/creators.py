"""Working for one creator at a time: within their walls, on their Stripe account and through their bot."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from billing.errors import Denied, Why
from billing.platform.values import CreatorView, OwnBot
from billing.records import walls
from billing.records.lookups import get
from billing.records.models import HOUSE_ACCOUNT, Creator
from billing.rules.fees import Fee
from billing.services import Services, Shared


@asynccontextmanager
async def serving(shared: Shared, creator_id: int) -> AsyncIterator[Services]:
    """Their row is read each time, so a new token or account takes effect at once in every process."""
    with walls.within(creator_id):
        yield shared.outfit(shared, await in_hand())


async def in_hand() -> CreatorView:
    return view_of(await row())


async def row() -> Creator:
    return await get(Creator, walls.creator_id())


async def all_ids() -> list[int]:
    """The house first."""
    with walls.lifted():
        return [each["id"] for each in await Creator.filter(left_at=None).order_by("id").values("id")]


async def house_id() -> int:
    with walls.lifted():
        return int((await Creator.get(stripe_account=HOUSE_ACCOUNT)).id)


async def require_open() -> None:
    if (await in_hand()).closed:
        raise Denied(Why.NOT_SELLING)


def view_of(creator: Creator) -> CreatorView:
    return CreatorView(
        id=creator.id,
        name=creator.name,
        joined_at=creator.joined_at,
        is_house=creator.is_house,
        stripe_account=creator.stripe_account,
        account_state=creator.account_state,
        bot=OwnBot(creator.bot_id, creator.bot_username, creator.sealed_token) if creator.bot_id else None,
        token_revoked=creator.token_revoked,
        own_fee=None if creator.fee_basis_points is None else Fee(creator.fee_basis_points),
        suspended=creator.suspended,
        leaving=creator.leaving,
    )
