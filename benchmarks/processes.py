"""The servers under test, each a process of its own and watched through /proc."""

import asyncio
import os
import re
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.figures import Spoiled

DOORKEEP = str(Path(sys.executable).with_name("doorkeep"))
PATIENCE_SECONDS = 300
_CHECKOUT = {"PYTHONPATH": str(Path(__file__).parent.parent)}


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    @property
    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    @property
    def peak_mb(self) -> float:
        (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return int(kilobytes) * 1024 / 1e6

    async def falls_quiet(self) -> None:
        async with asyncio.timeout(PATIENCE_SECONDS):
            before = -1.0
            while self.cpu_seconds - before > 0.015:
                before = self.cpu_seconds
                await asyncio.sleep(0.5)


@asynccontextmanager
async def launched(command: Sequence[str], folder: Path, port: int, env: Mapping[str, str]) -> AsyncIterator[Server]:
    """It is ready once it prints that it is serving."""
    log = folder / "log"
    with log.open("w") as output:
        process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, env={**_CHECKOUT, **env, "PORT": str(port)}, stdout=output, stderr=output
        )
    try:
        await until(lambda: "serving" in log.read_text() or process.returncode is not None)
        if process.returncode is None:
            yield Server(process.pid, port)
        if process.returncode is not None or "Traceback" in log.read_text():
            raise Spoiled(f"`{' '.join(command)}` failed:\n{log.read_text()[-3000:]}")
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def run(command: Sequence[str], env: Mapping[str, str], folder: Path) -> tuple[bytes, float]:
    """Gives what it printed, and its peak memory in MB."""
    process = await asyncio.create_subprocess_exec(
        *command, cwd=folder, env={**_CHECKOUT, **env}, stdout=asyncio.subprocess.PIPE
    )
    peak_mb, ending = 0.0, asyncio.create_task(process.communicate())
    while process.returncode is None:
        with suppress(OSError, ValueError):  # It has just ended.
            peak_mb = Server(process.pid, port=0).peak_mb
        await asyncio.sleep(0.05)
    output, _ = await ending
    if process.returncode:
        raise Spoiled(f"`{' '.join(command)}` failed.")
    return output, peak_mb


async def until(condition: Callable[[], object], *, every: float = 0.05) -> None:
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not condition():  # noqa: ASYNC110 (another process cannot set an event)
            await asyncio.sleep(every)
