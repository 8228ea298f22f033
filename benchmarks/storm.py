"""Many renewals fail at once, and meanwhile new buyers pay."""

import asyncio
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any
from urllib.parse import quote_plus

from benchmarks import members, sending, stars
from benchmarks.figures import Figure, Key, Sizes, Spoiled, p99
from benchmarks.gates import TELEGRAM_LIMIT, Arrival
from benchmarks.members import Member
from benchmarks.stage import Serve, Stage
from sandbox.world import Buyer, Page

LATENCY = 0.1
RENEWALS_PER_BUYER = 25
RENEWALS_PER_BUYER_IN_STARS = 50
BUYERS_A_SECOND = 1
FAILED, INVITED = "not enough funds", "Here is your way"


@dataclass(frozen=True)
class Checkout:
    """One that lacks only the card."""

    buyer: Buyer
    customer_id: str
    page: Page
    step: dict[str, Any]


@dataclass(frozen=True)
class Brewing:
    """The renewals have failed at Stripe, and Doorkeep has not heard."""

    failing: list[Member]
    webhooks: list[bytes]
    checkouts: list[Checkout]
    billed_in_stars: list[Buyer]


@dataclass(frozen=True)
class Invite:
    seconds: float
    calls_before: int

    @property
    def own_ms(self) -> float:
        return (self.seconds - self.calls_before * LATENCY) * 1000


@dataclass(frozen=True)
class Storm:
    renewals: int
    seconds: float
    notices: int
    invites: list[Invite]
    answers: list[stars.Answer]
    cpu_seconds: float
    our_cpu_seconds: float
    peak_mb: float
    telegram_429s: int
    stripe_429s: int


async def measure(sizes: Sizes) -> list[Figure]:
    storms = [await _storm(sizes.renewals_failing) for _ in range(sizes.storms)]
    answers = [answer for storm in storms for answer in storm.answers]
    return [drain(storms), invite_p99(Key.INVITE_P99_MS, storms), stars.pre_checkout_p99(answers)]


