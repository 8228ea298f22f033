"""What the doctor found, in words. The command line prints the same ones."""

from collections.abc import Sequence
from dataclasses import replace

from markupsafe import Markup

from billing.doctor.findings import Check, Finding, Severity, Sign
from handlers.screens.listing import short
from handlers.screens.screen import Screen
from locales import Words

WHOLE_NAMES = 12
MOST_NAMES = 50
_MARKS = {Severity.PROBLEM: "❌", Severity.WARNING: "⚠️", Severity.UNKNOWN: "❔", Severity.NOTE: "ℹ️", Severity.OK: "✅"}


def summary(words: Words, sign: Sign) -> Markup:
    return words(sign.symptom, names=sign.about, **sign.values)


def fix(words: Words, sign: Sign) -> Markup | None:
    return None if sign.symptom.severity is Severity.OK else words(f"symptom.{sign.symptom}.fix", **sign.values)


def verdict(words: Words, findings: Sequence[Finding]) -> Markup:
    count = len({finding.check for finding in findings if finding.severity.needs_attention})
    return words("doctor.attention", count=count) if count else words("doctor.well")


def merged(findings: Sequence[Finding]) -> list[tuple[list[Check], Sign]]:
    """One cause can stop several checks, and is told once."""
    signs = [each.sign for place, each in enumerate(findings) if each.sign not in (f.sign for f in findings[:place])]
    return [([finding.check for finding in findings if finding.sign == sign], sign) for sign in signs]


def report(words: Words, findings: Sequence[Finding]) -> Screen:
    entries = [(_entry(words, checks, sign), sign.symptom.severity) for checks, sign in merged(findings)]
    return Screen(
        verdict(words, findings),
        *(entry for entry, severity in entries if severity is not Severity.OK),
        "\n".join(entry for entry, severity in entries if severity is Severity.OK),
    )


def _entry(words: Words, checks: list[Check], sign: Sign) -> str:
    mark, said = _MARKS[sign.symptom.severity], summary(words, _clipped(sign))
    return "\n".join(filter(None, [words("doctor.entry", mark=mark, checks=checks, said=said), fix(words, sign)]))


def _clipped(sign: Sign) -> Sign:
    """A paragraph has to fit in one message. A few names can be given whole."""
    names = sign.about if len(sign.about) <= WHOLE_NAMES else [short(name) for name in sign.about]
    return replace(sign, about=names if len(names) <= MOST_NAMES else [*names[:MOST_NAMES], "…"])
