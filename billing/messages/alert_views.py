"""From alerts to what the team is shown."""

from dataclasses import dataclass
from datetime import datetime

from tortoise.expressions import Q
from tortoise.functions import Count

from billing.door.wanting import memberships_covering
from billing.errors import Denied, Why
from billing.links import Grant, Purpose
from billing.messages import groups
from billing.ports import Refused
from billing.records import walls
from billing.records.models import Alert, AlertGroup, Membership, Notice, Seat
from billing.roster import evidence
from billing.roster.people import profile_of
from billing.rules.guests import Entrance
from billing.rules.ledger import Basis
from billing.rules.state import ENTITLED
from billing.services import Services
from billing.showing import chat_view, membership_view
from billing.views import AlertKind, AlertView, ChatView, MembershipView, Profile

NAMES_SHOWN = 15
_DISPUTES = AlertKind.DISPUTE, AlertKind.INQUIRY


@dataclass(frozen=True)
class DisputeView(AlertView):
    history: evidence.History


@dataclass(frozen=True)
class StrangerView(AlertView):
    entrance: Entrance | None


@dataclass(frozen=True)
class GroupView:
    id: int
    kind: AlertKind
    cause: Refused | None
    chat: ChatView | None
    offer_name: str | None
    count: int
    most_open: int
    newest: tuple[Profile, ...]
    """Those whose alerts were raised last, so that whoever it now warns of is named."""
    next_deadline: datetime | None
    up_to: int
    gifts_of_time: int


async def all_open(services: Services, skip: int, limit: int) -> tuple[list[AlertView | GroupView], int]:
    """A page of them, groups first and then oldest first, and how many there are with each group as one."""
    rows = Alert.filter(creator_id=walls.creator_id(), resolution=None)
    sizes = await rows.annotate(size=Count("id")).group_by("group_id").values("group_id", "size")
    many = sorted(each["group_id"] for each in sizes if each["group_id"] and each["size"] >= groups.MANY)
    page: list[AlertView | GroupView] = [
        await group_view(await AlertGroup.get(id=group_id)) for group_id in many[skip : skip + limit]
    ]
    alone = rows.filter(Q(group_id=None) | Q(group_id__not_in=many))
    for alert in await alone.order_by("id").offset(max(skip - len(many), 0)).limit(limit):
        page.append(await alert_view(services, alert))
    return page[:limit], len(many) + await alone.count()


async def open_in_group(services: Services, group_id: int, after_id: int, limit: int) -> tuple[list[AlertView], int]:
    """A page of them, and how many follow it."""
    rows = groups.open_in(group_id)
    page = await rows.filter(id__gt=after_id).order_by("id").limit(limit)
    left = await rows.filter(id__gt=page[-1].id).count() if page else 0
    return [await alert_view(services, alert) for alert in page], left


async def of_dispute(services: Services, alert_id: int) -> DisputeView:
    alert = await Alert.get_or_none(id=alert_id)
    view = alert and await alert_view(services, alert)
    if not isinstance(view, DisputeView):
        raise Denied(Why.NOT_FOUND)
    return view


async def alert_view(services: Services, alert: Alert) -> AlertView:
    await alert.fetch_related("chat", "person", "membership", "hold__offer")
    row = alert.membership or await _behind_seat(alert)
    membership = await membership_view(row.id) if row else None
    unreached = row if alert.kind is AlertKind.UNREACHABLE else None
    view = AlertView(
        id=alert.id,
        kind=alert.kind,
        cause=Refused(alert.reason, alert.detail) if alert.reason else None,
        resolution=alert.resolution,
        chat=chat_view(alert.chat) if alert.chat else None,
        person=profile_of(alert.person) if alert.person else None,
        membership=membership,
        repair_link=_link_to_pass_on(services, unreached, membership) if unreached and membership else None,
        emailed=bool(unreached) and await Notice.exists(membership=unreached, sent_at=None, emailed_at__isnull=False),
        hold=alert.hold.reason if alert.hold else None,
        held_offer=alert.hold.offer.name if alert.hold and alert.hold.offer else None,
    )
    if alert.kind is AlertKind.STRANGER:
        seat = await Seat.get(chat_id=alert.chat_id, person_id=alert.person_id)
        return StrangerView(**vars(view), entrance=seat.entrance)
    return (
        DisputeView(**vars(view), history=await evidence.history_of(row)) if row and alert.kind in _DISPUTES else view
    )


async def group_view(group: AlertGroup) -> GroupView:
    await group.fetch_related("chat", "offer")
    alerts = groups.open_in(group.id)
    last = await alerts.order_by("-id").first()
    alerts = alerts.filter(id__lte=last.id if last else 0)
    newest = await alerts.order_by("-raised_at", "-id").limit(NAMES_SHOWN).select_related("person")
    count = await alerts.count() if len(newest) == NAMES_SHOWN else len(newest)
    return GroupView(
        id=group.id,
        kind=group.kind,
        cause=Refused(group.reason, group.detail) if group.reason else None,
        chat=chat_view(group.chat) if group.chat else None,
        offer_name=group.offer.name if group.offer else None,
        count=count,
        most_open=max(count, group.most_open),
        newest=tuple(profile_of(alert.person) for alert in newest if alert.person),
        next_deadline=await _next_deadline(group) if group.kind in groups.WITH_DEADLINE else None,
        up_to=last.id if last else 0,
        gifts_of_time=group.gifts_of_time,
    )


def repair_link(services: Services, membership: Membership, view: MembershipView) -> str | None:
    """Someone who pays the creator directly, or in Stars, is never sent to Stripe."""
    if view.state.basis is Basis.OUTSIDE or view.state.from_balance:
        return None
    grant = Grant(Purpose.REPAIR, view.offer_code, view.member.telegram_id, membership.link_serial)
    return services.links.signed(grant, services.clock.now())


def _link_to_pass_on(services: Services, membership: Membership, view: MembershipView) -> str | None:
    in_the_bot = view.state.from_balance or not view.ways.takes_cards
    return services.links.bot(start=view.offer_code) if in_the_bot else repair_link(services, membership, view)


async def _behind_seat(alert: Alert) -> Membership | None:
    """Of the memberships that lead to an alert's seat, the one whose access lasts longest."""
    seat = await Seat.get_or_none(chat_id=alert.chat_id, person_id=alert.person_id) if alert.person_id else None
    covering = await memberships_covering(seat) if seat else []
    return max(covering, key=lambda each: each.access_until.timestamp() if each.access_until else 0, default=None)


async def _next_deadline(group: AlertGroup) -> datetime | None:
    inside = groups.open_in(group.id).filter(membership__standing__in=ENTITLED, membership__access_until__isnull=False)
    first = await inside.order_by("membership__access_until").limit(1).values(until="membership__access_until")
    return first[0]["until"] if first else None
