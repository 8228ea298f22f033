"""How long `doorkeep --help` takes."""

import asyncio
import time
from statistics import median

from benchmarks.figures import Figure, Key, Sizes, Spoiled
from benchmarks.processes import DOORKEEP

RUNS = 7


async def measure(_: Sizes) -> list[Figure]:
    seconds = [await _help() for _ in range(RUNS)]
    return [Figure(Key.HELP_SECONDS, median(seconds), {"slowest": max(seconds)})]


async def _help() -> float:
    began = time.monotonic()
    process = await asyncio.create_subprocess_exec(DOORKEEP, "--help", stdout=asyncio.subprocess.DEVNULL)
    if await process.wait():
        raise Spoiled("`doorkeep --help` failed.")
    return time.monotonic() - began
