"""What the dashboard asks of the server. The browser gets finished HTML, and only if it is an owner's."""

from typing import Any

from aiohttp import web
from pydantic import BaseModel

from billing.errors import Denied
from billing.figures import report
from billing.figures.values import Reach, Span
from billing.platform import whose
from billing.roster import people
from billing.services import Services
from locales import Words
from miniapp import charts
from miniapp.answers import DashboardRefusal
from miniapp.scenes import render
from miniapp.site import Site
from miniapp.visitors import claimed_id, in_telegram

SOURCES_LISTED = 25


class Choice(BaseModel):
    span: Span = Span.MONTH
    offer: str = ""


async def look(site: Site, request: web.Request) -> dict[str, Any]:
    """An owner opens it from the shared bot or from their own."""
    authorization = request.headers.get("Authorization", "")
    async with site.serving(await whose.team(claimed_id(authorization))) as services:
        visitor = await in_telegram(services, [site.token_of(None), *site.tokens_of(services)], authorization)
        words = Words(visitor.language)
        if await people.role_of(visitor.telegram_id) is not people.Role.OWNER:
            raise Denied(DashboardRefusal.NOT_AN_OWNER)
        services.throttle.count(visitor.telegram_id, services.now())
        html = await _drawn(services, words, Choice.model_validate_json(await request.read()))
    return {"html": html, "language": words.language}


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
