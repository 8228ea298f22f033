"""What an event costs, and how much memory is needed, as the members stored grow tenfold."""

import asyncio
import json
import time
from statistics import median

from benchmarks import members, sending
from benchmarks.figures import Figure, Key, Sizes
from benchmarks.intake import fresh_copies
from benchmarks.processes import until
from benchmarks.stage import Event, Serve, Stage

REST_SECONDS = 0.05
"""Between events, so that none waits for a rate limit or for the end of the one before."""
FLOOD_SECONDS = 2


async def measure(sizes: Sizes) -> list[Figure]:
    async with Stage.set_up() as stage:
        known = await stage.enrol(sizes.events_timed)
        small_database, large_database = stage.copy_of_data("small"), stage.copy_of_data("large")
        members.store(small_database, sizes.members_stored // 10, known)
        members.store(large_database, sizes.members_stored, known)
        stage.first_member.card.declines()
        events = [event for event in stage.renew(known) if event["type"] == "invoice.payment_failed"]
        async with stage.serve(small_database) as small, stage.serve(large_database) as large:
            stage.close_gates()
            growth = await _growth(stage, events, small, large)
            await sending.send(fresh_copies(events, FLOOD_SECONDS), large.port, stage.webhook_secret)
            await large.finishes()
            details = {"members": sizes.members_stored, "database_mb": large_database.stat().st_size / 1e6}
            return [growth, Figure(Key.RSS_MB, large.peak_mb, details | {"with_a_tenth_mb": small.peak_mb})]


async def _growth(stage: Stage, events: list[Event], small: Serve, large: Serve) -> Figure:
    """By the clock and by CPU time, whichever grew more."""
    cpu_before = {serve: serve.cpu_seconds for serve in (small, large)}
    waits: dict[Serve, list[float]] = {small: [], large: []}
    for event in events:
        for serve in waits:
            waits[serve].append(await _seconds_until_told(stage, serve, event))
            await asyncio.sleep(REST_SECONDS)
    small_ms, large_ms = (median(waits[serve]) * 1000 for serve in waits)
    small_cpu, large_cpu = ((serve.cpu_seconds - cpu_before[serve]) / len(events) * 1000 for serve in waits)
    details = {"small_ms": small_ms, "large_ms": large_ms, "small_cpu_ms": small_cpu, "large_cpu_ms": large_cpu}
    return Figure(Key.COST_GROWTH, max(large_ms / small_ms, large_cpu / small_cpu), details)


async def _seconds_until_told(stage: Stage, serve: Serve, event: Event) -> float:
    body, arrivals = json.dumps(event).encode(), stage.telegram_gate.arrivals
    arrivals.clear()
    began = time.monotonic()
    await sending.send(iter([body]), serve.port, stage.webhook_secret, connections=1)
    await until(lambda: stage.telegram_gate.messages, every=0.005)
    return stage.telegram_gate.messages[0].at - began
