"""The page behind an account link."""

from html import escape
from pathlib import Path
from string import Template

from aiohttp import web

from sandbox.stripe.model import accounts
from sandbox.stripe.model.resources import AccountLink
from sandbox.stripe.model.store import Store

_PAGE = Path(__file__).parent / "static" / "onboarding.html"


class Onboarding:
    def __init__(self, platform: Store) -> None:
        self._platform = platform

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/onboarding/{link}", self._open), web.post("/onboarding/{link}", self._leave)]

    async def _open(self, request: web.Request) -> web.Response:
        """Any visit uses the link up, even that of a messenger which only wants a preview."""
        store, link = self._find(request)
        if link.stage != "new" or link["expires_at"] <= store.now or store.disconnected:
            raise web.HTTPFound(link.urls["refresh_url"])
        link.stage = "open"
        name = accounts.as_v2(store, [])["display_name"] or store.account_id
        page = Template(_PAGE.read_text(encoding="utf-8")).substitute(name=escape(name))
        return web.Response(text=page, content_type="text/html")

    async def _leave(self, request: web.Request) -> web.Response:
        store, link = self._find(request)
        finishes = (await request.post()).get("action") == "finish"
        if link.stage != "open" or store.disconnected:
            raise web.HTTPSeeOther(link.urls["refresh_url"])
        link.stage = "left"
        if finishes:
            accounts.finish_onboarding(store)
        if "return_url" in link.urls:
            raise web.HTTPSeeOther(link.urls["return_url"])
        return web.Response(text="You can close this page.")

    def _find(self, request: web.Request) -> tuple[Store, AccountLink]:
        link_id = request.match_info["link"]
        store = self._platform.holder_of(link_id)
        if not isinstance(link := store.find(link_id), AccountLink):
            raise web.HTTPNotFound(text="No such link.")
        return store, link
