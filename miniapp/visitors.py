"""Who is on a page. Inside Telegram its `initData` says so, and outside it a signed link."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from aiogram.utils.web_app import WebAppUser, check_webapp_signature, parse_webapp_init_data
from aiohttp import web

from billing.checkout.situations import Visit
from billing.errors import Denied, Why
from billing.links import Grant, Purpose
from billing.roster import people
from billing.services import Services
from billing.views import Profile
from miniapp.networks import network_of

INIT_DATA_LIFETIME = timedelta(hours=2)
"""It is fixed when the page opens, so this has to outlast a slow checkout."""


async def identify(services: Services, tokens: Iterable[str], request: web.Request) -> Visit:
    purpose, code = Purpose(request.match_info["purpose"]), request.match_info["code"]
    authorization = request.headers.get("Authorization", "")
    if not authorization.startswith("link "):
        return Visit(purpose, code, (await in_telegram(services, tokens, authorization)).telegram_id)
    grant = by_link(services, request, purpose)
    return Visit(purpose, code, grant.telegram_id, grant.serial, network_of(request))


def by_link(services: Services, request: web.Request, purpose: Purpose) -> Grant:
    grant = services.links.verify(_credentials("link", request.headers.get("Authorization", "")), services.now())
    if grant is None or (grant.purpose, grant.offer_code) != (purpose, request.match_info["code"]):
        raise Denied(Why.BAD_LINK)
    return grant


async def in_telegram(services: Services, tokens: Iterable[str], authorization: str) -> Profile:
    """`initData` names no bot, so the route says whose tokens may have signed it."""
    init_data, user, opened_at = _unchecked(authorization)
    signed = any(check_webapp_signature(token, init_data) for token in tokens)
    if not signed or services.now() - opened_at > INIT_DATA_LIFETIME:
        raise Denied(Why.BAD_LINK)
    name = " ".join(filter(None, [user.first_name, user.last_name]))
    return await people.meet(Profile(user.id, name, user.username, user.language_code or ""))


def claimed_id(authorization: str) -> int:
    """Who they say that they are, which only chooses the tokens to check that against."""
    return _unchecked(authorization)[1].id


def _unchecked(authorization: str) -> tuple[str, WebAppUser, datetime]:
    init_data = _credentials("tma", authorization)
    with suppress(ValueError, RecursionError):
        data = parse_webapp_init_data(init_data)
        if data.user and 0 < data.user.id < 2**63 and data.hash.isascii():
            return init_data, data.user, data.auth_date
    raise Denied(Why.BAD_LINK)


def _credentials(scheme: str, authorization: str) -> str:
    given, _, credentials = authorization.partition(" ")
    if given != scheme or not credentials.isascii():
        raise Denied(Why.BAD_LINK)
    return credentials
