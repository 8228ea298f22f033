"""What buyers do, and what befalls their cards. They act on what their phone shows, or give up."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial

import aiohttp

from sandbox.chaos.checker import Offer
from sandbox.chaos.checker.books import Holding
from sandbox.chaos.scene import Scene
from sandbox.stripe import Refusal
from sandbox.telegram import Message, NotPossible
from sandbox.world import Buyer, Card, Page, PageRefused

_DECLINES = {
    "insufficient_funds": 6,
    "generic_decline": 2,
    "processing_error": 2,
    "expired_card": 1,
    "stolen_card": 1,
    "authentication_required": 2,
    "processing": 1,
}
_WAYS_TO_PAY = "Subscribe", "Pay now", "Confirm the payment", "Use another card", "Change card", "Keep my membership"
KNOCKS_EVERY = 3 * 3600


class Member:
    def __init__(self, scene: Scene, buyer: Buyer, offer: Offer) -> None:
        self.buyer = buyer
        self.offer = offer
        self._scene = scene
        self._number = buyer.card.number
        self._knocked: tuple[int, Message | None] = 0, None

    @property
    def holding(self) -> Holding:
        return self._scene.books.of(self.buyer.id, self.offer.name)

    @property
    def is_about(self) -> bool:
        return self.buyer.id not in self._scene.deeds.not_knocking

    @contextmanager
    def trying(self, what: str) -> Iterator[None]:
        self._note(f"{what} ({self.offer.name})")
        try:
            yield
        except (NotPossible, PageRefused) as refusal:
            self._note(f"gives up: {refusal}")
        except (aiohttp.ClientError, TimeoutError):
            self._note("gives up: the page does not answer")

    async def joins(self) -> None:
        if self.is_about and not (self.holding.periods or self.holding.processing):
            await self.pays()
            self._scene.after(self._scene.some_hours(6, 48), self.joins)

    async def pays(self) -> None:
        """Whatever the bot offers: to subscribe, to repair a renewal, to change card or to undo a cancellation."""
        with self.trying("looks for a way to pay"):
            screen = await self._screen()
            offered = [way for way in _WAYS_TO_PAY if any(way in label for label in _labels(screen))]
            await self._takes(self._scene.dice.choice(offered or _WAYS_TO_PAY), screen)

    async def pays_from_the_last_notice(self) -> None:
        with self.trying("pays from the last notice"):
            notices = [each for each in self.buyer.told(self.offer.name) if "Use another card" in _labels(each)]
            if notices:
                await self._takes("Use another card", notices[-1])

    def pays_on_stripes_page(self) -> None:
        """Where Stripe's own emails lead. Doorkeep hears only afterwards."""
        for invoice in [each for each in self.holding.owed if each["billing_reason"] == "subscription_cycle"][-1:]:
            self.agrees()
            paid = self._scene.world.stripe.browser.pay_hosted_invoice(invoice.id, self._new_card())
            self._note(f"pays on Stripe's page ({self.offer.name}): {paid.status}")

    async def abandons_a_checkout(self) -> None:
        with self.trying("begins a checkout and leaves it"):
            await (await self.buyer.opens_page("Subscribe", await self._screen())).begin()

    async def cancels(self) -> None:
        with self.trying("cancels"):
            screen = await self._screen()
            await self.buyer.presses("ancel", screen)
            self.chooses_to_end()
            await self.buyer.presses("Yes, cancel", screen)

    async def asks_for_time(self) -> None:
        with self.trying("asks for more time"):
            await self.buyer.presses("Ask for more time", await self._screen())

    def card_fails(self) -> None:
        scene, number = self._scene, self._number
        (code,) = scene.dice.choices(list(_DECLINES), list(_DECLINES.values()))
        self._note(f"has a bank that now answers {code} ({self.offer.name})")
        scene.world.stripe.bank.set(number, code if number.isdigit() else "insufficient_funds")

    def card_recovers(self) -> None:
        self._note(f"has a bank that approves again ({self.offer.name})")
        self._scene.world.stripe.bank.set(self._number, None)

    def card_is_reissued(self) -> None:
        with suppress(Refusal):  # It was never saved.
            self._scene.world.stripe.bank.reissue(self._number, new_number := Card(self._scene.world).number)
            self._note(f"has a card reissued ({self.offer.name})")
            self._number = new_number

    def blocks_the_bot(self) -> None:
        self._scene.timeline.fault("bot blocked", f"by {self.buyer}")
        self.buyer.user.block()
        self._stays_away(self._scene.some_hours(48, 400))

    def leaves(self) -> None:
        self._note(f"leaves {self.offer.chats[0].title}")
        self.buyer.user.leave(self.offer.chats[0])
        self._stays_away(self._scene.some_hours(24, 200))

    def deletes_their_account(self) -> None:
        self._note("deletes their Telegram account")
        self.buyer.user.delete_account()
        self._scene.deeds.not_knocking.add(self.buyer.id)

    def returns(self) -> None:
        if not (self.is_about or self.buyer.user.deleted):
            self._note("is back")
            self.buyer.user.unblock()
            self._scene.deeds.not_knocking.remove(self.buyer.id)

    async def knocks(self) -> None:
        """Follow the newest links: at once, and again now and then for as long as they have paid and are outside."""
        outside = [chat for chat in self.offer.chats if self.buyer not in chat]
        invites = self.buyer.told("Here is your way") if outside and self.is_about else []
        knocked_at, known = self._knocked
        impatient = self.holding.covers(self._scene.now) and self._scene.now > knocked_at + KNOCKS_EVERY
        if not invites or (invites[-1] is known and not impatient):
            return
        self._knocked = self._scene.now, invites[-1]
        links = {button["text"]: button["url"] for invite in invites for (button,) in invite.buttons}
        for chat in outside:
            if (link := links.get(f"Join {chat.title}")) and self.buyer.user.open(link) == "requested":
                self._note(f"asks to join {chat.title}")
                await self._scene.world.settle()

    def agrees(self) -> None:
        self._scene.deeds.agreed_to_pay[self.buyer.id, self.offer.name] = self._scene.now

    def chooses_to_end(self) -> None:
        self._scene.deeds.chose_to_end[self.buyer.id, self.offer.name] = self._scene.now

    async def _screen(self) -> Message:
        seen = len(self.buyer.user.received)
        await self.buyer.opens(self.offer.link)
        answers = [each for each in self.buyer.user.received[seen:] if self.offer.name in each.text]
        if not answers:
            raise NotPossible("the bot does not answer")
        return answers[-1]

    async def _takes(self, way: str, screen: Message) -> None:
        self._note(f"presses {way}")
        self._scene.deeds.agreed_to_pay[self.buyer.id, self.offer.name] = self._scene.now + 3600
        if way == "Keep my membership":
            await self.buyer.presses(way, screen)
            return
        tabs = [await self.buyer.opens_page(way, screen) for _ in range(2 if self._scene.chance(0.25) else 1)]
        if tabs[0].scene["form"]:
            saved = way in ("Pay now", "Confirm the payment")
            number = None if saved else self._new_way_to_pay(tabs[0])
            await asyncio.gather(*map(partial(self._submits, number), tabs))

    async def _submits(self, number: str | None, page: Page) -> None:
        with self.trying(f"submits {number[-4:] if number else 'the saved card'}"):
            paid = await page.pay(number, approve=self._scene.chance(0.8), keep_backup=self._scene.chance(0.7))
            self._note(f"sees: {page.problem or page.text}")
            if paid and number and self._scene.chance(0.8):
                self._scene.after(self._scene.some_hours(1, 100), self.card_fails)

    def _new_way_to_pay(self, page: Page) -> str:
        takes_debits = "us_bank_account" in page.scene["form"]["elements"]["allowedPaymentMethodTypes"]
        if takes_debits and self._scene.chance(0.5):
            self._number = f"ach:{next(self._scene.world.card_serials):09}"
            return self._number
        return self._new_card()

    def _new_card(self) -> str:
        self._number = Card(self._scene.world).number
        return self._number

    def _stays_away(self, span: timedelta) -> None:
        self._scene.deeds.not_knocking.add(self.buyer.id)
        self._scene.after(span, self.returns)

    def _note(self, what: str) -> None:
        self._scene.timeline.note(str(self.buyer), what)


def _labels(message: Message) -> list[str]:
    return [button["text"] for row in message.buttons for button in row]
