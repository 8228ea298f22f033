"""What the dashboard asks of the server. The browser gets finished HTML, and only if it is an owner's."""

from enum import StrEnum, auto

from aiohttp import web
from pydantic import BaseModel, ValidationError

from billing import people
from billing.errors import Denied, Why
from billing.figures import report
from billing.figures.values import Reach, Span
from billing.services import Services
from locales import Words
from miniapp import charts
from miniapp.api import words_for
from miniapp.scenes import render
from miniapp.visitors import in_telegram

SOURCES_LISTED = 25


class DashboardRefusal(StrEnum):
    NOT_AN_OWNER = auto()


_STATUS: dict[str, int] = {Why.BAD_LINK: 401, DashboardRefusal.NOT_AN_OWNER: 403, Why.NOT_FOUND: 404, Why.TOO_FAST: 429}


class Choice(BaseModel):
    span: Span = Span.MONTH
    offer: str = ""


async def look(services: Services, bot_token: str, request: web.Request) -> web.Response:
    words = words_for(request)
    try:
        visitor = await in_telegram(services, bot_token, request.headers.get("Authorization", ""))
        words = Words(visitor.language)
        role, creator_id = await people.post_of(visitor.telegram_id)
        if role is not people.Role.OWNER or creator_id is None:
            raise Denied(DashboardRefusal.NOT_AN_OWNER)
        services.throttle.count(visitor.telegram_id, services.now())
        html = await _drawn(services, words, creator_id, Choice.model_validate_json(await request.read()))
    except Denied as denied:
        return web.json_response({"error": denied.why, "message": words.plain(denied.why)}, status=_STATUS[denied.why])
    except ValidationError:
        return web.json_response({"error": "bad_request", "message": words.plain("error.bad_request")}, status=400)
    return web.json_response({"html": html, "language": words.language})


async def _drawn(services: Services, words: Words, creator_id: int, choice: Choice) -> str:
    figures = await report.figures(services, creator_id, choice.span.up_to(services.now().date()), choice.offer)
    return render(
        "dashboard/figures",
        words,
        **vars(figures),
        choice=choice,
        spans=Span,
        reaches=Reach,
        offers=await report.offer_names(creator_id),
        all_recovered=figures.all_recovered,
        sources_listed=SOURCES_LISTED,
        over_time=charts.over_time,
    )
