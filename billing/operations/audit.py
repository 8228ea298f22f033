"""Comparing our records with Stripe and Telegram. Looking changes nothing, and fixing is the worker's usual pass."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from enum import StrEnum, auto

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from billing.door.seats import keep_now, look_at
from billing.memberships import intents, sources, store, strays
from billing.memberships.clawbacks import Charges, suspect_all
from billing.memberships.review import review_now
from billing.platform.values import CreatorView
from billing.ports import Marked, Refused
from billing.records import walls
from billing.records.database import change
from billing.records.models import Membership, Payment, Seat
from billing.roster import people
from billing.roster.people import profile_of
from billing.rules.decide import Decision, decide
from billing.rules.guests import Guest
from billing.rules.ledger import Invoice
from billing.rules.seats import Presence, Wanted
from billing.rules.state import Standing
from billing.services import Services
from billing.work.lease import holding

_PAGE = 500
_UNDECIDED = Guest.NEW, Guest.REPORTED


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
    telegram_id: int | None
    """None for a web buyer who has not claimed their purchase."""
    name: str
    where: str
    """The offer or the chat."""
    detail: str


async def membership_count() -> int:
    """Every creator's."""
    with walls.lifted():
        return await _audited().count()


async def lanes() -> AsyncIterator[tuple[str, int]]:
    """Each buyer's lane, with how many memberships it holds."""
    after = ""
    while rows := await _audited().filter(lane__gt=after).order_by("lane").limit(_PAGE).values("lane"):
        for lane in dict.fromkeys(row["lane"] for row in rows):
            yield lane, await _audited().filter(lane=lane).count()
        after = rows[-1]["lane"]


async def check(services: Services, lane: str, clawed_back: Charges) -> list[Finding]:
    findings: list[Finding] = []
    seats: dict[int, Seat] = {}
    entitled_to: set[int] = set()
    for membership in await _audited().filter(lane=lane).order_by("id"):
        decision = await _as_stripe_has_it(services, membership, clawed_back)
        findings += await _about_money(membership, decision)
        for seat in await store.seats_of(membership) if membership.person.on_telegram else []:
            seat.person = membership.person
            seats[seat.chat_id] = seat
            entitled_to |= {seat.chat_id} if decision.state.standing.entitles else set()
    for seat in seats.values():
        if seat.chat_id in entitled_to or seat.wanted is not Wanted.UNMANAGED or seat.guest in _UNDECIDED:
            findings += await _about_door(services, seat, entitled=seat.chat_id in entitled_to)
    return findings


async def fix(services: Services, lane: str, clawed_back: Charges) -> None:
    """Every rule still holds: nobody is removed unwarned or during a hold, and no moderator's ban is lifted."""
    async with holding(services, lane):
        for membership in await _audited().filter(lane=lane).order_by("id"):
            for customer_id in clawed_back.keys() & {membership.stripe_customer_id, *membership.former_customer_ids}:
                await suspect_all(customer_id, clawed_back[customer_id], services.now())
            await review_now(services, membership)
        for known in await Seat.filter(lane=lane).exclude(wanted=Wanted.UNMANAGED).select_related("chat"):
            seat = await look_at(services, known) or known
            if seat.wanted is Wanted.IN and seat.presence is Presence.OUTSIDE:
                await change(seat, invite_owed=True)
            await keep_now(services, seat)


async def unknown_subscriptions(services: Services, *, adopt: bool) -> list[Finding]:
    found = strays.find(services)
    return [_unknown(stray) async for stray in found if not (adopt and await strays.adopt(services, stray))]


async def unreadable(lane: str, why: str) -> Finding:
    membership = await _audited().filter(lane=lane).select_related("person", "offer").order_by("id").limit(1)
    return _finding(Problem.UNREADABLE, membership[0], why)


async def out_of_reach(creator: CreatorView, why: str) -> Finding:
    owner, *_ = await people.owners()
    return Finding(
        Problem.UNREADABLE, owner.telegram_id, owner.name, f"all of creator {creator.id}, {creator.name}", why
    )


def _audited() -> QuerySet[Membership]:
    """A gift or an outside payment needs no customer. With neither, someone has only looked at an offer."""
    return Membership.filter(Q(stripe_customer_id__isnull=False) | Q(standing__not=Standing.PENDING))


async def _as_stripe_has_it(services: Services, membership: Membership, clawed_back: Charges) -> Decision:
    ledger = await sources.look(services, membership, clawed_back)
    facts = await store.load_facts(membership, ledger, await intents.attempts_of(membership))
    return decide(facts, store.policies_of(membership.offer).on(facts.interval), services.now())


async def _about_money(membership: Membership, decision: Decision) -> list[Finding]:
    findings = []
    running = [each.id for each in decision.ledger.subscriptions if each.live]
    if len(running) > 1 or decision.position.to_refund:
        findings.append(_finding(Problem.CHARGED_TWICE, membership, f"running subscriptions: {', '.join(running)}"))
    if differences := await _differences(membership, decision):
        findings.append(_finding(Problem.RECORD_DIFFERS, membership, "; ".join(differences)))
    return findings


async def _differences(membership: Membership, decision: Decision) -> list[str]:
    ours, theirs = (
        f"{each.standing}, paid through {each.paid_through and each.paid_through.date()}"
        for each in (membership, decision.state)
    )
    differences = [f"we have {ours}; Stripe makes it {theirs}"] if ours != theirs else []
    payments = {row.reference: row for row in await Payment.filter(membership=membership)}
    return differences + [
        f"{invoice.id} has a refund or a dispute that we have not recorded"
        for invoice in decision.ledger.invoices
        if invoice.id in payments and _clawed_back_unseen(invoice, payments[invoice.id])
    ]


def _clawed_back_unseen(invoice: Invoice, payment: Payment) -> bool:
    dispute = invoice.dispute.state if invoice.dispute else None
    return invoice.refunded_minor > payment.returned_minor or dispute is not payment.dispute


async def _about_door(services: Services, seat: Seat, *, entitled: bool) -> list[Finding]:
    presence = await services.door.presence(seat.chat.telegram_id, seat.person.telegram_id)
    if isinstance(presence, Refused):
        problem, detail = Problem.UNREADABLE, presence.detail
    elif entitled is (presence is Presence.INSIDE):
        return []
    else:
        problem = Problem.PAYS_BUT_OUTSIDE if entitled else Problem.INSIDE_BUT_UNPAID
        detail = f"Telegram says {presence}" + (f"; last refusal: {seat.problem}" if seat.problem else "")
        detail += "; someone else let them in: see /strangers" if seat.guest in _UNDECIDED else ""
    person = profile_of(seat.person)
    return [Finding(problem, person.telegram_id, person.name, seat.chat.title, detail)]


def _finding(problem: Problem, membership: Membership, detail: str) -> Finding:
    person = profile_of(membership.person)
    return Finding(problem, _on_telegram(person.telegram_id), person.name, membership.offer.name, detail)


def _unknown(stray: Marked) -> Finding:
    detail = f"Stripe's customer {stray.customer_id}"
    return Finding(Problem.UNKNOWN_SUBSCRIPTION, _on_telegram(stray.telegram_id), stray.name, stray.offer_code, detail)


def _on_telegram(telegram_id: int) -> int | None:
    return telegram_id if telegram_id > 0 else None
