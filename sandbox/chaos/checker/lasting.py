"""What may be wrong for a while, but must put itself right once Doorkeep is left in peace."""

from collections.abc import Iterator
from itertools import combinations, product, takewhile

from sandbox.chaos.checker.evidence import BILLS_ON, DAY, HOUR, MINUTE, OVERPAID, Evidence, Promise, Violation
from sandbox.chaos.checker.holding import Holding, Kind, Period
from sandbox.chaos.checker.orders import NEVER
from sandbox.chaos.checker.tenancy import CutOff
from sandbox.telegram import Chat, User

NO_NEWS = 3 * DAY
"""A renewal that Stripe says nothing about keeps its member inside for this long."""
LONGEST_SILENCE = 15 * DAY
"""A deadline can move without a message, as Stripe plans another attempt."""
RIGHTS = {"can_invite_users", "can_restrict_members"}
OVER = "has lapsed", "has ended", "already ended", "· unpaid", "· ended"


def wrongs(evidence: Evidence) -> Iterator[Violation]:
    for (buyer_id, offer), holding in evidence.books.holdings.items():
        knowingly = evidence.is_billed_knowingly(buyer_id, offer)
        watched = knowingly and evidence.may_be_watched(buyer_id, offer)
        if not (watched or evidence.is_asked_of_the_creator(buyer_id, offer, OVERPAID)):
            yield from _paid_twice(evidence.name(buyer_id), offer, holding, _dismissed_at(evidence, buyer_id, offer))
            yield from _subscribed_twice(evidence, buyer_id, offer, holding)
        if not knowingly:
            yield from _paid_for_nothing(evidence.name(buyer_id), offer, holding)
    alerts = evidence.alerts.open
    for buyer in evidence.buyers.values():
        for chat in evidence.shop.chats:
            if _is_shut_out(evidence, buyer, chat):
                what = f"{buyer.first_name} has paid, and cannot get into {chat.title}"
                yield Violation(Promise.WHOEVER_PAYS_GETS_IN, what)
            elif _defies_a_bar(evidence, buyer, chat) and not any(_excuses(alert, buyer) for alert in alerts):
                what = f"{buyer.first_name} is barred, and is inside {chat.title} with no open alert"
                yield Violation(Promise.THE_BARRED_STAY_OUT, what)
            elif _overstays(evidence, buyer, chat) and not any(explains(alert, buyer) for alert in alerts):
                what = f"{buyer.first_name} does not pay, and is inside {chat.title} with no open alert"
                yield Violation(Promise.CREATOR_SEES_THE_TRUTH, what)


def _dismissed_at(evidence: Evidence, buyer_id: int, offer: str) -> int:
    """When the creator last chose to keep a second payment that was theirs alone to refund."""
    noted = (
        each.at for each in evidence.said_about(buyer_id, offer, since=0) if each.has("✅ Noted") and each.has(OVERPAID)
    )
    return max(noted, default=0) if evidence.is_left_to_the_creator(buyer_id, offer) else 0


def _paid_twice(name: str, offer: str, holding: Holding, dismissed_at: int) -> Iterator[Violation]:
    charged = [each for each in holding.periods if each.charged and not each.endless]
    imported = [each for each in holding.periods if each.kind is Kind.IMPORTED]
    overlapping = [pair for pair in combinations(charged, 2) if _overlap(*pair) > HOUR]
    again = [later for listed, later in product(imported, charged) if _overlap(listed, later) > HOUR]
    repeats = [later for _, later in overlapping] + again
    kept = {each for each in repeats if each.settled_at < dismissed_at}
    if any(_overlap(*pair) > DAY and kept.isdisjoint(pair) for pair in overlapping):
        yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{name} paid twice for the same days of {offer}")
    if not kept.issuperset(again):
        yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{name} paid again for days of {offer} that a list gave them")


def _subscribed_twice(evidence: Evidence, buyer_id: int, offer: str, holding: Holding) -> Iterator[Violation]:
    out_of_reach = any(map(evidence.shop.is_out_of_reach, holding.running))
    excused = holding.processing or (out_of_reach and evidence.is_asked_of_the_creator(buyer_id, offer, BILLS_ON))
    if len(holding.running) > 1 and not excused:
        yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{evidence.name(buyer_id)} has two subscriptions to {offer}")


