"""Comparing our records with Stripe and Telegram. Looking changes nothing, and fixing is the worker's usual pass."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from enum import StrEnum, auto

from tortoise.queryset import QuerySet

from billing.door.seats import keep_now, look_at
from billing.memberships import adoption, intents, store
from billing.memberships.review import review_now
from billing.people import profile_of
from billing.ports import Marked, Refused
from billing.records.database import change
from billing.records.models import Membership, Seat
from billing.rules.decide import Decision, decide
from billing.rules.seats import Presence, Wanted
from billing.services import Services
from billing.work.lease import holding

_PAGE = 500


class Problem(StrEnum):
    PAYS_BUT_OUTSIDE = auto()
    INSIDE_BUT_UNPAID = auto()
    CHARGED_TWICE = auto()
    RECORD_DIFFERS = auto()
    UNKNOWN_SUBSCRIPTION = auto()
    UNREADABLE = auto()


@dataclass(frozen=True)
class Finding:
    problem: Problem
    telegram_id: int
    name: str
    where: str
    """The offer or the chat."""
    detail: str


async def membership_count() -> int:
    return await _bought().count()


async def lanes() -> AsyncIterator[tuple[str, int]]:
    """Each buyer's lane, with how many memberships it holds."""
    after = ""
    while rows := await _bought().filter(lane__gt=after).order_by("lane").limit(_PAGE).values("lane"):
        for lane in dict.fromkeys(row["lane"] for row in rows):
            yield lane, await _bought().filter(lane=lane).count()
        after = rows[-1]["lane"]


async def check(services: Services, lane: str) -> list[Finding]:
    findings: list[Finding] = []
    seats: dict[int, Seat] = {}
    entitled_to: set[int] = set()
    for membership in await _bought().filter(lane=lane).order_by("id"):
        decision = await _as_stripe_has_it(services, membership)
        findings += _about_money(membership, decision)
        for seat in await store.seats_of(membership):
            seat.person = membership.person
            seats[seat.chat_id] = seat
            entitled_to |= {seat.chat_id} if decision.state.standing.entitles else set()
    for seat in seats.values():
        if seat.chat_id in entitled_to or seat.wanted is not Wanted.UNMANAGED:
            findings += await _about_door(services, seat, entitled=seat.chat_id in entitled_to)
    return findings


async def fix(services: Services, lane: str) -> None:
    """Every rule still holds: nobody is removed unwarned or during a hold, and no moderator's ban is lifted."""
    async with holding(services, lane):
        for membership in await _bought().filter(lane=lane).order_by("id"):
            await review_now(services, membership)
        for known in await Seat.filter(lane=lane).exclude(wanted=Wanted.UNMANAGED).select_related("chat"):
            seat = await look_at(services, known) or known
            if seat.wanted is Wanted.IN and seat.presence is Presence.OUTSIDE:
                await change(seat, invite_owed=True)
            await keep_now(services, seat)


async def strays(services: Services, *, adopt: bool) -> AsyncIterator[Finding]:
    async for stray in adoption.strays(services):
        if not (adopt and await adoption.adopt(services, stray)):
            yield _unknown(stray)


async def unreadable(lane: str, why: str) -> Finding:
    membership = await _bought().filter(lane=lane).select_related("person", "offer").order_by("id").limit(1)
    return _finding(Problem.UNREADABLE, membership[0], why)


def _bought() -> QuerySet[Membership]:
    return Membership.filter(stripe_customer_id__isnull=False)


async def _as_stripe_has_it(services: Services, membership: Membership) -> Decision:
    ledger = await services.collector.read(await store.account_of(services, membership))
    facts = await store.load_facts(membership, ledger, await intents.attempts_of(membership))
    return decide(facts, store.policies_of(membership.offer).on(facts.interval), services.now())


def _about_money(membership: Membership, decision: Decision) -> list[Finding]:
    findings, state = [], decision.state
    running = [each.id for each in decision.ledger.subscriptions if each.live]
    if len(running) > 1 or decision.position.to_refund:
        findings.append(_finding(Problem.CHARGED_TWICE, membership, f"running subscriptions: {', '.join(running)}"))
    ours, theirs = (
        f"{each.standing}, paid through {each.paid_through and each.paid_through.date()}"
        for each in (membership, state)
    )
    if ours != theirs:
        findings.append(_finding(Problem.RECORD_DIFFERS, membership, f"we have {ours}; Stripe makes it {theirs}"))
    return findings


async def _about_door(services: Services, seat: Seat, *, entitled: bool) -> list[Finding]:
    presence = await services.door.presence(seat.chat.telegram_id, seat.person.telegram_id)
    if isinstance(presence, Refused):
        problem, detail = Problem.UNREADABLE, presence.detail
    elif entitled is (presence is Presence.INSIDE):
        return []
    else:
        problem = Problem.PAYS_BUT_OUTSIDE if entitled else Problem.INSIDE_BUT_UNPAID
        detail = f"Telegram says {presence}" + (f"; last refusal: {seat.problem}" if seat.problem else "")
    person = profile_of(seat.person)
    return [Finding(problem, person.telegram_id, person.name, seat.chat.title, detail)]


def _finding(problem: Problem, membership: Membership, detail: str) -> Finding:
    person = profile_of(membership.person)
    return Finding(problem, person.telegram_id, person.name, membership.offer.name, detail)


def _unknown(stray: Marked) -> Finding:
    detail = f"Stripe's customer {stray.customer_id}"
    return Finding(Problem.UNKNOWN_SUBSCRIPTION, stray.telegram_id, stray.name, stray.offer_code, detail)
