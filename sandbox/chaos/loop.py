"""An event loop that never waits: when every task is asleep, the clock moves on to the first that will wake."""

import asyncio
import selectors
import socket
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from sandbox.chaos.network import Network, ProtocolFactory
from sandbox.clock import MovableClock


class Deadlock(Exception):
    pass


class SimulatedLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.network = Network()
        self.clock = MovableClock()
        self._seconds = 0.0
        self._dialled: dict[socket.socket, int] = {}
        super().__init__(_Sleepless(self._skip))

    def time(self) -> float:
        return self._seconds

    def run_in_executor(self, executor: Any, func: Callable[..., Any], *args: Any) -> Any:  # type: ignore[override]
        return self.create_task(_call(func, *args))

    async def create_server(self, factory: ProtocolFactory, *, sock: socket.socket, **_: Any) -> Any:  # type: ignore[override]
        return self.network.listen(sock, factory)

    async def sock_connect(self, sock: socket.socket, address: Any) -> None:
        self._dialled[sock] = address[1]

    async def create_connection(self, factory: ProtocolFactory, *, port: int = 0, sock: Any = None, **_: Any) -> Any:  # type: ignore[override]
        if sock:
            sock.close()
        end = self.network.connect(port or self._dialled.pop(sock), factory)
        return end, end.protocol

    def _skip(self, seconds: float) -> None:
        self._seconds += seconds
        self.clock.move_to(self.clock.now() + timedelta(seconds=seconds))


class _Sleepless(selectors.SelectSelector):
    def __init__(self, skip: Callable[[float], None]) -> None:
        super().__init__()
        self._skip = skip

    def select(self, timeout: float | None = None) -> list[Any]:
        if timeout is None:
            raise Deadlock("Every task is waiting for another")
        if timeout:
            self._skip(timeout)
        return []


async def _call(function: Callable[..., Any], *args: Any) -> Any:
    return function(*args)
