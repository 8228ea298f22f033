"""The buyers' banks, as a test or a demo controls them. They are the same for every account."""

from sandbox.stripe.model import collection, disputes, methods, refunds, reissues
from sandbox.stripe.model.resources import Charge, Dispute, PaymentIntent, PaymentMethod, Refund
from sandbox.stripe.model.store import R, Store


class Bank:
    def __init__(self, store: Store) -> None:
        self._store = store

    def set(self, card_number: str, behaviour: str | None) -> None:
        """None approves, even an expired card. Otherwise a decline code, "authentication_required" or "processing".

        For a bank account it is a failure code, read when a debit clears. "processing" holds the debit for `settle`.
        """
        self._store.issuers.behaviours[methods.normalise(card_number)] = behaviour

    def number_of(self, method_id: str) -> str:
        """The bank knows a card or an account by its number, which Stripe's API never shows."""
        _, method = self._find(PaymentMethod, method_id)
        return method.number

    def would_answer(self, method_id: str) -> str | None:
        """What an off-session charge would come to, in the terms of `set`."""
        store, method = self._find(PaymentMethod, method_id)
        issuers = store.issuers
        return issuers.answer_clearing(method) if method.is_debit else issuers.answer_charge(method, off_session=True)

    def settle(self, succeeds: bool, decline_code: str = "insufficient_funds") -> None:
        """End every payment that is processing."""
        for store in self._store.everyone:
            for intent in store.all(PaymentIntent):
                if intent["status"] == "processing":
                    collection.conclude(store, intent, None if succeeds else decline_code)

    def reverse(self, charge_id: str, reason: str | None = None) -> str:
        """Dispute a charge that succeeded, and return the dispute's id."""
        return disputes.create(*self._find(Charge, charge_id), reason).id

    def dispute(self, charge_id: str, inquiry: bool = False, reason: str | None = None) -> str:
        """Open a chargeback, which is lost if it goes unanswered for 14 days, or an inquiry. Returns its id."""
        return disputes.create(*self._find(Charge, charge_id), reason, inquiry=inquiry).id

    def prevent_dispute(self, charge_id: str, *, repaid: bool) -> None:
        """Stripe's dispute prevention blocks a chargeback, or settles it by repaying the buyer."""
        disputes.prevent(*self._find(Charge, charge_id), repaid=repaid)

    def escalate(self, dispute_id: str) -> None:
        """Turn an inquiry into a chargeback."""
        disputes.escalate(*self._find(Dispute, dispute_id))

    def decide(self, dispute_id: str, won: bool) -> None:
        """`won` is from the seller's side. An inquiry is only closed, whichever it is."""
        disputes.close(*self._find(Dispute, dispute_id), won=won)

    def fail_refund(self, refund_id: str, reason: str = "expired_or_canceled_card") -> None:
        """Send back a refund that had succeeded."""
        refunds.fail(*self._find(Refund, refund_id), reason)

    def reissue(self, card_number: str, new_number: str | None = None, expiry: tuple[int, int] | None = None) -> None:
        """Update every saved copy of a card. `expiry` is (month, year). Given neither, the card lasts 3 years more."""
        reissues.reissue(self._store, card_number, new_number, expiry)

    def _find(self, cls: type[R], identifier: str) -> tuple[Store, R]:
        store = self._store.holder_of(identifier)
        return store, store.get(cls, identifier)
