"""Who does what in one shop, and when."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from sandbox.chaos import cast
from sandbox.chaos.desk import Desk
from sandbox.chaos.disputes import dispute
from sandbox.chaos.members import Member
from sandbox.chaos.moving import Move
from sandbox.chaos.scene import Scene
from sandbox.chaos.staff import Staff
from sandbox.chaos.stranger import Stranger
from sandbox.chaos.wire import Call

Deed = Callable[[Member], Awaitable[None] | None]
DEEDS_A_DAY = 0.1
DEALINGS_A_DAY = 0.035
"""For each member that the shop begins with."""


class Plot:
    """Make it before the checker."""

    def __init__(self, scene: Scene, *, moves_in: bool) -> None:
        self.members, self.guests = cast.gather(scene), cast.invite_guests(scene)
        self._old_timers = cast.seat_old_timers(scene)
        self._move = Move(scene, self.members, self.guests, rival=self._old_timers[0]) if moves_in else None
        self._stranger = Stranger(scene, self.members) if moves_in else None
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

    def write(self, length_days: int) -> None:
        scene, member_days = self._scene, length_days * len(self.members)
        for member in self.members:
            scene.sometime(member.joins, 0, 3)
        if self._move:
            self._move.plan()
        if self._stranger:
            scene.sometime(self._stranger.slips_in, 0, 3)
        for member in self._old_timers:
            scene.sometime(member.abandons_a_checkout, 0, length_days)
        for _ in range(round(member_days * DEEDS_A_DAY)):
            scene.sometime(self._someone_acts, 0, length_days)
        for _ in range(round(member_days * DEALINGS_A_DAY)):
            scene.sometime(self._someone_is_dealt_with, 0, length_days)
        outsider, *rivals = self.guests
        scene.sometime(partial(self._desk.records_outside, outsider), 0, length_days / 2)
        scene.sometime(partial(self._desk.sends_a_gift, *rivals), 0, length_days / 2)
        if scene.chance(0.4):
            scene.sometime(self.staff.holds, 0, length_days)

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
