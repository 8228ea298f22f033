"""Who is on a page. Inside Telegram its `initData` says so, and outside it a signed link."""

from datetime import timedelta

from aiogram.utils.web_app import safe_parse_webapp_init_data

from billing import people
from billing.errors import Denied, Why
from billing.links import Purpose
from billing.memberships.situations import Visit
from billing.services import Services
from billing.views import Profile

INIT_DATA_LIFETIME = timedelta(hours=2)
"""It is fixed when the page opens, so this has to outlast a slow checkout."""


async def identify(services: Services, bot_token: str, authorization: str, purpose: Purpose, code: str) -> Visit:
    if not authorization.startswith("link "):
        return Visit(purpose, code, (await in_telegram(services, bot_token, authorization)).telegram_id)
    grant = services.links.verify(_credentials("link", authorization), services.now())
    if grant is None or (grant.purpose, grant.offer_code) != (purpose, code):
        raise Denied(Why.BAD_LINK)
    return Visit(purpose, code, grant.telegram_id, grant.serial)


async def in_telegram(services: Services, bot_token: str, authorization: str) -> Profile:
    try:
        data = safe_parse_webapp_init_data(bot_token, _credentials("tma", authorization))
    except (ValueError, TypeError):  # TypeError: the hash is not ASCII.
        raise Denied(Why.BAD_LINK) from None
    if (user := data.user) is None or services.now() - data.auth_date > INIT_DATA_LIFETIME:
        raise Denied(Why.BAD_LINK)
    name = " ".join(filter(None, [user.first_name, user.last_name]))
    return await people.meet(Profile(user.id, name, user.username, user.language_code or ""))


def _credentials(scheme: str, authorization: str) -> str:
    given, _, credentials = authorization.partition(" ")
    if given != scheme or not credentials.isascii():
        raise Denied(Why.BAD_LINK)
    return credentials
