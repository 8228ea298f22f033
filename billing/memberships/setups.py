"""Saving a card. What the member asked for with it takes effect only once the collector says that it is saved."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from billing.memberships.store import account_of
from billing.ports import BrowserStep, TryLater
from billing.records.database import atomic, change
from billing.records.models import Membership
from billing.records.values import from_json, to_json
from billing.roster import timeline
from billing.rules.actions import Subscribe
from billing.rules.checkout import Task
from billing.rules.ledger import Card, Ledger
from billing.selling import promos
from billing.services import Services


@dataclass(frozen=True)
class Asked:
    task: Task
    backup: Card | None = None
    order: Subscribe | None = None
    """The subscription to start with it."""
    trial_days: int = 0


async def begin(services: Services, membership: Membership, asked: Asked, debit_currency: str | None) -> BrowserStep:
    """One setup serves every tab, and the review that finds it done puts its card to use."""
    collector, setup_id = services.collector, membership.stripe_setup_id
    step = setup_id and await collector.card_setup(setup_id)
    if not isinstance(step, BrowserStep) or step.takes_debits != (debit_currency is not None):
        setup_id = await collector.start_card_setup(await account_of(services, membership), debit_currency)
        step = await collector.card_setup(setup_id)
    if not isinstance(step, BrowserStep):
        raise TryLater("Stripe has not opened the card form")
    await change(membership, stripe_setup_id=setup_id, setup_choices=to_json(asked))
    return step


async def finished(services: Services, membership: Membership) -> tuple[Card | None, Subscribe | None]:
    """The card, if it is saved, and the subscription that it was given for."""
    card = membership.stripe_setup_id and await services.collector.card_setup(membership.stripe_setup_id)
    if isinstance(card, BrowserStep) and card.declined and membership.unclaimed:
        await services.collector.cancel_card_setup(membership.stripe_setup_id or "")  # As a checkout is voided.
    if not isinstance(card, Card):
        return None, None
    asked = from_json(Asked, membership.setup_choices)
    if asked.task is Task.CHANGE_CARD:
        await change(membership, backup=to_json(asked.backup))
    if asked.order is None:
        return card, None
    await change(membership, wish=None)
    if asked.order.promo:
        await promos.redeem(membership, services.now())
    if not asked.trial_days:
        return card, replace(asked.order, card_id=card.id)
    ends_at = await _claim_trial(membership, card, timedelta(days=asked.trial_days), services.now())
    return card, replace(
        asked.order, card_id=card.id, first_charge_at=ends_at, trial_ends_at=ends_at
    ) if ends_at else None


@atomic
async def _claim_trial(membership: Membership, card: Card, length: timedelta, now: datetime) -> datetime | None:
    """A person has one try at an offer's trial, and a card one trial. Gives its end, unless it is refused."""
    if membership.trial_card is None:
        used = await Membership.exists(offer_id=membership.offer_id, trial_card=card.fingerprint)
        ends_at = None if used else (now + length).replace(microsecond=0)
        await change(membership, trial_card=card.fingerprint, trial_ends_at=ends_at)
        await timeline.note(membership, now, "trial refused" if used else "trial granted")
    return membership.trial_ends_at


async def recall_trial(membership: Membership, ledger: Ledger) -> None:
    """One that was given after the backup from which we were restored."""
    for each in ledger.subscriptions:
        if each.trial_ends_at and membership.trial_ends_at is None:
            await change(membership, trial_ends_at=each.trial_ends_at, trial_card=each.card and each.card.fingerprint)
