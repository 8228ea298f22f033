"""What befalls a creator on a connected account, and their leaving."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

from sandbox.chaos.checker.orders import NEVER
from sandbox.chaos.checker.tenancy import CutOff
from sandbox.chaos.phone import Phone, labels
from sandbox.chaos.scene import Scene
from sandbox.telegram import Message

_LEAVING = "You are leaving"


class Tenant:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._tenancy = scene.deeds.tenancy
        self._account = scene.world.stripe.account(scene.shop.account_id)
        self._phone = Phone(scene, scene.creator)
        scene.world.telegram.on_message(self._notice)

    def plan(self, length_days: int, *, may_go: bool) -> None:
        """One who leaves does so early enough for their members' month to run out."""
        scene = self._scene
        if scene.chance(0.7):
            scene.sometime(self._is_restricted, 0, length_days * 0.9)
        if "bot" in scene.parties.values() and scene.chance(0.7):
            scene.sometime(self._revokes_the_token, 0, length_days * 0.9)
        if may_go and scene.chance(0.6):
            leaves = partial(self._phone.insists, "leaves", self._leaves, self._is_leaving)
            scene.sometime(leaves, length_days * 0.1, length_days * 0.6)
        if may_go and scene.chance(0.4):
            scene.sometime(self._disconnects, length_days * 0.4, length_days)

    def _is_restricted(self) -> None:
        self._cut_off(CutOff.RESTRICTED, "an account restricted")
        self._in_stripe(self._account.restrict)
        self._scene.after(self._scene.some_hours(12, 300), self._is_reinstated)

    def _is_reinstated(self) -> None:
        self._scene.timeline.note("Stripe", f"reinstates {self._scene.creator}'s account")
        del self._tenancy.cut_off[CutOff.RESTRICTED]
        self._in_stripe(self._account.reinstate)

    def _disconnects(self) -> None:
        self._cut_off(CutOff.DISCONNECTED, "an account disconnected")
        self._in_stripe(self._account.disconnect)

    def _in_stripe(self, change: Callable[[], None]) -> None:
        if lost := self._scene.chance(0.3):
            self._scene.timeline.fault("an account's webhook lost")
        with patch.object(self._scene.world.stripe.webhooks, "drop", True) if lost else nullcontext():
            change()

    def _revokes_the_token(self) -> None:
        self._cut_off(CutOff.TOKEN_REVOKED, "a token revoked")
        self._scene.shop.bot.revoke_token()
        self._scene.after(self._scene.some_hours(2, 200), self._sends_the_new_token)

    async def _sends_the_new_token(self) -> None:
        """Until the bot answers, nobody knows which token it has, so each try counts as trouble."""
        scene, bot = self._scene, self._scene.shop.bot
        if self._tenancy.gone:
            return
        self._tenancy.cut_off.pop(CutOff.TOKEN_REVOKED, None)
        scene.note_trouble(str(bot.id))
        with self._phone.trying("sends the new token"):
            await self._phone.says(bot.token, "has its new token")
            return
        scene.after(scene.some_hours(0.5, 3), self._sends_the_new_token)

    def _cut_off(self, cause: CutOff, fault: str) -> None:
        self._scene.timeline.fault(fault, str(self._scene.creator))
        self._tenancy.cut_off[cause] = self._scene.now

    async def _leaves(self) -> None:
        """That asks for every membership to be cancelled."""
        scene = self._scene
        question = await self._phone.says("/leave", "Yes, leave", _LEAVING)
        if "Yes, leave" in labels(question):
            everyone = {(buyer.id, offer.name): scene.now for buyer in scene.buyers for offer in scene.offers}
            scene.deeds.asked_at |= everyone
            scene.deeds.chose_to_end |= everyone
            await self._phone.presses("Yes, leave", question, _LEAVING)
        scene.timeline.fault("a creator leaving", str(scene.creator))
        self._tenancy.leaving_since = scene.now

    def _is_leaving(self) -> bool:
        return self._tenancy.leaving_since < NEVER

    def _notice(self, message: Message) -> None:
        if message.chat["id"] == self._scene.creator.id and message.text.startswith("You have left the platform"):
            self._tenancy.gone = True
            self._tenancy.leaving_since = min(self._tenancy.leaving_since, self._scene.now)
