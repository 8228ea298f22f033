"""Sending notices and alerts, and recording whether they arrived."""

from dataclasses import replace
from datetime import datetime

from billing import people, timeline
from billing.links import Grant, Purpose
from billing.memberships.store import load_state, save_state
from billing.messages import alerts
from billing.ports import Refused
from billing.records.database import atomic, change
from billing.records.lookups import get
from billing.records.models import Alert, Membership, Notice, Person, Unreachable
from billing.records.values import from_json
from billing.rules.ledger import Card
from billing.rules.notices import ASK_FOR_PAYMENT, NoticeKind, once_told
from billing.rules.state import State
from billing.services import Services
from billing.showing import chat_view, membership_view
from billing.views import AlertKind, AlertView, MembershipView, NoticeView, Resolution
from billing.work.due import wake


async def send_notice(services: Services, notice: Notice) -> None:
    """One that cannot be delivered waits, not due, until we hear from its member."""
    if notice.sent_at:
        return
    membership = await get(Membership, notice.membership_id)
    view = await membership_view(membership.id)
    card = from_json(Card, notice.card) if notice.card else None
    others = await _others_on(card, membership) if card and notice.kind is NoticeKind.CARD_CHANGED else ()
    shown = NoticeView(notice.kind, replace(view, state=_once_told(notice, view.state, services.now())), card, others)
    refused = await services.messenger.send_notice(shown)
    try:
        if refused and notice.emailed_at is None:
            await _email(services, notice, membership, shown)
    finally:  # A mail server that is down delays the email, and not the creator's alert.
        await _record(services, notice, membership, refused)


async def send_alert(services: Services, alert: Alert) -> None:
    """Each owner gets it as a new message. When it changes or closes, those messages are rewritten."""
    view = await alert_view(services, alert)
    for owner in await people.owners(alert.creator_id):
        sent: list[int] = alert.messages.get(str(owner.telegram_id), [])
        for message_id in sent:
            await services.messenger.show_alert(view, owner.telegram_id, owner.language, message_id)
        if alert.resolution is None and len(sent) < alert.announcements:
            message = await services.messenger.show_alert(view, owner.telegram_id, owner.language, None)
            if isinstance(message, Refused):
                await _mark_unreachable(services, await Person.get(telegram_id=owner.telegram_id), message)
            else:
                await change(alert, messages=alert.messages | {str(owner.telegram_id): [*sent, message]})


async def alert_view(services: Services, alert: Alert) -> AlertView:
    await alert.fetch_related("chat", "person", "membership", "hold__offer")
    membership = await membership_view(alert.membership.id) if alert.membership else None
    unreached = alert.membership if alert.kind is AlertKind.UNREACHABLE else None
    return AlertView(
        id=alert.id,
        kind=alert.kind,
        cause=Refused(alert.reason, alert.detail) if alert.reason else None,
        resolution=alert.resolution,
        chat=chat_view(alert.chat) if alert.chat else None,
        person=people.profile_of(alert.person) if alert.person else None,
        membership=membership,
        repair_link=_repair_link(services, unreached, membership) if unreached and membership else None,
        emailed=bool(unreached) and await Notice.exists(membership=unreached, sent_at=None, emailed_at__isnull=False),
        hold=alert.hold.reason if alert.hold else None,
        held_offer=alert.hold.offer.name if alert.hold and alert.hold.offer else None,
    )


def _once_told(notice: Notice, state: State, now: datetime) -> State:
    return once_told(notice.kind, state, now, again=notice.reported_at is not None)


def _repair_link(services: Services, membership: Membership, view: MembershipView) -> str:
    grant = Grant(Purpose.REPAIR, view.offer_code, view.member.telegram_id, membership.link_serial)
    return services.links.signed(grant, services.now())


async def _email(services: Services, notice: Notice, membership: Membership, view: NoticeView) -> None:
    address = (await Person.get(id=membership.person_id)).email
    if services.mailer is None or address is None:
        return
    link = _repair_link(services, membership, view.membership) if notice.kind in ASK_FOR_PAYMENT else None
    if await services.mailer.send_notice(view, address, link):
        await _emailed(notice, membership, services.now())


@atomic
async def _emailed(notice: Notice, membership: Membership, now: datetime) -> None:
    await change(notice, emailed_at=now)
    await timeline.note(membership, now, f"emailed: {notice.kind}")
    await wake(Alert.filter(membership=membership, kind=AlertKind.UNREACHABLE, resolution=None), now)


async def _others_on(card: Card, membership: Membership) -> tuple[MembershipView, ...]:
    others = await Membership.filter(lane=membership.lane, renews=True).exclude(id=membership.id).order_by("id")
    same_card = [other for other in others if other.card and other.card["fingerprint"] == card.fingerprint]
    return tuple([await membership_view(other.id) for other in same_card])


@atomic
async def _record(services: Services, notice: Notice, membership: Membership, refused: Refused | None) -> None:
    now = services.now()
    await save_state(membership, _once_told(notice, await load_state(membership), now))
    await timeline.note(
        membership, now, f"{'not told' if refused else 'told'}: {notice.kind}", refused and refused.reason
    )
    if refused is None:
        await change(notice, sent_at=now)
        await alerts.resolve([AlertKind.UNREACHABLE], membership, Resolution.REACHED, now)
        return
    await _mark_unreachable(services, await Person.get(id=membership.person_id), refused)
    if notice.kind in ASK_FOR_PAYMENT and notice.reported_at is None:
        await change(notice, reported_at=now)
        last_chance = notice.kind is NoticeKind.LAST_WARNING
        await alerts.raise_(AlertKind.UNREACHABLE, membership, now, cause=refused, again=last_chance)


@atomic
async def _mark_unreachable(services: Services, person: Person, refused: Refused) -> None:
    await Unreachable.filter(person=person, bot_id=services.bot_id).delete()
    await Unreachable.create(person=person, bot_id=services.bot_id, reason=refused.reason)
