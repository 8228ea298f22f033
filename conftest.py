"""A skipped test is never silent. With DOORKEEP_NO_SKIPS=1 it is a failure."""

import os
from collections import Counter

import pytest


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _judged((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _judged((yield))


def pytest_terminal_summary(terminalreporter):
    skipped = Counter(_reason(report) for report in terminalreporter.stats.get("skipped", []))
    if skipped:
        terminalreporter.section("some tests did NOT run", yellow=True, bold=True)
    for reason, count in skipped.items():
        terminalreporter.line(f"{count} skipped: {reason}")


def _judged(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("DOORKEEP_NO_SKIPS") == "1":
        report.outcome, report.longrepr = "failed", f"DOORKEEP_NO_SKIPS=1 allows no skip: {_reason(report)}"
    return report


def _reason(report):
    _path, _line, reason = report.longrepr
    return reason.removeprefix("Skipped: ")
