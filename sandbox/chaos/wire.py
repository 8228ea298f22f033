"""What goes wrong in the middle of a call: errors, silence, a crash, a frozen process, a race."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from sandbox.chaos.scene import Backdrop

Handle = Callable[[], Awaitable[web.StreamResponse]]

LONGER_THAN_A_CLIENT_WAITS = 45
SLOW_SECONDS = 3, 15
LONGER_THAN_A_LEASE = timedelta(minutes=3)
MOST_CRASHES = 4
"""A start costs as much as twenty reviews."""
_DELICATE = re.compile(
    r"POST /v1/(invoices|subscriptions|refunds)|DELETE |(un)?banChatMember|approveChat"
    r"|refundStarPayment|editUserStarSubscription|answerPreCheckoutQuery"
)
_MISHAPS = {"429": 2, "500": 3, "cut connection": 1, "timeout": 3, "crash": 2, "expired lease": 2}
_STOPS_EVERYONE = "crash", "expired lease", "rejected key"
_STATUSES = {"429": 429, "500": 500, "cut connection": 0, "timeout": 504, "crash": 504, "rejected key": 401}


@dataclass(frozen=True)
class Call:
    service: str
    party: str
    """The id of the Stripe account or the bot that it is made for."""
    name: str
    user_id: int | None
    fail: Callable[[int, bool], None]
    """Have the stand-in answer with this status, after the call has taken effect or instead."""


class Wire:
    def __init__(self, backdrop: Backdrop, race: Callable[[Call], bool]) -> None:
        self.calm = True
        self.rates = defaultdict[str, float](float)
        """The share of a service's, a party's or a method's calls that fail, on top of the usual mishaps."""
        self.slow: set[str] = set()
        self.key_rejected = False
        self._backdrop = backdrop
        self._race = race
        self._crashes = 0
        backdrop.world.stripe.app.middlewares.append(self._middleware(self._stripe_call))
        backdrop.world.telegram.app.middlewares.append(self._middleware(self._telegram_call))

    def after_commit(self) -> None:
        if self._may_crash() and self._backdrop.chance(0.0002):
            self._backdrop.timeline.fault("crash", "at a commit")
            self._crash()

    def _middleware(self, describe: Callable[[web.Request], Awaitable[Call | None]]) -> Middleware:
        @web.middleware
        async def meddle(request: web.Request, handler: Handler) -> web.StreamResponse:
            if request.path.startswith("/file/"):  # The stand-in can fail only the getFile before it.
                return await handler(request)
            call = await describe(request)
            await asyncio.sleep(self._backdrop.dice.uniform(0.01, 0.1))
            if call and call.party in self.slow:
                await asyncio.sleep(self._backdrop.dice.uniform(*SLOW_SECONDS))
            if call is None or self.calm or not self._backdrop.world.is_up:
                return await handler(request)
            return await self._answer(call, self._draw(call, raced=self._race(call)), partial(handler, request))

        return meddle

    async def _answer(self, call: Call, mishap: str | None, handle: Handle) -> web.StreamResponse:
        backdrop = self._backdrop
        if mishap is None:
            return await handle()
        took_effect = mishap not in ("429", "rejected key") and backdrop.chance(0.5)
        backdrop.timeline.fault(f"{call.service} {mishap} {'after' if took_effect else 'before'}", call.name)
        backdrop.note_trouble(None if mishap in _STOPS_EVERYONE else call.party)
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
        backdrop = self._backdrop
        if self.key_rejected and call.service == "Stripe":
            return "rejected key"
        if backdrop.chance(self.rates[call.service] + self.rates[call.party] + self.rates[call.name]):
            return backdrop.dice.choice(["429", "500", "cut connection", "timeout"])
        if not backdrop.chance(0.7 if raced else 0.25 if _DELICATE.match(call.name) else 0.004):
            return None
        (mishap,) = backdrop.dice.choices(list(_MISHAPS), list(_MISHAPS.values()))
        possible = {"crash": self._may_crash(), "expired lease": backdrop.world.thawed.is_set()}
        return mishap if possible.get(mishap, True) else None

    def _may_crash(self) -> bool:
        world = self._backdrop.world
        return not self.calm and world.thawed.is_set() and world.is_up and self._crashes < MOST_CRASHES

    def _crash(self) -> None:
        self._crashes += 1
        self._backdrop.world.kill()
        self._backdrop.restart_after(
            self._backdrop.dice.choice([timedelta(seconds=5), self._backdrop.some_hours(0.1, 30)])
        )

    async def _freeze_around(self, handle: Handle, took_effect: bool) -> web.StreamResponse:
        response = await handle() if took_effect else None
        await self._freeze()
        return await handle() if response is None else response

    async def _freeze(self) -> None:
        """The caller stands still until its lease has run out and another worker has taken over."""
        world = self._backdrop.world
        world.thawed.clear()
        world.clock.move_to(world.clock.now() + LONGER_THAN_A_LEASE)
        for scene in self._backdrop.scenes:
            scene.deeds.frozen_at = scene.now
        await world.stripe.webhooks.deliver()
        if world.process:
            await world.process.run_another_worker()
        self._backdrop.note_trouble()
        world.thawed.set()

    async def _stripe_call(self, request: web.Request) -> Call:
        await request.read()
        faults, account = self._backdrop.world.stripe.faults, request.headers.get("Stripe-Account", "")

        def fail(status: int, after: bool) -> None:
            faults.add(request.method, f"^{request.path}$", status=status, after=after, account=account)

        return Call("Stripe", account, f"{request.method} {request.path}", None, fail)

    async def _telegram_call(self, request: web.Request) -> Call | None:
        """None with a revoked token, which is refused before any fault."""
        method, user_id = request.match_info["method"], (await request.post()).get("user_id")
        telegram = self._backdrop.world.telegram
        bot = next((each for each in telegram.bots if each.accepts(request.match_info["token"])), None)

        def fail(status: int, after: bool) -> None:
            telegram.faults.add(method, status=status, after=after, retry_after=30 if status == 429 else None, bot=bot)

        return Call("Telegram", str(bot.id), method, int(str(user_id)) if user_id else None, fail) if bot else None
