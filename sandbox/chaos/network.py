"""Connections in memory. The real HTTP clients and servers speak over them, and the kernel decides nothing."""

from __future__ import annotations

import asyncio
import contextvars
import socket
from collections.abc import Callable
from typing import Any

ProtocolFactory = Callable[[], Any]


class Network:
    def __init__(self) -> None:
        self._listeners: dict[int, tuple[ProtocolFactory, contextvars.Context]] = {}
        self._ends: list[End] = []
        self._unplugged = False

    def listen(self, reserved: socket.socket, factory: ProtocolFactory) -> Listener:
        """The socket only keeps its port's number from being given out twice."""
        port = reserved.getsockname()[1]
        self._listeners[port] = factory, contextvars.copy_context()

        def close() -> None:
            del self._listeners[port]
            reserved.close()

        return Listener(close)

    def connect(self, port: int, factory: ProtocolFactory) -> End:
        if self._unplugged or port not in self._listeners:
            raise ConnectionRefusedError(f"Nothing answers on port {port}")
        accept, context = self._listeners[port]
        near, far = End(factory(), contextvars.copy_context()), End(context.run(accept), context.copy())
        near.peer, far.peer = far, near
        self._ends = [*(end for end in self._ends if not end.is_closing()), near, far]
        far.tell(far.protocol.connection_made, far)
        near.protocol.connection_made(near)
        return near

    def unplug(self) -> None:
        """What has been written still arrives, and nothing more."""
        self._unplugged = True
        for end in self._ends:
            end.close()

    def plug_in(self) -> None:
        self._unplugged = False


class End(asyncio.Transport):
    peer: End

    def __init__(self, protocol: Any, context: contextvars.Context) -> None:
        super().__init__({"peername": ("127.0.0.1", 0)})
        self.protocol = protocol
        self._context = context
        self._closed = False

    def tell(self, callback: Callable[[Any], object], news: object) -> None:
        asyncio.get_running_loop().call_soon(callback, news, context=self._context)

    def write(self, data: Any) -> None:
        if not self._closed:
            self.peer.tell(self.peer.protocol.data_received, bytes(data))

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.tell(self.protocol.connection_lost, None)
            self.peer.close()

    abort = close

    def is_closing(self) -> bool:
        return self._closed

    def pause_reading(self) -> None:
        """There is no buffer to fill."""

    resume_reading = pause_reading


class Listener:
    """As much of `asyncio.Server` as aiohttp and the mail server use."""

    sockets = ()

    def __init__(self, close: Callable[[], object]) -> None:
        self.close = close
