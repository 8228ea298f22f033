"""`doorkeep doctor`."""

import asyncio

from bot.commands.answering import AsJson, configured, finish


def doctor(as_json: AsJson = False) -> None:
    """Check everything that can be silently wrong. It says how to fix each, and changes nothing."""
    settings = configured(as_json)

    from bot.clock import SystemClock
    from bot.doctor import examining, printing

    findings = asyncio.run(examining.from_outside(settings, SystemClock()))
    print(printing.as_json(findings) if as_json else printing.as_text(findings))
    finish(found=any(finding.severity.needs_attention for finding in findings))
