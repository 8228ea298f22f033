"""Claiming a gift."""

from functools import partial

from aiogram import Router

from billing.roster import directory, people
from billing.roster.people import Role
from billing.selling import gifts
from billing.services import Services
from billing.views import Profile
from handlers.buttons.members import ClaimGift
from handlers.screens import gifts as screens
from handlers.start_links import StartLink
from handlers.talk import Talk
from handlers.telling import Office


def router() -> Router:
    router = Router()
    router.message.register(followed_link, StartLink(screens.LINK_PREFIX))
    router.callback_query.register(claim, ClaimGift.filter())
    return router


async def followed_link(_: object, token: str, talk: Talk, role: Role) -> None:
    gift = await gifts.look_at(token, talk.user_id)
    if gift.membership_id:
        return await talk.say("gift.already_yours", offer=gift.offer_name)
    held = await directory.membership_of(gift.offer_code, talk.user_id)
    return await talk.send(screens.offered(talk.voice, gift, held, to_staff=role is not Role.BUYER))


async def claim(_: object, callback_data: ClaimGift, talk: Talk, services: Services, office: Office) -> None:
    claimed = await gifts.claim(services, callback_data.token, talk.user_id)
    await talk.show(screens.yours(talk.voice, claimed.gift))
    for reader in await _who_hears_of(claimed) if claimed.is_new else []:
        await office.tell([reader], partial(screens.claimed, claim=claimed, reader=reader))


async def _who_hears_of(claimed: gifts.Claim) -> list[Profile]:
    """Its giver. The owners hear instead if the giver has left the team, or took it for themselves."""
    gift, taker_id = claimed.gift, claimed.membership.member.telegram_id
    if await people.role_of(gift.giver.telegram_id) is not Role.BUYER and gift.giver.telegram_id != taker_id:
        return [gift.giver]
    return [owner for owner in await people.owners() if owner.telegram_id != taker_id]
