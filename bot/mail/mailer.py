"""Billing's `Mailer`, by SMTP."""

from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr

import aiosmtplib
import structlog
from yarl import URL

from billing.links import Links
from billing.ports import TryLater
from billing.storefront.values import Enclosures
from billing.views import MembershipView, NoticeView
from bot.mail import letters

TIMEOUT_SECONDS = 15
log = structlog.get_logger()


class SmtpMailer:
    def __init__(self, url: str, links: Links, name: str) -> None:
        self._server = URL(url)
        self._sender = self._server.query.get("from") or self._server.user or ""
        self._name = " ".join(name.split())
        self._links = links

    async def send_notice(self, notice: NoticeView, to: str, links: Enclosures, *, undelivered: bool) -> bool:
        return await self._send(self._addressed(letters.of_notice(self._links, notice, links, undelivered), to))

    async def send_links(self, membership: MembershipView, to: str, links: Enclosures) -> bool:
        return await self._send(self._addressed(letters.of_links(membership, links), to))

    async def send_code(self, code: str, offer_name: str, to: str, language: str) -> bool:
        return await self._send(self._addressed(letters.of_code(self._links, code, offer_name, language), to))

    def calls_for_a_card(self, notice: NoticeView) -> bool:
        return any(
            button.web_app for row in letters.screen_of(self._links, notice).buttons.inline_keyboard for button in row
        )

    async def _send(self, email: EmailMessage) -> bool:
        server, secure = self._server, self._server.scheme == "smtps"
        try:
            await aiosmtplib.send(
                email,
                hostname=server.host,
                port=server.port or (465 if secure else 587),
                username=server.user,
                password=server.password,
                use_tls=secure,
                start_tls=True if server.password and not secure else None,  # A password never travels in the clear.
                timeout=TIMEOUT_SECONDS,
            )
        except aiosmtplib.SMTPRecipientsRefused as refused:
            if refused.recipients[0].code < 500:
                raise TryLater("The mail server asked us to wait") from None
            log.info("the mail server refused an address", code=refused.recipients[0].code)
            return False
        except (aiosmtplib.SMTPException, OSError) as error:
            raise TryLater(f"The mail server in SMTP_URL did not take an email ({type(error).__name__})") from None
        return True

    def _addressed(self, letter: letters.Letter, to: str) -> EmailMessage:
        email = EmailMessage()
        usual_name, address = parseaddr(self._sender)
        email["From"] = Address(self._name or usual_name, *address.rpartition("@")[::2])
        email["To"], email["Subject"] = to, letter.subject
        email["Date"], email["Message-ID"] = formatdate(), make_msgid(domain=address.rpartition("@")[2])
        email.set_content("\n\n".join(filter(None, letter.paragraphs)))
        email["Content-Language"] = letter.language
        return email
