"""Billing's `Mailer`: notices, links and claim codes, in plain text, by SMTP."""

from collections.abc import Iterator
from dataclasses import replace
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr

import aiosmtplib
import structlog
from markupsafe import Markup
from yarl import URL

from billing.adopting import codes
from billing.links import Links, Purpose
from billing.ports import TryLater
from billing.rules.notices import NoticeKind
from billing.storefront.values import Enclosures
from billing.views import MembershipView, NoticeView, Ways
from handlers.screens.notices import notice as notice_screen
from handlers.screens.screen import Screen, Voice
from handlers.screens.wording import about
from locales import Words

TIMEOUT_SECONDS = 15
_ABOUT_CLAIMING = NoticeKind.WELCOME, NoticeKind.UNCLAIMED, NoticeKind.NEW_BOT
log = structlog.get_logger()


class SmtpMailer:
    def __init__(self, url: str, links: Links, name: str) -> None:
        self._server = URL(url)
        self._sender = self._server.query.get("from") or self._server.user or ""
        self._name = " ".join(name.split())
        self._links = links

    async def send_notice(self, notice: NoticeView, to: str, links: Enclosures, *, undelivered: bool) -> bool:
        membership, words = notice.membership, Words(notice.membership.member.language)
        if links.claim and notice.kind in _ABOUT_CLAIMING:
            subject = "email.subject.unclaimed" if notice.kind is NoticeKind.UNCLAIMED else "email.subject.bought"
            news = [_plain(about(words, "notice.unclaimed", membership))]
        elif notice.kind is NoticeKind.REFUNDED and membership.state.unclaimed and not links.claim:
            subject, news = "email.subject", [words.plain("email.never_claimed", offer=membership.offer_name)]
        else:
            screen = self._screen(notice)
            subject = "email.subject.unpaid" if links.repair else "email.subject"
            buttons = (button for row in screen.buttons.inline_keyboard for button in row)
            news = [_plain(screen.text), *(f"{button.text}: {button.url}" for button in buttons if button.url)]
        why = words.plain("email.why", link=self._links.bot(start="status")) if undelivered else ""
        paragraphs = [*news, *_enclosed(words, membership, links), why]
        return await self._send(self._letter(to, words.plain(subject, offer=membership.offer_name), paragraphs, words))

    def calls_for_a_card(self, notice: NoticeView) -> bool:
        return any(button.web_app for row in self._screen(notice).buttons.inline_keyboard for button in row)

    async def send_links(self, membership: MembershipView, to: str, links: Enclosures) -> bool:
        words, offer = Words(membership.member.language), membership.offer_name
        paragraphs = [words.plain("email.asked", offer=offer), *_enclosed(words, membership, links)]
        return await self._send(self._letter(to, words.plain("email.subject", offer=offer), paragraphs, words))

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

    def _screen(self, notice: NoticeView) -> Screen:
        """As it is where the bot takes cards, since an email is not bound by Telegram's terms."""
        membership, *others = (replace(each, ways=Ways.CARDS) for each in (notice.membership, *notice.others_on_card))
        voice = Voice(Words(membership.member.language), self._links)
        return notice_screen(voice, replace(notice, membership=membership, others_on_card=tuple(others)))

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


def _enclosed(words: Words, membership: MembershipView, links: Enclosures) -> Iterator[str]:
    if links.claim:
        yield words.plain("email.claim", link=links.claim)
        yield words.plain("page.claim.held") if membership.state.renewal_held else ""
    if links.repair:
        yield words.plain("email.pay", link=links.repair)
    if links.account:
        yield words.plain("email.account", link=links.account, span=Purpose.ACCOUNT.lifetime)
    for offer, link in links.other_accounts.items():
        yield words.plain("email.other_account", offer=offer, link=link)
    if membership.presentation.support and not membership.member.on_telegram:
        yield words.plain("shop.support", contact=membership.presentation.support)


def _plain(markup: str) -> str:
    return "\n".join(Markup(line).striptags() for line in markup.splitlines())
