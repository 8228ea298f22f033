"""Durable webhooks a second, against the usual handler and against one that stores nothing."""

import itertools
import json
import secrets
import time
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from benchmarks import members, sending
from benchmarks.figures import Figure, Key, Sizes, Spoiled
from benchmarks.processes import Server
from benchmarks.stage import Event, Serve, Stage

MEMBERS = 100
ROUND_SECONDS = 2
WARM_UP_SECONDS = 0.3


class Round(NamedTuple):
    acknowledged: int
    per_second: float
    cpu_us_each: float
    senders_cpu_share: float


async def measure(sizes: Sizes) -> list[Figure]:
    async with Stage.set_up() as stage:
        known = await stage.enrol(MEMBERS)
        members.store(stage.database, MEMBERS, known)
        events = stage.renew(known)
        async with stage.serve() as serve, stage.baseline("naive") as naive, stage.baseline("bare") as bare:
            stage.close_gates()
            servers = {"naive": naive, "bare": bare, "doorkeep": serve}
            rounds: dict[str, list[Round]] = {name: [] for name in servers}
            for seconds in [WARM_UP_SECONDS, *[ROUND_SECONDS] * sizes.intake_rounds]:
                stored = members.count(serve.database, "inboxitem")
                for name, server in servers.items():
                    rounds[name].append(await _round(server, fresh_copies(events, seconds), stage.webhook_secret))
                await _check_stored(serve, stored + rounds["doorkeep"][-1].acknowledged)
    ours = rounds["doorkeep"][1:]
    return [
        _against(Key.INTAKE_VS_NAIVE, ours, rounds["naive"][1:]),
        _against(Key.INTAKE_VS_BARE, ours, rounds["bare"][1:]),
    ]


def fresh_copies(events: Sequence[Event], seconds: float) -> Iterator[bytes]:
    """These events over and over for this long, each time with a new id."""
    tails = [json.dumps({name: part for name, part in event.items() if name != "id"})[1:].encode() for event in events]
    end = time.monotonic() + seconds
    in_time = itertools.takewhile(lambda _: time.monotonic() < end, itertools.cycle(tails))
    return (b'{"id": "evt_%b", %b' % (secrets.token_hex(12).encode(), tail) for tail in in_time)


async def _round(server: Server, bodies: Iterator[bytes], secret: str) -> Round:
    began, its_cpu, our_cpu = time.monotonic(), server.cpu_seconds, time.process_time()
    count = await sending.send(bodies, server.port, secret)
    took = time.monotonic() - began
    return Round(
        count, count / took, (server.cpu_seconds - its_cpu) / count * 1e6, (time.process_time() - our_cpu) / took
    )


async def _check_stored(serve: Serve, expected: int) -> None:
    if (stored := members.count(serve.database, "inboxitem")) != expected:
        raise Spoiled(f"The inbox has {stored} rows, and should have {expected}.")
    await serve.finishes()


def _against(key: Key, ours: list[Round], theirs: list[Round]) -> Figure:
    ratios = [our.per_second / their.per_second for our, their in zip(ours, theirs, strict=True)]
    details = {"lowest": min(ratios), "highest": max(ratios)}
    for name, rounds in (("doorkeep", ours), ("baseline", theirs)):
        details[f"{name}_per_second"] = median(each.per_second for each in rounds)
        details[f"{name}_cpu_us_each"] = median(each.cpu_us_each for each in rounds)
    details["senders_cpu_share"] = max(each.senders_cpu_share for each in [*ours, *theirs])
    return Figure(key, median(ratios), details)
