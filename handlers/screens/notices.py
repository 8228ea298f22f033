"""What a member is told unasked: what happened, what it means, and what to do."""

from billing.rules.actions import Cause
from billing.rules.declines import DeclineClass
from billing.rules.notices import ASK_FOR_PAYMENT, NoticeKind
from billing.rules.policy import PolicyKind
from billing.rules.seats import Presence
from billing.rules.state import Recovery, Standing, State
from billing.views import NoticeView
from handlers.screens import own_bot
from handlers.screens.next_steps import card_page, next_steps, ways_in
from handlers.screens.screen import Screen, Voice
from handlers.screens.wording import about, facts_of, how_to_pay, still_billed
from locales import Words

_WITH_NEXT_STEPS = {
    NoticeKind.ASKED_TO_SUBSCRIBE,
    NoticeKind.NOT_CLEARED,
    NoticeKind.RENEWING,
    NoticeKind.RENEWING_SOON,
    NoticeKind.TIME_REFUSED,
    NoticeKind.CANCELLED,
    NoticeKind.ENDING_SOON,
    NoticeKind.TRIAL_ENDING,
}


def notice(voice: Voice, view: NoticeView) -> Screen:
    news = _news(voice, view)
    return Screen(*news.paragraphs, still_billed(voice.words, view.membership), rows=news.buttons.inline_keyboard)


def _news(voice: Voice, view: NoticeView) -> Screen:
    words, membership, state = voice.words, view.membership, view.membership.state
    news = about(words, f"notice.{view.kind}", membership, that_card=view.card)
    inside = [seat.chat for seat in membership.seats if seat.presence is Presence.INSIDE]
    already_in = words("notice.inside", chats=inside) if inside else ""
    match view.kind:
        case NoticeKind.WELCOME | NoticeKind.MOVED_IN:
            return Screen(
                news,
                words.show(membership.presentation.welcome),
                already_in,
                rows=next_steps(voice, membership)[:2] if state.imported else [],
            )
        case NoticeKind.CLEARING if state.standing is Standing.CLEARING:
            return Screen(news, words("next.on_trust"))
        case NoticeKind.CLEARING:
            return Screen(news, words("next.stay" if state.standing.entitles else "next.wait"))
        case NoticeKind.INVITE:
            rows = ways_in(voice, membership)
            return Screen(news, rows=rows) if rows else Screen(already_in or words("status.no_link"))
        case NoticeKind.NEW_BOT:
            return Screen(news, rows=[own_bot.open_bot(voice, "status")])
        case NoticeKind.CARD_CHANGED if view.others_on_card:
            rows = [
                [voice.page(card_page(voice, other), "button.change_card_for", offer=other.offer_name)]
                for other in view.others_on_card
            ]
            return Screen(news, words("notice.on_old_card", card=view.card), rows=rows)
        case NoticeKind.LAST_WARNING if barred := [seat.chat for seat in membership.seats if seat.barred]:
            why = about(words, "status.barred", membership, chats=barred)
            return Screen(words("notice.ends", **facts_of(membership)), why)
        case kind if kind in ASK_FOR_PAYMENT and state.recovery:
            advice = _what_next(words, state.recovery, state)
            return Screen(news, advice, how_to_pay(words, membership), rows=next_steps(voice, membership))
        case NoticeKind.PAYMENT_DUE | NoticeKind.ENDED | NoticeKind.CARD_EXPIRING:
            return Screen(news, how_to_pay(words, membership), rows=next_steps(voice, membership))
        case kind:
            return Screen(news, rows=next_steps(voice, membership) if kind in _WITH_NEXT_STEPS else [])


def _what_next(words: Words, recovery: Recovery, state: State) -> str:
    retry = recovery.retry
    at = min(filter(None, [retry.at if retry else None, recovery.collector_retry_at]), default=None)
    if retry and retry.cause is Cause.BACKUP:
        return words("next.backup", at=retry.at)
    if at and state.standing is Standing.LAPSED:
        return words("next.keep_trying", until=recovery.collection_ends_at)
    if at and recovery.policy.kind is PolicyKind.STRIPE:
        return words("next.while_retrying", at=at)
    if at:
        return words("next.too_late" if state.access_until and at > state.access_until else "next.retry", at=at)
    if recovery.decline is DeclineClass.AUTHENTICATION:
        return words("next.authenticate")
    return words("next.another_card") if recovery.decline.is_final else ""
