"""What buyers do, and what befalls their cards. They act on what their phone shows, or give up."""

import asyncio
from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from functools import partial

from sandbox.chaos.checker import Offer
from sandbox.chaos.checker.holding import Holding
from sandbox.chaos.checker.orders import Ask, Order
from sandbox.chaos.phone import Phone, labels
from sandbox.chaos.scene import Scene
from sandbox.stripe import Refusal
from sandbox.telegram import Message
from sandbox.world import Buyer, Card, Page

_DECLINES = {
    "insufficient_funds": 6,
    "generic_decline": 2,
    "processing_error": 2,
    "expired_card": 1,
    "stolen_card": 1,
    "authentication_required": 2,
    "processing": 1,
}
_WAYS_TO_PAY = {
    "a year": 1,
    "Buy": 1.5,
    **dict.fromkeys(["Subscribe", "Stay longer", "Keep my membership"], 10),
    **dict.fromkeys(["Pay now", "Confirm the payment", "Use another card", "Change card"], 10),
}
"""How likely a button is to be pressed, by the first of these that it says."""
KNOCKS_EVERY = 3 * 3600


class Member:
    def __init__(self, scene: Scene, buyer: Buyer, offer: Offer) -> None:
        self.buyer = buyer
        self.offer = offer
        self.phone = Phone(scene, buyer)
        self._scene = scene
        self._number = buyer.card.number
        self._knocked: tuple[int, Message | None] = 0, None
        self.would_ask = False
        """For a link, if they have none. The bot may never hear that they left, were put out or unblocked it."""

    def __str__(self) -> str:
        return f"{self.buyer} ({self.offer.name})"

    @property
    def holding(self) -> Holding:
        return self._scene.books.of(self.buyer.id, self.offer.name)

    @property
    def has_paid(self) -> bool:
        return self.holding.covers(self._scene.now)

    @property
    def is_about(self) -> bool:
        return self.buyer.id not in self._scene.deeds.not_knocking

    def trying(self, what: str) -> AbstractContextManager[None]:
        return self.phone.trying(f"{what} ({self.offer.name})")

    def orders(self, ask: Ask, length: int = 0, link: str | None = None) -> Order:
        """Note what the bot is about to be asked concerning them."""
        self.asks()
        return self._scene.deeds.orders.place(Order(ask, self.buyer.id, self.offer.name, self._scene.now, length, link))

    async def joins(self) -> None:
        if self.is_about and not (self.holding.history or self.holding.processing):
            await self.pays()
            self._scene.after(self._scene.some_hours(6, 48), self.joins)

    async def subscribes(self) -> None:
        """Though they hold time already."""
        if self.is_about and not self.holding.invoices:
            await self.pays()
            self._scene.later(self._scene.some_hours(6, 48), self.subscribes)

    async def pays(self) -> None:
        """Whatever the bot offers: to buy, to repair a renewal, to change card or to undo a cancellation."""
        with self.trying("looks for a way to pay"):
            screen = await self._screen(self.offer.code.link if self._scene.chance(0.15) else None)
            if ways := {label: weight for label in labels(screen) if (weight := _appeal(label))}:
                (way,) = self._scene.dice.choices(list(ways), list(ways.values()))
                await self._takes(way, screen)

    async def changes_plan(self) -> None:
        with self.trying("looks for another plan"):
            screen = await self.phone.presses("Change plan", await self._screen(), "Which plan")
            plan = self._scene.dice.choice(labels(screen)[:-1])
            if "for life" in plan:
                await self._takes(plan, screen)
            else:
                self.asks()
                await self.buyer.presses("Yes, change", await self.phone.presses(plan, screen, "Yes, change"))

    async def tries_for_another_trial(self) -> None:
        await self.cancels()
        self._scene.later(self._scene.some_hours(24, 240), self.pays)

    async def pays_from_the_last_notice(self) -> None:
        with self.trying("pays from the last notice"):
            notices = [each for each in self.buyer.told(self.offer.name) if "Use another card" in labels(each)]
            if notices:
                await self._takes("Use another card", notices[-1])

    def pays_on_stripes_page(self) -> None:
        """Where Stripe's own emails lead. Doorkeep hears only afterwards."""
        for invoice in [each for each in self.holding.owed if each["billing_reason"] == "subscription_cycle"][-1:]:
            self.agrees_in_stripe()
            paid = self._scene.world.stripe.browser.pay_hosted_invoice(invoice.id, self._new_card())
            self.phone.note(f"pays on Stripe's page ({self.offer.name}): {paid.status}")

    async def abandons_a_checkout(self) -> None:
        with self.trying("begins a checkout and leaves it"):
            screen = await self._screen()
            self._sets_out_to_buy()
            await (await self.buyer.opens_page("Subscribe", screen)).begin()

    async def cancels(self) -> None:
        with self.trying("cancels"):
            screen = await self._screen()
            await self.buyer.presses("ancel", screen)
            self.asks()
            self.chooses_to_end()
            await self.buyer.presses("Yes, cancel", screen)

    async def asks_for_time(self) -> None:
        with self.trying("asks for more time"):
            await self.buyer.presses("Ask for more time", await self._screen())

    def card_fails(self) -> None:
        scene, number = self._scene, self._number
        (code,) = scene.dice.choices(list(_DECLINES), list(_DECLINES.values()))
        self.phone.note(f"has a bank that now answers {code} ({self.offer.name})")
        scene.world.stripe.bank.set(number, code if number.isdigit() else "insufficient_funds")

    def card_recovers(self) -> None:
        self.phone.note(f"has a bank that approves again ({self.offer.name})")
        self._scene.world.stripe.bank.set(self._number, None)

    def card_is_reissued(self) -> None:
        with suppress(Refusal):  # It was never saved.
            self._scene.world.stripe.bank.reissue(self._number, new_number := Card(self._scene.world).number)
            self.phone.note(f"has a card reissued ({self.offer.name})")
            self._number = new_number

    def blocks_the_bot(self) -> None:
        self._scene.timeline.fault("bot blocked", f"by {self.buyer}")
        self.buyer.chat.block()
        self._stays_away(self._scene.some_hours(48, 400))

    def leaves(self) -> None:
        self.phone.note(f"leaves {self.offer.chats[0].title}")
        self.buyer.user.leave(self.offer.chats[0])
        self._stays_away(self._scene.some_hours(24, 200))
        self.would_ask = True

    def deletes_their_account(self) -> None:
        self.phone.note("deletes their Telegram account")
        self.buyer.user.delete_account()
        self._scene.deeds.not_knocking.add(self.buyer.id)

    def returns(self) -> None:
        if not (self.is_about or self.buyer.user.deleted):
            self.phone.note("is back")
            for bot in self._scene.world.telegram.bots:
                self.buyer.user.at(bot).unblock()
            self.would_ask = True
            self._scene.deeds.not_knocking.remove(self.buyer.id)

    async def knocks(self) -> None:
        """Follow the newest links: at once, and again now and then for as long as they have paid and are outside."""
        outside = [chat for chat in self.offer.chats if self.buyer not in chat]
        invites = self.buyer.told("Here is your way") if outside and self.is_about else []
        knocked_at, known = self._knocked
        impatient = bool(outside) and self._scene.now > knocked_at + KNOCKS_EVERY and self.has_paid
        links = {button["text"]: button["url"] for invite in invites for (button,) in invite.buttons}
        if (
            self.would_ask
            and self.is_about
            and impatient
            and any(f"Join {chat.title}" not in links for chat in outside)
        ):
            await self._asks_for_a_link(known)
        if not invites or (invites[-1] is known and not impatient):
            return
        self._knocked = self._scene.now, invites[-1]
        for chat in outside:
            if (link := links.get(f"Join {chat.title}")) and self.buyer.user.open(link) == "requested":
                self.phone.note(f"asks to join {chat.title}")
                await self._scene.world.settle()

    def asks(self) -> None:
        self._scene.deeds.asked_at[self.buyer.id, self.offer.name] = self._scene.now

    def agrees_in_stripe(self) -> None:
        deeds, owner = self._scene.deeds, (self.buyer.id, self.offer.name)
        deeds.agreed_to_pay[owner] = deeds.paid_by_hand[owner] = self._scene.now

    def chooses_to_end(self) -> None:
        self._scene.deeds.chose_to_end[self.buyer.id, self.offer.name] = self._scene.now

    async def _asks_for_a_link(self, known: Message | None) -> None:
        """Someone who was inside before the bot was never sent one."""
        self._knocked = self._scene.now, known
        with self.trying("asks for a link"):
            await self.buyer.presses("Get a fresh link", await self._screen())

    async def _screen(self, link: str | None = None) -> Message:
        return await self.phone.opens(link or self.offer.link, self.offer.name)

    async def _takes(self, way: str, screen: Message) -> None:
        self.phone.note(f"presses {way}")
        self.asks()
        self._scene.deeds.agreed_to_pay[self.buyer.id, self.offer.name] = self._scene.now + 3600
        if way == "Keep my membership":
            await self.buyer.presses(way, screen)
            return
        tabs = [await self.buyer.opens_page(way, screen) for _ in range(2 if self._scene.chance(0.25) else 1)]
        if "Have a promo code?" in tabs[0].text and self._scene.chance(0.15):
            await tabs[0].uses_code(self.offer.code.name.lower())
        if form := tabs[0].scene["form"]:
            if tabs[0].scene["task"] not in ("repair", "change_card"):  # An old notice's button can lead to a sale.
                self._sets_out_to_buy()
            saved = way in ("Pay now", "Confirm the payment")
            number = None if saved else self._new_way_to_pay(tabs[0]) if form["elements"] else self._number
            await asyncio.gather(*map(partial(self._submits, number), tabs))

    def _sets_out_to_buy(self) -> None:
        self._scene.deeds.tenancy.note_visit(self.buyer.id, self.offer.name, self._scene.now)

    async def _submits(self, number: str | None, page: Page) -> None:
        with self.trying(f"submits {number[-4:] if number else 'the saved card'}"):
            paid = await page.pay(number, approve=self._scene.chance(0.8), keep_backup=self._scene.chance(0.7))
            self.phone.note(f"sees: {page.problem or page.text}")
            if paid and number and self._scene.chance(0.8):
                self._scene.after(self._scene.some_hours(1, 100), self.card_fails)

    def _new_way_to_pay(self, page: Page) -> str:
        if "Free for" in page.text:
            return self._card_for_a_trial()
        takes_debits = "us_bank_account" in page.scene["form"]["elements"]["allowedPaymentMethodTypes"]
        if takes_debits and self._scene.chance(0.5):
            self._number = f"ach:{next(self._scene.world.card_serials):09}"
            return self._number
        return self._new_card()

    def _card_for_a_trial(self) -> str:
        """Sometimes a friend's, which has had one."""
        scene = self._scene
        used = [number for offer, number in scene.trial_cards if offer is self.offer]
        self._number = scene.dice.choice(used) if used and scene.chance(0.3) else self._new_card()
        scene.trial_cards.append((self.offer, self._number))
        if scene.chance(0.2):
            scene.later(scene.some_hours(1, 100), self.tries_for_another_trial)
        return self._number

    def _new_card(self) -> str:
        self._number = Card(self._scene.world).number
        return self._number

    def _stays_away(self, span: timedelta) -> None:
        self._scene.deeds.not_knocking.add(self.buyer.id)
        self._scene.after(span, self.returns)


def _appeal(label: str) -> float:
    return next((weight for words, weight in _WAYS_TO_PAY.items() if words in label), 0)
