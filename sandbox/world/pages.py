"""A payment page without a browser: the same calls that its script makes, in the same order."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from markupsafe import Markup
from yarl import URL

if TYPE_CHECKING:
    from sandbox.world.world import World


class PageRefused(Exception):
    def __init__(self, status: int, error: str, message: str) -> None:
        super().__init__(f"{status} {error}: {message}")
        self.status, self.error, self.message = status, error, message


class Page:
    def __init__(
        self, world: World, url: str, init_data: str | None = None, *, headers: Mapping[str, str] = {}
    ) -> None:
        self.scene: dict[str, Any] = {}
        self.problem: str | None = None
        self._world = world
        self._account = ""
        self._headers = headers
        self._query = URL(url).query
        self._plan = URL(url).query.get("plan")
        self._address = str(URL(url).with_query(None).with_fragment(None))
        self._authorization = f"tma {init_data}" if init_data else URL(url).fragment.replace("=", " ", 1)

    @property
    def text(self) -> str:
        return Markup(self.scene["summary"]).striptags()

    @property
    def links(self) -> dict[str, str]:
        """By their text."""
        found = re.findall(r'<a [^>]*href="([^"]+)"[^>]*>(.*?)</a>', self.scene["summary"])
        return {Markup(text).striptags(): html.unescape(address) for address, text in found}

    async def open(self) -> Self:
        if self._world.stripe.accounts:
            async with self._world.http.get(self._address) as page:
                self._account = "".join(re.findall(r'data-stripe-account="(\w*)"', await page.text()))
        self.scene = await self.ask("look", plan=self._plan)
        return self

    async def presses(self, label: str) -> None:
        """A button of the account page."""
        (asked,) = re.findall(rf'data-ask="(\w+)">{label}', self.scene["summary"])
        self.scene = await self.ask(asked)
        await self._world.settle()

    async def follows(self, label: str) -> Page:
        return await Page(self._world, self.links[label], headers=self._headers).open()

    async def uses_code(self, code: str) -> None:
        self.scene = await self.ask("look", plan=self.scene["plan"], code=code)

    async def pay(self, card_number: str | None, *, approve: bool = True, **choices: object) -> bool:
        """With no number, use the saved card. `approve` is the answer to 3-D Secure. Says whether all went well."""
        scene, self.problem = await self.begin(saved_card=card_number is None, **choices), None
        while scene["step"] and not self.problem:
            self.problem = self.confirm(scene["step"], card_number, approve=approve)
            scene = scene if self.problem else await self.ask("finish", plan=scene["plan"])
        if not self.problem:
            self.scene, self.problem = scene, scene["problem"]
        await self._world.settle()
        return self.problem is None

    async def begin(self, **choices: object) -> dict[str, Any]:
        return await self.ask("begin", **{name: self.scene[name] for name in ("task", "plan", "terms")}, **choices)

    def confirm(self, step: dict[str, Any], card_number: str | None, *, approve: bool = True) -> str | None:
        browser, secret, card_id = self._world.stripe.browser, step["secret"], step["card_id"]
        if step["kind"] != "authenticate":
            result = browser.confirm(
                secret, None if card_id else card_number, payment_method=card_id, account=self._account
            )
            if result.status != "requires_action":
                return result.message
        return browser.authenticate(secret, approve, account=self._account).message

    async def ask(self, what: str, **body: object) -> dict[str, Any]:
        address, headers = f"{self._address}/{what}", {"Authorization": self._authorization, **self._headers}
        async with self._world.http.post(address, params=self._query, json=body, headers=headers) as response:
            answer: dict[str, Any] = await response.json()
        if not response.ok:
            raise PageRefused(response.status, **answer)
        return answer
