"""What a web purchase needs besides reviews: naming its claimant to Stripe, a restore, a refund, and erasure."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from billing.errors import Denied
from billing.memberships import strays, wishes
from billing.memberships.review import review_now
from billing.memberships.store import account_of, load_related
from billing.privacy import erasing
from billing.records.database import atomic, change
from billing.records.lookups import get
from billing.records.models import Membership, Person, WebPurchase
from billing.records.tables import delete_with_children
from billing.roster import people
from billing.rules import claims
from billing.rules.claims import Verdict
from billing.rules.state import Standing
from billing.selling import offers
from billing.services import Services
from billing.storefront import claiming, placeholders
from billing.tokens import new_token
from billing.work.due import wake

ADDRESS_KEPT = timedelta(days=120)
"""After it has ended, for as long as a card payment can be disputed. A placeholder has no chat in which to ask."""
LOOK_AGAIN = timedelta(days=30)


async def tend(services: Services, purchase: WebPurchase) -> datetime | None:
    if purchase.restored:
        await _after_restore(services, purchase)
    web, now = await get(Membership, purchase.membership_id), services.now()
    await load_related(web)
    if purchase.verdict is Verdict.CONTINUES:
        await _name_claimant(services, purchase, web)
        return None
    if web.standing is Standing.PENDING:
        due_at = purchase.begun_at + placeholders.UNPAID_KEPT
        return due_at if now < due_at else await _prune(services, web)
    if web.unclaimed and web.standing is Standing.ENDED and await _give_back(services, web):
        return now + LOOK_AGAIN
    if web.standing is not Standing.ENDED or now < (web.access_until or purchase.begun_at) + ADDRESS_KEPT:
        return now + LOOK_AGAIN
    outcome = await erasing.erase_in_lane(services, web.person)
    return now + ADDRESS_KEPT if isinstance(outcome, erasing.Obstacle) else None


async def replace_all_links(now: datetime) -> None:
    for purchase in await WebPurchase.filter(verdict=None):
        await change(purchase, token=new_token(), restored=True)
    await wake(WebPurchase.filter(verdict=None), now)


async def _after_restore(services: Services, purchase: WebPurchase) -> None:
    """If Stripe names a claimant, it is theirs again. Otherwise its buyer gets the new link."""
    web = await get(Membership, purchase.membership_id)
    if web.stripe_customer_id and web.unclaimed:
        if claimant := await services.collector.claimant_of(await account_of(services, web)):
            # The hold was lifted then, so a subscription that is ending now is one that they cancelled.
            await change(web, renewal_held=False)
            with suppress(Denied):
                own = await claiming.tie(services, purchase, await _recalled(*claimant), made_before=True)
                await atomic(strays.claim_seats)(own, services.now())
        elif (await review_now(services, web)).state.standing.owes_nothing:
            await wishes.invite(services, web)
    await change(purchase, restored=False)


async def _give_back(services: Services, web: Membership) -> bool:
    """Says whether anything was owed. Stripe is asked about a claim, since a restore can have lost one."""
    decision = await review_now(services, web)
    unused = claims.never_used(decision.state, decision.ledger)
    if not unused or await services.collector.claimant_of(await account_of(services, web)):
        return False
    await change(web, unwanted=sorted({*web.unwanted, *unused}))
    await review_now(services, web)
    return True


@atomic
async def _recalled(telegram_id: int, name: str) -> Person:
    person = await people.on_record(telegram_id)
    await change(person, name=person.name or name)
    return person


async def _name_claimant(services: Services, purchase: WebPurchase, web: Membership) -> None:
    if purchase.unlabelled_customer_id and purchase.claimant_id:
        claimant = await get(Person, purchase.claimant_id)
        account = await account_of(services, await offers.membership_in(web.offer, claimant))
        theirs = replace(account, customer_id=purchase.unlabelled_customer_id)
        await services.collector.name_claimant(theirs, claimant.name, web.person.telegram_id)
        await change(purchase, unlabelled_customer_id=None)


async def _prune(services: Services, web: Membership) -> datetime | None:
    """Only a read can say that nothing was paid, and that nothing is left to pay."""
    if web.stripe_setup_id:
        await services.collector.cancel_card_setup(web.stripe_setup_id)
    decision = await review_now(services, web)
    if decision.state.standing is not Standing.PENDING or decision.ledger.left_to_pay or decision.actions:
        return services.now() + placeholders.UNPAID_KEPT
    if web.stripe_customer_id:
        await services.collector.forget(await account_of(services, web))
    await _delete(web)
    return None


@atomic
async def _delete(web: Membership) -> None:
    await delete_with_children(web)
    await delete_with_children(web.person)
