"""While a creator's account or bot is lost: nobody is removed, nothing is sold, and they and the operator know."""

from collections.abc import Iterator

from sandbox.chaos.checker.evidence import FRESH, Evidence, Promise, Said, Violation
from sandbox.chaos.checker.money import opens_a_checkout
from sandbox.chaos.checker.tenancy import CutOff
from sandbox.stripe import RequestRecord
from sandbox.telegram import Move, User

_NEWS = {CutOff.DISCONNECTED: "account is disconnected", CutOff.RESTRICTED: "has restricted their account"}
"""What the operator is told, the graver first."""


class CutOffChecks:
    def __init__(self, evidence: Evidence, operator: User) -> None:
        self._evidence = evidence
        self._operator = operator
        self._name = evidence.shop.creator.first_name
        self._alerted_at: dict[CutOff, int] = {}
        self._operator_knows: CutOff | None = None

    def note(self, said: Said) -> None:
        """Once it has joined the evidence."""
        if said.to == self._operator.id and said.text.startswith(f"News of {self._name}"):
            self._operator_knows = next((cause for cause, words in _NEWS.items() if said.has(words)), None)
        alerts = self._evidence.alerts.open
        self._alerted_at = {cause: self._alerted_at.get(cause, said.at) for cause in CutOff if cause.value in alerts}

    def judge_move(self, move: Move) -> Iterator[Violation]:
        """For one that the bot made. The creator's own order to remove someone needs no read."""
        deeds, buyer_id = self._evidence.deeds, move.account.id
        ordered = (buyer_id, move.chat) in deeds.evicted or deeds.orders.may_be_barred(buyer_id)
        if move.new.status == "kicked" and not ordered and (cause := self._known()):
            what = f"{move.account.first_name} was banned from {move.chat.title} while {self._state(cause)}"
            yield Violation(Promise.BEING_CUT_OFF_HOLDS, what)

    def judge_request(self, request: RequestRecord) -> Iterator[Violation]:
        if opens_a_checkout(request) and not request.replayed and (cause := self._known()):
            yield Violation(Promise.A_CLOSED_SHOP_SELLS_NOTHING, f"a checkout was opened while {self._state(cause)}")

    def wrongs(self) -> Iterator[Violation]:
        """An alert that outlives its cause would excuse work that has not resumed."""
        cut_off = self._evidence.deeds.tenancy.cut_off
        of_account = next((cause for cause in _NEWS if cause in cut_off), None)
        for cause in CutOff:
            stands = cause is of_account if cause in _NEWS else cause in cut_off
            if stands and cause not in self._alerted_at:
                yield Violation(Promise.BEING_CUT_OFF_IS_TOLD, f"{self._state(cause)}, and they have no open alert")
            elif cause in self._alerted_at and not stands:
                yield Violation(Promise.BEING_CUT_OFF_HOLDS, f"an alert still says that {self._state(cause)}")
        if self._operator_knows is not of_account:
            truth = self._state(of_account) if of_account else f"{self._name}'s account takes cards again"
            yield Violation(Promise.BEING_CUT_OFF_IS_TOLD, f"the operator has not heard that {truth}")

    def _known(self) -> CutOff | None:
        """Doorkeep has said so itself, or has had the peace to find out."""
        evidence = self._evidence
        for cause, since in evidence.deeds.tenancy.cut_off.items():
            if since < evidence.heard_until or since < self._alerted_at.get(cause, 0) < evidence.now - FRESH:
                return cause
        return None

    def _state(self, cause: CutOff) -> str:
        return f"{self._name} is cut off ({cause.name.lower().replace('_', ' ')})"
