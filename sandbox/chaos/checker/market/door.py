"""Who is in a market's chat: each ban as it takes effect, and whoever is left on the wrong side."""

from collections.abc import Iterator
from itertools import takewhile

from sandbox.chaos.checker import lasting
from sandbox.chaos.checker.door import SLACK
from sandbox.chaos.checker.evidence import DAY, FRESH, HOUR, Evidence, Promise, Said, Violation
from sandbox.chaos.checker.market.purses import Purse, in_order
from sandbox.chaos.checker.tenancy import CutOff
from sandbox.telegram import Move, User
from sandbox.world.mail import MailServer


class MarketDoorChecks:
    def __init__(self, evidence: Evidence, mail: MailServer, listing_delay: int) -> None:
        self._evidence = evidence
        self._mail = mail
        self._listing_delay = listing_delay
        ((self._offer,), (self._chat,)) = (each.name for each in evidence.shop.offers), evidence.shop.chats

    def judge_ban(self, move: Move, purse: Purse) -> Iterator[Violation]:
        """A payment that no fresh read could have shown excuses it. Its payer must then be let back in."""
        now, buyer_id, banned = self._evidence.now, move.account.id, f"{move.account.first_name} was banned"
        if now < purse.least(paid_before=now - FRESH - self._listing_delay) - SLACK:
            yield Violation(Promise.NO_PAYER_REMOVED, f"{banned} with paid days left")
        elif move.old.inside and now > purse.least() and self._owed_a_renewal(buyer_id, purse):
            said = self._said_since(buyer_id, purse.kept[-1].at if purse.kept else 0)
            if now < next((each.deadline for each in reversed(said) if each.deadline), 0) - SLACK:
                yield Violation(Promise.NOBODY_REMOVED_UNWARNED, f"{banned} before the deadline that they were given")
            if not any(each.is_a_warning_about(self._offer) and each.at <= now - DAY + SLACK for each in said):
                yield Violation(Promise.NOBODY_REMOVED_UNWARNED, f"{banned} without a day's warning")

    def wrongs(self, buyer: User, purse: Purse) -> Iterator[Violation]:
        if buyer not in self._chat:
            if self._evidence.now < purse.least() and self._could_be_let_in(buyer):
                yield Violation(Promise.WHOEVER_PAYS_GETS_IN, f"{buyer.first_name} has paid, and cannot get in")
        elif self._overstays(buyer, purse) and not any(
            lasting.explains(each, buyer) for each in self._evidence.alerts.open
        ):
            what = f"{buyer.first_name} does not pay, and is inside with no open alert"
            yield Violation(Promise.CREATOR_SEES_THE_TRUTH, what)

    def _owed_a_renewal(self, buyer_id: int, purse: Purse) -> bool:
        """They last paid for a subscription, and since it began nobody has cancelled or refunded anything."""
        refunds = (each.refunded_at for each in purse.payments if not each.stands)
        stopped_at = max([self._evidence.deeds.chose_to_end.get((buyer_id, self._offer), 0), *refunds])
        return any(stopped_at < (last.subscribed_at or 0) for last in in_order(purse.payments)[-1:])

    def _could_be_let_in(self, buyer: User) -> bool:
        evidence, deeds = self._evidence, self._evidence.deeds
        if CutOff.TOKEN_REVOKED in deeds.tenancy.cut_off or lasting.creator_was_asked(evidence, buyer, self._chat):
            return False
        trying = buyer.id not in deeds.not_knocking or self._chat.status(buyer) == "kicked"
        return trying and self._chat.rights_of(evidence.shop.bot) >= lasting.RIGHTS

    def _overstays(self, buyer: User, purse: Purse) -> bool:
        """By the money, and by the last thing that the bot said about it."""
        now, most = self._evidence.now, purse.most()
        let_stay = self._evidence.deeds.let_stay.get((buyer.id, self._chat), -1) >= purse.last_paid_at
        if let_stay or purse.processing or now < most + HOUR:
            return False
        if all(each.refunded_at < each.end for each in purse.perhaps):
            return True  # No grace follows time that was taken back.
        said = takewhile(
            lambda each: not each.has("is paid until"), reversed(self._said_since(buyer.id, purse.last_paid_at + 1))
        )
        last = next((each for each in said if each.deadline or each.has(*lasting.OVER)), None)
        if last and last.deadline is None:
            return True
        return now > max(most, purse.last_paid_at, (last and last.deadline) or 0) + lasting.LONGEST_SILENCE

    def _said_since(self, buyer_id: int, since: int) -> list[Said]:
        """By the bot, and by email to an address that they have claimed."""
        addresses = (each.address for each in self._evidence.deeds.market.purchases if buyer_id in each.tied_at)
        emails = (email for address in addresses for email in self._mail.to(address))
        mailed = [Said(int(email.at.timestamp()), buyer_id, email.text, None) for email in emails]
        said = self._evidence.said_about(buyer_id, self._offer, since=0) + mailed
        return sorted((each for each in said if each.at >= since), key=lambda each: each.at)
