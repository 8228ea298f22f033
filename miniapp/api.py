"""What the page asks of the server: look, begin, finish. All are POSTs, since each can change something."""

from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web
from email_validator import EmailNotValidError, validate_email
from pydantic import BaseModel, ValidationError

from billing.errors import Denied, Why
from billing.links import Purpose
from billing.memberships import payments
from billing.memberships.payments import Choices
from billing.memberships.situations import Visit
from billing.platform import whose
from billing.ports import TryLater
from billing.rules.checkout import Task
from billing.services import Services
from locales import Words
from miniapp.scenes import scene
from miniapp.site import Site
from miniapp.visitors import identify

Answer = Callable[[Services, Visit, bytes], Awaitable[dict[str, Any]]]

_STATUS: dict[str, int] = {
    Why.BAD_LINK: 401,
    Why.USED_LINK: 401,
    Why.NOT_FOUND: 404,
    Why.TOO_FAST: 429,
    Why.TOO_MANY_ATTEMPTS: 429,
}


class Look(BaseModel):
    plan: int | None = None
    code: str | None = None


class Begin(BaseModel):
    """The task, plan and terms are those that the buyer was shown."""

    task: Task
    plan: int
    terms: str | None = None
    saved_card: bool = False
    keep_backup: bool = False
    email: str = ""


async def look(services: Services, visit: Visit, body: bytes) -> dict[str, Any]:
    asked = Look.model_validate_json(body or b"{}")
    shown = scene(services, visit, await payments.look(services, visit, asked.plan, asked.code), after_paying=False)
    # Made now because Telegram opens a browser only from the tap itself. A link cannot make a later one.
    return shown | {"browserLink": await payments.browser_link(services, visit) if visit.serial is None else None}


async def begin(services: Services, visit: Visit, body: bytes) -> dict[str, Any]:
    asked = Begin.model_validate_json(body)
    chosen = Choices(
        asked.task, asked.plan, asked.saved_card, asked.keep_backup, _email(asked.email.strip()), asked.terms
    )
    situation = await payments.begin(services, visit, chosen)
    return scene(services, visit, situation, after_paying=asked.saved_card or situation.step is None)


async def finish(services: Services, visit: Visit, body: bytes) -> dict[str, Any]:
    asked = Look.model_validate_json(body or b"{}")
    return scene(services, visit, await payments.finish(services, visit, asked.plan), after_paying=True)


def endpoint(site: Site, answer: Answer) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(request: web.Request) -> web.Response:
        def refusal(status: int, code: str, key: str) -> web.Response:
            return web.json_response({"error": code, "message": words_for(request).plain(key)}, status=status)

        purpose, code = Purpose(request.match_info["purpose"]), request.match_info["code"]
        try:
            async with site.serving(await whose.name(code)) as services:
                authorization = request.headers.get("Authorization", "")
                visit = await identify(services, site.tokens_of(services), authorization, purpose, code)
                return web.json_response(await answer(services, visit, await request.read()))
        except Denied as denied:
            return refusal(_STATUS.get(denied.why, 409), denied.why, denied.why)
        except ValidationError:
            return refusal(400, "bad_request", "error.bad_request")
        except TryLater:
            return refusal(503, "try_later", "error.try_later")

    return handle


def words_for(request: web.Request) -> Words:
    return Words(request.query.get("lang") or request.headers.get("Accept-Language", "").partition(",")[0])


def _email(typed: str) -> str | None:
    try:
        return validate_email(typed, check_deliverability=False, allow_smtputf8=False).ascii_email if typed else None
    except EmailNotValidError:
        raise Denied(Why.BAD_EMAIL) from None
