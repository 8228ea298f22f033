"""What the dashboard asks of the server. The browser gets finished HTML, and only if it is an owner's."""

from enum import StrEnum, auto

from aiohttp import web
from pydantic import BaseModel, ValidationError

from billing.errors import Denied, Why
from billing.figures import report
from billing.figures.values import Reach, Span
from billing.platform import whose
from billing.roster import people
from billing.services import Services
from locales import Words
from miniapp import charts
from miniapp.answers import words_for
from miniapp.scenes import render
from miniapp.site import Site
from miniapp.visitors import claimed_id, in_telegram

SOURCES_LISTED = 25


class DashboardRefusal(StrEnum):
    NOT_AN_OWNER = auto()


_STATUS: dict[str, int] = {Why.BAD_LINK: 401, DashboardRefusal.NOT_AN_OWNER: 403, Why.NOT_FOUND: 404, Why.TOO_FAST: 429}


class Choice(BaseModel):
    span: Span = Span.MONTH
    offer: str = ""


async def look(site: Site, request: web.Request) -> web.Response:
    """An owner opens it from the shared bot or from their own."""
    words, authorization = words_for(request), request.headers.get("Authorization", "")
    try:
        async with site.serving(await whose.team(claimed_id(authorization))) as services:
            visitor = await in_telegram(services, [site.token_of(None), *site.tokens_of(services)], authorization)
            words = Words(visitor.language)
            if await people.role_of(visitor.telegram_id) is not people.Role.OWNER:
                raise Denied(DashboardRefusal.NOT_AN_OWNER)
            services.throttle.count(visitor.telegram_id, services.now())
            html = await _drawn(services, words, Choice.model_validate_json(await request.read()))
    except Denied as denied:
        return web.json_response({"error": denied.why, "message": words.plain(denied.why)}, status=_STATUS[denied.why])
    except ValidationError:
        return web.json_response({"error": "bad_request", "message": words.plain("error.bad_request")}, status=400)
    return web.json_response({"html": html, "language": words.language})


async def _drawn(services: Services, words: Words, choice: Choice) -> str:
    figures = await report.figures(services, choice.span.up_to(services.now().date()), choice.offer)
    return render(
        "dashboard/figures",
        words,
        **vars(figures),
        choice=choice,
        spans=Span,
        reaches=Reach,
        offers=await report.offer_names(),
        all_recovered=figures.all_recovered,
        sources_listed=SOURCES_LISTED,
        over_time=charts.over_time,
    )
