"""After an adoption: later sales are taken in, and those that end unclaimed drop off the list."""

from collections.abc import Sequence
from datetime import timedelta

from billing.adopting import codes, tying
from billing.adopting.naming import is_ours
from billing.adopting.showing import adoptee_view
from billing.adopting.taking import UNDER_WAY, adoptions_of, take
from billing.adopting.values import Sale, Stage, Tie
from billing.records.database import atomic, change
from billing.records.models import Adoptee, Adoption, Look, Plan
from billing.roster import people
from billing.services import Services

DRAFTS_KEPT = timedelta(days=7)


async def look(services: Services, row: Look) -> None:
    found = await services.own_sales.of_customer(row.customer_id)
    running = [sale for sale in found if sale.health and not is_ours(sale, services.installation_id)]
    await _bring_up_to_date(services, row.customer_id, running)
    for adoptee in await Adoptee.filter(customer_id=row.customer_id, is_news=True).order_by("id"):
        view = await adoptee_view(adoptee)
        for owner in await people.owners():
            await services.office.tell_of_adoptee(view, owner)
        await change(adoptee, is_news=False)


async def tidy(services: Services) -> None:
    """A duplicate takes over once the subscription that we followed fails or is stopping."""
    now = services.now()
    for duplicate in tying.best_first(await Adoptee.filter(tie=Tie.DUPLICATE)):
        await _try_again(services, duplicate.id)
    await Look.filter(due_at=None).delete()
    await Adoption.filter(
        stage__in=(Stage.CHOOSING, Stage.PREVIEWED), begun_at__lt=now - DRAFTS_KEPT, due_at=None
    ).delete()
    await codes.forget_old(now)


@atomic
async def _try_again(services: Services, adoptee_id: int) -> None:
    duplicate = await Adoptee.filter(id=adoptee_id, tie=Tie.DUPLICATE).select_related("person").first()
    if duplicate and duplicate.person and await tying.tie_unless_duplicate(duplicate, duplicate.person, services.now()):
        services.work_arrived.set()


@atomic
async def _bring_up_to_date(services: Services, customer_id: str, sales: Sequence[Sale]) -> None:
    """An adoption that is under way ties and reports what is found at its prices."""
    held, scanning = set[tuple[str, int]](), set[int]()
    for sale in sales:
        plans = await Plan.filter(adopted=True, stripe_price_id__in=sale.price_ids).select_related("offer")
        for plan in {plan.offer_id: plan for plan in sorted(plans, key=lambda plan: -plan.id)}.values():
            adoptions = await adoptions_of(plan)
            if any(each.stage in UNDER_WAY for each in adoptions):
                scanning.add(plan.id)
            await take(sale, plan, trusts_user_id=adoptions[-1].trusts_user_id, is_news=plan.id not in scanning)
            held.add((sale.id, plan.offer_id))
    untied = Adoptee.filter(customer_id=customer_id).exclude(tie=Tie.TIED).select_related("person")
    for adoptee in tying.best_first(await untied):
        if (adoptee.subscription_id, adoptee.offer_id) not in held:
            await adoptee.delete()
        elif adoptee.tie is Tie.NAMED and adoptee.person and adoptee.plan_id not in scanning:
            await tying.tie_unless_duplicate(adoptee, adoptee.person, services.now())
