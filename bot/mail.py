"""Billing's `Mailer`: a notice that Telegram would not deliver, or a claim code, in plain text, by SMTP."""

from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr

import aiosmtplib
import structlog
from markupsafe import Markup
from yarl import URL

from billing.adopting import codes
from billing.links import Links
from billing.ports import TryLater
from billing.views import NoticeView
from handlers.screens.notices import notice as notice_screen
from handlers.screens.screen import Voice
from locales import Words

TIMEOUT_SECONDS = 15
log = structlog.get_logger()


class SmtpMailer:
    def __init__(self, url: str, links: Links, name: str) -> None:
        self._server = URL(url)
        self._sender = self._server.query.get("from") or self._server.user or ""
        self._name = " ".join(name.split())
        self._links = links

    async def send_notice(self, notice: NoticeView, to: str, repair_link: str | None) -> bool:
        words = Words(notice.membership.member.language)
        screen = notice_screen(Voice(words, self._links), notice)
        paragraphs = [
            "\n".join(Markup(line).striptags() for line in screen.text.splitlines()),
            *(f"{button.text}: {button.url}" for row in screen.buttons.inline_keyboard for button in row if button.url),
            words.plain("email.pay", link=repair_link) if repair_link else "",
            words.plain("email.why", link=self._links.bot(start="status")),
        ]
        subject = "email.subject.unpaid" if repair_link else "email.subject"
        return await self._send(
            self._letter(to, words.plain(subject, offer=notice.membership.offer_name), paragraphs, words)
        )

    async def send_code(self, code: str, offer_name: str, to: str, language: str) -> bool:
        words = Words(language)
        paragraphs = [
            words.plain("email.code", offer=offer_name, code=code),
            words.plain("email.code.where", bot=self._links.bot_username, minutes=codes.LIFETIME.seconds // 60),
            words.plain("email.code.warning"),
        ]
        return await self._send(
            self._letter(to, words.plain("email.subject.code", offer=offer_name), paragraphs, words)
        )

    async def _send(self, letter: EmailMessage) -> bool:
        server, secure = self._server, self._server.scheme == "smtps"
        try:
            await aiosmtplib.send(
                letter,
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

    def _letter(self, to: str, subject: str, paragraphs: list[str], words: Words) -> EmailMessage:
        letter = EmailMessage()
        usual_name, address = parseaddr(self._sender)
        letter["From"] = Address(self._name or usual_name, *address.rpartition("@")[::2])
        letter["To"], letter["Subject"] = to, subject
        letter["Date"], letter["Message-ID"] = formatdate(), make_msgid(domain=address.rpartition("@")[2])
        letter.set_content("\n\n".join(filter(None, paragraphs)))
        letter["Content-Language"] = words.language
        return letter
