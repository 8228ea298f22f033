"""The gap in each chat's count, and the questions and answers about one stranger."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from billing.door.census import Census, Known
from billing.door.strangers import Asked, Evicted, Stranger
from billing.ports import Refused
from billing.selling.offer_views import OfferView
from billing.views import ChatView
from handlers.buttons.alerts import AboutAlert, ListAlerts, Remedy
from handlers.buttons.members import ShowMember
from handlers.buttons.strangers import AskStranger, LeaveStranger, RemoveStranger
from handlers.screens.listing import in_pairs, offer_rows
from handlers.screens.screen import Row, Screen, Voice
from locales import Words

DAYS_OFFERED = 3, 7, 14, 30


def counts(voice: Voice, chats: Mapping[ChatView, Census | Refused]) -> Screen:
    words = voice.words
    if not chats:
        return Screen(words("strangers.no_chats"))
    any_seen = any(isinstance(each, Census) and Known.STRANGERS in each.known for each in chats.values())
    return Screen(
        words("strangers.title"),
        *("\n".join(_count(words, chat, census)) for chat, census in chats.items()),
        words("strangers.advice"),
        rows=[[voice.press(ListAlerts(), "button.see_alerts")] if any_seen else []],
    )


def choices(voice: Voice, alert_id: int) -> list[Row]:
    return [
        [voice.press(AskStranger(alert_id=alert_id), "button.ask_to_subscribe")],
        [
            voice.press(AboutAlert(remedy=Remedy.LET_STAY, id=alert_id), "button.let_stay"),
            voice.press(RemoveStranger(alert_id=alert_id), "button.remove_stranger"),
        ],
    ]


def which_offer(voice: Voice, stranger: Stranger) -> Screen:
    rows = offer_rows(voice, stranger.on_sale, lambda code: AskStranger(alert_id=stranger.alert_id, code=code))
    return Screen(voice.words("stranger.which_offer", person=stranger.person), rows=[*rows, _not_now(voice)])


def by_when(voice: Voice, stranger: Stranger, offer: OfferView) -> Screen:
    words, others = voice.words, [chat for chat in offer.chats if chat.id != stranger.chat.id]
    spans = [
        voice.press(
            AskStranger(alert_id=stranger.alert_id, code=offer.code, days=days), "button.within", span=timedelta(days)
        )
        for days in DAYS_OFFERED
    ]
    return Screen(
        words("stranger.by_when", person=stranger.person, offer=offer.name),
        words("stranger.other_chats", chats=others) if others else "",
        words("stranger.moving_in") if stranger.moving_in else "",
        rows=[*in_pairs(spans), _not_now(voice)],
    )


def asked(voice: Voice, outcome: Asked, day: date) -> Screen:
    words, membership = voice.words, outcome.membership
    link = voice.links.bot(start=membership.offer_code)
    if outcome.refusal:
        delivery = words("stranger.not_told", reason=outcome.refusal)
    else:
        delivery = words("stranger.told" if outcome.arrived else "stranger.maybe_told")
    return Screen(
        words("stranger.asked", person=membership.member, offer=membership.offer_name, day=day),
        delivery,
        words("stranger.to_pass_on", offer=membership.offer_name, day=day, link=link),
        rows=[[voice.copy(link), voice.press(ShowMember(id=membership.id), "button.see_member")]],
    )


def confirm_removal(voice: Voice, stranger: Stranger) -> Screen:
    yes = voice.press(RemoveStranger(alert_id=stranger.alert_id, sure=True), "button.confirm_eviction")
    return Screen(
        voice.words("stranger.confirm_removal", person=stranger.person, chat=stranger.chat),
        voice.words("stranger.moving_in") if stranger.moving_in else "",
        rows=[[yes, *_not_now(voice)]],
    )


def removed(voice: Voice, outcome: Evicted) -> Screen:
    key = "stranger.removed" if outcome.is_out else "stranger.refused" if outcome.refusal else "stranger.not_yet_out"
    return Screen(voice.words(key, person=outcome.person, chat=outcome.chat, reason=outcome.refusal))


def _count(words: Words, chat: ChatView, census: Census | Refused) -> Iterator[str]:
    if isinstance(census, Refused):
        yield words("strangers.refused", chat=chat, reason=census.reason)
        return
    yield words("strangers.total", chat=chat, total=census.total)
    for kind, count in census.known.items():
        yield words("strangers.line", kind=kind, count=count)
    if census.gap:
        yield words("strangers.gap" if census.gap > 0 else "strangers.surplus", count=abs(census.gap))
    else:
        yield words("strangers.no_gap")
    if census.unread:
        yield words("strangers.unread", count=census.unread)


def _not_now(voice: Voice) -> Row:
    return [voice.press(LeaveStranger(), "button.undecided")]
