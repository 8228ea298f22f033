"""Faults that last a while. Each is a context manager: it begins, and is undone when its time is up."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from unittest.mock import patch

from sandbox.chaos.scene import Scene
from sandbox.chaos.wire import Wire
from sandbox.stripe import Refusal
from sandbox.stripe.model.resources import Invoice
from sandbox.telegram import Chat
from sandbox.world import days

Spell = Callable[[], AbstractContextManager[object]]


class Weather:
    def __init__(self, scene: Scene, wire: Wire) -> None:
        self._scene = scene
        self._present: dict[str, ExitStack] = {}
        world, webhooks = scene.world, scene.world.stripe.webhooks
        self._spells: dict[str, tuple[Spell, float, float]] = {
            "webhooks dropped": (partial(patch.object, webhooks, "drop", True), 12, 120),
            "webhooks doubled": (partial(patch.object, webhooks, "duplicate", True), 24, 120),
            "webhooks reordered": (partial(patch.object, webhooks, "shuffle", True), 24, 240),
            "webhooks late": (partial(patch.object, webhooks, "most_delay_seconds", 86400), 12, 48),
            "updates doubled": (partial(patch.object, world.telegram, "duplicate", True), 24, 120),
            "Stripe unsteady": (partial(_failing, wire, "Stripe", 0.2), 6, 48),
            "Telegram unsteady": (partial(_failing, wire, "Telegram", 0.2), 6, 48),
            "Stripe down": (partial(_failing, wire, "Stripe", 1), 1, 8),
            "Telegram down": (partial(_failing, wire, "Telegram", 1), 1, 8),
            "key rejected": (partial(patch.object, wire, "key_rejected", True), 1, 8),
            "second worker": (partial(patch.object, world, "two_workers", True), 48, 240),
            "drafts stuck": (self._drafts_stuck, 24, 96),
            **{
                f"rights revoked in {chat.title}": (partial(self._rights_revoked, chat), 24, 200)
                for chat in scene.chats
            },
        }

    def turn(self) -> None:
        scene = self._scene
        name = scene.dice.choice([name for name in self._spells if name not in self._present])
        spell, least_hours, most_hours = self._spells[name]
        scene.timeline.fault(name)
        self._present[name] = ExitStack()
        self._present[name].enter_context(spell())
        scene.after(scene.some_hours(least_hours, most_hours), partial(self._end, name))

    def clear(self) -> None:
        for name in list(self._present):
            self._end(name)

    async def downtime(self) -> None:
        if self._scene.world.is_up:
            self._scene.timeline.fault("a week of downtime")
            await self._scene.world.stop()
            self._scene.restart_after(days(7))

    def _end(self, name: str) -> None:
        if spell := self._present.pop(name, None):
            self._scene.timeline.note("over", name)
            spell.close()

    @contextmanager
    def _rights_revoked(self, chat: Chat) -> Iterator[None]:
        rights, owner = chat.bot_rights, chat.owner
        how = self._scene.dice.choice(["to ban", "to ban", "to invite", "all"])
        self._scene.timeline.note("Maya", f"takes the bot's rights: {how}")
        if how == "all":
            chat.remove_bot(owner)
        else:
            chat.set_bot_rights(owner, invite=how != "to invite", restrict=how != "to ban")
        if how != "to ban":
            self._scene.deeds.closed[chat] = self._scene.now
        yield
        self._scene.deeds.closed.pop(chat, None)
        chat.promote_bot(owner, rights)

    @contextmanager
    def _drafts_stuck(self) -> Iterator[None]:
        stripe = self._scene.world.stripe
        with patch.object(stripe.switches, "finalization_error", "customer_tax_location_invalid"):
            yield
        for invoice in stripe.objects(Invoice):
            if invoice["status"] == "draft" and invoice["last_finalization_error"]:
                with suppress(Refusal):
                    stripe.dashboard.finalize(invoice.id)


@contextmanager
def _failing(wire: Wire, service: str, rate: float) -> Iterator[None]:
    wire.rates[service] += rate
    yield
    wire.rates[service] -= rate
