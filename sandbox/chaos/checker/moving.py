"""What is left alone for those who were moved in: while they are watched, and for ever."""

from collections.abc import Iterator

from sandbox.chaos.checker.evidence import DAY, Evidence, Promise, Said, Violation
from sandbox.stripe import RequestRecord
from sandbox.stripe.model.resources import Invoice, Subscription

_WARNINGS = (
    "To stay, please pay",
    "renewal for {offer} failed",
    "I have seen no new payment",
    "A reminder:",
    "Last reminder",
    "has lapsed",
    "You can still come back",
)
_TIED = "is now tied to this account", "already claimed this subscription", "has moved here"


class MovingChecks:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._arrivals = evidence.deeds.arrivals

    def judge_request(self, request: RequestRecord) -> Iterator[Violation]:
        if request.method == "GET":
            return
        for arrival in self._arrivals.all:
            owner, sold = (arrival.buyer_id, arrival.offer), arrival.subscription
            call = f"{request.method} {request.path} for {self._evidence.name(arrival.buyer_id)}"
            if sold and any(each in request.path for each in _made_by_the_creator(sold)):
                yield Violation(Promise.ONLY_OURS_TOUCHED, f"{call} wrote to the creator's own customer or price")
            if sold and arrival.followed and _concerns(request, [sold.id, *_ids_of(sold.invoices)]):
                yield Violation(Promise.ONLY_OURS_TOUCHED, f"{call} wrote to a subscription that is only followed")
            if self._arrivals.surely_watched(*owner) and self._is_unasked(request, *owner):
                yield Violation(Promise.WATCHING_CHANGES_NOTHING, f"{call} was sent while watched, and nobody asked")

    def judge_words(self, said: Said) -> Iterator[Violation]:
        if said.to not in self._evidence.buyers:
            return
        name, offers = self._evidence.name(said.to), [offer for _, offer in self._evidence.subjects_of(said)]
        for offer in offers:
            if said.has(*_TIED) and self._arrivals.of(said.to, offer) is None:
                yield Violation(Promise.NOTHING_GIVEN_TWICE, f"{name} was tied to someone else's place in {offer}")
            if self._arrivals.surely_watched(said.to, offer) and said.has(*(w.format(offer=offer) for w in _WARNINGS)):
                yield Violation(Promise.WATCHING_CHANGES_NOTHING, f"{name} was warned about {offer} while watched")

    def _is_unasked(self, request: RequestRecord, buyer_id: int, offer: str) -> bool:
        """What someone asks for can need tidying up weeks later, but never a charge."""
        invoices = self._evidence.books.of(buyer_id, offer).invoices
        if not _concerns(request, list(_ids_of(invoices)) + list(_payers_of(invoices))):
            return False
        asked_at = self._evidence.deeds.asked_at.get((buyer_id, offer))
        return asked_at is None or (request.path.endswith("/pay") and asked_at < self._evidence.heard_until - DAY)


def _concerns(request: RequestRecord, ids: list[str]) -> bool:
    sent = f"{request.path} {request.params}"
    return any(each in sent for each in ids)


def _made_by_the_creator(sold: Subscription) -> Iterator[str]:
    yield sold["customer"]
    for line in sold.invoices[0]["lines"]["data"]:
        yield from (line["pricing"]["price_details"][kind] for kind in ("price", "product"))


def _ids_of(invoices: list[Invoice]) -> Iterator[str]:
    """With their payments'."""
    for invoice in invoices:
        yield invoice.id
        if invoice.intent:
            yield from filter(None, (invoice.intent.id, invoice.intent["latest_charge"]))


def _payers_of(invoices: list[Invoice]) -> Iterator[str]:
    """Their customers' and their subscriptions' ids."""
    for invoice in invoices:
        yield invoice["customer"]
        if invoice.owner:
            yield invoice.owner.id
