"""A member's timeline in plain words."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import get_args

from markupsafe import Markup

from billing.ports import Reason
from billing.roster.directory import Event
from billing.rules.actions import Action, Outcome
from billing.rules.ledger import FOREVER
from billing.views import MembershipView
from handlers.buttons.members import AboutMember, ShowTimeline, Topic
from handlers.screens.listing import short
from handlers.screens.screen import Screen, Voice
from locales import Words
from locales.catalogues import has

LATEST = 8
PAGE = 12

_CALLS_WORTH_TELLING = {
    *("Charge: done", "Charge: declined", "Charge: needs_authentication", "Charge: refused"),
    *("Refund: done", "Refund: refused", "Cancel: done", "Void: done"),
    *("UseCard: done", "MoveRenewal: done", "ChangePlan: done"),
}
_CALLS = {f"{action.__name__}: {outcome}" for action in get_args(Action) for outcome in Outcome}
NOISE = (_CALLS - _CALLS_WORTH_TELLING) | {"invited", "told: invite", "wanted: in", "presence: unknown"}
"""Plumbing, and lines that only repeat their neighbour."""
_NAMES = {
    "standing": "standing", "paid through": "paid_through", "recovered": "recovered", "dispute": "dispute",
    "trial granted": "trial_granted", "trial refused": "trial_refused", "found in Stripe": "found",
    "attempt by the collector": "collector", "tried to pay": "tried", "asked for time": "asked_time",
    "asked to cancel": "asked_cancel", "asked to keep": "asked_keep", "asked to change plan": "asked_plan",
    "given time": "given_time", "gift": "gift", "paid outside": "paid_outside", "taken back": "taken_back",
    "asked to refund": "asked_refund", "cut short": "cut_short", "barred": "barred", "bar lifted": "bar_lifted",
    "Charge": "charge", "Refund": "refund", "Cancel": "cancel", "Void": "void", "UseCard": "card",
    "MoveRenewal": "renewal", "ChangePlan": "plan", "told": "told", "not told": "not_told", "emailed": "emailed",
    "wanted": "wanted", "presence": "presence", "asked to join": "asked_join", "ban lifted": "ban_lifted",
    "removal_failed": "removal_failed", "admission_failed": "admission_failed", "link sent": "link_sent",
    "adopted": "adopted", "imported": "imported", "in Stars": "stars", "claimed": "claimed",
}  # fmt: skip
"""From what billing writes before the colon to its name in the catalogue."""
_DATED = "paid through", "given time", "gift", "paid outside", "imported"
_ABOUT_A_NOTICE = "told", "not told", "emailed"
_REFUSED = "not told", "removal_failed", "admission_failed"
_PLAINLY_THEIRS = "asked to join", "asked for time", "tried to pay"
_REASONS = {
    "standing: grace": ("decline_class.", "ending."),
    "standing: lapsed": ("decline_class.", "ending."),
    "standing: ended": ("ending.",),
    "attempt by the collector": ("decline_class.",),
    "recovered": ("cause.",),
    "Charge": ("because.trigger.",),
    "taken back": ("because.undone.",),
    "wanted: unmanaged": ("because.unmanaged.",),
}
"""Where the words for a line's reason are. The other lines say all that matters without one."""


def page(voice: Voice, membership: MembershipView, events: Sequence[Event], skip: int) -> Screen:
    """Takes one event more than it shows, if there is one."""
    earlier = voice.press(ShowTimeline(id=membership.id, skip=skip + PAGE), "button.earlier")
    later = voice.press(ShowTimeline(id=membership.id, skip=max(skip - PAGE, 0)), "button.later")
    return Screen(
        voice.words("timeline.title", person=membership.member, offer=membership.offer_name),
        lines(voice.words, membership, events[:PAGE]),
        rows=[
            ([earlier] if events[PAGE:] else []) + ([later] if skip else []),
            [voice.press(AboutMember(topic=Topic.CARD, id=membership.id), "button.back_to_card")],
        ],
    )


def lines(words: Words, membership: MembershipView, newest_first: Sequence[Event]) -> str:
    """In the order that things happened, under the minute in which they did."""
    told = []
    for minute, events in groupby(reversed(newest_first), lambda event: event.at.replace(second=0, microsecond=0)):
        told.append(words("timeline.moment", at=minute))
        told += [
            words("timeline.line", text=tell(words, each, membership.member.telegram_id)) for each in _news(events)
        ]
    return "\n".join(told)


def tell(words: Words, event: Event, member_id: int) -> Markup:
    """A line that this release has no words for is shown as it was written."""
    sentences = _what(words, event) or event.what, _why(words, event), _who(words, event, member_id)
    return Markup(" ").join(filter(None, sentences))


def _news(events: Iterable[Event]) -> Iterator[Event]:
    """A gift or an outside payment has just said until when."""
    said = set()
    for event in events:
        if event.what != "paid through" or event.why not in said:
            yield event
        if event.what in ("gift", "paid outside", "imported"):
            said.add(event.why)


def _what(words: Words, event: Event) -> str:
    head, _, tail = event.what.partition(": ")
    name = _NAMES.get(head)
    if head in _ABOUT_A_NOTICE:
        return words(f"timeline.{name}", notice=_known(words, f"notice_kind.{tail}") or tail)
    until = datetime.fromisoformat(event.why) if head in _DATED and event.why else None
    if head in _DATED:
        tail = {FOREVER: "endless", None: "nothing"}.get(until, "")
    key = f"timeline.{name}.{tail}" if tail else f"timeline.{name}"
    return _known(words, key, until=until, chat=short(event.chat.title) if event.chat else "")


def _who(words: Words, event: Event, member_id: int) -> str:
    if event.by is None or event.what in _PLAINLY_THEIRS:
        return ""
    return words(
        "timeline.by_member" if event.by.telegram_id == member_id else "timeline.by", name=short(event.by.name)
    )


def _why(words: Words, event: Event) -> str:
    head = event.what.partition(": ")[0]
    if head in _REFUSED and event.why:
        return words("timeline.refused", reason=Reason(event.why))
    keys = (family + event.why for family in _REASONS.get(event.what) or _REASONS.get(head, ()))
    return next((words.sentence(key) for key in keys if has(key)), "")


def _known(words: Words, key: str, **values: object) -> str:
    return words(key, **values) if has(key) else ""
