"""Who does what in a market, and when."""

from collections.abc import Awaitable, Callable
from functools import partial

from sandbox.chaos.desk import Desk
from sandbox.chaos.market.shoppers import Shopper
from sandbox.chaos.market.visitors import Visitor
from sandbox.chaos.members import Member
from sandbox.chaos.scene import Scene
from sandbox.chaos.staff import Staff
from sandbox.chaos.wire import Call

Deed = Callable[[Shopper], Awaitable[None] | None]
IN_TELEGRAM = "Amara", "Bruno", "Hana", "Ivo", "Jonas"
ON_THE_WEB = "Kemal", "Lucia", "Mateo"
"""By where they first buy."""
DEEDS_A_DAY = 0.08
"""For each of them."""


class MarketPlot:
    """Make it before the checker."""

    def __init__(self, scene: Scene) -> None:
        scene.buyers += map(scene.meet, IN_TELEGRAM + ON_THE_WEB)
        self.members = [Shopper(scene, buyer, scene.offers[0]) for buyer in scene.buyers]
        self.guests: list[Member] = []
        self.staff = Staff(scene)
        self._scene = scene
        self._of_anyone: dict[Deed, float] = {
            Shopper.pays_in_stars: 2,
            Shopper.pays_an_old_bill: 1,
            Shopper.changes_ways: 2,
            Shopper.cancels: 1,
            Shopper.cancels_in_telegram: 1,
            Shopper.refills: 1,
            Shopper.blocks_the_bot: 1,
            Shopper.is_refunded_by_telegram: 1,
            Desk(scene).refunds: 1,
            self._pays_for_a_friend: 1,
            self._buys_on_the_web: 1.5,
        }
        self._of_a_debtor: dict[Deed, float] = {
            Shopper.pays_in_stars: 4,
            Shopper.pays_by_card: 2,
            Shopper.pays_an_old_bill: 1,
            Shopper.refills: 1,
            Shopper.card_recovers: 1,
            self._buys_on_the_web: 1.5,
        }

    def write(self, length_days: int) -> None:
        scene = self._scene
        for member in self.members:
            joins = partial(self._buys_on_the_web, member) if str(member.buyer) in ON_THE_WEB else member.joins
            scene.sometime(joins, 0, 3)
        for _ in range(round(length_days * len(self.members) * DEEDS_A_DAY)):
            scene.sometime(self._someone_acts, 0, length_days)

    def race(self, call: Call) -> bool:
        return False

    async def finish_races(self) -> None:
        """It starts none."""

    def _someone_acts(self) -> Awaitable[None] | None:
        dice, about = self._scene.dice, [member for member in self.members if member.is_about]
        debtors = [member for member in about if not member.has_paid]
        who, what = (debtors, self._of_a_debtor) if debtors and dice.random() < 0.35 else (about, self._of_anyone)
        (deed,) = dice.choices(list(what), list(what.values()))
        return deed(dice.choice(who)) if who else None

    async def _pays_for_a_friend(self, member: Shopper) -> None:
        await member.pays_for(self._friend_of(member))

    async def _buys_on_the_web(self, member: Shopper) -> None:
        await Visitor(self._scene, member, self._friend_of(member)).buys()

    def _friend_of(self, member: Shopper) -> Shopper:
        return self._scene.dice.choice([each for each in self.members if each is not member])
