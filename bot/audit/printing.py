"""The report, for a terminal or a script."""

import json
from dataclasses import asdict

from billing.operations.audit import Problem
from bot.audit.running import Report

HEADINGS = {
    Problem.PAYS_BUT_OUTSIDE: "Pays, but is outside",
    Problem.INSIDE_BUT_UNPAID: "Is inside, but does not pay",
    Problem.CHARGED_TWICE: "Is charged twice",
    Problem.RECORD_DIFFERS: "Our record differs from Stripe",
    Problem.UNKNOWN_SUBSCRIPTION: "Is in Stripe, but not in our records",
    Problem.UNREADABLE: "Could not be checked",
}


def as_json(report: Report) -> str:
    return json.dumps(asdict(report))


def as_text(report: Report) -> str:
    lines = []
    for problem, heading in HEADINGS.items():
        if found := [finding for finding in report.findings if finding.problem == problem]:
            # A name is whatever its owner typed, so it is quoted, control characters and all.
            each = (f"  {f.name!r} ({f.telegram_id or 'on the web'}) in {f.where!r}: {f.detail}" for f in found)
            lines += [heading, *each, ""]
    counts = f"Memberships checked: {report.checked}. Findings: {len(report.findings)}. Fixed: {len(report.fixed)}."
    return "\n".join([*lines, counts])
