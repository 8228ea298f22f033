"""Real Redis and PostgreSQL servers, on loopback."""

import asyncio
import os
import secrets
import shutil
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import asyncpg
import pytest
from yarl import URL

from sandbox.loopback import reserve

PASSWORD = "hunter2/@:"
_PLACES = [os.environ.get("PATH", ""), *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]


def free_port():
    with reserve() as free:
        return free.getsockname()[1]


def program(name):
    return shutil.which(name, path=os.pathsep.join(_PLACES)) or pytest.skip(f"{name} is not installed")


class Redis:
    """It saves nothing, so it comes back empty."""

    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    async def start(self):
        command = program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""
        self._server = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        await self._server.stdout.readuntil(b"Ready to accept connections")

    async def stop(self):
        if self._server.returncode is None:
            self._server.kill()
        await self._server.wait()


class Postgres:
    """It will not run as root, so root runs it as the user that its package made."""

    def __init__(self, folder):
        self.port = free_port()
        self.url = str(URL(f"postgresql://postgres@127.0.0.1:{self.port}/postgres").with_password(PASSWORD))
        self._folder = folder
        self._user = "postgres" if os.geteuid() == 0 else None

    @classmethod
    @asynccontextmanager
    async def running(cls):
        program("pg_ctl")
        with TemporaryDirectory(prefix="doorkeep-postgres-") as folder:
            server = cls(Path(folder))
            await server._create()
            await server.start()
            try:
                yield server
            finally:
                if (server._folder / "data/postmaster.pid").exists():
                    await server.stop()

    async def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        await self._run("pg_ctl", "start", "--pgdata=data", "--log=log", f"--options={options}")

    async def stop(self):
        """As in a crash: connections are cut, and the next start replays the log."""
        await self._run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate")

    async def _create(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        (self._folder / "password").write_text(PASSWORD)
        options = "--username=postgres", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"
        await self._run("initdb", "--pgdata=data", "--no-sync", *options)

    async def _run(self, name, *arguments):
        process = await asyncio.create_subprocess_exec(
            program(name), *arguments, cwd=self._folder, user=self._user, stdout=asyncio.subprocess.DEVNULL
        )
        assert await process.wait() == 0


async def on_postgres(url, sql, *values):
    session = await asyncpg.connect(url)
    try:
        return [tuple(row) for row in await session.fetch(sql, *values)]
    finally:
        await session.close()


@asynccontextmanager
async def new_database(server_url, *, like=None):
    """A database of its own on that server, empty or a copy, for as long as the block lasts."""
    name = f"doorkeep_test_{secrets.token_hex(6)}"
    await on_postgres(server_url, f"CREATE DATABASE {name} TEMPLATE {URL(like).name if like else 'template0'}")
    try:
        yield str(URL(server_url).with_path(name, keep_query=True))
    finally:
        await on_postgres(server_url, f"DROP DATABASE {name} WITH (FORCE)")
