"""What the creator does to one member through the bot: from their card, with /gift and with /outside."""

from datetime import UTC, datetime, time
from functools import partial

from sandbox.chaos.checker.evidence import DAY
from sandbox.chaos.checker.orders import NEVER, Ask, Order
from sandbox.chaos.members import Member
from sandbox.chaos.phone import Phone, labels
from sandbox.chaos.scene import Scene
from sandbox.telegram import Message, NotPossible
from sandbox.world import days

_CARD = "Telegram id:"
_GIFT_DAYS = 4, 10
"""Neither is the length of a trial."""


class Desk:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._orders = scene.deeds.orders
        self._phone = Phone(scene, scene.creator)

    async def gives_time(self, member: Member) -> None:
        """To someone who owes a renewal it is only longer to pay, so it counts as a gift that may have been made."""
        count = self._scene.dice.choice(_GIFT_DAYS)
        with self._phone.trying(f"gives {count} days to {member}"):
            await self._phone.presses("Give more time", await self._card(member), "How much more time")
            question = await self._phone.says(f"{count} days", f"Give {member.buyer}")
            free, order = "It is free" in question.text, member.orders(Ask.GIFT, count * DAY)
            card = await self._confirms("Give ", question, "given more time")
            if free and "Nothing is owed" in card.text:
                self._orders.confirm(order, self._scene.now)
                self._may_regret(member)

    async def sends_a_gift(self, member: Member, *rivals: Member) -> None:
        scene, phone = self._scene, self._phone
        count = None if scene.chance(0.2) else scene.dice.choice(_GIFT_DAYS)
        with phone.trying(f"makes a gift of {count or 'all'} days for {member}"):
            question = await phone.presses(member.offer.name, await phone.says("/gift", "Which offer"), "how long")
            answer = partial(phone.says, f"{count} days") if count else partial(phone.presses, "For good", question)
            link = scene.creator.chat.press("Copy the link", await answer("This link gives")).copied or ""
            await self._claimed_by([member, *rivals], link, count * DAY if count else NEVER)

    async def records_outside(self, member: Member) -> None:
        scene, phone = self._scene, self._phone
        held_until = member.holding.paid_until if member.holding.paid_until < scene.now + 40 * DAY else 0
        day = (datetime.fromtimestamp(max(held_until, scene.now), UTC) + days(scene.dice.randint(3, 12))).date()
        end = int(datetime.combine(day, time.max, UTC).timestamp())
        with phone.trying(f"records that {member} paid outside until {day}"):
            await phone.presses(member.offer.name, await phone.says("/outside", "Which offer"), "Who paid you")
            await phone.says(str(member.buyer.id), "Until which day")
            question = await phone.presses("Skip", await phone.says(str(day), "How much did"), "Record that")
            order = member.orders(Ask.OUTSIDE, end - scene.now)
            await self._carries_out(order, "Yes, record it", question, "payment is recorded")
            self._may_regret(member)
            if scene.chance(0.5):
                left = days((end - scene.now) / DAY)
                scene.later(left + scene.some_hours(-48, 240), partial(self.records_outside, member))

    async def refunds(self, member: Member) -> None:
        with self._phone.trying(f"refunds {member}"):
            question = await self._phone.presses("Refund", await self._card(member), "Which of", "Yes, refund")
            if "Which of" in question.text:
                question = await self._phone.presses(labels(question)[0], question, "Yes, refund")
            await self._carries_out(member.orders(Ask.REFUND), "Yes, refund", question, "payment is refunded")

    async def cancels(self, member: Member) -> None:
        at_once = self._scene.chance(0.6)
        with self._phone.trying(f"cancels {member} {'now' if at_once else 'at the end of the period'}"):
            question = await self._phone.presses("Cancel membership", await self._card(member), "Cancel now")
            if at_once:
                await self._carries_out(member.orders(Ask.CANCEL_NOW), "Cancel now", question, "is cancelled")
            else:
                member.asks()
                member.chooses_to_end()
                await self._confirms("at period end", question, "is cancelled")

    async def bars(self, member: Member) -> None:
        with self._phone.trying(f"bars {member}"):
            question = await self._phone.presses("Remove and ban", await self._card(member), "Yes, remove")
            if self._scene.chance(0.7):
                self._scene.later(self._scene.some_hours(24, 300), partial(self._lifts_the_bar, member))
            await self._carries_out(member.orders(Ask.BAR), "Yes, remove", question, "They are banned")

    async def _lifts_the_bar(self, member: Member) -> None:
        """That lifts a moderator's bans too."""
        scene, deeds = self._scene, self._scene.deeds
        with self._phone.trying(f"lifts the bar on {member}"):
            question = await self._phone.presses("Lift the ban", await self._card(member), "Yes, lift")
            deeds.pardoned |= {seat for seat in (*deeds.barred, *deeds.banned_unseen) if seat[0] == member.buyer.id}
            await self._carries_out(member.orders(Ask.LIFT), "Yes, lift", question, "ban is lifted")
            scene.later(scene.some_hours(1, 72), member.pays)

    def _may_regret(self, member: Member) -> None:
        if self._scene.chance(0.3):
            self._scene.later(self._scene.some_hours(1, 120), partial(self._takes_back, member))

    async def _takes_back(self, member: Member) -> None:
        """Only where there is no doubt about which gift or record is meant."""
        if sum(order.gives for order in member.holding.orders) == 1:
            with self._phone.trying(f"takes back what {member} was given"):
                question = await self._phone.presses("Take back", await self._card(member), "Yes, take")
                await self._carries_out(member.orders(Ask.UNDO), "Yes, take", question, "is taken back")

    async def _claimed_by(self, claimants: list[Member], link: str, length: int) -> None:
        """They all open the link, and then all press at once."""
        screens = [await each.phone.opens(link, "Claim the gift") for each in claimants]
        orders = [each.orders(Ask.GIFT, length, link) for each in claimants]
        presses = [each.buyer.chat.press("Claim", screen) for each, screen in zip(claimants, screens, strict=True)]
        await self._scene.world.settle()
        for claimant, order, screen, pressed in zip(claimants, orders, screens, presses, strict=True):
            claimant.phone.note(f"claims the gift: {pressed.answer or screen.text}")
            if screen.text.startswith(("🎁 You have claimed", "You have already claimed")):
                self._orders.confirm(order, self._scene.now)
                self._may_regret(claimant)
            elif (pressed.answer or "").startswith(("Someone else", "There is a ban", "I cannot let anyone")):
                self._orders.withdraw(order)

    async def _card(self, member: Member) -> Message:
        found = await self._phone.says(f"/members {member.buyer.id}", _CARD, f" · {member.offer.name}")
        card = found if _CARD in found.text else await self._phone.presses(member.offer.name, found, _CARD)
        if member.offer.name not in card.text.splitlines()[0]:
            raise NotPossible("they have no card in that offer")
        return card

    async def _carries_out(self, order: Order, label: str, question: Message, done: str) -> None:
        await self._confirms(label, question, done)
        self._orders.confirm(order, self._scene.now)

    async def _confirms(self, label: str, question: Message, done: str) -> Message:
        card = await self._phone.presses(label, question, _CARD, times=2 if self._scene.chance(0.4) else 1)
        if not (card.text.startswith("✅") and done in card.text.splitlines()[0]):
            raise NotPossible("the card does not say that it is done")
        return card
