"""The routes under /app/."""

from functools import partial
from pathlib import Path

from aiohttp import web

from billing.links import Purpose
from billing.selling.offers import CODE
from miniapp import account, api, dashboard
from miniapp.answers import in_json, words_for
from miniapp.scenes import render
from miniapp.site import Site

PAGE = f"/{{purpose:{Purpose.CHECKOUT}|{Purpose.CARD}|{Purpose.REPAIR}}}/{{code:{CODE}}}"
ACCOUNT = f"/{Purpose.ACCOUNT}/{{code:{CODE}}}"


def application(site: Site) -> web.Application:
    async def page(request: web.Request) -> web.Response:
        """The same for every visitor: who they are arrives with the first call."""
        code = request.match_info["code"]
        async with site.selling(code) as services:
            on_web, links = "web" in request.query, services.links
            html = render(
                "page",
                words_for(request),
                site=site,
                stripe_account=services.creator.stripe_account or "",
                on_web=on_web,
                way_back=links.storefront(code) if on_web else links.bot(start=code),
            )
        return web.Response(text=html, content_type="text/html")

    async def empty_account(request: web.Request) -> web.Response:
        async with site.serving(None) as house:
            way_back = house.links.storefront(request.match_info["code"])
        return web.Response(
            text=render("account/page", words_for(request), way_back=way_back), content_type="text/html"
        )

    async def empty_dashboard(request: web.Request) -> web.Response:
        async with site.serving(None) as house:
            html = render("dashboard/page", words_for(request), site=site, bot_link=house.links.bot(start="help"))
        return web.Response(text=html, content_type="text/html")

    async def to_the_bot(_: web.Request) -> web.Response:
        async with site.serving(None) as house:
            raise web.HTTPFound(house.links.bot(start="status"))

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers["Content-Security-Policy"] = site.hosts.content_security_policy
        response.headers["Cache-Control"] = "no-cache" if request.method == "GET" else "no-store"
        response.headers["Referrer-Policy"] = "strict-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"

    app = web.Application()
    app.on_response_prepare.append(add_headers)
    app.router.add_get("/", to_the_bot)
    app.router.add_static("/static", Path(__file__).with_name("static"))
    app.router.add_get("/dashboard", empty_dashboard)
    app.router.add_post("/dashboard/look", in_json(partial(dashboard.look, site)))
    app.router.add_get(ACCOUNT, empty_account)
    app.router.add_post(
        f"{ACCOUNT}/{{ask:{'|'.join(account.ASKS)}}}", in_json(partial(account.answer, site), has_bot=False)
    )
    app.router.add_get(PAGE, page)
    for answer in (api.look, api.begin, api.finish):
        app.router.add_post(f"{PAGE}/{answer.__name__}", in_json(partial(api.to_visitor, answer, site)))
    return app
