"""A mail server on loopback, and what it has delivered."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from datetime import datetime
from email import message_from_bytes
from email.headerregistry import Address
from email.policy import default

from aiosmtpd.smtp import SMTP, Envelope

from sandbox.clock import MovableClock
from sandbox.loopback import reserve


@dataclass(frozen=True)
class Email:
    at: datetime
    sender: Address
    to: str
    subject: str
    text: str
    language: str

    @property
    def links(self) -> list[str]:
        return re.findall(r"https?://\S+", self.text)

    def link(self, part: str) -> str:
        """The first whose address has this in it."""
        return next(link for link in self.links if part in link)


class MailServer:
    def __init__(self, clock: MovableClock) -> None:
        self.emails: list[Email] = []
        self.down = False
        """While it is, senders are told to try later."""
        self.turned_away = 0
        self.unknown: set[str] = set()
        """The addresses that it refuses for good."""
        self.listeners: list[Callable[[Email], None]] = []
        self._clock = clock

    def to(self, address: str) -> list[Email]:
        return [email for email in self.emails if email.to.lower() == address.lower()]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[str]:
        """Gives its SMTP_URL."""
        port = reserve()
        with closing(await asyncio.get_running_loop().create_server(lambda: SMTP(self, hostname="mail"), sock=port)):
            yield f"smtp://127.0.0.1:{port.getsockname()[1]}?from=bot@example.com"

    async def handle_RCPT(self, _server: SMTP, _session: object, envelope: Envelope, address: str, _: object) -> str:
        if address.lower() in self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server: SMTP, _session: object, envelope: Envelope) -> str:
        if self.down:
            self.turned_away += 1
            return "451 Try later"
        sent = message_from_bytes(envelope.original_content or b"", policy=default)
        (sender,), text = sent["From"].addresses, sent.get_content().replace("\r\n", "\n")
        subject, language = str(sent["Subject"]), str(sent["Content-Language"])
        for to in envelope.rcpt_tos:
            self.emails.append(Email(self._clock.now(), sender, to, subject, text, language))
            for listener in self.listeners:
                listener(self.emails[-1])
        return "250 OK"
