"""One failed renewal as it unfolds, and the record of it that every measure is taken from."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from sandbox.simulator.world.cards import DAY, GOOD_CARD, Card
from sandbox.simulator.world.declines import Refusal, Trouble
from sandbox.simulator.world.members import Member

MONTH = 30 * DAY


class By(Enum):
    STRIPE = auto()
    SELLER = auto()
    MEMBER = auto()


@dataclass(frozen=True)
class Charge:
    at: datetime
    by: By
    card: int
    refusal: Refusal | None
    stripe_next_at: datetime | None


class Renewal:
    def __init__(self, member: Member) -> None:
        self.member = member
        self.now = member.failed_at
        self.ends_at = member.failed_at + MONTH
        self.cards = [member.card]
        self.charges: list[Charge] = []
        self.stripe_retries = list(member.stripe_retries)
        self.stripe_retrying = True
        self.payable = True
        self.paid_at: datetime | None = None
        self.told: list[datetime] = []
        self.warned_at: datetime | None = None
        self.removed_at: datetime | None = None
        self._visits: list[datetime] = []
        self.charge(By.STRIPE)

    @property
    def open(self) -> bool:
        return self.payable and self.paid_at is None

    @property
    def card(self) -> int:
        """The card in use. A new or updated one takes the next number."""
        return len(self.cards) - 1

    @property
    def stripe_next_at(self) -> datetime | None:
        return self.stripe_retries[0] if self.open and self.stripe_retrying and self.stripe_retries else None

    @property
    def next_event_at(self) -> datetime | None:
        coming = (*self.stripe_retries[:1], *self._visits, self.cards[-1].updated_at)
        return min(filter(None, coming), default=None) if self.open else None

    def pass_to(self, moment: datetime) -> None:
        while (at := self.next_event_at) and at <= moment:
            self.now = at
            self._happen()
        self.now = moment

    def charge(self, by: By) -> None:
        self.record(by, self.cards[-1].answer(self.now))

    def record(self, by: By, refusal: Refusal | None) -> None:
        self.charges.append(Charge(self.now, by, self.card, refusal, self.stripe_next_at))
        if refusal is None:
            self.paid_at = self.now

    def change_card(self, card: Card) -> None:
        self.cards.append(card)

    def tell(self) -> bool:
        """Ask the member to pay. Says whether the message was delivered."""
        if not self.member.reachable:
            return False
        if acts_at := self.member.acts_at(self.now, self.told):
            self._visits.append(acts_at)
        self.told.append(self.now)
        return True

    def warn(self) -> None:
        self.warned_at = self.warned_at or self.now

    def remove(self) -> None:
        self.removed_at = self.removed_at or self.now

    def _happen(self) -> None:
        if self.now in self._visits:
            self._visits.remove(self.now)
            self._member_pays()
        elif self.now == self.cards[-1].updated_at:
            self.change_card(GOOD_CARD)
        else:
            self._stripe_retries()

    def _stripe_retries(self) -> None:
        del self.stripe_retries[0]
        answers = (charge.refusal for charge in self.charges if charge.card == self.card)
        if self.stripe_retrying and not any(answer and answer.skipped_by_stripe for answer in answers):
            self.charge(By.STRIPE)

    def _member_pays(self) -> None:
        refusal = self.cards[-1].answer(self.now)
        if refusal is None or refusal.trouble is Trouble.AUTHENTICATION:
            self.record(By.MEMBER, None)
        elif self.member.has_another_card:
            self.change_card(GOOD_CARD)
            self.charge(By.MEMBER)
