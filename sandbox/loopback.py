"""Serving an aiohttp application on this machine only."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web


def reserve(port: int = 0) -> socket.socket:
    """Hold a port, a free one unless one is given. Until it is served, connections to it are refused."""
    reserved = socket.socket()
    try:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", port))
    except OSError:
        reserved.close()
        raise
    return reserved


def address_of(reserved: socket.socket) -> str:
    return f"http://127.0.0.1:{reserved.getsockname()[1]}"


@asynccontextmanager
async def serving(app: web.Application, reserved: socket.socket | None = None) -> AsyncIterator[str]:
    """Serve `app` on the reserved port, or on a free one, and yield its address."""
    reserved = reserved or reserve()
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.SockSite(runner, reserved).start()
        yield address_of(reserved)
    finally:
        await runner.cleanup()
