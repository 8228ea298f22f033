"""Who does what, and when."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from sandbox.chaos.desk import Desk
from sandbox.chaos.disputes import dispute
from sandbox.chaos.members import Member
from sandbox.chaos.moving import Move
from sandbox.chaos.scene import Scene
from sandbox.chaos.staff import Staff
from sandbox.chaos.stranger import Stranger
from sandbox.chaos.weather import Weather
from sandbox.chaos.wire import Call
from sandbox.world import days

Deed = Callable[[Member], Awaitable[None] | None]
DEEDS_A_DAY = 1.0
DEALINGS_A_DAY = 0.35
SPELLS_A_DAY = 0.25


class Plot:
    def __init__(self, scene: Scene) -> None:
        self.members: list[Member] = []
        self.guests: list[Member] = []
        self._scene = scene
        self._racing: list[asyncio.Task[None]] = []
        self.staff = staff = Staff(scene)
        self._desk = desk = Desk(scene)
        self._of_a_subscriber: dict[Deed, float] = {Member.changes_plan: 2, partial(dispute, scene): 1}
        self._dealings: dict[Deed, float] = {
            partial(dispute, scene): 2,
            staff.refunds_in_stripe: 2,
            desk.gives_time: 2,
            desk.sends_a_gift: 2,
            desk.records_outside: 1.5,
            desk.refunds: 1.5,
            desk.cancels: 1.5,
            desk.bars: 1,
        }
        self._of_anyone: dict[Deed, float] = {
            Member.card_fails: 4,
            Member.pays: 4,
            Member.cancels: 1.5,
            Member.blocks_the_bot: 1.5,
            Member.leaves: 1,
            Member.card_is_reissued: 0.5,
            Member.deletes_their_account: 0.2,
            staff.bans: 1.5,
            staff.cancels_in_stripe: 1,
            staff.duplicates_in_stripe: 1,
            staff.debit_is_reversed: 3,
        }
        self._of_a_debtor: dict[Deed, float] = {
            Member.pays: 3,
            Member.pays_on_stripes_page: 1,
            Member.card_recovers: 2,
            Member.asks_for_time: 2,
            Member.blocks_the_bot: 1,
            Member.cancels: 0.5,
            staff.settles_in_stripe: 1.5,
        }

    def write(
        self, old_timers: list[Member], move: Move, stranger: Stranger, weather: Weather, length_days: int
    ) -> None:
        scene = self._scene

        def sometime(happening: Callable[[], Awaitable[None] | None], within_days: float = length_days) -> None:
            scene.later(days(scene.dice.uniform(0, within_days)), happening)

        for member in self.members:
            sometime(member.joins, within_days=3)
        move.plan()
        sometime(stranger.slips_in, within_days=3)
        for member in old_timers:
            sometime(member.abandons_a_checkout)
        for _ in range(round(length_days * DEEDS_A_DAY)):
            sometime(self._someone_acts)
        for _ in range(round(length_days * DEALINGS_A_DAY)):
            sometime(self._someone_is_dealt_with)
        outsider, *rivals = self.guests
        sometime(partial(self._desk.records_outside, outsider), within_days=length_days / 2)
        sometime(partial(self._desk.sends_a_gift, *rivals), within_days=length_days / 2)
        for _ in range(round(length_days * SPELLS_A_DAY)):
            sometime(weather.turn)
        for _ in range(length_days // 6):
            sometime(self.slow_payments_end)
        if scene.chance(0.4):
            sometime(self.staff.holds)
        if scene.chance(0.6):
            sometime(weather.downtime, within_days=max(length_days - 7, 0))

    def race(self, call: Call) -> bool:
        """A member may pay in the very second in which they are retried or removed."""
        member = next((each for each in self.members if _concerns(call, each)), None)
        if member is None or not self._scene.chance(0.5 if call.name == "banChatMember" else 0.1):
            return False
        self._scene.timeline.fault("a payment in the same second", call.name)
        if member.is_about and self._scene.chance(0.3):
            self._racing.append(asyncio.create_task(member.pays_from_the_last_notice()))
        else:
            member.pays_on_stripes_page()
        return True

    async def finish_races(self) -> None:
        while self._racing:
            await self._racing.pop(0)

    def slow_payments_end(self) -> None:
        self._scene.world.stripe.bank.settle(succeeds=self._scene.chance(0.6))

    def _someone_is_dealt_with(self) -> Awaitable[None] | None:
        known = [member for member in self.members + self.guests if member.is_about and member.holding.history]
        subscribers = [member for member in known if member.holding.running]
        if self._scene.chance(0.3):
            return self._one_of(subscribers, self._of_a_subscriber)
        return self._one_of(subscribers if self._scene.chance(0.5) else known, self._dealings)

    def _someone_acts(self) -> Awaitable[None] | None:
        dice, about = self._scene.dice, [member for member in self.members if member.is_about]
        debtors = [member for member in about if member.holding.owed]
        who, what = (debtors, self._of_a_debtor) if debtors and dice.random() < 0.4 else (about, self._of_anyone)
        return self._one_of(who, what)

    def _one_of(self, who: list[Member], what: dict[Deed, float]) -> Awaitable[None] | None:
        dice = self._scene.dice
        (deed,) = dice.choices(list(what), list(what.values()))
        return deed(dice.choice(who)) if who else None


def _concerns(call: Call, member: Member) -> bool:
    if call.name in ("getChatMember", "banChatMember"):
        return call.user_id == member.buyer.id and bool(member.holding.owed)
    return call.name.endswith(("/pay", "/void")) and any(invoice.id in call.name for invoice in member.holding.owed)
