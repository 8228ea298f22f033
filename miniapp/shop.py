"""The routes under /shop/: an offer's public page, which needs no script, and its picture."""

from enum import StrEnum
from functools import partial

from aiohttp import web

from billing.errors import Denied, Why
from billing.selling import offers
from billing.selling.arrivals import Link
from billing.selling.offers import CODE
from billing.services import Services
from billing.storefront import accounts, window
from billing.storefront.values import ShopRefusal
from billing.tokens import digest
from locales.catalogues import languages, name_of
from miniapp.answers import on_the_web, status_of, words_for
from miniapp.networks import network_of
from miniapp.scenes import render
from miniapp.site import Site

_POLICY = "default-src 'none'; base-uri 'none'; form-action 'self'; style-src 'self'; img-src 'self' data:"


def storefront(site: Site) -> web.Application:
    app = web.Application()
    app.on_response_prepare.append(_add_headers)
    app.router.add_get(f"/{{code:{CODE}}}/picture", partial(_picture, site))
    app.router.add_get("/{payload}", partial(_visit, site))
    app.router.add_post("/{payload}", partial(_visit, site))
    return app


async def _visit(site: Site, request: web.Request) -> web.Response:
    try:
        link = Link.read(request.match_info["payload"])
        async with site.selling(link.offer_code) as services:
            await offers.one(link.offer_code)
            return await (_submit if request.method == "POST" else _page)(services, request, link)
    except Denied:
        words = words_for(request)
        html = render("shop/missing", words, why=on_the_web(words, Why.NOT_FOUND))
        return web.Response(text=html, content_type="text/html", status=404)


async def _submit(services: Services, request: web.Request, link: Link) -> web.Response:
    try:
        form = {name: value for name, value in (await request.post()).items() if isinstance(value, str)}
    except (ValueError, LookupError):  # It is not a form, or not in the encoding that it names.
        form = {}
    typed, plan, network = form.get("email", ""), form.get("plan", ""), network_of(request)
    try:
        if "member" in form:
            await accounts.ask_for_link(services, link.offer_code, typed, network)
            return await _page(services, request, link, form)
        plan_id = int(plan) if plan.isascii() and plan.isdecimal() and len(plan) < 18 else None
        checkout = await window.go_on(services, link, typed, words_for(request).language, network, plan_id)
    except Denied as denied:
        return await _page(services, request, link, form, denied.why)
    return web.Response(status=303, headers={"Location": checkout})


async def _page(
    services: Services, request: web.Request, link: Link, form: dict[str, str] | None = None, why: StrEnum | None = None
) -> web.Response:
    shown, words, sent = await window.look(services, link), words_for(request), form or {}
    offer, picture = shown.pitch.offer, shown.pitch.offer.presentation.picture
    html = render(
        "shop/page",
        words,
        offer=offer,
        pitch=shown.pitch,
        seller=services.creator.name,
        closed=shown.closed and on_the_web(words, shown.closed),
        has_mail=services.mailer is not None,
        address=services.links.storefront(link.payload),
        picture=picture and f"{services.links.storefront(offer.code)}/picture?v={digest(picture)[:12]}",
        languages={language: name_of(language) for language in sorted(languages())},
        as_member="member" in sent,
        typed=sent.get("email", "").encode(errors="ignore").decode(),
        chosen=next((plan.id for plan in offer.plans if str(plan.id) == sent.get("plan")), offer.plans[0].id),
        problem=why and on_the_web(words, why),
        bad_address=why is ShopRefusal.BAD_ADDRESS,
    )
    return web.Response(text=html, content_type="text/html", status=status_of(why) if why else 200)


async def _picture(site: Site, request: web.Request) -> web.Response:
    """The page names it by its digest, so it can be kept for long."""
    code = request.match_info["code"]
    async with site.selling(code) as services:
        try:
            file_id = (await offers.one(code)).presentation.picture
        except Denied:
            file_id = ""
        content = await site.picture_of(services.creator.bot, file_id) if file_id else None
    if not content:
        raise web.HTTPNotFound
    return web.Response(body=content, content_type="image/jpeg", headers={"Cache-Control": "public, max-age=604800"})


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers["Content-Security-Policy"] = f"{_POLICY}; frame-ancestors 'none'"
    response.headers.setdefault("Cache-Control", "no-store" if request.method == "POST" else "no-cache")
    response.headers["Vary"] = "Accept-Language"
    response.headers["Referrer-Policy"] = "strict-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
