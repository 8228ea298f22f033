"""What the page asks of the server: look, begin, finish. All are POSTs, since each can change something."""

from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web
from pydantic import BaseModel

from billing.checkout import payments
from billing.checkout.payments import Choices
from billing.checkout.situations import Visit
from billing.errors import Denied, Why
from billing.roster import emails
from billing.rules.checkout import Task
from billing.services import Services
from miniapp.scenes import scene
from miniapp.site import Site
from miniapp.visitors import identify

Answer = Callable[[Services, Visit, bytes], Awaitable[dict[str, Any]]]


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


async def to_visitor(answer: Answer, site: Site, request: web.Request) -> dict[str, Any]:
    async with site.selling(request.match_info["code"]) as services:
        return await answer(services, await identify(services, site.tokens_of(services), request), await request.read())


def _email(typed: str) -> str | None:
    address = emails.deliverable(typed)
    if typed and address is None:
        raise Denied(Why.BAD_EMAIL)
    return address
