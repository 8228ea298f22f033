"""The findings, for a terminal or a script."""

import json
import re
import textwrap
from collections.abc import Sequence

from markupsafe import Markup

from billing.doctor.findings import Check, Finding, Severity, Sign
from handlers.screens.doctor import fix, merged, summary, verdict
from locales import Words

WIDTH = 100
_ENGLISH = Words("en")
_MARGIN = " " * 9


def as_json(findings: Sequence[Finding]) -> str:
    entries = [
        {
            "check": finding.check,
            "status": finding.severity,
            "code": finding.sign.symptom,
            "about": finding.sign.about,
            "message": _plain(summary(_ENGLISH, finding.sign)),
            "fix": (advice := fix(_ENGLISH, finding.sign)) and _plain(advice),
        }
        for finding in findings
    ]
    return json.dumps({"ok": not any(each.severity.needs_attention for each in findings), "findings": entries})


def as_text(findings: Sequence[Finding]) -> str:
    return "\n".join([*(_entry(*each) for each in merged(findings)), "", verdict(_ENGLISH, findings).striptags()])


def _entry(checks: list[Check], sign: Sign) -> str:
    severity = sign.symptom.severity
    said = f"{_ENGLISH.show(checks).striptags()}: {_plain(summary(_ENGLISH, sign))}"
    first = _wrapped(said, (severity if severity is Severity.OK else severity.upper()).ljust(len(_MARGIN)))
    advice = fix(_ENGLISH, sign)
    return f"{first}\n{_wrapped(_plain(advice), _MARGIN)}\n" if advice else first


def _plain(markup: Markup) -> str:
    return Markup(re.sub("</?code>", "`", markup)).striptags()


def _wrapped(text: str, start: str) -> str:
    """A chat's title is whatever its owner typed, so nothing that a terminal would obey gets through."""
    harmless = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    return textwrap.fill(
        harmless, WIDTH, initial_indent=start, subsequent_indent=_MARGIN, break_long_words=False, break_on_hyphens=False
    )
