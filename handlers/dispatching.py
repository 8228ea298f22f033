"""From an update to its handler: who is asking, and what they hear when it goes wrong."""

from contextlib import suppress
from functools import partial
from typing import Any

import structlog
from aiogram import Bot, Dispatcher, Router
from aiogram.exceptions import TelegramForbiddenError
from aiogram.fsm.storage.base import BaseStorage
from aiogram.types import CallbackQuery, TelegramObject, User

from billing.doctor.findings import Examine
from billing.errors import Denied
from billing.platform.reception import greet
from billing.platform.values import Platform
from billing.ports import TryLater
from billing.roster import people
from billing.roster.people import Role
from billing.services import Services
from billing.views import Profile
from handlers import changes, fallback, language, listening, reception
from handlers.buyer import account, gifts, helping, joining, memberships, paying_already, stars, web_purchases, welcome
from handlers.creator import (
    adopting,
    alerts,
    connecting,
    desk,
    doctor,
    exporting,
    figures,
    holds,
    lists,
    members,
    offer_dialog,
    offers,
    policy_dialog,
    rehearsal,
    strangers,
    team,
    unclaimed,
    watching,
)
from handlers.permissions import Handler, only_for
from handlers.platform import enrolling, leaving, overseeing, own_bot, stripe_account
from handlers.screens.screen import Voice
from handlers.start_links import payload_of
from handlers.talk import Talk
from handlers.telling import Office
from locales import Words

log = structlog.get_logger()


def dispatcher(platform: Platform, shared_bot: Bot, storage: BaseStorage, examine: Examine) -> Dispatcher:
    """Only messages from private chats may be fed to it, each with `host`: the creator whose bot it came to."""
    root = Dispatcher(storage=storage, shared_bot=shared_bot, examine=examine)
    root.update.outer_middleware(reception.receive)
    root.chat_join_request.outer_middleware(_introduce)
    root.managed_bot.outer_middleware(_introduce)
    root.message.outer_middleware(listening.disarm_forwards)
    for asked in ("message", "callback_query"):
        root.observers[asked].outer_middleware(_introduce)
        root.observers[asked].outer_middleware(_converse)
        root.observers[asked].outer_middleware(listening.move_on)
    root.message.outer_middleware(listening.follow_links_to_commands)
    owners = only_for(
        {Role.OWNER},
        connecting.router(),
        offers.router(),
        adopting.router(),
        unclaimed.router(),
        lists.router(),
        holds.router(),
        doctor.router(),
        figures.router(),
        exporting.router(),
        team.router(),
        rehearsal.router(),
        offer_dialog.router(),
        policy_dialog.router(),
    )
    staff = only_for(
        {Role.OWNER, Role.ASSISTANT}, alerts.router(), members.router(), strangers.router(), watching.router()
    )
    for observer in (owners.message, owners.callback_query, staff.message, staff.callback_query):
        observer.middleware(desk.provide)
    root.include_routers(
        *(_of_a_platform() if platform.is_on else ()),
        team.invitations(),
        rehearsal.invitations(),
        gifts.router(),
        paying_already.router(),
        web_purchases.router(),
        welcome.router(),
        helping.router(),
        memberships.router(),
        stars.router(),
        account.router(),
        language.router(),
        joining.router(),
        owners,
        staff,
        changes.router(),
        fallback.router(),
    )
    return root


def _of_a_platform() -> list[Router]:
    """They come first, so that a pasted token is deleted whatever else was being asked."""
    tenants = only_for({Role.OWNER}, stripe_account.router(), own_bot.router(), leaving.router(), house=False)
    return [own_bot.tokens(), enrolling.router(), tenants, only_for({Role.OWNER}, overseeing.router(), house=True)]


async def _introduce(handle: Handler, event: TelegramObject, data: dict[str, Any]) -> None:
    services: Services = data["services"]
    user: User = data["event_from_user"]
    profile = Profile(user.id, user.full_name, user.username, user.language_code or "")
    language = (await greet(data["caller"], profile, services.now(), joining=bool(payload_of(event)))).language
    pressed = event if isinstance(event, CallbackQuery) else None
    data["talk"] = Talk(data["bot"], user.id, Voice(Words(language), services.links), pressed)
    data["office"] = Office(data["shared_bot"], services.links)
    data["role"] = await people.role_of(user.id)
    data["is_owner"] = data["role"] is Role.OWNER
    with suppress(TelegramForbiddenError):  # They have blocked the bot since.
        await handle(event, data)


async def _converse(handle: Handler, event: TelegramObject, data: dict[str, Any]) -> None:
    """A person is told at once what went wrong. Their request is not tried again later, when they expect nothing."""
    talk: Talk = data["talk"]
    await data["caller"].all_round(partial(people.heard_from, talk.user_id, talk.bot.id, data["services"].now()))
    try:
        await handle(event, data)
    except Denied as denied:
        await talk.remark(denied.why)
    except TryLater:
        await talk.remark("error.try_later")
    except TelegramForbiddenError:
        raise
    except Exception:
        log.exception("a handler failed")
        await talk.remark("error.unexpected")
    await talk.acknowledge()
