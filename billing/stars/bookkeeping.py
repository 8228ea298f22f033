"""Writing down what Telegram says about Stars. It may say a thing twice, or only in the list of transactions."""

from datetime import datetime, timedelta

import structlog

from billing import creators
from billing.records.database import atomic, change
from billing.records.models import Creator, Membership, Plan, StarPayment, StarSubscription
from billing.roster import people, timeline
from billing.rules.state import Wish
from billing.selling import offers
from billing.services import Services
from billing.stars.values import PERIOD, RENEWAL_SLACK, Bill, Paid, Returned, Turn
from billing.tokens import digest
from billing.work.due import hurry, wake
from billing.work.lease import holding

PREFIX = "stars:"
"""Of the ids that these books give to a ledger."""
_A_DAY = timedelta(days=1)
log = structlog.get_logger()


async def catch_up(services: Services) -> None:
    """A chore too. Transactions are only ever added, so each is read once."""
    if (await creators.row()).till_bot_id:
        await _read_on(services)


async def recover(services: Services) -> None:
    """Even if these books know of no sale in Stars. Finding a transaction opens them."""
    if services.creator.is_house or services.creator.bot:
        await _read_on(services)


async def _read_on(services: Services) -> None:
    creator, more = await creators.row(), True
    read = creator.till_read if creator.till_bot_id == services.bot_id else 0
    while more:
        page, more = await services.till.page(read)
        if page:
            read += len(page)
            await _note_page(services, page, read)
            services.work_arrived.set()


async def open_till(services: Services) -> None:
    await Creator.filter(till_bot_id=None).update(till_bot_id=services.bot_id)


async def hear(services: Services, news: Paid | Returned) -> None:
    """What it follows from may have been missed."""
    await open_till(services)
    if not await _follows_from_the_books(news):
        await catch_up(services)
    if membership := await _note(services, news):
        hurry(services, membership.lane)
        services.work_arrived.set()


async def hear_of_turn(services: Services, payload: str, turn: Turn) -> None:
    if not await StarSubscription.exists(payload=payload):
        await catch_up(services)
    if known := await StarSubscription.filter(payload=payload).select_related("membership").first():
        async with holding(services, known.membership.lane):
            await _note_turn(await Membership.get(id=known.membership_id), payload, turn, services.now())


async def _follows_from_the_books(news: Paid | Returned) -> bool:
    if isinstance(news, Returned):
        return await StarPayment.exists(reference=_reference(news))
    return news.is_first is not False or await StarSubscription.exists(payload=news.payload)


@atomic
async def _note_page(services: Services, page: list[Paid | Returned | None], read: int) -> None:
    for news in filter(None, page):
        await _note(services, news)
    await change(await creators.row(), till_bot_id=services.bot_id, till_read=read)


@atomic
async def _note(services: Services, news: Paid | Returned) -> Membership | None:
    """Gives the membership, if this is news to it."""
    payment = await StarPayment.get_or_none(reference=_reference(news))
    match news:
        case Paid() if payment is None:
            payment = await _add(services, news)
        case Paid(is_first=True) if payment and payment.renewal:  # The list made it look like a renewal.
            await change(payment, renewal=False, subscription_id=(await _open_subscription(payment, news)).id)
        case Returned() if payment and payment.refunded_at is None:
            await change(payment, refunded_at=news.at)
        case _:
            return None
    if payment is None:
        return None
    await wake(Membership.filter(id=payment.membership_id), services.now())
    return await Membership.get(id=payment.membership_id)


async def _add(services: Services, paid: Paid) -> StarPayment | None:
    if (bill := Bill.read(paid.payload, services.installation_id)) is None:
        return None
    plans = await Plan.filter(offer__code=bill.offer_code).select_related("offer").order_by("-on_sale", "id")
    if not (fitting := [each for each in plans if each.term.key == bill.term_key]):
        log.warning("Stars were paid for an unknown plan", payload=paid.payload, charge=paid.charge_id)
        return None
    membership = await offers.membership_in(fitting[0].offer, await people.on_record(bill.telegram_id))
    await change(membership, billed_in_stars=True)
    payment = StarPayment(
        membership_id=membership.id,
        plan_id=fitting[0].id,
        reference=_reference(paid),
        charge_id=paid.charge_id,
        payload=paid.payload,
        stars=paid.stars,
        paid_at=paid.at,
        starts_at=paid.expires_at - PERIOD if paid.expires_at else paid.at,
    )
    if fitting[0].interval:
        renewed = await _renew(paid)
        payment.renewal = renewed is not None
        payment.subscription_id = (renewed or await _open_subscription(payment, paid)).id
    await payment.save()
    return payment


async def _renew(paid: Paid) -> StarSubscription | None:
    """A second payment of a bill within a day of the first is no renewal."""
    earlier = StarSubscription.filter(payload=paid.payload, began_at__lt=paid.at - _A_DAY).order_by("final", "id")
    subscription = None if paid.is_first else await earlier.first()
    if subscription:
        renews_at = max(paid.expires_at or paid.at + PERIOD, subscription.renews_at)
        await change(subscription, renews_at=renews_at, failed_at=None)
        if subscription.ended_at and subscription.ended_at < paid.at:
            if not subscription.final:  # They resumed it, and we were not told.
                await _drop_members_cancellation(await Membership.get(id=subscription.membership_id), paid.at)
            await change(subscription, ended_at=None, unpaid=False, final=False)
    return subscription


async def _drop_members_cancellation(membership: Membership, resumed_by: datetime) -> None:
    is_theirs = membership.wish is Wish.CANCEL and not membership.wished_by_creator
    if is_theirs and membership.wished_at and membership.wished_at <= resumed_by:
        await change(membership, wish=None)


async def _open_subscription(payment: StarPayment, paid: Paid) -> StarSubscription:
    return await StarSubscription.create(
        membership_id=payment.membership_id,
        plan_id=payment.plan_id,
        payload=paid.payload,
        first_charge_id=paid.charge_id,
        began_at=paid.at,
        renews_at=paid.expires_at or paid.at + PERIOD,
    )


@atomic
async def _note_turn(membership: Membership, payload: str, turn: Turn, now: datetime) -> None:
    """It has no date and names no subscription, so it may be stale, or the echo of our stopping a duplicate."""
    named = await StarSubscription.filter(payload=payload).order_by("final", "-renews_at", "id")
    subscription = named[0]
    may_be_an_echo = any(each.final and each.ended_at and each.ended_at > now - _A_DAY for each in named)
    match turn:
        case Turn.FAILED if subscription.failed_at is None and subscription.renews_at < now + RENEWAL_SLACK:
            await change(subscription, failed_at=now)
        case Turn.CANCELLED if subscription.ended_at is None and not may_be_an_echo:
            await change(subscription, ended_at=now)
        case Turn.RESUMED if subscription.ended_at and not subscription.final:
            await change(subscription, ended_at=None)
            await _drop_members_cancellation(membership, now)
        case _:
            return
    await timeline.note(membership, now, f"in Stars: {turn}")
    await wake(Membership.filter(id=membership.id), now)


def _reference(news: Paid | Returned) -> str:
    return PREFIX + digest(news.charge_id)[:32]
