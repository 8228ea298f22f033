"""The questions that make an offer."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from enum import StrEnum, auto

from billing.rules.money import Interval, Term
from billing.selling.offer_views import OfferView
from billing.selling.offers import Draft
from billing.views import ChatView, PlanView
from handlers.buttons.offers import Choice, InDialog
from handlers.screens.screen import Row, Screen, Voice

COMMON_CURRENCIES = ("USD", "EUR", "GBP"), ("CAD", "AUD", "CHF")
COMMON_PASS_DAYS = 7, 30, 90, 365


class PaidOnce(StrEnum):
    PASS = auto()
    LIFETIME = auto()


def chats(voice: Voice, code: str, connected: Sequence[ChatView], ticked: Collection[int]) -> Screen:
    rows = [
        [
            voice.press(
                InDialog(choice=Choice.CHAT, code=code, value=str(chat.id)),
                "button.ticked" if chat.id in ticked else "button.unticked",
                chat=chat,
            )
        ]
        for chat in connected
    ]
    done = voice.press(InDialog(choice=Choice.CHATS_DONE, code=code), "button.done")
    return Screen(voice.words("dialog.chats"), rows=[*rows, [done]])


def currency(voice: Voice, code: str) -> Screen:
    rows = [[voice.option(_typing(code, each), each) for each in row] for row in COMMON_CURRENCIES]
    return Screen(voice.words("dialog.currency"), rows=rows)


def interval(voice: Voice, code: str) -> Screen:
    buttons = [voice.press(_typing(code, each), each) for each in (*Interval, *PaidOnce)]
    return Screen(voice.words("dialog.interval"), rows=[buttons[:2], buttons[2:4], buttons[4:]])


def days(voice: Voice, code: str) -> Screen:
    row = [voice.press(_typing(code, str(each)), "button.days", count=each) for each in COMMON_PASS_DAYS]
    return Screen(voice.words("dialog.days"), rows=[row])


def confirm(voice: Voice, draft: Draft, connected: Sequence[ChatView], before: OfferView | None) -> Screen:
    words, plans, displaced = voice.words, list(before.plans) if before else [], []
    if new := draft.plan:
        displaced = [plan for plan in plans if new.displaces(plan.id, Term(plan.interval, plan.days))]
        plans = [PlanView(0, new.price, new.term.interval, new.term.days, grace=timedelta())]
    included = [chat for chat in connected if chat.id in draft.chat_ids]
    return Screen(
        words("dialog.edit_note.price") if displaced else "",
        words("dialog.edit_note.chats") if before and {chat.id for chat in before.chats} != {*draft.chat_ids} else "",
        words("dialog.displaces", plans=displaced) if displaced else "",
        words("dialog.confirm", name=draft.name, plan=plans, chats=included),
        rows=[save_or_discard(voice, InDialog, draft.code)],
    )


def save_or_discard(voice: Voice, dialog: type[InDialog], code: str) -> Row:
    return [
        voice.press(dialog(choice=Choice.SAVE, code=code), "button.save"),
        voice.press(dialog(choice=Choice.DISCARD, code=code), "button.discard"),
    ]


def _typing(code: str, value: str) -> InDialog:
    return InDialog(choice=Choice.TYPE, code=code, value=value)
