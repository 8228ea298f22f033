"""A buyer on the web. They do only what a browser and a mailbox can, and know nothing of Telegram."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from markupsafe import Markup
from yarl import URL

from sandbox.stripe.views import AccountView
from sandbox.world.mail import Email
from sandbox.world.pages import Page, PageRefused
from sandbox.world.people import Buyer, Card

if TYPE_CHECKING:
    from sandbox.world.world import World


class WebBuyer:
    def __init__(self, world: World, address: str, network: str, language: str = "en") -> None:
        self.world = world
        self.address = address
        self.card = Card(world)
        self.stripe: AccountView = world.stripe
        """The account that they pay."""
        self.headers = {"Accept-Language": language, "X-Forwarded-For": network}
        """As they arrive through a reverse proxy."""

    def __repr__(self) -> str:
        return self.address

    @property
    def emails(self) -> list[Email]:
        return self.world.mail.to(self.address)

    @property
    def claim_link(self) -> str:
        return self._latest("?start=web_")

    @property
    def account_link(self) -> str:
        return self._latest("/app/account/")

    def at_stripe(self, kind: str) -> list[dict[str, Any]]:
        """The objects of the customers that have their address, oldest first."""
        customers = {each["id"] for each in self.stripe.all("customer") if each["email"] == self.address}
        return [each for each in self.stripe.all(kind) if each["customer"] in customers]

    @property
    def payments(self) -> list[dict[str, Any]]:
        return [charge for charge in self.at_stripe("charge") if charge["status"] == "succeeded"]

    @property
    def subscription(self) -> dict[str, Any]:
        return self.at_stripe("subscription")[-1]

    async def visits(self, storefront: str) -> str:
        """Gives the page's HTML."""
        async with self.world.http.get(storefront, headers=self.headers) as response:
            return await response.text()

    async def opens_checkout(self, storefront: str, plan: str = "") -> Page:
        """`plan` is part of a plan's label."""
        choices = re.findall(r'name="plan" value="(\d+)"[^>]*>([^<]*)', await self.visits(storefront))
        chosen = {"plan": next(value for value, label in choices if plan in label)} if plan else {}
        return await self.opens(await self._submits(storefront, chosen))

    async def buys(self, storefront: str, plan: str = "") -> bool:
        return await (await self.opens_checkout(storefront, plan)).pay(self.card.number)

    async def joins(self, storefront: str, account: Buyer) -> None:
        """`account` is theirs in Telegram."""
        await self.buys(storefront)
        await self.claims_as(account)
        await account.opens_latest_invite()

    async def claims_as(self, account: Buyer) -> str:
        """Gives the bot's answer."""
        await account.opens(self.claim_link)
        offered = account.last
        pressed = await account.presses("It is mine")
        return pressed.answer or offered.text

    async def asks_for_link(self, storefront: str) -> str:
        """Gives the page's HTML."""
        page = await self._submits(storefront, {"member": "1"})
        await self.world.settle()
        return page

    async def opens(self, link: str) -> Page:
        return await Page(self.world, link, headers=self.headers).open()

    async def opens_account(self) -> Page:
        return await self.opens(self.account_link)

    async def _submits(self, storefront: str, form: dict[str, str]) -> str:
        """Gives where the browser is sent, or else the page that it is shown."""
        sent = form | {"email": self.address}
        async with self.world.http.post(storefront, data=sent, headers=self.headers, allow_redirects=False) as answer:
            page = await answer.text()
        if not answer.ok:
            said = re.findall(r'<p (?:id="problem"|class="warning")[^>]*>(.*?)</p>', page) or [page]
            raise PageRefused(answer.status, "refused", Markup(said[-1]).striptags())
        return answer.headers.get("Location", page)

    def _latest(self, part: str) -> str:
        return [link for email in self.emails for link in email.links if part in link][-1]


def storefront_of(world: World, bot_link: str) -> str:
    """The public page that matches a link to the bot."""
    return f"{world.url}/shop/{URL(bot_link).query['start']}"
