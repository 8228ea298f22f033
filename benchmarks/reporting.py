"""How long a creator with 100,000 members waits for their figures and for a search, and what an export needs."""

import asyncio
import json
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from benchmarks import history, members
from benchmarks.figures import Figure, Key, Sizes, Spoiled
from benchmarks.processes import DOORKEEP, run
from benchmarks.stage import Stage
from billing.figures.values import Span

MEMBERS = 100_000
RUNS = 5
SEARCHES = {
    "one_match": (history.RARE_NAME.split()[1], history.RARE_NAME),
    "many_matches": ("ирина", "memberships match"),
    "no_match": ("Nobody", "No member matches"),
}
"""What is typed, and what the answer must say."""


async def measure(_: Sizes) -> list[Figure]:
    async with Stage.set_up(interval="Monthly") as stage:
        small = stage.copy_of_data("small")
        for database, count in ((small, MEMBERS // 10), (stage.database, MEMBERS)):
            members.store(database, round(count / history.WITH_ACCESS), known=[])
            history.add(database, stage.telegram.bot.id)
        stage.clock.move_to(datetime.now(UTC))
        async with stage.serve():
            stage.close_gates()
            return [await _stats(stage), await _search(stage), await _export(small, stage.database)]


async def _stats(stage: Stage) -> Figure:
    inside = members.count(stage.database, "membership WHERE standing <> 'ended'")
    seconds = [await _answer_seconds(stage, "/stats", f"Members: {inside:,} ") for _ in range(RUNS)]
    dashboard = {f"dashboard_{span}": await _dashboard_seconds(stage, span) for span in (Span.MONTH, Span.YEAR)}
    return Figure(Key.STATS_SECONDS, max(seconds), {"median": median(seconds), "members": inside, **dashboard})


async def _search(stage: Stage) -> Figure:
    slowest = {
        kind: max([await _answer_seconds(stage, f"/members {typed}", expected) for _ in range(RUNS)])
        for kind, (typed, expected) in SEARCHES.items()
    }
    return Figure(Key.SEARCH_SECONDS, max(slowest.values()), slowest)


async def _answer_seconds(stage: Stage, command: str, expected: str) -> float:
    seconds = await stage.seconds_to_answer(stage.creator, command, expected)
    await asyncio.sleep(0.1)
    return seconds


async def _dashboard_seconds(stage: Stage, span: Span) -> float:
    began, headers = time.monotonic(), {"Authorization": f"tma {stage.creator.user.init_data()}"}
    await stage.post(f"{stage.url}/app/dashboard/look", json={"span": span}, headers=headers)
    return time.monotonic() - began


async def _export(small: Path, large: Path) -> Figure:
    _, small_mb = await _exported(small)
    began = time.monotonic()
    rows, large_mb = await _exported(large)
    details = {"rows": rows, "seconds": time.monotonic() - began, "peak_mb": large_mb, "with_a_tenth_mb": small_mb}
    return Figure(Key.EXPORT_GROWTH_MB, large_mb - small_mb, details)


async def _exported(database: Path) -> tuple[int, float]:
    output, peak_mb = await run([DOORKEEP, "export", "--json"], {"DATA_DIR": str(database.parent)}, database.parent)
    rows = sum(file["rows"] for file in json.loads(output).values())
    if rows != sum(members.count(database, table) for table in ("membership", "payment")):
        raise Spoiled(f"The export has only {rows} rows.")
    return rows, peak_mb
