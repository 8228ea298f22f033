"""What the account page asks of the server. Only its own signed link opens it."""

from typing import Any

from aiohttp import web

from billing.links import Purpose
from billing.memberships import requests
from billing.rules.ledger import FOREVER
from billing.storefront import accounts
from locales import Words
from miniapp.scenes import render
from miniapp.site import Site
from miniapp.visitors import by_link

_DEEDS = {"cancel": requests.cancel, "keep": requests.keep}
ASKS = "look", *_DEEDS


async def answer(site: Site, request: web.Request) -> dict[str, Any]:
    async with site.selling(request.match_info["code"]) as services:
        grant = by_link(services, request, Purpose.ACCOUNT)
        holder_id = await accounts.holder_of(grant)
        if deed := _DEEDS.get(request.match_info["ask"]):
            await deed(services, grant.offer_code, holder_id)
        account = await accounts.look(services, grant.offer_code, holder_id)
    words = Words(account.membership.member.language)
    summary = render("account/summary", words, **vars(account), state=account.membership.state, forever=FOREVER)
    return {"language": words.language, "summary": summary}
