"""Whatever names a shop's offers or chats stays in that shop's account, and goes only through its bot."""

from collections.abc import Iterator

from sandbox.chaos.checker.evidence import Promise, Violation
from sandbox.chaos.checker.shop import Shop
from sandbox.stripe import RequestRecord
from sandbox.telegram import Message


class WallChecks:
    def __init__(self, shop: Shop, others: list[Shop]) -> None:
        self._shop = shop
        self._rivals = {other.creator.id: other.creator for other in others}
        self._names = [chat.title for chat in shop.chats]
        self._names += [name for offer in shop.offers for name in (offer.name, offer.key)]

    def judge_message(self, message: Message) -> Iterator[Violation]:
        if name := self._named_in(f"{message.text} {message.buttons}"):
            if rival := self._rivals.get(message.chat["id"]):
                yield Violation(Promise.SHOPS_ARE_KEPT_APART, f"{rival.first_name} was told about {name}")
            elif not self._shop.may_say(message):
                what = f"a message about {name} went through @{message.bot.username}"
                yield Violation(Promise.SHOPS_ARE_KEPT_APART, what)

    def judge_request(self, request: RequestRecord) -> Iterator[Violation]:
        """For one to any other account. A buyer's customer and subscriptions carry the offer in their metadata."""
        if name := self._named_in(str(request.params)):
            what = f"{request.method} {request.path} for {name} went to {request.account or 'the platform'}"
            yield Violation(Promise.SHOPS_ARE_KEPT_APART, what)

    def _named_in(self, text: str) -> str | None:
        return next((name for name in self._names if name in text), None)