def _paid_for_nothing(name: str, offer: str, holding: Holding) -> Iterator[Violation]:
    """A lifetime and an outside payment each take the place of a subscription."""
    for held in (each for each in holding.periods if each.endless or each.kind is Kind.OUTSIDE):
        later = (each for each in holding.periods if each.charged and each.settled_at > held.settled_at + MINUTE)
        if any(_overlap(held, each) > DAY and (held.endless or not each.endless) for each in later):
            how = "for good" if held.endless else "by an outside payment"
            yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{name} paid for days of {offer} that they held {how}")
        if held.endless and holding.running and not holding.processing:
            yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{name} has {offer} for good, and still subscribes to it")


def _overlap(one: Period, other: Period) -> int:
    return min(one.end, other.end) - max(one.start, other.start)


def _is_shut_out(evidence: Evidence, buyer: User, chat: Chat) -> bool:
    deeds, seat = evidence.deeds, (buyer.id, chat)
    if buyer in chat or buyer.deleted or seat in deeds.barred or not chat.rights_of(evidence.shop.bot) >= RIGHTS:
        return False
    if deeds.orders.may_be_barred(buyer.id) or creator_was_asked(evidence, buyer, chat):
        return False
    if deeds.arrivals.is_awaited(buyer.id) or CutOff.TOKEN_REVOKED in deeds.tenancy.cut_off:
        return False
    trying = buyer.id not in deeds.not_knocking
    return (trying or chat.status(buyer) == "kicked") and evidence.has_paid_for(buyer.id, chat)


def creator_was_asked(evidence: Evidence, buyer: User, chat: Chat) -> bool:
    """Telegram does not say when a ban was made, so one made unseen may be a moderator's, and only they can tell."""
    seat, deeds = (buyer.id, chat), evidence.deeds
    if seat not in deeds.banned_unseen or seat in deeds.pardoned:
        return False
    since = (each.text for each in evidence.shop.creator.received if each.at.timestamp() >= deeds.banned_unseen[seat])
    return any(all(words in text for words in ("moderator", buyer.first_name, chat.title)) for text in since)


def _defies_a_bar(evidence: Evidence, buyer: User, chat: Chat) -> bool:
    barred_since = evidence.deeds.orders.barred_since(buyer.id)
    if barred_since == NEVER or buyer not in chat or evidence.deeds.let_stay.get((buyer.id, chat), 0) >= barred_since:
        return False
    return any(holding.history for holding in evidence.holdings(buyer.id, chat).values())


def _overstays(evidence: Evidence, buyer: User, chat: Chat) -> bool:
    holdings = evidence.holdings(buyer.id, chat)
    last_paid_at = max(holding.last_paid_at for holding in holdings.values())
    if buyer not in chat or not last_paid_at or evidence.deeds.let_stay.get((buyer.id, chat), 0) >= last_paid_at:
        return False
    return all(_is_over(evidence, buyer, offer, holding) for offer, holding in holdings.items())


def _is_over(evidence: Evidence, buyer: User, offer: str, holding: Holding) -> bool:
    """By the money, and by the last thing that the bot said about it."""
    live_since = evidence.deeds.arrivals.live_since(buyer.id, offer)
    if holding.covers(evidence.now) or holding.processing or evidence.now < live_since:
        return False
    if holding.forfeited and evidence.now > holding.may_last_until + HOUR:
        return True
    since = max([holding.last_paid_at, *(order.over_at for order in holding.unconfirmed)])
    said = evidence.said_about(buyer.id, offer, since=since + 1)  # A payment can answer a removal in its own second.
    standing = takewhile(lambda each: not each.has("is paid until"), reversed(said))
    last = next((each for each in standing if each.deadline or each.has(*OVER)), None)
    if last and last.deadline is None:
        return True
    undone_at = (period.lost_at for period in holding.lost if period.invoice is None)
    deadline = max(holding.may_last_until, live_since, (last and last.deadline) or 0, *undone_at)
    if given := sum(period.end - period.start for period in holding.periods if period.kind is Kind.GIFT):
        before = (each.deadline for each in evidence.said_about(buyer.id, offer, since=0) if each.at <= since)
        deadline = max(deadline, max(filter(None, before), default=0) + given)  # It waits for a promised grace too.
    return evidence.now > deadline + LONGEST_SILENCE or (last is not None and last.at > deadline + NO_NEWS + HOUR)


def explains(alert: str, buyer: User) -> bool:
    held = "on hold" in alert or alert == CutOff.RESTRICTED.value
    return held or _excuses(alert, buyer) or ("cannot issue" in alert and buyer.first_name in alert)


def _excuses(alert: str, buyer: User) -> bool:
    stuck = "keeps failing" in alert or alert == CutOff.TOKEN_REVOKED.value
    return stuck or f"I could not remove {buyer.first_name}" in alert
