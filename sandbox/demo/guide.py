"""What to try next. It follows the state of the world, so a visitor who wanders off is never lost."""

from dataclasses import asdict
from enum import StrEnum
from typing import get_args

from locales import Words
from sandbox.demo import hints
from sandbox.demo.hints import Hint
from sandbox.demo.stage import Stage, Way
from sandbox.telegram.rights import INVITE, RESTRICT
from sandbox.telegram.stars.subscriptions import Subscription
from sandbox.telegram.wire import Json


class Sight(StrEnum):
    PAID = "Buy"
    CLAIMED = "Claim"
    JOINED = "Join"
    FAILED = "Renewal fails"
    REMOVED = "Removal"
    RETURNED = "Return"
    UNREACHABLE = "Unreachable"
    REFUSED = "Removal refused"


_ROUND = Sight.JOINED, Sight.FAILED, Sight.REMOVED, Sight.RETURNED
STORIES: dict[Way, tuple[Sight, ...]] = {
    "card": (Sight.PAID, *_ROUND, Sight.UNREACHABLE, Sight.REFUSED),
    "stars": (Sight.PAID, *_ROUND),
    "web": (Sight.PAID, Sight.CLAIMED, *_ROUND),
}


class Guide:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._channel = stage.world.channel
        self._seen: set[Sight] = set()

    def view(self) -> Json:
        self._seen |= {sight for sight, showing in self._sights().items() if showing}
        sights = [{"name": sight, "seen": sight in self._seen} for sight in STORIES[self._stage.way]]
        return asdict(self._hint()) | {"sights": sights, "ways": self._other_ways()}

    def _other_ways(self) -> Json | None:
        """They are offered before a purchase and after a return, so that no story is interrupted."""
        stage = self._stage
        if stage.has_bought and Sight.RETURNED not in self._seen:
            return None
        return {"others": [way for way in get_args(Way) if way != stage.way], "afresh": stage.has_bought}

    def _sights(self) -> dict[Sight, bool]:
        stage = self._stage
        return {
            Sight.PAID: stage.paid_up or bool(stage.unclaimed),
            Sight.CLAIMED: stage.paid_up and stage.way == "web",
            Sight.JOINED: self._inside,
            Sight.FAILED: stage.owing,
            Sight.REMOVED: self._removed,
            Sight.RETURNED: self._inside and Sight.REMOVED in self._seen,
            Sight.UNREACHABLE: stage.owing and stage.blocked,
            Sight.REFUSED: self._removal_refused,
        }

    def _hint(self) -> Hint:
        stage = self._stage
        if self._removal_refused:
            return hints.RESTORE
        if INVITE not in self._channel.bot_rights:
            return hints.GIVE_INVITE_RIGHT
        if stage.unclaimed:
            return hints.CLAIM
        if stage.in_stars and (hint := self._in_stars(stage.in_stars)):
            return hint
        if self._inside and stage.owing:
            return self._in_grace()
        if self._inside and stage.paid_up:
            return self._toward_a_failure()
        return self._toward_joining()

    def _in_stars(self, subscription: Subscription) -> Hint | None:
        """None where the story is the same as a card's."""
        stage = self._stage
        can_pay = stage.buyer.user.stars >= subscription.invoice.stars
        if stage.owing and self._inside:
            return hints.IGNORE_STARS
        if stage.owing and not stage.blocked:
            return hints.PAY_STARS if can_pay else hints.TOP_UP
        if not (self._inside and stage.paid_up):
            return None
        if not subscription.renews:
            return hints.CANCELLED if subscription.barred else hints.CANCELLED_STARS
        if Sight.RETURNED in self._seen:
            return hints.EXPLORE_STARS
        return hints.SPEND if can_pay else hints.RENEW_STARS

    def _toward_joining(self) -> Hint:
        stage = self._stage
        if stage.blocked:
            return hints.UNBLOCK
        if stage.owing and self._repair_is_emailed:
            return hints.PAY_BY_EMAIL
        if stage.owing:
            return self._after_removal() if self._removed else hints.PAY_FROM_OUTSIDE
        if stage.paid_up:
            return hints.RETURN if Sight.REMOVED in self._seen else hints.JOIN
        if stage.way == "stars":
            return hints.BUY_STARS
        if stage.way == "web":
            return hints.BUY_ON_THE_WEB
        return hints.SUBSCRIBE if stage.buyer.user.received else hints.OPEN_LINK

    def _after_removal(self) -> Hint:
        wallet = self._stage.wallet
        if wallet.behaviour == "works":
            return hints.AWAIT_ATTEMPT
        if wallet.behaviour != "insufficient_funds":
            return hints.PAY
        if self._stage.buyer.subscription["status"] == "canceled":
            return hints.PAYDAY
        return hints.WAIT_OR_PAY if wallet.debt and wallet.debt["next_payment_attempt"] else hints.PAY

    def _toward_a_failure(self) -> Hint:
        stage = self._stage
        if stage.buyer.subscription["cancel_at"] or stage.buyer.subscription["cancel_at_period_end"]:
            return hints.CANCELLED
        if self._seen.issuperset(STORIES[stage.way]):
            return hints.EXPLORE_WEB if stage.way == "web" else hints.EXPLORE
        if self._is_next(Sight.UNREACHABLE) and not stage.blocked:
            return hints.BLOCK
        return hints.BREAK_CARD if stage.wallet.behaviour == "works" else hints.RENEW

    def _in_grace(self) -> Hint:
        if self._let_stay:
            return hints.LET_STAY
        if self._stage.blocked:
            return hints.UNREACHABLE
        if RESTRICT not in self._channel.bot_rights:
            return hints.REFUSE
        if self._repair_is_emailed:
            return hints.IGNORE_EMAIL
        return hints.TAKE_RIGHT if self._is_next(Sight.REFUSED) else hints.IGNORE

    def _is_next(self, sight: Sight) -> bool:
        return Sight.RETURNED in self._seen and sight not in self._seen and sight in STORIES[self._stage.way]

    @property
    def _repair_is_emailed(self) -> bool:
        debt, emails = self._stage.wallet.debt, self._stage.world.mail.emails
        return bool(debt and any("/repair/" in each.text and each.at.timestamp() > debt["created"] for each in emails))

    @property
    def _inside(self) -> bool:
        return self._stage.buyer in self._channel

    @property
    def _removed(self) -> bool:
        return self._channel.status(self._stage.buyer.user) == "kicked"

    @property
    def _removal_refused(self) -> bool:
        """An alert loses its buttons as it closes."""
        label, messages = Words("en").plain("button.let_stay"), self._stage.world.creator.user.received
        return any(button["text"] == label for message in messages for row in message.buttons for button in row)

    @property
    def _let_stay(self) -> bool:
        closed = self._stage.world.creator.told(Words("en").plain("resolution.let_stay"))
        return any(alert.at.timestamp() > self._stage.buyer.invoice["created"] for alert in closed)
