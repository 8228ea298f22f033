"""Going through every buyer, slowly enough for the two services and for a bot that is serving."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from billing import creators
from billing.memberships import clawbacks
from billing.operations import audit
from billing.operations.audit import Finding
from billing.ports import KeyRejected, TryLater
from billing.services import Services, Shared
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


async def run(shared: Shared, *, fix: bool, progress: Callable[[float], None]) -> Report:
    """A creator who cannot be checked is a finding, and the rest are checked all the same."""
    report, total = Report(), await audit.membership_count()
    for creator_id in await creators.all_ids():
        async with creators.serving(shared, creator_id) as services:
            if services.creator.stripe_account is None:
                continue
            try:
                await _one_creator(services, report, fix, lambda: progress(report.checked / max(total, 1)))
            except TryLater as silence:
                if services.creator.is_house:
                    raise
                report.findings.append(await audit.out_of_reach(services.creator, str(silence)))
    return report


async def _one_creator(services: Services, report: Report, fix: bool, progress: Callable[[], None]) -> None:
    strays = left = await _patiently(services, partial(audit.unknown_subscriptions, services, adopt=False))
    if fix and strays:
        left = await _patiently(services, partial(audit.unknown_subscriptions, services, adopt=True))
    report.fixed += [each for each in strays if each not in left]
    report.findings += left
    clawed_back = await _patiently(services, partial(clawbacks.find, services))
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
        progress()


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
