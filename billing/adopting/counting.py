"""The preview: what adopting would make of each subscription. No adoptee is recorded."""

from collections import Counter
from collections.abc import Sequence

from billing.adopting.naming import is_ours, telegram_id_of
from billing.adopting.values import Doubt, Health, Lot, Sale, Tally, Tie, Trait
from billing.moving_in.bringing import has_running_subscription
from billing.records.models import Adoptee, Adoption, Membership
from billing.records.values import from_json, to_json
from billing.tokens import digest

_DIGEST_LENGTH = 16


async def counted(adoption: Adoption, sales: Sequence[Sale], installation_id: str) -> dict[str, object]:
    """The adoption's columns, with these added."""
    count = _Count(from_json(Tally, adoption.tally), adoption.payers)
    ids = {sale.id: telegram_id_of(sale, trusts_user_id=adoption.trusts_user_id) for sale in sales}
    rows = await Adoptee.filter(offer_id=adoption.offer_id, subscription_id__in=list(ids))
    known = {row.subscription_id for row in rows if row.tie is not Tie.UNCLAIMED or not ids[row.subscription_id]}
    subscribed = await _subscribed(adoption.offer_id, [each for each in ids.values() if each])
    for sale in sales:
        if is_ours(sale, installation_id):
            count.lots[Lot.OURS] += 1
        elif sale.health is None:
            count.lots[Lot.UNSTARTED] += 1
        elif sale.id in known:
            count.lots[Lot.KNOWN] += 1
        else:
            count.healths[sale.health] += 1
            count.traits.update(sale.traits)
            count.note_payer(sale, ids[sale.id], subscribed=ids[sale.id] in subscribed)
    tally = Tally(count.lots, count.healths, count.traits, count.doubts)
    return {"tally": to_json(tally), "payers": sorted(count.payers)}


class _Count:
    def __init__(self, so_far: Tally, payers: list[str]) -> None:
        self.lots = Counter[Lot](so_far.lots)
        self.healths = Counter[Health](so_far.healths)
        self.traits = Counter[Trait](so_far.traits)
        self.doubts = Counter[Doubt](so_far.doubts)
        self.payers = set(payers)

    def note_payer(self, sale: Sale, telegram_id: int | None, *, subscribed: bool) -> None:
        payer = digest(str(telegram_id or sale.email or sale.customer_id).lower())[:_DIGEST_LENGTH]
        if telegram_id:
            self.lots[Lot.DUPLICATE if subscribed or payer in self.payers else Lot.NAMED] += 1
        else:
            self.lots[Lot.UNNAMED] += 1
            self.doubts[Doubt.SAME_PAYER] += payer in self.payers
            self.doubts[Doubt.USER_ID] += telegram_id_of(sale, trusts_user_id=True) is not None
        self.payers.add(payer)


async def _subscribed(offer_id: int, telegram_ids: list[int]) -> set[int]:
    theirs = await Membership.filter(offer_id=offer_id, person__telegram_id__in=telegram_ids).select_related("person")
    return {each.person.telegram_id for each in theirs if has_running_subscription(each)}
