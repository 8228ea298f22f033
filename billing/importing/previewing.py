"""What a list would change, row by row. Nothing is written."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum, auto

from billing.adopting.values import Tie
from billing.importing import cells
from billing.importing.known import Known, slices
from billing.importing.problems import ListFault, Problem, Unreadable, in_order
from billing.importing.reading import Progress, Reading, Row, listed_twice, terms_of, unshown
from billing.importing.table import Column
from billing.moving_in.bringing import Fate, Listed, fate_of, has_running_subscription
from billing.records.models import Adoptee, Membership, Offer, Plan
from billing.spelling import folded


class ListOutcome(StrEnum):
    NEW = auto()
    EXTENDED = auto()
    TIED = auto()
    OVERDUE = auto()
    GONE = auto()
    UNCHANGED = auto()


class WhichOffer(Exception):
    """A row names none, and the creator has several."""


@dataclass(frozen=True)
class Target:
    code: str
    name: str
    watching: bool


@dataclass(frozen=True, slots=True)
class Step:
    row: Row
    offer: Offer
    outcome: ListOutcome
    adoptee: Adoptee | None = None
    listed: Listed | None = None
    """Without its person, who may have yet to be recorded."""


@dataclass
class Preview:
    problems: list[Problem]
    unknown_columns: list[str]
    counts: Counter[ListOutcome] = field(default_factory=Counter)
    steps: list[Step] = field(default_factory=list)
    """Those that change something."""

    @property
    def changes(self) -> int:
        return len(self.steps)

    @property
    def targets(self) -> list[Target]:
        return self._targets(*ListOutcome)

    @property
    def to_invite(self) -> list[Target]:
        return self._targets(ListOutcome.NEW, ListOutcome.EXTENDED, ListOutcome.OVERDUE)

    def _targets(self, *outcomes: ListOutcome) -> list[Target]:
        offers = {step.offer.id: step.offer for step in self.steps if step.outcome in outcomes}
        return [Target(offer.code, offer.name, offer.watching) for offer in offers.values()]


async def preview(reading: Reading, code: str | None, now: datetime, progress: Progress = unshown) -> Preview:
    """`code` is the offer for rows that name none."""
    offers = await Offer.all().order_by("id")
    plans = await Plan.filter(discounted=False).order_by("-id")
    judge, seen = _Judge(offers, plans, code, now), Preview(list(reading.problems), reading.unknown_columns)
    for rows, share in slices(reading.rows):
        known = await Known.about(rows)
        for row in rows:
            try:
                steps = judge.steps(row, known)
            except Unreadable as refused:
                seen.problems += refused.problems
            else:
                seen.counts.update(step.outcome for step in steps)
                seen.steps += (step for step in steps if step.outcome is not ListOutcome.UNCHANGED)
        progress(share)
    seen.problems = in_order(seen.problems)
    return seen


def offers_called(offers: Sequence[Offer], name: str) -> list[Offer]:
    """By its code, its name, or failing those its name in another letter case or without accents."""
    exact = [offer for offer in offers if name in (offer.code, cells.words(offer.name))]
    return exact or [offer for offer in offers if folded(cells.words(offer.name)) == folded(cells.words(name))]


class _Judge:
    def __init__(self, offers: list[Offer], plans: list[Plan], code: str | None, now: datetime) -> None:
        self._offers = {offer.id: offer for offer in offers}
        self._usual = [offer for offer in offers if code in (offer.code, None)]
        self._plans: defaultdict[int, list[Plan]] = defaultdict(list)
        for plan in sorted(plans, key=lambda plan: (not plan.on_sale, plan.term.rank)):
            self._plans[plan.offer_id].append(plan)
        self._now = now
        self._called: dict[str, list[Offer]] = {}
        self._members: dict[tuple[int, int], Row] = {}
        self._claims: dict[int, Row] = {}

    def steps(self, row: Row, known: Known) -> list[Step]:
        steps = self._by_stripe_id(row, known) if row.subscribes else [self._by_date(row, known)]
        return [step for step in steps if self._is_first(step)]

    def _is_first(self, step: Step) -> bool:
        """Two rows can reach one membership or one subscription by different names."""
        row = step.row
        claimant = self._claims.setdefault(step.adoptee.id, row) if step.adoptee else row
        if claimant.telegram_id != row.telegram_id:
            fault = ListFault.STRIPE_ID_TWICE
            raise Unreadable(Problem(fault, row.number, Column.STRIPE_ID, row.stripe_id, claimant.number))
        first = self._members.setdefault((row.telegram_id, step.offer.id), row)
        if first is not row and terms_of(first) != terms_of(row):
            raise Unreadable(listed_twice(row, first))
        return first is row

    def _by_date(self, row: Row, known: Known) -> Step:
        offer = self._named_offer(row) or self._usual_offer()
        membership = known.membership(row, offer.id)
        if row.paid_until is None:
            return Step(row, offer, ListOutcome.UNCHANGED)
        plan = self._plan(row, offer)
        until = row.paid_until.astimezone(UTC)
        listed = Listed(0, (plan or self._plans[offer.id][0]).id, until, ended=row.has_no_access)
        fate = fate_of(listed, membership, self._now)
        if plan is None and fate not in (Fate.UNCHANGED, Fate.GONE):
            raise _refusal(ListFault.UNKNOWN_PLAN, row, Column.PLAN, row.plan)
        return Step(row, offer, ListOutcome[fate.name], listed=listed)

    def _by_stripe_id(self, row: Row, known: Known) -> list[Step]:
        """A customer or a subscription can be in several offers. The row is for each, unless it names one."""
        named = self._named_offer(row)
        offers = [named] if named else self._offers.values()
        steps = [step for offer in offers for step in self._ties(row, offer, known)]
        if not steps:
            raise _refusal(ListFault.NOT_ADOPTED, row, Column.STRIPE_ID, row.stripe_id)
        return steps

    def _ties(self, row: Row, offer: Offer, known: Known) -> Iterator[Step]:
        membership = known.membership(row, offer.id)
        adoptees = known.adoptees(row, offer.id)
        free = [adoptee for adoptee in adoptees if adoptee.tie is not Tie.TIED]
        if membership and _is_theirs(row.stripe_id, membership, adoptees):
            yield Step(row, offer, ListOutcome.UNCHANGED)
        elif fault := _obstacle(adoptees, free, membership):
            raise _refusal(fault, row, Column.STRIPE_ID, row.stripe_id)
        elif free:
            yield Step(row, offer, ListOutcome.TIED, adoptee=free[0])

    def _named_offer(self, row: Row) -> Offer | None:
        """An export's code holds only in the installation that wrote it."""
        found = self._offers_called(row.offer_code) or self._offers_called(row.offer)
        if len(found) == 1 or not (row.offer or row.offer_code):
            return next(iter(found), None)
        fault = ListFault.AMBIGUOUS_OFFER if found else ListFault.UNKNOWN_OFFER
        raise _refusal(fault, row, Column.OFFER, row.offer or row.offer_code)

    def _offers_called(self, name: str) -> list[Offer]:
        if name not in self._called:
            self._called[name] = offers_called(list(self._offers.values()), name) if name else []
        return self._called[name]

    def _usual_offer(self) -> Offer:
        if len(self._usual) != 1:
            raise WhichOffer
        return self._usual[0]

    def _plan(self, row: Row, offer: Offer) -> Plan | None:
        return next((plan for plan in self._plans[offer.id] if not row.plan or plan.term == cells.term(row.plan)), None)


def _is_theirs(stripe_id: str, membership: Membership, adoptees: list[Adoptee]) -> bool:
    tied = any(each.tie is Tie.TIED and each.person_id == membership.person_id for each in adoptees)
    return tied or (not adoptees and stripe_id in (membership.stripe_customer_id, membership.adopted_id))


def _obstacle(adoptees: list[Adoptee], free: list[Adoptee], membership: Membership | None) -> ListFault | None:
    if not free:
        return ListFault.SOMEONE_ELSES if adoptees else None
    if len(free) > 1:
        return ListFault.SEVERAL_SUBSCRIPTIONS
    return ListFault.SECOND_SUBSCRIPTION if membership and has_running_subscription(membership) else None


def _refusal(fault: ListFault, row: Row, column: Column, value: str) -> Unreadable:
    return Unreadable(Problem(fault, row.number, column, value))
