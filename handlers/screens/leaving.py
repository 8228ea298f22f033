"""What a creator is asked before they leave the platform."""

from billing.platform.leaving import Outlook
from handlers.buttons.figures import Export
from handlers.buttons.platform import Leave
from handlers.screens.confirmation import Confirmation, mark_of
from handlers.screens.screen import Voice


def question(voice: Voice, outlook: Outlook, export: Export) -> Confirmation:
    words, mark = voice.words, mark_of(outlook.cancelled, outlook.left_running, outlook.endless)
    return Confirmation(
        words("leave.question"),
        words("leave.cancelled", count=outlook.cancelled) if outlook.cancelled else "",
        words("leave.left_running", count=outlook.left_running) if outlook.left_running else "",
        words("leave.endless", count=outlook.endless) if outlook.endless else "",
        words("leave.last_day", until=outlook.last_day) if outlook.last_day else "",
        words("leave.afterwards"),
        rows=[[voice.press(export, "button.export_first")], [voice.press(Leave(mark=mark), "button.really_leave")]],
        mark=mark,
    )
