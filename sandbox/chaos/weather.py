"""Faults that last a while. Each is a context manager: it begins, and is undone when its time is up."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from unittest.mock import patch

from sandbox.chaos.scene import Backdrop, Scene
from sandbox.chaos.wire import Wire
from sandbox.stripe import Refusal
from sandbox.stripe.model.resources import Invoice
from sandbox.telegram import Chat
from sandbox.world import days
from sandbox.world.mail import MailServer

Spell = Callable[[], AbstractContextManager[object]]
Spells = dict[str, tuple[Spell, float, float]]
"""Each with the least and the most hours that it lasts."""

SPELLS_A_DAY = 0.25
OWN_SPELLS_A_DAY = 0.03
"""For each account and bot that is one creator's alone."""


class Weather:
    def __init__(self, backdrop: Backdrop, wire: Wire) -> None:
        self._backdrop = backdrop
        self._present: dict[str, ExitStack] = {}
        world, webhooks = backdrop.world, backdrop.world.stripe.webhooks
        self._spells: Spells = {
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
            "drafts stuck": (partial(_drafts_stuck, backdrop), 24, 96),
            **{
                f"rights revoked in {chat.title}": (partial(_rights_revoked, scene, chat), 24, 200)
                for scene in backdrop.scenes
                for chat in scene.chats
            },
        }
        if any(scene.shop.is_a_market for scene in backdrop.scenes):
            self._spells["mail server down"] = partial(mail_down, world.mail), 4, 72
            self._spells["Stars not listed"] = partial(_failing, wire, "getStarTransactions", 1), 4, 48
        self._own_spells: list[Spells] = [
            {
                f"{scene.creator}'s {kind} dead": (partial(_failing, wire, party, 1), 4, 24),
                f"{scene.creator}'s {kind} slow": (partial(_slow, wire, party), 24, 120),
            }
            for scene in backdrop.scenes
            for party, kind in scene.parties.items()
        ]

    def plan(self, length_days: int) -> None:
        backdrop = self._backdrop
        for spells, a_day in [(self._spells, SPELLS_A_DAY), *((own, OWN_SPELLS_A_DAY) for own in self._own_spells)]:
            for _ in range(round(length_days * a_day)):
                backdrop.sometime(partial(self._turn, spells), 0, length_days)
        if backdrop.chance(0.6):
            backdrop.sometime(self._downtime, 0, max(length_days - 7, 0))

    def clear(self) -> None:
        for name in list(self._present):
            self._end(name)

    def _turn(self, spells: Spells) -> None:
        backdrop = self._backdrop
        if absent := [name for name in spells if name not in self._present]:
            spell, least_hours, most_hours = spells[name := backdrop.dice.choice(absent)]
            backdrop.timeline.fault(name)
            self._present[name] = ExitStack()
            self._present[name].enter_context(spell())
            backdrop.after(backdrop.some_hours(least_hours, most_hours), partial(self._end, name))

    async def _downtime(self) -> None:
        if self._backdrop.world.is_up:
            self._backdrop.timeline.fault("a week of downtime")
            await self._backdrop.world.stop()
            self._backdrop.restart_after(days(7))

    def _end(self, name: str) -> None:
        if spell := self._present.pop(name, None):
            self._backdrop.timeline.note("over", name)
            spell.close()


@contextmanager
def _rights_revoked(scene: Scene, chat: Chat) -> Iterator[None]:
    bot, owner = scene.shop.bot, chat.owner
    rights, how = chat.rights_of(bot), scene.dice.choice(["to ban", "to ban", "to invite", "all"])
    scene.timeline.note(str(scene.creator), f"takes the bot's rights: {how}")
    if how == "all":
        chat.remove_bot(owner, bot=bot)
    else:
        chat.set_bot_rights(owner, invite=how != "to invite", restrict=how != "to ban", bot=bot)
    if how != "to ban":
        scene.deeds.closed[chat] = scene.now
    yield
    scene.deeds.closed.pop(chat, None)
    chat.promote_bot(owner, rights, bot=bot)


@contextmanager
def _drafts_stuck(backdrop: Backdrop) -> Iterator[None]:
    stripe = backdrop.dice.choice(backdrop.scenes).shop.stripe
    with patch.object(stripe.switches, "finalization_error", "customer_tax_location_invalid"):
        yield
    for invoice in stripe.objects(Invoice):
        if invoice["status"] == "draft" and invoice["last_finalization_error"]:
            with suppress(Refusal):
                stripe.dashboard.finalize(invoice.id)


@contextmanager
def mail_down(mail: MailServer) -> Iterator[None]:
    """Where two outages overlap, the first to end ends both."""
    mail.down = True
    yield
    mail.down = False


@contextmanager
def _failing(wire: Wire, whom: str, rate: float) -> Iterator[None]:
    wire.rates[whom] += rate
    yield
    wire.rates[whom] -= rate


@contextmanager
def _slow(wire: Wire, party: str) -> Iterator[None]:
    wire.slow.add(party)
    yield
    wire.slow.remove(party)
