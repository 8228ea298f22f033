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
    match authorization.split(" ", 1) if authorization.isascii() else None:
        case ["tma", init_data]:
            profile = _from_telegram(services, bot_token, init_data)
            await people.meet(profile)
            return Visit(purpose, code, profile.telegram_id)
        case ["link", token]:
            grant = services.links.verify(token, services.now())
            if grant and (grant.purpose, grant.offer_code) == (purpose, code):
                return Visit(purpose, code, grant.telegram_id, grant.serial)
    raise Denied(Why.BAD_LINK)


def _from_telegram(services: Services, bot_token: str, init_data: str) -> Profile:
    try:
        data = safe_parse_webapp_init_data(bot_token, init_data)
    except (ValueError, TypeError):  # TypeError: the hash is not ASCII.
        raise Denied(Why.BAD_LINK) from None
    if (user := data.user) is None or services.now() - data.auth_date > INIT_DATA_LIFETIME:
        raise Denied(Why.BAD_LINK)
    name = " ".join(filter(None, [user.first_name, user.last_name]))
    return Profile(user.id, name, user.username, user.language_code or "")
