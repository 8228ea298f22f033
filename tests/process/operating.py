"""The world, with the real `doorkeep` executable in it and on the real clock."""

import asyncio
import inspect
import json
import os
import signal
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from billing.records.database import engine_for
from billing.records.models import Due
from sandbox.world import World

DOORKEEP = Path(sys.executable).with_name("doorkeep")
PATIENCE_SECONDS = 180
"""Importing aiogram alone can take a minute on a busy machine."""
INHERITED = {name: os.environ[name] for name in ["PYTHONPATH"] if name in os.environ}


async def until(condition):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (await met if inspect.isawaitable(met := condition()) else met):  # noqa: ASYNC110 (no event to wait on)
            await asyncio.sleep(0.02)


async def run(*command, cwd, env):
    """Give the exit status, and all that it printed."""
    pipes = {
        "stdin": asyncio.subprocess.DEVNULL,
        "stdout": asyncio.subprocess.PIPE,
        "stderr": asyncio.subprocess.STDOUT,
    }
    process = await asyncio.create_subprocess_exec(*command, cwd=cwd, env=INHERITED | env, **pipes)
    try:
        output, _ = await asyncio.wait_for(process.communicate(), PATIENCE_SECONDS)
    finally:
        await kill(process)
    return process.returncode, output.decode()


async def kill(process):
    if process.returncode is None:
        process.kill()
    await process.wait()


async def rows_of(database_url, query):
    async with engine_for(database_url).reading() as read:
        return [tuple(row.values()) async for row in read(query)]


class ServedWorld(World):
    """Doorkeep is not started until `serve`."""

    def __init__(self, folder, **settings):
        super().__init__(folder / "data", telegram_mode="polling", **settings)
        self.folder = folder
        self.server = None
        self.changes = {}
        self._launched = []
        self._log = folder / "log"
        self._delivering = asyncio.Lock()

    @property
    def environment(self):
        return {
            "BOT_TOKEN": self.telegram.token,
            "OWNER_IDS": str(self.creator.id),
            "STRIPE_SECRET_KEY": self.stripe.secret_key,
            "STRIPE_PUBLISHABLE_KEY": self.stripe.publishable_key,
            "STRIPE_WEBHOOK_SECRET": self.settings.stripe_webhook_secret[0],
            "PUBLIC_URL": self.url,
            "PORT": str(self.port),
            "TELEGRAM_API_URL": self.telegram_url,
            "STRIPE_API_URL": self.stripe.url,
        } | self.changes

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    @property
    def log(self):
        return self._log.read_text()

    @property
    def events(self):
        return [json.loads(line)["event"] for line in self.log.split("\n")[:-1]]

    async def start(self):
        pass

    async def serve(self):
        self._port.close()
        (self.server,) = (await self.launch({self.port: {}})).values()

    async def launch(self, changes):
        """Start a process for each entry of changes to the environment, and wait until they all serve."""
        with self._log.open("a") as log:
            starts = self.log.count('"serving"') + len(changes)
            options = {"cwd": self.folder, "stdout": log, "stderr": log}
            for change in changes.values():
                environment = INHERITED | self.environment | change
                self._launched.append(
                    await asyncio.create_subprocess_exec(DOORKEEP, "serve", env=environment, **options)
                )
        servers = dict(zip(changes, self._launched[-len(changes) :], strict=True))
        await until(lambda: self.log.count('"serving"') == starts or any(each.returncode for each in servers.values()))
        assert self.log.count('"serving"') == starts, self.log
        return servers

    async def terminate(self):
        self.server.send_signal(signal.SIGTERM)
        await until(lambda: self.events[-1] == "stopping")

    async def exit_status(self):
        return await asyncio.wait_for(self.server.wait(), PATIENCE_SECONDS)

    async def stop(self):
        for server in self._launched:
            await kill(server)

    async def deliver(self):
        async with self._delivering:
            self.clock.move_to(datetime.now(UTC))
            await self.stripe.webhooks.deliver()
            await self.telegram.deliver()

    async def settle(self):
        async def is_quiet():
            await self.deliver()
            return not (self.telegram.pending or await self._has_work_due() or self.stripe.webhooks.pending)

        await until(is_quiet)

    async def rows(self, query):
        return await rows_of(self.settings.database, query)

    def sql(self, statement, **values):
        with closing(sqlite3.connect(self.folder / "data/doorkeep.sqlite3", isolation_level=None)) as database:
            return database.execute(statement, values).fetchall()

    async def _has_work_due(self):
        """From outside, only the deadlines tell a process that is done from one that is slow."""
        tables = [model.__name__.lower() for model in Due.__subclasses__()]
        due = " UNION ".join(f"SELECT 1 FROM {table} WHERE due_at <= '{datetime.now(UTC)}'" for table in tables)
        return bool(await self.rows(due))
