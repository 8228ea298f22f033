"""Sending notices, and recording whether they arrived."""

from dataclasses import replace
from datetime import datetime

from billing.memberships.store import load_state, save_state
from billing.messages import alerts
from billing.messages.alert_views import repair_link
from billing.ports import Reason, Refused
from billing.records.database import atomic, change
from billing.records.lookups import get
from billing.records.models import Alert, Membership, Notice, Person
from billing.records.values import from_json
from billing.roster import people, timeline
from billing.rules.ledger import Card
from billing.rules.notices import ASK_FOR_PAYMENT, NoticeKind, once_told, still_true
from billing.rules.state import State
from billing.services import Services
from billing.showing import membership_view
from billing.storefront import enclosures
from billing.storefront.values import Enclosures
from billing.views import AlertKind, MembershipView, NoticeView, Resolution
from billing.work.due import wake

_NOT_ON_TELEGRAM = Refused(Reason.NEVER_STARTED)


async def send_notice(services: Services, notice: Notice) -> None:
    """One that cannot be delivered waits, not due, until we hear from its member."""
    if notice.sent_at and not notice.failures:
        return
    membership = await get(Membership, notice.membership_id)
    view = await membership_view(membership.id)
    card = from_json(Card, notice.card) if notice.card else None
    others = await _others_on(card, membership) if card and notice.kind is NoticeKind.CARD_CHANGED else ()
    shown = NoticeView(notice.kind, replace(view, state=_once_told(notice, view.state, services.now())), card, others)
    if not view.member.on_telegram:
        await _to_placeholder(services, notice, membership, shown)
    elif notice.kind is NoticeKind.NEW_BOT:  # Tried once, by the bot that they are leaving.
        await services.office.send_notice(shown)
        await change(notice, sent_at=services.now())
    elif notice.sent_at is None:
        with_card_pages = tuple(other for other in others if other.ways.takes_cards)
        refused = await services.messenger.send_notice(replace(shown, others_on_card=with_card_pages))
        try:
            if refused or _needs_a_copy(services, membership, shown):
                await _email(services, notice, membership, shown, undelivered=refused is not None)
        finally:  # A mail server that is down delays the email, and not the creator's alert.
            await _record(services, notice, membership, refused)
    elif _needs_a_copy(services, membership, shown) and still_true(notice.kind, view.state):
        await _email(services, notice, membership, shown, undelivered=False)


def _once_told(notice: Notice, state: State, now: datetime) -> State:
    return once_told(notice.kind, state, now, again=notice.reported_at is not None or notice.sent_at is not None)


async def _to_placeholder(services: Services, notice: Notice, membership: Membership, view: NoticeView) -> None:
    """Whoever had their purchase turned away was told so by the bot, and hears only of the refund."""
    if not membership.unclaimed and notice.kind is not NoticeKind.REFUNDED:
        await change(notice, sent_at=services.now())
        return
    await _email(services, notice, membership, view, undelivered=False)
    await _record(services, notice, membership, None if notice.emailed_at else _NOT_ON_TELEGRAM, by_bot=False)


def _needs_a_copy(services: Services, membership: Membership, view: NoticeView) -> bool:
    """The bot shows no way to a card page for an offer that it sells only for Stars."""
    if services.mailer is None or not enclosures.pays_by_card(membership):
        return False
    hidden = any(not each.ways.takes_cards for each in view.others_on_card or [view.membership])
    return hidden and services.mailer.calls_for_a_card(view)


async def _email(
    services: Services, notice: Notice, membership: Membership, view: NoticeView, *, undelivered: bool
) -> None:
    address = (await Person.get(id=membership.person_id)).email
    if services.mailer is None or address is None or notice.emailed_at:
        return
    others = {
        other.offer_name: link
        for other in view.others_on_card
        if (link := await enclosures.account_link(services, await get(Membership, other.id)))
    }
    links = Enclosures(
        claim=await enclosures.claim_link(services, membership),
        repair=repair_link(services, membership, view.membership) if notice.kind in ASK_FOR_PAYMENT else None,
        account=await enclosures.account_link(services, membership),
        other_accounts=others,
    )
    if await services.mailer.send_notice(view, address, links, undelivered=undelivered):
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
async def _record(
    services: Services, notice: Notice, membership: Membership, refused: Refused | None, *, by_bot: bool = True
) -> None:
    now = services.now()
    await save_state(membership, _once_told(notice, await load_state(membership), now))
    if by_bot or refused:
        why = refused and refused.reason
        await timeline.note(membership, now, f"{'not told' if refused else 'told'}: {notice.kind}", why)
    if refused is None:
        await change(notice, sent_at=now)
        await alerts.resolve([AlertKind.UNREACHABLE], membership, Resolution.REACHED, now)
        return
    await people.mark_unreachable(await Person.get(id=membership.person_id), services.bot_id, refused)
    if notice.kind in ASK_FOR_PAYMENT and notice.reported_at is None:
        await change(notice, reported_at=now)
        last_chance = notice.kind is NoticeKind.LAST_WARNING
        await alerts.raise_(AlertKind.UNREACHABLE, membership, now, cause=refused, again=last_chance)
