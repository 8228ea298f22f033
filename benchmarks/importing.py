"""How long a list of 100,000 members takes to check, and to import beside `serve`."""

import asyncio
import json
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks import members
from benchmarks.figures import Figure, Key, Sizes, Spoiled
from benchmarks.processes import DOORKEEP, run
from benchmarks.stage import Stage

ROWS = 100_000
FIRST_ID = 7_500_000_000
APART = timedelta(minutes=5)


async def measure(_: Sizes) -> list[Figure]:
    async with Stage.set_up(interval="Monthly") as stage:
        file = _write(stage.folder / "list.csv")
        checked, check_seconds, check_mb = await _timed(stage, file, "--check")
        async with stage.serve():
            importing = asyncio.create_task(_timed(stage, file, "--yes"))
            slowest = await _slowest_answer(stage, importing)
        imported, import_seconds, import_mb = await importing
        repeated, repeat_seconds, repeat_mb = await _timed(stage, file, "--yes")
        stored = members.count(stage.database, "membership") - 1
    counts = len(checked["rows"]), imported["counts"]["new"], stored, repeated["counts"]["unchanged"]
    if set(counts) != {ROWS}:
        raise Spoiled(f"The rows checked, imported, stored and found unchanged the second time were {counts}.")
    details = {
        "peak_mb": max(import_mb, repeat_mb),
        "slowest_answer_seconds": slowest,
        "repeat_seconds": repeat_seconds,
    }
    return [
        Figure(Key.CHECK_SECONDS, check_seconds, {"peak_mb": check_mb}),
        Figure(Key.IMPORT_SECONDS, import_seconds, details),
    ]


def _write(path: Path) -> Path:
    """As a Spanish Excel saves it. Every date has a time of its own, so none is read just once for many rows."""
    first = datetime.now(UTC) + timedelta(days=10)
    rows = (
        f"{FIRST_ID + row};{first + row * APART:%d/%m/%Y %H:%M};José Núñez {row};j{row}@example.com;Mensual"
        for row in range(ROWS)
    )
    path.write_text("\n".join(["Telegram ID;Paid until;Name;Email;Plan", *rows]), encoding="cp1252", newline="\r\n")
    return path


async def _timed(stage: Stage, file: Path, flag: str) -> tuple[Any, float, float]:
    began, command = time.monotonic(), [DOORKEEP, "import", str(file), flag, "--json"]
    output, peak_mb = await run(command, stage.environment(stage.database), stage.folder)
    seconds = time.monotonic() - began
    return json.loads(output), seconds, peak_mb


async def _slowest_answer(stage: Stage, importing: asyncio.Task[Any]) -> float:
    """Of those to a member who keeps asking for their status meanwhile."""
    slowest = 0.0
    while not importing.done():
        slowest = max(slowest, await stage.seconds_to_answer(stage.first_member, "/status", "Chess Lab"))
        await asyncio.sleep(1)
    return slowest
