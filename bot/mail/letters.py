"""What each email says, in plain text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from markupsafe import Markup

from billing.adopting import codes
from billing.links import Links, Purpose
from billing.rules.notices import NoticeKind
from billing.storefront.values import Enclosures
from billing.views import MembershipView, NoticeView, Ways
from handlers.screens.notices import notice as notice_screen
from handlers.screens.screen import Screen, Voice
from handlers.screens.wording import about
from locales import Words

_ABOUT_CLAIMING = NoticeKind.WELCOME, NoticeKind.UNCLAIMED, NoticeKind.NEW_BOT


@dataclass(frozen=True)
class Letter:
    language: str
    subject: str
    paragraphs: list[str]


def of_notice(links: Links, notice: NoticeView, enclosed: Enclosures, undelivered: bool) -> Letter:
    membership, words = notice.membership, Words(notice.membership.member.language)
    if enclosed.claim and notice.kind in _ABOUT_CLAIMING:
        subject = "email.subject.unclaimed" if notice.kind is NoticeKind.UNCLAIMED else "email.subject.bought"
        news = [_plain(about(words, "notice.unclaimed", membership))]
    elif notice.kind is NoticeKind.REFUNDED and membership.state.unclaimed and not enclosed.claim:
        subject, news = "email.subject", [words.plain("email.never_claimed", offer=membership.offer_name)]
    else:
        screen = screen_of(links, notice)
        subject = "email.subject.unpaid" if enclosed.repair else "email.subject"
        buttons = (button for row in screen.buttons.inline_keyboard for button in row)
        news = [_plain(screen.text), *(f"{button.text}: {button.url}" for button in buttons if button.url)]
    why = words.plain("email.why", link=links.bot(start="status")) if undelivered else ""
    paragraphs = [*news, *_enclosed(words, membership, enclosed), why]
    return Letter(words.language, words.plain(subject, offer=membership.offer_name), paragraphs)


def of_links(membership: MembershipView, enclosed: Enclosures) -> Letter:
    words, offer = Words(membership.member.language), membership.offer_name
    paragraphs = [words.plain("email.asked", offer=offer), *_enclosed(words, membership, enclosed)]
    return Letter(words.language, words.plain("email.subject", offer=offer), paragraphs)


def of_code(links: Links, code: str, offer_name: str, language: str) -> Letter:
    words = Words(language)
    paragraphs = [
        words.plain("email.code", offer=offer_name, code=code),
        words.plain("email.code.where", bot=links.bot_username, minutes=codes.LIFETIME.seconds // 60),
        words.plain("email.code.warning"),
    ]
    return Letter(words.language, words.plain("email.subject.code", offer=offer_name), paragraphs)


def screen_of(links: Links, notice: NoticeView) -> Screen:
    """As it is where the bot takes cards, since an email is not bound by Telegram's terms."""
    membership, *others = (replace(each, ways=Ways.CARDS) for each in (notice.membership, *notice.others_on_card))
    voice = Voice(Words(membership.member.language), links)
    return notice_screen(voice, replace(notice, membership=membership, others_on_card=tuple(others)))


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
