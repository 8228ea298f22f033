"""What a member is told unasked: what happened, what it means, and what to do."""

from billing.rules.declines import DeclineClass
from billing.rules.notices import ASK_FOR_PAYMENT, NoticeKind
from billing.rules.seats import Presence
from billing.rules.state import Recovery
from billing.views import NoticeView
from handlers.screens.memberships import card_page, facts_of, next_steps, ways_in
from handlers.screens.screen import Screen, Voice
from locales import Words


def notice(voice: Voice, view: NoticeView) -> Screen:
    words, membership = voice.words, view.membership
    news = words(f"notice.{view.kind}", **facts_of(membership))
    inside = [seat.chat for seat in membership.seats if seat.presence is Presence.INSIDE]
    already_in = words("notice.inside", chats=inside) if inside else ""
    match view.kind:
        case NoticeKind.WELCOME:
            return Screen(news, already_in)
        case NoticeKind.INVITE:
            rows = ways_in(voice, membership)
            return Screen(news, rows=rows) if rows else Screen(already_in or words("status.no_link"))
        case NoticeKind.CARD_CHANGED if view.on_old_card:
            rows = [
                [voice.page(card_page(voice, other), "button.change_card_for", offer=other.offer_name)]
                for other in view.on_old_card
            ]
            return Screen(news, words("notice.on_old_card", card=view.old_card), rows=rows)
        case NoticeKind.CANCELLED | NoticeKind.ENDING_SOON | NoticeKind.ENDED:
            return Screen(news, rows=next_steps(voice, membership))
        case kind if kind in ASK_FOR_PAYMENT and membership.state.recovery:
            return Screen(news, _what_next(words, membership.state.recovery), rows=next_steps(voice, membership))
        case _:
            return Screen(news)


def _what_next(words: Words, recovery: Recovery) -> str:
    if recovery.next_retry_at:
        return words("next.retry", at=recovery.next_retry_at)
    if recovery.decline is DeclineClass.AUTHENTICATION:
        return words("next.authenticate")
    return words("next.another_card") if recovery.decline in (DeclineClass.EXPIRED, DeclineClass.HARD) else ""
