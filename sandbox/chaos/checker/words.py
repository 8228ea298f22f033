"""Judging each message as it is sent or rewritten."""

from collections.abc import Iterator

from sandbox.chaos.checker.evidence import MINUTE, Evidence, Promise, Said, Violation
from sandbox.telegram import Chat, Message, Move

_CLAIMS = "✅ Telegram confirms that they are out", "✅ They are in.", "They can still subscribe and come back"


class WordChecks:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._moved_at: dict[tuple[int, Chat], int] = {}

    def note_move(self, move: Move) -> None:
        self._moved_at[move.account.id, move.chat] = self._evidence.now

    def judge(self, said: Said, first_sent_at: int) -> Iterator[Violation]:
        """Before it joins the evidence."""
        if said.has("that is settled", "I used your backup"):
            yield from self._thanked_twice(said)
        if said.to == self._evidence.shop.creator.id and said.has(*_CLAIMS):
            yield from self._claimed_falsely(said, first_sent_at)

    def judge_buttons(self, said: Said, message: Message) -> Iterator[Violation]:
        evidence = self._evidence
        pages = [button["web_app"]["url"] for row in message.buttons for button in row if "web_app" in button]
        for offer in (each for each in evidence.shop.offers if any(each.key in url for url in pages)):
            if evidence.pays_outside(said.to, offer.name):
                what = f"{evidence.name(said.to)} pays outside for {offer.name}, and was sent a way to pay by card"
                yield Violation(Promise.CHARGES_STOP, what)

    def _thanked_twice(self, said: Said) -> Iterator[Violation]:
        """Telegram has no idempotency key, so a message may be repeated after a fault."""
        evidence = self._evidence
        for buyer_id, offer in evidence.subjects_of(said):
            earlier = evidence.said_about(buyer_id, offer, since=evidence.deeds.troubled_at + MINUTE)
            if any(each.text == said.text for each in earlier) and not evidence.just_frozen:
                yield Violation(Promise.RECOVERED_ONCE, f"{evidence.name(buyer_id)} was thanked twice for {offer}")

    def _claimed_falsely(self, said: Said, raised_at: int) -> Iterator[Violation]:
        """A claim can be overtaken on its way, so it is false only of someone who has not moved since the alert."""
        buyer = next(buyer for buyer in self._evidence.buyers.values() if said.has(buyer.first_name))
        chat = next(chat for chat in self._evidence.shop.chats if said.has(chat.title))
        if (buyer in chat) != said.has("They are in.") and self._moved_at.get((buyer.id, chat), 0) < raised_at:
            yield Violation(Promise.CREATOR_SEES_THE_TRUTH, f"the creator was told, falsely: {said.text}")
