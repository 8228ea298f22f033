"""Several real processes on one PostgreSQL and one Redis, behind a load balancer."""

import asyncio
import itertools
from contextlib import asynccontextmanager, suppress

import aiohttp
from aiohttp import web

from sandbox.loopback import serving
from tests.process.operating import ServedWorld, kill
from tests.servers import free_port


class Cluster(ServedWorld):
    def __init__(self, folder, database_url, redis_url):
        super().__init__(folder, database_url=database_url)
        self.servers = {}
        self.answered_by = set()
        self._redis_url = redis_url
        self._turns = itertools.count()

    @property
    def environment(self):
        return super().environment | {
            "DATABASE_URL": self.settings.database,
            "REDIS_URL": self._redis_url,
            "TELEGRAM_MODE": "webhook",
            "SECRET_KEY": "one key for every process",
        }

    @asynccontextmanager
    async def running(self):
        balancer = web.Application()
        balancer.router.add_route("*", "/{path:.*}", self._forward)
        async with super().running(), serving(balancer, self._port):
            yield self

    async def serve(self, count=1):
        """They start at the same moment, and no two share a DATA_DIR."""
        ports = [free_port() for _ in range(count)]
        self.servers |= await self.launch({port: {"PORT": str(port), "DATA_DIR": f"data-{port}"} for port in ports})

    async def crash(self, port):
        await kill(self.servers.pop(port))

    async def _forward(self, request):
        """To each process in turn, so that no two steps of a story meet the same one."""
        if self.servers:
            port = list(self.servers)[next(self._turns) % len(self.servers)]
            sent = {"headers": request.headers, "data": await request.read()}
            address = f"http://127.0.0.1:{port}{request.raw_path}"
            with suppress(aiohttp.ClientError):
                async with self.http.request(request.method, address, **sent) as reply:
                    self.answered_by.add(port)
                    return web.Response(status=reply.status, body=await reply.read(), content_type=reply.content_type)
        await asyncio.sleep(0.05)
        raise web.HTTPBadGateway
