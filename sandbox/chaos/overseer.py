"""What the operator does from /platform: fees, and suspensions."""

from decimal import Decimal
from functools import partial
from typing import TypeVar

from sandbox.chaos.checker.tenancy import Setting
from sandbox.chaos.phone import Phone, labels
from sandbox.chaos.scene import Backdrop, Scene
from sandbox.telegram import Message

T = TypeVar("T")
_FEES = [Decimal(percent) for percent in ("0", "2.5", "5", "7.25", "10", "30")]
_LIFT = "Lift the suspension"


class Overseer:
    def __init__(self, backdrop: Backdrop, tenants: list[Scene]) -> None:
        self._backdrop = backdrop
        self._tenants = tenants
        self._phone = Phone(backdrop, backdrop.world.creator)
        self._usual_fee = Setting(Decimal(0))
        for scene in tenants:
            scene.deeds.tenancy.usual_fee = self._usual_fee

    def plan(self, length_days: int) -> None:
        backdrop = self._backdrop
        backdrop.sometime(self.sets_the_usual_fee, 0, length_days / 2)
        for scene in self._tenants:
            for _ in range(backdrop.dice.randint(0, 2)):
                scene.sometime(partial(self._sets_the_fee_of, scene), 0, length_days)
            if backdrop.chance(0.6):
                scene.sometime(partial(self._suspends, scene), 0, length_days * backdrop.dice.choice([0.05, 0.9]))

    async def sets_the_usual_fee(self) -> None:
        fee = self._backdrop.dice.choice(_FEES[1:])
        with self._phone.trying(f"sets the usual fee to {fee}%"):
            await self._phone.presses("Usual fee", await self._overview(), "What share")
            self._usual_fee.ask(fee)
            await self._phone.says(str(fee), f"The usual fee is {fee}%")
            self._usual_fee.confirm(fee)

    async def _sets_the_fee_of(self, scene: Scene) -> None:
        fee, setting = scene.dice.choice(_FEES), scene.deeds.tenancy.own_fee
        with self._phone.trying(f"changes {scene.creator}'s fee"):
            card = await self._card(scene)
            if "Use the usual fee" in labels(card):
                await self._presses("Use the usual fee", card, "the usual one", setting, None)
            else:
                await self._phone.presses("Set their fee", card, "What share")
                setting.ask(fee)
                await self._phone.says(str(fee), f"Fee: {fee}%, their own")
                setting.confirm(fee)

    async def _suspends(self, scene: Scene) -> None:
        suspended = scene.deeds.tenancy.suspended
        lifts = partial(self._lifts_the_suspension, scene)
        insists = partial(self._phone.insists, "lifts a suspension", lifts, lambda: suspended.possible == {False})
        scene.later(scene.some_hours(24, 240), insists)
        with self._phone.trying(f"suspends {scene.creator}"):
            question = await self._phone.presses("Suspend", await self._card(scene), "Yes, suspend")
            scene.timeline.fault("a suspension", str(scene.creator))
            await self._presses("Yes, suspend", question, _LIFT, suspended, True)

    async def _lifts_the_suspension(self, scene: Scene) -> None:
        card, suspended = await self._card(scene), scene.deeds.tenancy.suspended
        if _LIFT in labels(card):
            await self._presses(_LIFT, card, "Suspend", suspended, False)
        suspended.confirm(False)

    async def _presses(self, label: str, screen: Message, done: str, setting: Setting[T], value: T) -> None:
        setting.ask(value)
        await self._phone.presses(label, screen, done)
        setting.confirm(value)

    async def _overview(self) -> Message:
        return await self._phone.says("/platform", "Your platform")

    async def _card(self, scene: Scene) -> Message:
        return await self._phone.presses(f"{scene.creator}:", await self._overview(), f"{scene.creator}, run by")