async def _storm(renewals: int) -> Storm:
    async with Stage.set_up() as stage:
        brewing = await brew(stage, renewals, buyers_in_stars=renewals // RENEWALS_PER_BUYER_IN_STARS)
        async with stage.serve() as serve:
            return await let_loose(stage, serve, brewing)


async def brew(stage: Stage, renewals: int, *, buyers_in_stars: int = 0) -> Brewing:
    failing = await stage.enrol(renewals)
    members.store(stage.database, renewals, failing)
    stage.first_member.card.declines()
    webhooks = [json.dumps(event).encode() for event in stage.renew(failing)]
    members.skip_downtime(stage.database)
    await stage.resume_webhooks()
    await stage.start()
    billed_in_stars = await stars.send_bills(stage, buyers_in_stars)
    checkouts = await _open_checkouts(stage, renewals // RENEWALS_PER_BUYER)
    await stage.stop()
    return Brewing(failing, webhooks, checkouts, billed_in_stars)


async def let_loose(stage: Stage, serve: Serve, brewing: Brewing) -> Storm:
    stage.close_gates(latency=LATENCY)
    began, cpu_before, ours_before = time.monotonic(), serve.cpu_seconds, time.process_time()
    _, paid_at, answers = await asyncio.gather(
        sending.send(iter(brewing.webhooks), serve.port, stage.webhook_secret),
        _pay_in_turn(stage, brewing.checkouts),
        stars.pay_in_turn(stage, brewing.billed_in_stars),
    )
    await serve.finishes()
    cpu_seconds, our_cpu_seconds = serve.cpu_seconds - cpu_before, time.process_time() - ours_before
    ended = _last_told(stage, brewing.failing)
    return Storm(
        renewals=len(brewing.failing),
        seconds=ended - began,
        notices=sum(message.at <= ended for message in stage.telegram_gate.messages),
        invites=[_invite(stage, checkout, at) for checkout, at in zip(brewing.checkouts, paid_at, strict=True)],
        answers=answers,
        cpu_seconds=cpu_seconds,
        our_cpu_seconds=our_cpu_seconds,
        peak_mb=serve.peak_mb,
        telegram_429s=stage.telegram_gate.refusals,
        stripe_429s=stage.stripe_gate.refusals,
    )


async def _open_checkouts(stage: Stage, count: int) -> list[Checkout]:
    checkouts = []
    for buyer in [stage.add_newcomer() for _ in range(count)]:
        page = await buyer.opens_checkout(stage.link)
        step = (await page.begin())["step"]
        customer_id = next(r.params["customer"] for r in reversed(stage.stripe.requests) if "customer" in r.params)
        checkouts.append(Checkout(buyer, customer_id, page, step))
    await stage.settle()
    return checkouts


async def _pay_in_turn(stage: Stage, checkouts: list[Checkout]) -> list[float]:
    """Their pages never report back, so only the webhooks tell Doorkeep. Gives when each one's first was sent."""
    began, paid_at = time.monotonic(), []
    for place, checkout in enumerate(checkouts):
        await asyncio.sleep(began + (place + 0.5) / BUYERS_A_SECOND - time.monotonic())
        checkout.page.confirm(checkout.step, checkout.buyer.card.number)
        paid_at.append(time.monotonic())
        await stage.stripe.webhooks.deliver()
    return paid_at


def _last_told(stage: Stage, failing: list[Member]) -> float:
    bot = stage.first_member.chat.bot
    told = {user.id for user in stage.telegram.users if any(FAILED in each.text for each in user.at(bot).received)}
    if untold := [member for member in failing if member.telegram_id not in told]:
        raise Spoiled(f"{len(untold)} members were not told that their renewal failed.")
    return max(message.at for message in stage.telegram_gate.messages if quote_plus(FAILED) in message.text)


def _invite(stage: Stage, checkout: Checkout, paid_at: float) -> Invite:
    def is_theirs(arrival: Arrival) -> bool:
        return checkout.customer_id in arrival.text or str(checkout.buyer.id) in arrival.text

    calls = list(filter(is_theirs, stage.stripe_gate.arrivals + stage.telegram_gate.arrivals))
    invite = next((call for call in calls if quote_plus(INVITED) in call.text), None)
    if invite is None:
        raise Spoiled("A buyer was never invited.")
    return Invite(invite.at - paid_at, calls_before=sum(paid_at <= call.at < invite.at for call in calls))


def drain(storms: Sequence[Storm]) -> Figure:
    per_second = median(storm.notices / storm.seconds for storm in storms)
    details = {
        "notices_per_second": per_second,
        "failure_notices_per_second": median(storm.renewals / storm.seconds for storm in storms),
        "seconds": median(storm.seconds for storm in storms),
        "cpu_ms_per_renewal": median(storm.cpu_seconds / storm.renewals for storm in storms) * 1000,
        "stand_ins_cpu_share": max(storm.our_cpu_seconds / storm.seconds for storm in storms),
        "peak_mb": max(storm.peak_mb for storm in storms),
        "telegram_429s": sum(storm.telegram_429s for storm in storms),
        "stripe_429s": sum(storm.stripe_429s for storm in storms),
    }
    refused = details["telegram_429s"] + details["stripe_429s"]
    return Figure(Key.DRAIN_VS_LIMIT, per_second / TELEGRAM_LIMIT, details, fair=not refused)


def invite_p99(key: Key, storms: Sequence[Storm]) -> Figure:
    invites = [invite for storm in storms for invite in storm.invites]
    own_ms = [invite.own_ms for invite in invites]
    details = {
        "buyers": len(invites),
        "median_ms": median(own_ms),
        "median_ms_with_latency": median(invite.seconds for invite in invites) * 1000,
        "longest_ms_with_latency": max(invite.seconds for invite in invites) * 1000,
        "median_calls_before": median(invite.calls_before for invite in invites),
    }
    return Figure(key, p99(own_ms), details)
