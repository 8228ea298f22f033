"""Posting signed webhooks over bare sockets. An HTTP client would cost more than the handlers that it measures."""

import asyncio
import hmac
import re
import time
from collections.abc import Iterator

from benchmarks.figures import Spoiled
from bot.serving.webhooks import STRIPE_WEBHOOK

CONNECTIONS = 32
_LENGTH = re.compile(rb"Content-Length: (\d+)")


async def send(bodies: Iterator[bytes], port: int, secret: str, *, connections: int = CONNECTIONS) -> int:
    """Each connection waits for one answer before it sends the next. Gives how many were acknowledged."""
    return sum(await asyncio.gather(*(_send_in_turn(bodies, port, secret) for _ in range(connections))))


async def _send_in_turn(bodies: Iterator[bytes], port: int, secret: str) -> int:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    acknowledged = 0
    try:
        for body in bodies:
            writer.write(_request(body, secret))
            head = await reader.readuntil(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 200"):
                raise Spoiled(f"A webhook was answered with {head.splitlines()[0].decode()}.")
            await reader.readexactly(int(_LENGTH.findall(head)[0]))
            acknowledged += 1
    finally:
        writer.close()
    return acknowledged


def _request(body: bytes, secret: str) -> bytes:
    now = int(time.time())
    signature = hmac.digest(secret.encode(), b"%d.%b" % (now, body), "sha256").hex()
    head = (
        f"POST {STRIPE_WEBHOOK} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
        f"Stripe-Signature: t={now},v1={signature}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body
