"""What goes wrong in the middle of a call: errors, silence, a crash, a frozen process, a race."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from sandbox.chaos.scene import Scene

Handle = Callable[[], Awaitable[web.StreamResponse]]

LONGER_THAN_A_CLIENT_WAITS = 45
LONGER_THAN_A_LEASE = timedelta(minutes=3)
MOST_CRASHES = 4
"""A start costs as much as twenty reviews."""
_DELICATE = re.compile(r"POST /v1/(invoices|subscriptions|refunds)|DELETE |(un)?banChatMember|approveChat")
_MISHAPS = {"429": 2, "500": 3, "cut connection": 1, "timeout": 3, "crash": 2, "expired lease": 2}
_STATUSES = {"429": 429, "500": 500, "cut connection": 0, "timeout": 504, "crash": 504, "rejected key": 401}


@dataclass(frozen=True)
class Call:
    service: str
    name: str
    user_id: int | None
    fail: Callable[[int, bool], None]
    """Have the stand-in answer with this status, after the call has taken effect or instead."""


class Wire:
    def __init__(self, scene: Scene, race: Callable[[Call], bool]) -> None:
        self.calm = True
        self.rates = {"Stripe": 0.0, "Telegram": 0.0}
        """The share of all calls that fail, on top of the usual mishaps."""
        self.key_rejected = False
        self._scene = scene
        self._race = race
        self._crashes = 0
        scene.world.stripe.app.middlewares.append(self._middleware(self._stripe_call))
        scene.world.telegram.app.middlewares.append(self._middleware(self._telegram_call))

    def after_commit(self) -> None:
        if self._may_crash() and self._scene.chance(0.0002):
            self._scene.timeline.fault("crash", "at a commit")
            self._crash()

    def _middleware(self, describe: Callable[[web.Request], Awaitable[Call]]) -> Middleware:
        @web.middleware
        async def meddle(request: web.Request, handler: Handler) -> web.StreamResponse:
            if request.path.startswith("/file/"):  # The stand-in can fail only the getFile before it.
                return await handler(request)
            call = await describe(request)
            await asyncio.sleep(self._scene.dice.uniform(0.01, 0.1))
            if self.calm or not self._scene.world.is_up:
                return await handler(request)
            return await self._answer(call, self._draw(call, raced=self._race(call)), partial(handler, request))

        return meddle

    async def _answer(self, call: Call, mishap: str | None, handle: Handle) -> web.StreamResponse:
        scene = self._scene
        if mishap is None:
            return await handle()
        took_effect = mishap not in ("429", "rejected key") and scene.chance(0.5)
        scene.timeline.fault(f"{call.service} {mishap} {'after' if took_effect else 'before'}", call.name)
        scene.note_trouble()
        if mishap == "expired lease":
            return await self._freeze_around(handle, took_effect)
        call.fail(_STATUSES[mishap], took_effect)
        response = await handle()
        if mishap == "crash":
            self._crash()
        elif mishap == "timeout":
            await asyncio.sleep(LONGER_THAN_A_CLIENT_WAITS)
        return response

    def _draw(self, call: Call, *, raced: bool) -> str | None:
        """Mishaps are likeliest where they can do the most harm."""
        scene = self._scene
        if self.key_rejected and call.service == "Stripe":
            return "rejected key"
        if scene.chance(self.rates[call.service]):
            return scene.dice.choice(["429", "500", "cut connection", "timeout"])
        if not scene.chance(0.7 if raced else 0.25 if _DELICATE.match(call.name) else 0.004):
            return None
        (mishap,) = scene.dice.choices(list(_MISHAPS), list(_MISHAPS.values()))
        possible = {"crash": self._may_crash(), "expired lease": scene.world.thawed.is_set()}
        return mishap if possible.get(mishap, True) else None

    def _may_crash(self) -> bool:
        world = self._scene.world
        return not self.calm and world.thawed.is_set() and world.is_up and self._crashes < MOST_CRASHES

    def _crash(self) -> None:
        self._crashes += 1
        self._scene.world.kill()
        self._scene.restart_after(self._scene.dice.choice([timedelta(seconds=5), self._scene.some_hours(0.1, 30)]))

    async def _freeze_around(self, handle: Handle, took_effect: bool) -> web.StreamResponse:
        response = await handle() if took_effect else None
        await self._freeze()
        return await handle() if response is None else response

    async def _freeze(self) -> None:
        """The caller stands still until its lease has run out and another worker has taken over."""
        world = self._scene.world
        world.thawed.clear()
        world.clock.move_to(world.clock.now() + LONGER_THAN_A_LEASE)
        self._scene.deeds.frozen_at = self._scene.now
        await world.stripe.webhooks.deliver()
        if world.process:
            await world.process.run_another_worker()
        self._scene.note_trouble()
        world.thawed.set()

    async def _stripe_call(self, request: web.Request) -> Call:
        await request.read()
        faults = self._scene.world.stripe.faults

        def fail(status: int, after: bool) -> None:
            faults.add(request.method, f"^{request.path}$", status=status, after=after)

        return Call("Stripe", f"{request.method} {request.path}", None, fail)

    async def _telegram_call(self, request: web.Request) -> Call:
        method, user_id = request.match_info["method"], (await request.post()).get("user_id")
        faults = self._scene.world.telegram.faults

        def fail(status: int, after: bool) -> None:
            faults.add(method, status=status, after=after, retry_after=30 if status == 429 else None)

        return Call("Telegram", method, int(str(user_id)) if user_id else None, fail)
