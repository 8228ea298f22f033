"""The stand-ins, the product and the clock that they share."""

from __future__ import annotations

import asyncio
import itertools
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Self

import aiohttp

from billing.figures.digest import send_digests
from billing.inbox import events
from billing.jobs import CHORES
from bot.serving.webhooks import STRIPE_WEBHOOK
from bot.settings import Settings
from sandbox import stripe, telegram
from sandbox.clock import MovableClock
from sandbox.loopback import address_of, reserve, serving
from sandbox.world.mail import MailServer
from sandbox.world.people import Buyer, Creator
from sandbox.world.process import Process
from sandbox.world.web import WebBuyer

MOST_ROUNDS = 50


def days(count: float) -> timedelta:
    return timedelta(days=count)


def hours(count: float) -> timedelta:
    return timedelta(hours=count)


class World:
    """Nothing happens until it is settled, and no time passes until it is told to."""

    settings: Settings
    http: aiohttp.ClientSession
    telegram_url: str
    event_types: Sequence[str] = ("*",)

    def __init__(
        self, data_dir: Path, *, start: datetime | None = None, seed: int = 0, mail: bool = False, **settings: Any
    ) -> None:
        """With `mail`, Doorkeep is given the mail server's address."""
        self.clock = MovableClock(start)
        self.stripe = stripe.StripeStandIn(self.clock, seed=seed)
        self.telegram = telegram.TelegramStandIn(self.clock, seed=seed)
        self.mail = MailServer(self.clock)
        self._networks = itertools.count(1)
        self._with_mail = mail
        self.card_serials = itertools.count(101)
        self.creator = Creator(self, self.telegram.add_user("Maya", username="maya"))
        self.channel = self.telegram.add_chat("Chess Lab", owner=self.creator.user)
        self.process: Process | None = None
        self.digests = False
        """Off, so that no story's newest message depends on the day of the week."""
        self._port = reserve()
        self.url = address_of(self._port)
        self._given = {"data_dir": data_dir, "telegram_mode": "webhook", **settings}
        self._moving = asyncio.Lock()

    @asynccontextmanager
    async def running(self, telegram_port: socket.socket | None = None) -> AsyncIterator[Self]:
        async with AsyncExitStack() as stack:
            self.stripe.url = await stack.enter_async_context(serving(self.stripe.app))
            self.telegram_url = await stack.enter_async_context(serving(self.telegram.app, telegram_port))
            if self._with_mail:
                self._given["smtp_url"] = await stack.enter_async_context(self.mail.running())
            self.http = await stack.enter_async_context(aiohttp.ClientSession())
            stack.push_async_callback(self.stripe.close)
            stack.callback(lambda: self._port.close())
            stack.push_async_callback(self.stop)
            self.settings = self._settings()
            await self.start()
            yield self

    def add_buyer(self, name: str, **profile: Any) -> Buyer:
        return Buyer(self, self.telegram.add_user(name, **profile))

    def add_web_buyer(self, address: str, *, network: str = "", language: str = "en") -> WebBuyer:
        """On a network of their own, unless one is given."""
        return WebBuyer(self, address, network or f"2001:db8:{next(self._networks):x}::1", language)

    def add_creator(self, name: str, **profile: Any) -> Creator:
        """Someone who could become one, on a platform. There `creator` is the operator."""
        return Creator(self, self.telegram.add_user(name, **profile))

    async def start(self) -> None:
        self.process = await Process.started(self.settings, self.clock, self._port)
        await self.settle()

    async def stop(self) -> None:
        """Doorkeep is down until `start`. Stripe and Telegram go on."""
        if self.process:
            port, process, self.process = self._port.getsockname()[1], self.process, None
            await process.stop()
            self._port = reserve(port)

    async def settle(self) -> None:
        async with self._moving:
            await self._settle()

    async def pass_time(self, span: timedelta) -> None:
        await self.pass_to(self.clock.now() + span)

    async def pass_to(self, end: datetime) -> None:
        """Stop at every moment on the way at which Stripe or Doorkeep has something to do."""
        async with self._moving:
            await self._settle()
            while self.clock.now() < end:
                await self._step_toward(end)

    async def pass_to_renewal(self, plus: timedelta = timedelta()) -> None:
        """To the next renewal's first charge, which Stripe makes an hour after the period ends."""
        live = [each for each in self.stripe.everywhere("subscription") if each["status"] in ("active", "trialing")]
        in_stars = (each for bot in self.telegram.bots for each in bot.till.subscriptions if each.state == "active")
        ends = [each["items"]["data"][0]["current_period_end"] for each in live]
        period_end = min([*ends, *(each.until.timestamp() for each in in_stars)])
        await self.pass_time(timedelta(seconds=period_end - self.clock.unix()) + hours(1) + plus)

    async def _step_toward(self, end: datetime) -> None:
        self.clock.move_to(min([end, *await self._coming()]))
        await self._settle()

    async def _settle(self) -> None:
        for _ in range(MOST_ROUNDS):
            self.stripe.run_due()
            self.telegram.run_due()
            await self.stripe.webhooks.deliver()
            if self.process is None:
                return
            await self.telegram.deliver()
            await self._work(self.process)
            if not (self.stripe.webhooks.pending or self.telegram.pending):
                return
        raise RuntimeError("Doorkeep and the stand-ins are still answering each other")

    async def _work(self, process: Process) -> None:
        await process.work(without=() if self.digests else [send_digests])

    async def _coming(self) -> list[datetime]:
        """A catch-up with nothing to find changes nothing, so the clock stops for one only after a lost webhook."""
        moments = [self.stripe.next_due(), self.telegram.next_due()]
        if self.process:
            moments.append(await self.process.next_due())
            catch_up = self.process.next_turn_of(events.catch_up)
            if self.stripe.webhooks.lost_at and self.stripe.webhooks.lost_at >= catch_up - CHORES[events.catch_up]:
                moments.append(catch_up)
        return [max(moment, self.clock.now() + timedelta(seconds=1)) for moment in moments if moment]

    def _settings(self) -> Settings:
        """Every setting is given, so that none can come from this machine's environment."""
        defaults = {name: field.default for name, field in Settings.model_fields.items() if not field.is_required()}
        values = {
            "bot_token": self.telegram.token,
            "owner_ids": [self.creator.id],
            "stripe_secret_key": self.stripe.secret_key,
            "stripe_publishable_key": self.stripe.publishable_key,
            "stripe_webhook_secret": [
                self.stripe.webhooks.add_endpoint(self.url + STRIPE_WEBHOOK, self.event_types, connect=connect)
                for connect in ((False, True) if "platform" in self._given else (False,))
            ],
            "public_url": self.url,
            "telegram_api_url": self.telegram_url,
            "stripe_api_url": self.stripe.url,
        }
        return Settings(**{"_env_file": None, **defaults, **values, **self._given})
