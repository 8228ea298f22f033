"""A creator's own bot: taking it on, and following whether its token still works."""

from contextlib import suppress
from datetime import datetime
from enum import StrEnum, auto

from billing import creators
from billing.door import chats
from billing.errors import Denied
from billing.operations import holds
from billing.platform import errands, whose
from billing.platform.values import ErrandKind, OwnBot
from billing.ports import TryLater
from billing.records import walls
from billing.records.database import atomic, change, insert_like, query
from billing.records.models import Chat, Creator, Membership, Notice, Offer
from billing.rules.notices import NoticeKind
from billing.rules.state import ENTITLED, Standing
from billing.services import Services, Shared
from billing.stars import pricing
from billing.views import HoldReason
from billing.work.lease import holding

_CURRENT = *ENTITLED, Standing.LAPSED
_LISTENING = "SELECT id, bot_id, bot_username, sealed_token FROM creator WHERE bot_id IS NOT NULL AND NOT token_revoked"


class BotRefusal(StrEnum):
    REJECTED = auto()
    SHARED = auto()
    TAKEN = auto()
    HOLDS_STARS = auto()


async def identify(services: Services, token: str, asker_id: int) -> OwnBot:
    services.throttle.count(asker_id, services.now())
    if token.partition(":")[0] == str(services.platform.shared_bot_id):
        raise Denied(BotRefusal.SHARED)
    bot = await services.platform.bots.identify(token)
    if bot is None:
        raise Denied(BotRefusal.REJECTED)
    await _dead_hold_on(services, bot)
    return bot


async def moving_would_disturb(services: Services, bot: OwnBot | None) -> bool:
    """Another bot must be given each chat, and can write only to those who start it."""
    return _id_of(bot) != _id_of(services.creator.bot) and await Chat.exists(forgotten=False)


async def use(services: Services, bot: OwnBot | None) -> None:
    """None is the shared bot. The errand that follows starts it, and asks for the chats that it lacks."""
    async with holding(services, errands.lane_of(ErrandKind.CHECK_BOT)):
        former = (await creators.in_hand()).bot
        await _switch(bot, services.now(), dead=await _dead_hold_on(services, bot) if bot else None)
        if former and former.id != _id_of(bot):
            with suppress(TryLater):  # Whatever it still sends us is dropped.
                await services.platform.bots.release(former)


async def listening() -> dict[int, OwnBot]:
    """Those whose tokens work, by creator."""
    with walls.lifted():
        return {
            row["id"]: OwnBot(row["bot_id"], row["bot_username"], row["sealed_token"])
            for row in await query(_LISTENING)
        }


async def doubt(shared: Shared, bot_id: int) -> None:
    """Telegram has rejected a token of this bot's, which may be one that has since been replaced."""
    if creator_id := await whose.bot(bot_id):
        async with creators.serving(shared, creator_id) as services:
            if not services.creator.token_revoked:
                await check_soon(services)


async def check_soon(services: Services) -> None:
    """A chore too, since a bot on a webhook hears nothing once its token is revoked."""
    if services.creator.bot:
        await errands.send(ErrandKind.CHECK_BOT, services.now())
        services.work_arrived.set()


async def check(services: Services) -> None:
    if bot := services.creator.bot:
        works = await services.platform.bots.start(bot)
        await _note_token(await creators.row(), services.now(), works=works)
    if not (await creators.in_hand()).token_revoked:
        for chat in await Chat.filter(can_invite=False, forgotten=False):
            await chats.check(services, chat.telegram_id)


@atomic
async def _switch(bot: OwnBot | None, now: datetime, dead: OwnBot | None) -> None:
    if bot and (holder := await _other_holder(bot)):
        with walls.within(holder):
            if (await creators.in_hand()).bot != dead:
                raise Denied(BotRefusal.TAKEN)
            await _move_to(None, now, works=False)
    await _move_to(bot, now, works=True)


async def _move_to(bot: OwnBot | None, now: datetime, *, works: bool) -> None:
    """A creator whose bot is taken stays on hold until they choose another, or the shared one."""
    creator = await creators.row()
    if creator.bot_id != _id_of(bot):
        if await pricing.are_in_use(now):
            raise Denied(BotRefusal.HOLDS_STARS)
        await Chat.all().update(can_invite=False, can_ban=False)
        await Offer.all().update(picture="")  # A photo's id works only for the bot that it was sent to.
    if bot and creator.bot_id is None:
        await _tell_members(now)
    await change(
        creator,
        bot_id=_id_of(bot),
        bot_username=bot.username if bot else "",
        sealed_token=bot.sealed_token if bot else "",
    )
    await _note_token(creator, now, works=works)
    await errands.send(ErrandKind.CHECK_BOT, now)


@atomic
async def _note_token(creator: Creator, now: datetime, *, works: bool) -> None:
    await change(creator, token_revoked=not works)
    await holds.keep_cut_off(HoldReason.TOKEN_REVOKED, now, while_=not works)


async def _tell_members(now: datetime) -> None:
    members = await Membership.filter(creator_id=walls.creator_id(), standing__in=_CURRENT).values_list("id", "lane")
    await insert_like(Notice(kind=NoticeKind.NEW_BOT, due_at=now), ["membership_id", "lane"], list(map(list, members)))


async def _dead_hold_on(services: Services, bot: OwnBot) -> OwnBot | None:
    """The bot as another creator has it, if Telegram now rejects their token. While it works the bot is theirs."""
    if (holder := await _other_holder(bot)) is None:
        return None
    with walls.within(holder):
        theirs = (await creators.in_hand()).bot
    if theirs and await services.platform.bots.start(theirs):
        raise Denied(BotRefusal.TAKEN)
    return theirs


async def _other_holder(bot: OwnBot) -> int | None:
    holder = await whose.bot(bot.id)
    return None if holder == walls.creator_id() else holder


def _id_of(bot: OwnBot | None) -> int | None:
    return bot.id if bot else None
