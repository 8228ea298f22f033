"""The findings, for a terminal or a script."""

import json
import re
import textwrap
from collections.abc import Sequence

from markupsafe import Markup

from billing.doctor.findings import Check, Finding, Severity, Sign
from bot.terminal import ENGLISH, harmless
from handlers.screens.doctor import fix, merged, summary, verdict

WIDTH = 100
_MARGIN = " " * 9


def as_json(findings: Sequence[Finding]) -> str:
    entries = [
        {
            "check": finding.check,
            "status": finding.severity,
            "code": finding.sign.symptom,
            "about": finding.sign.about,
            "message": _plain(summary(ENGLISH, finding.sign)),
            "fix": (advice := fix(ENGLISH, finding.sign)) and _plain(advice),
        }
        for finding in findings
    ]
    return json.dumps({"ok": not any(each.severity.needs_attention for each in findings), "findings": entries})


def as_text(findings: Sequence[Finding]) -> str:
    return "\n".join([*(_entry(*each) for each in merged(findings)), "", verdict(ENGLISH, findings).striptags()])


def _entry(checks: list[Check], sign: Sign) -> str:
    severity = sign.symptom.severity
    said = f"{ENGLISH.show(checks).striptags()}: {_plain(summary(ENGLISH, sign))}"
    first = _wrapped(said, (severity if severity is Severity.OK else severity.upper()).ljust(len(_MARGIN)))
    advice = fix(ENGLISH, sign)
    return f"{first}\n{_wrapped(_plain(advice), _MARGIN)}\n" if advice else first


def _plain(markup: Markup) -> str:
    return Markup(re.sub("</?code>", "`", markup)).striptags()


def _wrapped(text: str, start: str) -> str:
    return textwrap.fill(
        harmless(text),
        WIDTH,
        initial_indent=start,
        subsequent_indent=_MARGIN,
        break_long_words=False,
        break_on_hyphens=False,
    )
