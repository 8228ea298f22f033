"""What the creator does: in Telegram, in Stripe's Dashboard, and about the bot's alerts."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice

from sandbox.chaos.checker.orders import Ask, Order
from sandbox.chaos.members import Member
from sandbox.chaos.scene import Scene
from sandbox.chaos.stranger import REPORTED
from sandbox.stripe import Refusal
from sandbox.telegram import Chat, Message
from sandbox.world import Buyer, Card

_BY_HAND = "removes them by hand"


class Staff:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._creator = scene.creator
        self._dashboard = scene.shop.stripe.dashboard
        scene.world.telegram.on_message(self._notice)

    def bans(self, member: Member) -> None:
        scene, chat, buyer = self._scene, member.offer.chats[-1], member.buyer
        if buyer in chat and member.holding.paid_until > scene.now + 86400 and not self._alerts_about(buyer):
            scene.timeline.fault("a moderator's ban", f"{buyer} from {chat.title}")
            chat.ban(buyer.user, by=chat.owner)
            member.would_ask = True
            scene.deeds.barred[buyer.id, chat] = scene.now
            scene.deeds.chose_to_end |= {
                (buyer.id, offer.name): scene.now for offer in scene.offers if chat in offer.chats
            }
            scene.after(scene.some_hours(24, 600), partial(self._unbans, buyer, chat))

    def cancels_in_stripe(self, member: Member) -> None:
        at_period_end = self._scene.chance(0.5)
        for subscription in member.holding.running[:1]:
            with self._in_the_dashboard("cancels at the period's end" if at_period_end else "cancels", member):
                self._dashboard.cancel(subscription.id, at_period_end)
                member.chooses_to_end()

    def settles_in_stripe(self, member: Member) -> None:
        dashboard = self._dashboard
        edit = self._scene.dice.choice([dashboard.pay, dashboard.mark_paid, dashboard.forgive, dashboard.void])
        for invoice in member.holding.owed[-1:]:
            with self._in_the_dashboard(f"{edit.__name__} the invoice", member):
                member.agrees_in_stripe()
                edit(invoice.id)

    def duplicates_in_stripe(self, member: Member) -> None:
        ours = (each for each in member.holding.running if each["customer"] not in self._scene.deeds.arrivals.customers)
        for original in islice(ours, 1):
            with self._in_the_dashboard("makes a second subscription", member):
                member.agrees_in_stripe()
                card = Card(self._scene.world).number
                self._dashboard.subscribe(original["customer"], original.item["price"]["id"], card)

    def refunds_in_stripe(self, member: Member) -> None:
        amount = 100 if self._scene.chance(0.4) else None
        for invoice in [each.invoice for each in member.holding.periods if each.invoice and each.charged][-1:]:
            with self._in_the_dashboard("refunds a part" if amount else "refunds", member):
                self._dashboard.refund(invoice.id, amount)

    def debit_is_reversed(self, member: Member) -> None:
        for charge in member.holding.charges[-1:]:
            if charge["payment_method_details"]["type"] != "card" and not charge["refunded"]:
                self._scene.timeline.fault("a debit reversed", str(member))
                self._scene.world.stripe.bank.reverse(charge.id)

    async def holds(self) -> None:
        screen = await self._asks_about_holds()
        if screen and "Nothing is on hold" in screen.text:
            self._scene.timeline.fault("a hold by hand")
            await self._creator.presses("Put them on hold", screen)
            self._scene.deeds.held_since = self._scene.now if screen.text.startswith("Done") else None

    async def lifts_holds(self) -> None:
        if self._scene.deeds.tenancy.out_of_sight:
            return
        screen = await self._asks_about_holds()
        if screen and "If you lift" in screen.text:
            self._scene.deeds.held_since = None
            await self._creator.presses("Lift the hold", screen)
        if screen is None or not screen.text.startswith(("Nothing", "The hold is lifted")):
            self._scene.after(self._scene.some_hours(1, 12), self.lifts_holds)

    async def _asks_about_holds(self) -> Message | None:
        if not self._scene.world.is_up:
            return None
        seen = len(self._creator.user.received)
        await self._creator.says("/hold")
        answers = self._creator.user.received[seen:]
        return next((each for each in answers if each.text.startswith(("Nothing is on hold", "If you lift"))), None)

    def _notice(self, message: Message) -> None:
        is_theirs = message.chat["id"] == self._creator.id
        is_new_alert = is_theirs and message.text.startswith("⚠️") and message.edited_at is None
        if is_new_alert and "on hold" in message.text:
            self._scene.after(self._scene.some_hours(1, 96), self.lifts_holds)
        elif is_new_alert and not message.text.startswith(REPORTED) and self._scene.chance(0.6):
            self._scene.after(self._scene.some_hours(0.1, 48), partial(self._answers, message))

    def _answers(self, alert: Message) -> None:
        buttons = [button["text"] for row in alert.buttons for button in row if "callback_data" in button]
        choices = [label for label in buttons if label != "See the member"]
        if not (choices and self._scene.world.is_up and alert in self._creator.user.received):
            return
        choice = self._scene.dice.choice(choices + [_BY_HAND] * ("Let them stay" in choices))
        self._scene.timeline.note(str(self._creator), f"{choice}, on: {alert.text.splitlines()[0]}")
        for buyer, chat in self._seats_in(alert):
            self._means(choice, buyer, chat)
        if choice != _BY_HAND:
            self._creator.user.press(choice, alert)

    def _means(self, choice: str, buyer: Buyer, chat: Chat) -> None:
        deeds = self._scene.deeds
        if choice == "Let them stay":
            deeds.let_stay[buyer.id, chat] = self._scene.now
        elif choice == "Lift the ban":
            deeds.pardoned.add((buyer.id, chat))
            deeds.orders.place(Order(Ask.LIFT, buyer.id, "", self._scene.now))
        elif choice == _BY_HAND:
            if not chat.rights_of(self._scene.shop.bot):
                deeds.banned_unseen[buyer.id, chat] = self._scene.now
            chat.ban(buyer.user, by=chat.owner)

    def _unbans(self, buyer: Buyer, chat: Chat) -> None:
        if (buyer.id, chat) in self._scene.deeds.barred:
            chat.unban(buyer.user, by=chat.owner)

    def _seats_in(self, alert: Message) -> list[tuple[Buyer, Chat]]:
        buyers = [buyer for buyer in self._scene.buyers if str(buyer) in alert.text]
        return [(buyer, chat) for buyer in buyers for chat in self._scene.chats if chat.title in alert.text]

    def _alerts_about(self, buyer: Buyer) -> list[Message]:
        return [alert for alert in self._creator.told(str(buyer)) if alert.text.startswith("⚠️")]

    @contextmanager
    def _in_the_dashboard(self, what: str, member: Member) -> Iterator[None]:
        self._scene.timeline.fault("a Dashboard edit", f"{what}: {member}")
        try:
            yield
        except Refusal as refusal:
            self._scene.timeline.note("Stripe", f"refuses: {refusal}")
