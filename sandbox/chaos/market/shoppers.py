"""A buyer who pays in Stars, and sometimes by card."""

from sandbox.chaos.checker import Offer
from sandbox.chaos.checker.market.purses import PASS_DAYS, Purse, Purses
from sandbox.chaos.checker.tenancy import CutOff
from sandbox.chaos.members import Member
from sandbox.chaos.phone import labels
from sandbox.chaos.scene import Scene
from sandbox.telegram import Message, NotPossible
from sandbox.world import Buyer

_BILL = "This bill is for your account alone"
_WHICH = "Which plan"
_PASS = f"for {PASS_DAYS} days"
_BY_CARD = "Subscribe", "Pay now", "Confirm the payment", "Use another card", "Keep my membership"
PLENTY = 5000


class Shopper(Member):
    def __init__(self, scene: Scene, buyer: Buyer, offer: Offer) -> None:
        super().__init__(scene, buyer, offer)
        self._market = scene.deeds.market
        self._stars_button: tuple[str, Message] | None = None
        buyer.user.stars = PLENTY

    @property
    def purse(self) -> Purse:
        return Purses(self._scene.shop, self._market, self._scene.now).of[self.buyer.id]

    @property
    def has_paid(self) -> bool:
        return self._scene.now < self.purse.least()

    async def joins(self) -> None:
        if not self.purse.payments:
            if self.is_about:
                await (self.pays_in_stars() if self._scene.chance(0.75) else self.pays_by_card())
            self._scene.later(self._scene.some_hours(6, 48), self.joins)

    async def pays_in_stars(self, plan: str = "") -> None:
        """Sometimes on two devices at once. Some soon buy more, and most spend their other Stars elsewhere."""
        scene = self._scene
        with self.trying("looks for a way to pay in Stars"):
            bill = await self._asks_for_a_bill(plan)
            self.refills()
            await self._pays(bill, times=2 if scene.chance(0.3) else 1)
            if scene.chance(0.6 if _PASS in bill.text else 0.2):
                scene.later(scene.some_hours(1, 100), self._buys_a_pass)
            if scene.chance(0.6):
                scene.later(scene.some_hours(2, 600), self.spends_their_stars)

    async def pays_an_old_bill(self) -> None:
        for bill in self.buyer.told(_BILL)[-1:]:
            with self.trying("pays their last bill again"):
                await self._pays(bill)

    async def pays_for(self, friend: "Shopper") -> None:
        with self.trying(f"pays {friend.buyer}'s bill"):
            await self._pays((await friend._asks_for_a_bill()).buttons[0][0]["url"])

    async def pays_by_card(self) -> None:
        with self.trying("looks for a way to pay by card"):
            screen = await self._screen()
            if ways := [label for label in labels(screen) if label.startswith(_BY_CARD) and not _is_in_stars(label)]:
                self.means_to_pay()
                await self._takes(self._scene.dice.choice(ways), screen)

    async def changes_ways(self) -> None:
        was_in_stars = any(each.renews for each in self.purse.in_stars)
        await self.cancels()
        self._scene.later(self._scene.some_hours(0, 48), self.pays_by_card if was_in_stars else self.pays_in_stars)

    async def cancels(self) -> None:
        with self.trying("cancels"):
            question = await self.phone.presses("ancel", await self._screen(), "Yes, cancel")
            self.chooses_to_end()
            asked_at = self._scene.now
            await self.phone.presses("Yes, cancel", question, "· cancelled", "· ended")
            self._market.cancelled_at[self.buyer.id] = asked_at
        self._may_resume()

    def cancels_in_telegram(self) -> None:
        for subscription in [each for each in self.purse.in_stars if each.renews][-1:]:
            self.phone.note("cancels in Telegram's settings")
            self.chooses_to_end()
            subscription.cancel()
            self._may_resume()

    def resumes(self) -> None:
        scene, world = self._scene, self._scene.world
        cut_off = CutOff.TOKEN_REVOKED in scene.deeds.tenancy.cut_off
        for subscription in [each for each in self.purse.in_stars if each.state == "cancelled"][-1:]:
            with self.trying("resumes in Telegram's settings"):
                subscription.resume()
                self.means_to_pay()
                if cut_off or not (world.is_up and world.telegram.star_switches.subscription_updates):
                    self._market.resumed_unheard[subscription] = scene.now

    def spends_their_stars(self) -> None:
        self.phone.note("has no Stars left")
        self.buyer.user.stars = 0

    def refills(self) -> None:
        self.phone.note("buys Stars")
        self.buyer.user.stars = PLENTY

    def is_refunded_by_telegram(self) -> None:
        if kept := [charge for charge in self.buyer.user.charges if not charge.refunded]:
            self._scene.timeline.fault("a refund by Telegram", str(self.buyer))
            self._scene.dice.choice(kept[-2:]).refund_by_telegram()

    def means_to_pay(self) -> None:
        self._market.cancelled_at.pop(self.buyer.id, None)

    async def _buys_a_pass(self) -> None:
        if self.is_about:
            await self.pays_in_stars(_PASS)

    def _may_resume(self) -> None:
        if self._scene.chance(0.4):
            self._scene.later(self._scene.some_hours(0, 200), self.resumes)

    async def _asks_for_a_bill(self, plan: str = "") -> Message:
        """With no such button on the screen, they scroll up to the last that they saw."""
        screen = await self._screen()
        if ways := list(filter(_is_in_stars, labels(screen))):
            self._stars_button = self._picks(ways, plan), screen
        if self._stars_button is None:
            raise NotPossible("nothing is sold to them for Stars")
        answer = await self.phone.presses(*self._stars_button, _BILL, _WHICH)
        if _WHICH in answer.text:
            return await self.phone.presses(self._picks(labels(answer), plan), answer, _BILL)
        return answer

    def _picks(self, ways: list[str], plan: str) -> str:
        return self._scene.dice.choice([way for way in ways if plan in way] or ways)

    async def _pays(self, bill: Message | str, times: int = 1) -> None:
        self.means_to_pay()
        checkouts = [self.buyer.chat.pay(bill, fails=self._scene.chance(0.1)) for _ in range(times)]
        await self._scene.world.settle()
        self.phone.note(f"sees: {checkouts}")


def _is_in_stars(label: str) -> bool:
    return "⭐" in label or "in Stars" in label
