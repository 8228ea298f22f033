"""Where the facts about a membership's money come from: Stripe, and each way to pay whose books we keep ourselves."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from billing.memberships import store
from billing.memberships.clawbacks import Charges
from billing.messages import alerts
from billing.records.models import Membership
from billing.rules.actions import Action, Cancel, Outcome, Refund, SetRenewal
from billing.rules.ledger import Ledger
from billing.services import Services
from billing.stars import bookkeeping, reading, writing
from billing.views import AlertKind


@dataclass(frozen=True)
class Books:
    """A way to pay beside Stripe. Its payments can be refunded and its subscriptions stopped, and no more."""

    collector: str
    prefix: str
    """Of the ids that it gives to a ledger."""
    catch_up: Callable[[Services], Awaitable[None]]
    """Write down what was missed."""
    recover: Callable[[Services], Awaitable[None]]
    """The same after a restore, when the books may not know that anything was ever sold."""
    prepare: Callable[[Services, Membership, Ledger], Awaitable[None]]
    """Bring one membership's books up to date for its review, given what it has bought elsewhere."""
    ledger: Callable[[Membership], Awaitable[Ledger]]
    perform: Callable[[Services, Membership, Refund | Cancel | SetRenewal], Awaitable[Outcome]]
    stop_all: Callable[[Services], Awaitable[None]]
    """Before the books are deleted, after which nobody could."""


BOOKS = (
    Books(
        collector="Telegram",
        prefix=bookkeeping.PREFIX,
        catch_up=bookkeeping.catch_up,
        recover=bookkeeping.recover,
        prepare=reading.prepare,
        ledger=reading.ledger_of,
        perform=writing.perform,
        stop_all=writing.stop_all,
    ),
)


async def read(services: Services, membership: Membership) -> Ledger:
    """For a review, whose caller holds the buyer's lane."""
    ledger = await _at_stripe(services, membership, {})
    for books in BOOKS:
        await books.prepare(services, membership, ledger)
        ledger += await books.ledger(membership)
    return ledger


async def look(services: Services, membership: Membership, clawed_back: Charges) -> Ledger:
    """It changes nothing."""
    return sum([await books.ledger(membership) for books in BOOKS], await _at_stripe(services, membership, clawed_back))


async def call_for(services: Services, membership: Membership, action: Action) -> Callable[[str], Awaitable[Outcome]]:
    """It takes the intent's key, which only Stripe has a use for."""
    if isinstance(action, Refund | Cancel | SetRenewal) and (books := _books_for(action)):
        return lambda _: books.perform(services, membership, action)
    return partial(services.collector.perform, await store.account_of(services, membership), action)


def collector_of(action: Action) -> str:
    return books.collector if (books := _books_for(action)) else "Stripe"


def _books_for(action: Action) -> Books | None:
    match action:
        case Refund(subject) | Cancel(subject) | SetRenewal(subject):
            return next((books for books in BOOKS if subject.startswith(books.prefix)), None)
    return None


async def _at_stripe(services: Services, membership: Membership, clawed_back: Charges) -> Ledger:
    """A payment that the creator is yet to refund stays in view, however old it gets."""
    if membership.stripe_customer_id is None:
        await store.load_related(membership)
        return Ledger()
    unrefunded = AlertKind.OVERPAID in await alerts.open_about(membership)
    account, ledger = replace(await store.account_of(services, membership), in_full=unrefunded), Ledger()
    for customer_id in (account.customer_id, *membership.former_customer_ids):
        hints = (*account.clawback_hints, *clawed_back.get(customer_id, ()))
        ledger = await services.collector.read(replace(account, customer_id=customer_id, clawback_hints=hints)) + ledger
    return ledger
