"""Making an adoptee someone's membership."""

from collections.abc import Iterable
from datetime import datetime

from billing.adopting.naming import particulars
from billing.adopting.noticing import look_at
from billing.adopting.values import ClaimRefusal, Health, Tie
from billing.errors import Denied, Why
from billing.moving_in import bringing
from billing.records.database import atomic, change
from billing.records.lookups import get
from billing.records.models import Adoptee, Offer, Person, Plan
from billing.spelling import folded
from billing.tokens import new_token


def best_first(adoptees: Iterable[Adoptee]) -> list[Adoptee]:
    return sorted(adoptees, key=lambda adoptee: (list(Health).index(adoptee.health), adoptee.id))


@atomic
async def tie_unless_duplicate(
    adoptee: Adoptee, person: Person, now: datetime, *, by: int | None = None, quietly: bool = False
) -> bool:
    """A duplicate is marked as theirs, and is news to the owners unless a report is about to list it."""
    try:
        await _tie(adoptee, person, now, by=by)
    except Denied as denied:
        if denied.why is not Why.SECOND_SUBSCRIPTION:
            raise
        if (adoptee.tie, adoptee.person_id) != (Tie.DUPLICATE, person.id):
            await change(adoptee, tie=Tie.DUPLICATE, person_id=person.id, is_news=not quietly)
        return False
    return True


async def _tie(adoptee: Adoptee, person: Person, now: datetime, *, by: int | None = None) -> None:
    """Safe to repeat. Denied if it has ended, is someone else's, or would be this person's second subscription."""
    row = await Adoptee.get_or_none(id=adoptee.id)
    if row is None:
        raise Denied(ClaimRefusal.UNKNOWN)
    if row.tie is Tie.TIED:
        if row.person_id != person.id:
            raise Denied(ClaimRefusal.TAKEN)
        return
    offer, plan = await get(Offer, row.offer_id), await get(Plan, row.plan_id)
    healthy = row.health in (Health.ACTIVE, Health.TRIALING)
    await bringing.tie(offer, person, plan, row.customer_id, row.subscription_id, now, healthy=healthy, by=by)
    for replaced in await Adoptee.filter(offer=offer, person=person, tie=Tie.TIED):
        await change(replaced, tie=Tie.DUPLICATE, health=Health.OVERDUE, is_news=True, token=new_token())
        await look_at(replaced.customer_id, now)  # That says how it really stands, and drops it if it has ended.
    await _introduce(person, row)
    await change(row, tie=Tie.TIED, person_id=person.id, is_news=False, **particulars())


async def _introduce(person: Person, adoptee: Adoptee) -> None:
    """Stripe's name stands in until Telegram gives theirs. From here on both are held, and erased, with the person."""
    if person.erased_at is None:
        named = {} if person.name else {"name": adoptee.name, "searchable": folded(adoptee.name)}
        await change(person, email=person.email or adoptee.email, **named)
