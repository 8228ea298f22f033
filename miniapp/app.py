"""The routes under /app/."""

from functools import partial
from pathlib import Path

from aiohttp import web

from billing.links import Purpose
from billing.offers import CODE
from billing.services import Services
from miniapp import api, dashboard
from miniapp.hosts import Hosts
from miniapp.scenes import render

PAGE = f"/{{purpose:{'|'.join(Purpose)}}}/{{code:{CODE}}}"


def application(services: Services, bot_token: str, publishable_key: str, hosts: Hosts) -> web.Application:
    async def page(request: web.Request) -> web.Response:
        """The same for every visitor: who they are arrives with the first call."""
        bot_link = services.links.bot(start=request.match_info["code"])
        html = render("page", api.words_for(request), hosts=hosts, publishable_key=publishable_key, bot_link=bot_link)
        return web.Response(text=html, content_type="text/html")

    async def empty_dashboard(request: web.Request) -> web.Response:
        html = render("dashboard/page", api.words_for(request), hosts=hosts, bot_link=services.links.bot(start="help"))
        return web.Response(text=html, content_type="text/html")

    async def to_the_bot(_: web.Request) -> web.Response:
        raise web.HTTPFound(services.links.bot(start="status"))

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers["Content-Security-Policy"] = hosts.content_security_policy
        response.headers["Cache-Control"] = "no-cache" if request.method == "GET" else "no-store"
        response.headers["Referrer-Policy"] = "strict-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"

    app = web.Application()
    app.on_response_prepare.append(add_headers)
    app.router.add_get("/", to_the_bot)
    app.router.add_static("/static", Path(__file__).with_name("static"))
    app.router.add_get("/dashboard", empty_dashboard)
    app.router.add_post("/dashboard/look", partial(dashboard.look, services, bot_token))
    app.router.add_get(PAGE, page)
    for answer in (api.look, api.begin, api.finish):
        app.router.add_post(f"{PAGE}/{answer.__name__}", api.endpoint(services, bot_token, answer))
    return app
