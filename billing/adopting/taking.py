"""From what Stripe lists to adoptees."""

from billing.adopting.naming import particulars, telegram_id_of
from billing.adopting.values import Sale, Stage, Tie
from billing.records.database import atomic, change
from billing.records.models import Adoptee, Adoption, Plan
from billing.roster import people
from billing.tokens import new_token

UNDER_WAY = Stage.READING, Stage.TYING


@atomic
async def take(sale: Sale, plan: Plan, *, trusts_user_id: bool, is_news: bool) -> None:
    """Record a running subscription, or bring its row up to date. The plan's offer must be loaded."""
    row = await Adoptee.get_or_none(subscription_id=sale.id, offer_id=plan.offer_id)
    values: dict[str, object] = {"plan_id": plan.id, "health": sale.health}
    if row is None or row.tie is Tie.UNCLAIMED:
        values |= particulars(sale.name, sale.email)
        if telegram_id := telegram_id_of(sale, trusts_user_id=trusts_user_id):
            person = await people.on_record(telegram_id)
            values |= {"tie": Tie.NAMED, "person_id": person.id}
    if row is None:
        about = {"offer_id": plan.offer_id, "customer_id": sale.customer_id}
        await Adoptee.create(None, subscription_id=sale.id, token=new_token(), is_news=is_news, **about, **values)
    elif row.tie is not Tie.TIED:
        await change(row, **values)


async def adoptions_of(plan: Plan) -> list[Adoption]:
    """The confirmed ones that picked its price, oldest first."""
    confirmed = await Adoption.filter(offer_id=plan.offer_id, stage__in=(*UNDER_WAY, Stage.DONE)).order_by("id")
    return [each for each in confirmed if plan.stripe_price_id in picked_ids(each)]


def picked_ids(adoption: Adoption) -> list[str]:
    return [adoption.prices[place]["id"] for place in adoption.picked]
