"""What can be done about Stars: refunding a payment, and stopping a subscription. Both can be repeated."""

from datetime import datetime

import structlog
from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from billing.ports import Refused, TryLater
from billing.records.database import change
from billing.records.lookups import get
from billing.records.models import Membership, StarPayment, StarSubscription
from billing.rules.actions import Cancel, Outcome, Refund, SetRenewal
from billing.rules.state import Wish
from billing.services import Services
from billing.stars.bookkeeping import PREFIX

log = structlog.get_logger()


async def perform(services: Services, membership: Membership, action: Refund | Cancel | SetRenewal) -> Outcome:
    try:
        if isinstance(action, Refund):
            refused = await _refund(services, membership, action)
        else:
            refused = await _stop(services, membership, action)
    except TryLater:
        return Outcome.UNKNOWN
    if refused:
        log.info("telegram refused", action=type(action).__name__, why=refused.detail)
    return Outcome.REFUSED if refused else Outcome.DONE


def stoppable(now: datetime) -> QuerySet[StarSubscription]:
    """Those that are running, or that their member could resume."""
    return StarSubscription.filter(Q(ended_at=None) | Q(final=False, renews_at__gt=now))


async def stop_all(services: Services) -> None:
    if services.creator.token_revoked:
        return
    for row in await stoppable(services.now()).select_related("membership__person").order_by("id"):
        if not await services.till.stop(row.membership.person.telegram_id, row.first_charge_id, resumable=False):
            await change(row, ended_at=row.ended_at or services.now(), final=True)


async def _refund(services: Services, membership: Membership, action: Refund) -> Refused | None:
    payment = await StarPayment.get(reference=action.invoice_id)
    if refused := await services.till.refund(membership.person.telegram_id, payment.charge_id):
        return refused
    await change(payment, refunded_at=payment.refunded_at or services.now())
    return None


async def _stop(services: Services, membership: Membership, action: Cancel | SetRenewal) -> Refused | None:
    """A member who asked for it may change their mind. Telegram may refuse to stop one that is over."""
    row, now = await get(StarSubscription, int(action.subscription_id.removeprefix(PREFIX))), services.now()
    asked = membership.wish is Wish.CANCEL and not membership.wished_by_creator
    resumable = asked and isinstance(action, SetRenewal)
    refused = await services.till.stop(membership.person.telegram_id, row.first_charge_id, resumable=resumable)
    if refused and now < row.renews_at and not row.failed_at:
        return refused
    await change(row, ended_at=now, unpaid=isinstance(action, Cancel) and action.unpaid, final=not resumable)
    return None
