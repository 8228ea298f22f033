"""`doorkeep audit`: going through every buyer, slowly enough for the two services and for a bot that is serving."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from billing import audit, clawbacks
from billing.audit import Finding
from billing.ports import KeyRejected, TryLater
from billing.services import Services
from billing.work.pacing import LocalTurns, Pacer, Rate

MEMBERSHIPS = Rate("audit", 5)
"""Each costs two or three of the 25 calls a second that Stripe allows a test key."""
PAUSES_SECONDS = 1, 5

Result = TypeVar("Result")


@dataclass
class Report:
    checked: int = 0
    findings: list[Finding] = field(default_factory=list)
    fixed: list[Finding] = field(default_factory=list)


async def run(services: Services, *, fix: bool, progress: Callable[[int, int], None]) -> Report:
    report = Report(findings=await _patiently(services, partial(audit.strays, services, adopt=False)))
    if fix and report.findings:
        left = await _patiently(services, partial(audit.strays, services, adopt=True))
        report.fixed, report.findings = [each for each in report.findings if each not in left], left
    clawed_back = await _patiently(services, partial(clawbacks.find, services))
    total = await audit.membership_count()
    pacer = Pacer(services.clock, LocalTurns())
    async for lane, memberships in audit.lanes():
        for _ in range(memberships):
            await pacer.wait(MEMBERSHIPS)
        try:
            await _patiently(services, partial(_one_buyer, services, lane, clawed_back, report, fix))
        except KeyRejected:
            raise
        except TryLater as silence:
            report.findings.append(await audit.unreadable(lane, str(silence)))
        report.checked += memberships
        progress(report.checked, total)
    return report


async def _patiently(services: Services, step: Callable[[], Awaitable[Result]]) -> Result:
    for pause in PAUSES_SECONDS:
        try:
            return await step()
        except KeyRejected:
            raise
        except TryLater as silence:
            await services.clock.sleep(silence.after.total_seconds() if silence.after else pause)
    return await step()


async def _one_buyer(services: Services, lane: str, clawed_back: clawbacks.Charges, report: Report, fix: bool) -> None:
    found = left = await audit.check(services, lane, clawed_back)
    if fix and found:
        await audit.fix(services, lane, clawed_back)
        left = await audit.check(services, lane, clawed_back)
    still = {(finding.problem, finding.where) for finding in left}
    report.fixed += [finding for finding in found if (finding.problem, finding.where) not in still]
    report.findings += left
