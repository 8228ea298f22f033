"""The questions that make an offer."""

from collections.abc import Collection, Sequence

from aiogram.types import InlineKeyboardButton

from billing.offers import Draft
from billing.rules.money import Interval
from billing.views import ChatView
from handlers.buttons import Choice, InDialog
from handlers.screens.screen import Screen, Voice

COMMON_CURRENCIES = ("USD", "EUR", "GBP"), ("CAD", "AUD", "CHF")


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
    rows = [
        [InlineKeyboardButton(text=each, callback_data=_typing(code, each).pack()) for each in row]
        for row in COMMON_CURRENCIES
    ]
    return Screen(voice.words("dialog.currency"), rows=rows)


def interval(voice: Voice, code: str) -> Screen:
    buttons = [voice.press(_typing(code, each), each) for each in Interval]
    return Screen(voice.words("dialog.interval"), rows=[buttons[:2], buttons[2:]])


def confirm(voice: Voice, draft: Draft, connected: Sequence[ChatView], *, is_edit: bool) -> Screen:
    words = voice.words
    plan = words(f"price.{draft.interval}", price=draft.price)
    included = [chat for chat in connected if chat.id in draft.chat_ids]
    save = voice.press(InDialog(choice=Choice.SAVE, code=draft.code), "button.save")
    discard = voice.press(InDialog(choice=Choice.DISCARD, code=draft.code), "button.discard")
    return Screen(
        words("dialog.edit_note") if is_edit else "",
        words("dialog.confirm", name=draft.name, plan=plan, chats=included),
        rows=[[save, discard]],
    )


def _typing(code: str, value: str) -> InDialog:
    return InDialog(choice=Choice.TYPE, code=code, value=value)
