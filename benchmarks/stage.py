"""A world that began a week ago with one offer, so that weekly renewals fall due on the real clock."""

import gc
import shutil
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from benchmarks import members
from benchmarks.figures import Spoiled
from benchmarks.gates import StripeGate, TelegramGate
from benchmarks.members import Member
from benchmarks.processes import DOORKEEP, Server, launched, until
from billing.stripe.events import EVENT_TYPES
from sandbox.loopback import reserve
from sandbox.world import Buyer, Person, World, days, hours

Event = dict[str, Any]
DATABASE = "doorkeep.sqlite3"
AGE = days(7) + hours(1.25)
"""The renewals were charged 15 minutes ago: too long ago for the catch-up at start, too lately for a look for news."""


@dataclass(frozen=True)
class Serve(Server):
    database: Path

    async def finishes(self) -> None:
        await until(lambda: not members.has_work(self.database))


class Stage(World):
    """It is set up by Doorkeep in this process, which then makes way for the real executable."""

    link: str
    """Where newcomers buy."""
    first_member: Buyer
    """The last person to be stored, since the copies of their rows take the ids that follow."""
    telegram_mode = "webhook"

    def __init__(self, folder: Path, **settings: Any) -> None:
        super().__init__(folder / "data", start=datetime.now(UTC) - AGE, **settings)
        self.folder = folder
        self.database = folder / "data" / DATABASE
        self.stripe_gate = StripeGate(self.stripe.app)
        self.telegram_gate = TelegramGate(self.telegram.app)
        self.stripe.switches.upcoming_days = None

    @classmethod
    @asynccontextmanager
    async def set_up(cls, *, interval: str = "Weekly") -> AsyncIterator[Self]:
        with TemporaryDirectory(prefix="doorkeep-benchmark-") as folder:
            async with cls(Path(folder)).running() as stage:
                await stage.open_for_business(interval)
                await stage.stop()
                yield stage

    async def open_for_business(self, interval: str) -> None:
        await self.creator.connects(self.channel)
        self.link = await self.creator.sells("Chess Lab", self.channel, interval=interval)
        self.first_member = self.add_buyer("Ben")
        await self.first_member.joins(self.link)

    def add_newcomer(self) -> Buyer:
        return self.add_buyer("Nadia")

    @property
    def webhook_secret(self) -> str:
        """The newest endpoint's, which on a platform is the one for connected accounts."""
        return self.settings.stripe_webhook_secret[-1]

    async def enrol(self, count: int) -> list[Member]:
        """Members like the first, at the stand-ins only. They share a card, so their renewals share a fate."""
        self.stripe.webhooks.drop = True
        model = self.first_member.subscription
        terms = {
            "items[0][price]": model["items"]["data"][0]["price"]["id"],
            "payment_behavior": "default_incomplete",
            "payment_settings[save_default_payment_method]": "on_subscription",
            "expand[0]": "latest_invoice.confirmation_secret",
        }
        if fee := model.get("application_fee_percent"):
            terms["application_fee_percent"] = fee
        enrolled = [await self._enrol_one(terms) for _ in range(count)]
        token = self.first_member.chat.bot.token
        await self.post(f"{self.telegram_url}/bot{token}/deleteWebhook?drop_pending_updates=true")
        return enrolled

    async def resume_webhooks(self) -> None:
        """Of the types that `doorkeep init` asks for."""
        self.stripe.webhooks.drop = False
        types = {f"enabled_events[{place}]": kind for place, kind in enumerate(EVENT_TYPES)}
        for endpoint in self.stripe.all("webhook_endpoint"):
            await self._ask_stripe(f"webhook_endpoints/{endpoint['id']}", types)

    def renew(self, renewing: Sequence[Member]) -> list[Event]:
        """Move on to the present. Gives the events of these members' charges, of the types that Doorkeep asks for."""
        charged_at = self.clock.unix() + (days(7) + hours(1)).total_seconds()
        self.clock.move_to(datetime.now(UTC))
        self.stripe.run_due()
        customers = {member.customer_id for member in renewing}
        everything = self.first_member.stripe.all("event")
        events = (each for each in everything if each["created"] >= charged_at and each["type"] in EVENT_TYPES)
        return [event for event in events if event["data"]["object"].get("customer") in customers]

    def copy_of_data(self, name: str) -> Path:
        return shutil.copytree(self.database.parent, self.folder / name) / DATABASE

    def close_gates(self, *, latency: float = 0) -> None:
        gc.freeze()  # A pause to walk the stand-ins' objects would be timed as Doorkeep's.
        self.stripe_gate.close(latency=latency)
        self.telegram_gate.close(latency=latency)

    async def seconds_to_answer(self, person: Person, command: str, expected: str) -> float:
        user = person.user
        began, seen = time.monotonic(), len(user.received)
        user.send(command)
        while self.telegram.pending:
            await self.telegram.deliver()
        await until(lambda: len(user.received) > seen, every=0.005)
        seconds = time.monotonic() - began
        if expected not in (answer := user.received[seen].text):
            raise Spoiled(f"{command} was answered with:\n{answer}")
        return seconds

    @asynccontextmanager
    async def serve(self, database: Path | None = None) -> AsyncIterator[Serve]:
        """With the stage's own database, it listens where the stand-ins send their webhooks."""
        with reserve() if database else self._port as reserved:
            port = reserved.getsockname()[1]
        database = database or self.database
        members.skip_downtime(database)
        async with launched([DOORKEEP, "serve"], database.parent, port, self.environment(database)) as server:
            await server.falls_quiet()
            yield Serve(server.pid, port, database)

    @asynccontextmanager
    async def baseline(self, name: str) -> AsyncIterator[Server]:
        with reserve() as reserved:
            port = reserved.getsockname()[1]
        (self.folder / name).mkdir()
        command, env = [sys.executable, "-m", "benchmarks.baselines", name], {"SECRET": self.webhook_secret}
        async with launched(command, self.folder / name, port, env) as server:
            yield server

    async def _enrol_one(self, terms: dict[str, Any]) -> Member:
        """Through the API, since a platform may not collect what was sold in a creator's Dashboard."""
        first, user = self.first_member, self.telegram.add_user("Ben")
        user.at(first.chat.bot).allow_messages()
        customer_id = first.stripe.dashboard.create_customer()
        account = "" if first.stripe is self.stripe else first.stripe.id
        sold = await self._ask_stripe("subscriptions", {"customer": customer_id, **terms}, account)
        first.stripe.browser.confirm(sold["latest_invoice"]["confirmation_secret"]["client_secret"], first.card.number)
        return Member(user.id, customer_id)

    async def _ask_stripe(self, path: str, form: dict[str, Any], account: str = "") -> Any:
        headers = {"Authorization": f"Bearer {self.stripe.secret_key}"} | (
            {"Stripe-Account": account} if account else {}
        )
        return await self.post(f"{self.stripe.url}/v1/{path}", data=form, headers=headers)

    async def post(self, url: str, **options: Any) -> Any:
        async with self.http.post(url, raise_for_status=True, **options) as response:
            return await response.json()

    def environment(self, database: Path) -> dict[str, str]:
        return {
            "BOT_TOKEN": self.telegram.token,
            "OWNER_IDS": str(self.creator.id),
            "STRIPE_SECRET_KEY": self.stripe.secret_key,
            "STRIPE_PUBLISHABLE_KEY": self.stripe.publishable_key,
            "STRIPE_WEBHOOK_SECRET": ",".join(self.settings.stripe_webhook_secret),
            "PLATFORM": self.settings.platform,
            "PUBLIC_URL": self.url,
            "DATA_DIR": str(database.parent),
            "TELEGRAM_MODE": self.telegram_mode,
            "TELEGRAM_API_URL": self.telegram_url,
            "STRIPE_API_URL": self.stripe.url,
        }
