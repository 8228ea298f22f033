"""Saving a card. What the member asked for with it takes effect only once the collector says that it is saved."""

from dataclasses import dataclass

from billing.memberships.store import account_of
from billing.ports import BrowserStep, TryLater
from billing.records.database import change
from billing.records.models import Membership
from billing.records.values import from_json, to_json
from billing.rules.checkout import Task
from billing.rules.ledger import Card
from billing.services import Services


@dataclass(frozen=True)
class Asked:
    task: Task
    backup: Card | None = None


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


async def finished(services: Services, membership: Membership) -> tuple[Card | None, bool]:
    """The card, if it is saved, and whether it was given to take up a cancelled membership."""
    card = membership.stripe_setup_id and await services.collector.card_setup(membership.stripe_setup_id)
    if not isinstance(card, Card):
        return None, False
    asked = from_json(Asked, membership.setup_choices)
    if asked.task is Task.CHANGE_CARD:
        await change(membership, backup=to_json(asked.backup))
    elif asked.task is Task.RENEW_LATER:
        await change(membership, wish=None)
    return card, asked.task is Task.RENEW_LATER
