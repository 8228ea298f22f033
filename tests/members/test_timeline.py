import ast
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import get_args

from billing.roster import timeline
from billing.roster.directory import Event
from billing.rules.actions import Action, Cause, Outcome
from billing.rules.claims import Verdict
from billing.rules.declines import DeclineClass
from billing.rules.notices import NoticeKind
from billing.rules.seats import Presence, Wanted
from billing.rules.state import Ending, Standing, Wish
from billing.stars.values import Turn
from handlers.screens.timeline import NOISE, tell
from locales import Words

NOW = datetime(2027, 3, 10, tzinfo=UTC)
VALUES = {
    "wanted": Wanted,
    "timeline.seen(presence)": [timeline.seen(each) for each in Presence],
    "wish": Wish,
    "turn": Turn,
    "verdict": Verdict,
    "outcome": Outcome,
    "notice.kind": NoticeKind,
    "after.standing": Standing,
    "after.dispute.state": ["inquiry", "open"],
    "intent.kind": [action.__name__ for action in get_args(Action)],
    "kind": ["removal_failed", "admission_failed"],
    "_ATTEMPT": ["tried to pay"],
}
"""What each expression in a note can be."""


def spellings(node):
    match node:
        case ast.Constant(value):
            return [value]
        case ast.IfExp(_, one, other):
            return spellings(one) + spellings(other)
        case ast.JoinedStr(parts):
            return ["".join(each) for each in product(*map(spellings, parts))]
        case ast.FormattedValue(value):
            return spellings(value)
    return [str(each) for each in VALUES[ast.unparse(node)]]


def notes():
    for file in (Path(__file__).parents[2] / "billing").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "timeline.note":
                yield from spellings(node.args[2])


def told(what, why=""):
    return tell(Words("en"), Event(NOW, what, str(why), None, None), member_id=1)


def test_every_note_has_words_or_is_left_out_on_purpose():
    written = set(notes())
    dated = {"gift", "paid outside", "given time", "paid through"}
    lines = {what: told(what, NOW if what in dated else "") for what in written - NOISE}

    assert "standing: lapsed" in written
    assert {what for what, line in lines.items() if line == what or f"“{what.partition(': ')[2]}”" in line} == set()


def test_every_reason_has_words():
    reasons = [("standing: lapsed", DeclineClass), ("standing: ended", Ending), ("recovered", Cause)]

    assert [why for what, whys in reasons for why in whys if told(what, why) == told(what)] == []


def test_line_from_another_release_is_shown_as_text():
    assert told("<moved>: on") == "&lt;moved&gt;: on"
