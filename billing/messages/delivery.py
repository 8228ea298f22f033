"""Sending notices, and recording whether they arrived."""

from dataclasses import replace
from datetime import datetime

from billing import people, timeline
from billing.memberships.store import load_state, save_state
from billing.messages import alerts
from billing.messages.alert_views import repair_link
from billing.ports import Refused
from billing.records.database import atomic, change
from billing.records.lookups import get
from billing.records.models import Alert, Membership, Notice, Person
from billing.records.values import from_json
from billing.rules.ledger import Card
from billing.rules.notices import ASK_FOR_PAYMENT, NoticeKind, once_told
from billing.rules.state import State
from billing.services import Services
from billing.showing import membership_view
from billing.views import AlertKind, MembershipView, NoticeView, Resolution, Ways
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
    if notice.kind is NoticeKind.NEW_BOT:  # Tried once, by the bot that they are leaving.
        await services.office.send_notice(shown)
        await change(notice, sent_at=services.now())
        return
    refused = await services.messenger.send_notice(shown)
    try:
        if refused and notice.emailed_at is None:
            await _email(services, notice, membership, shown)
    finally:  # A mail server that is down delays the email, and not the creator's alert.
        await _record(services, notice, membership, refused)


def _once_told(notice: Notice, state: State, now: datetime) -> State:
    return once_told(notice.kind, state, now, again=notice.reported_at is not None)


async def _email(services: Services, notice: Notice, membership: Membership, view: NoticeView) -> None:
    address = (await Person.get(id=membership.person_id)).email
    if services.mailer is None or address is None:
        return
    link = repair_link(services, membership, view.membership) if notice.kind in ASK_FOR_PAYMENT else None
    if await services.mailer.send_notice(view, address, link):
        await _emailed(notice, membership, services.now())


@atomic
async def _emailed(notice: Notice, membership: Membership, now: datetime) -> None:
    await change(notice, emailed_at=now)
    await timeline.note(membership, now, f"emailed: {notice.kind}")
    await wake(Alert.filter(membership=membership, kind=AlertKind.UNREACHABLE, resolution=None), now)


async def _others_on(card: Card, membership: Membership) -> tuple[MembershipView, ...]:
    renewing = Membership.filter(lane=membership.lane, renews=True, offer__ways__not=Ways.STARS)
    others = await renewing.exclude(id=membership.id).order_by("id")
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
    await people.mark_unreachable(await Person.get(id=membership.person_id), services.bot_id, refused)
    if notice.kind in ASK_FOR_PAYMENT and notice.reported_at is None:
        await change(notice, reported_at=now)
        last_chance = notice.kind is NoticeKind.LAST_WARNING
        await alerts.raise_(AlertKind.UNREACHABLE, membership, now, cause=refused, again=last_chance)
