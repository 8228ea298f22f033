"""What may be wrong for a while, but must put itself right once Doorkeep is left in peace."""

from collections.abc import Iterator
from itertools import combinations

from sandbox.chaos.checker.books import Holding, Period
from sandbox.chaos.checker.evidence import DAY, HOUR, Evidence, Promise, Violation
from sandbox.telegram import Chat, User

NO_NEWS = 3 * DAY
"""A renewal that Stripe says nothing about keeps its member inside for this long."""
LONGEST_SILENCE = 15 * DAY
"""A deadline can move without a message, as Stripe plans another attempt."""
_RIGHTS = {"can_invite_users", "can_restrict_members"}
_OVER = "has lapsed", "has ended", "already ended", "· unpaid", "· ended"
_ABOUT_ONE = "I could not remove", "cannot issue"
_ABOUT_ALL = "keeps failing", "on hold"


def wrongs(evidence: Evidence) -> Iterator[Violation]:
    for (buyer_id, offer), holding in evidence.books.holdings.items():
        yield from _paid_twice(evidence.name(buyer_id), offer, holding)
    alerts = evidence.open_alerts
    for buyer in evidence.buyers.values():
        for chat in evidence.chats:
            if _is_shut_out(evidence, buyer, chat):
                what = f"{buyer.first_name} has paid, and cannot get into {chat.title}"
                yield Violation(Promise.WHOEVER_PAYS_GETS_IN, what)
            elif _overstays(evidence, buyer, chat) and not any(_explains(alert, buyer) for alert in alerts):
                what = f"{buyer.first_name} does not pay, and is inside {chat.title} with no open alert"
                yield Violation(Promise.CREATOR_SEES_THE_TRUTH, what)


def _paid_twice(name: str, offer: str, holding: Holding) -> Iterator[Violation]:
    if any(_overlap(*pair) > DAY for pair in combinations([each for each in holding.periods if each.charged], 2)):
        yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{name} paid twice for the same days of {offer}")
    if len(holding.running) > 1 and not holding.processing:
        yield Violation(Promise.NOBODY_CHARGED_TWICE, f"{name} has two subscriptions to {offer}")


def _overlap(one: Period, other: Period) -> int:
    return min(one.end, other.end) - max(one.start, other.start)


def _is_shut_out(evidence: Evidence, buyer: User, chat: Chat) -> bool:
    deeds, seat = evidence.deeds, (buyer.id, chat)
    if buyer in chat or buyer.deleted or seat in deeds.barred or not chat.bot_rights >= _RIGHTS:
        return False
    trying = buyer.id not in deeds.not_knocking
    return (trying or chat.status(buyer) == "kicked") and evidence.has_paid_for(buyer.id, chat)


def _overstays(evidence: Evidence, buyer: User, chat: Chat) -> bool:
    holdings = evidence.holdings(buyer.id, chat)
    last_paid_at = max(holding.last_paid_at for holding in holdings.values())
    if buyer not in chat or not last_paid_at or evidence.deeds.let_stay.get((buyer.id, chat), 0) >= last_paid_at:
        return False
    return all(_is_over(evidence, buyer, offer, holding) for offer, holding in holdings.items())


def _is_over(evidence: Evidence, buyer: User, offer: str, holding: Holding) -> bool:
    """By the money, and by the last thing that the bot said about it."""
    if holding.covers(evidence.now) or holding.processing:
        return False
    said = evidence.said_about(buyer.id, offer, since=holding.last_paid_at)
    last = next((each for each in reversed(said) if each.deadline or each.has(*_OVER)), None)
    if last and last.deadline is None:
        return True
    deadline = max(holding.paid_until, (last and last.deadline) or 0)
    return evidence.now > deadline + LONGEST_SILENCE or (last is not None and last.at > deadline + NO_NEWS + HOUR)


def _explains(alert: str, buyer: User) -> bool:
    return any(phrase in alert for phrase in _ABOUT_ALL + (_ABOUT_ONE if buyer.first_name in alert else ()))
