"""Writing down a claim. The review that follows does whatever it calls for. Callers hold the lanes."""

from datetime import datetime

from billing.memberships import periods, store
from billing.messages import alerts
from billing.records.database import atomic, change
from billing.records.models import (
    Alert,
    Intent,
    Membership,
    Notice,
    Payment,
    Person,
    Redemption,
    TimelineEntry,
    WebPurchase,
)
from billing.roster import timeline
from billing.rules import claims
from billing.rules.claims import Verdict
from billing.rules.decide import Decision
from billing.rules.ledger import Basis
from billing.rules.money import Money
from billing.rules.state import State
from billing.selling import promos
from billing.views import AlertKind, Resolution
from billing.work.due import wake


@atomic
async def take_over(
    purchase: WebPurchase, web: Membership, bought: Decision, own: Membership, held: Decision, now: datetime
) -> None:
    customer_id, ends_at = web.stripe_customer_id or "", bought.state.paid_through or now
    older = await periods.references(own)
    await store.save_state(own, claims.continued(held.state, held.ledger, older, bought.state, now))
    if (left := claims.time_left(held.state, now)) and not bought.state.endless:
        nothing = Money(0, web.plan.currency)
        await periods.add(own, Basis.GIFT, f"carried:{purchase.id}", nothing, ends_at, ends_at + left, now)
    await store.change_customer(own, customer_id)
    await promos.release(own)
    for each in (web, own):  # News of a refund or a dispute waits for no lane.
        await each.refresh_from_db(fields=["clawback_hints"])
    await change(
        own,
        plan_id=web.plan_id,
        source=(web.source if own.paid_through is None else "") or own.source,
        trial_card=own.trial_card or web.trial_card,
        trial_ends_at=own.trial_ends_at or web.trial_ends_at,
        clawback_hints=sorted({*own.clawback_hints, *web.clawback_hints}),
        watching=False,
        stripe_setup_id=web.stripe_setup_id,
        setup_choices=web.setup_choices,
        link_serial=own.link_serial + 1,
    )
    await change(own.person, email=web.person.email)
    await _move_records(web, own, now)
    await _empty(web)
    await change(purchase, claimant_id=own.person_id, verdict=Verdict.CONTINUES, unlabelled_customer_id=customer_id)
    await timeline.note(own, now, "claimed: continues", by=own.person.telegram_id)
    await wake(Membership.filter(id=own.id), now)
    await wake(WebPurchase.filter(id=purchase.id), now)


@atomic
async def turn_away(
    purchase: WebPurchase, web: Membership, bought: Decision, claimant: Person, verdict: Verdict, now: datetime
) -> None:
    await store.save_state(web, claims.turned_away(bought.state, bought.ledger, now))
    await change(web, stripe_setup_id=None)
    await change(purchase, claimant_id=claimant.id, verdict=verdict)
    await timeline.note(web, now, f"claimed: {verdict}", by=claimant.telegram_id)
    await alerts.resolve([AlertKind.UNCLAIMED], web, Resolution.CLAIMED, now)
    await wake(Membership.filter(id=web.id), now)


async def _move_records(web: Membership, own: Membership, now: datetime) -> None:
    """An alert that is still called for is raised again by the review."""
    for alert in await Alert.filter(membership_id=web.id, resolution=None):
        await alerts.close(alert, Resolution.CLAIMED, now)
    for of_membership in (Payment, Intent, Redemption):
        await of_membership.filter(membership_id=web.id).update(membership_id=own.id)
    await TimelineEntry.filter(membership_id=web.id, actor_id=web.person.telegram_id).update(
        actor_id=own.person.telegram_id
    )
    for of_person in (TimelineEntry, Alert):
        await of_person.filter(membership_id=web.id).update(membership_id=own.id, person_id=own.person_id)
    await Notice.filter(membership_id=web.id).delete()


async def _empty(web: Membership) -> None:
    """Its rows stay, since a page or a button may be waiting for their lane."""
    await store.save_state(web, State())
    await change(web, stripe_customer_id=None, stripe_setup_id=None, setup_choices=None, trial_card=None, source="")
    await change(web.person, name="", searchable="", email=None)
