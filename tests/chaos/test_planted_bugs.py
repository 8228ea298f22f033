"""The simulation can fail: each of these bugs is put into the product, and must be caught for the right reason."""

import secrets
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from billing import holds
from billing.door import admission, removal
from billing.memberships import intents, payments, requests
from billing.records.database import change
from billing.records.models import Seat
from billing.rules import grace, upkeep
from billing.rules.actions import Refund
from billing.rules.seats import Presence
from billing.views import Resolution
from billing.work import worker
from bot.telegram.door import TelegramDoor, in_a_chat
from sandbox.chaos.checker import Promise
from sandbox.chaos.run import DAYS, simulate

pytestmark = pytest.mark.thorough
SEEDS = range(1, 31)


def no_read_before_removal(patch):
    async def nothing_to_read(seat):
        return []

    patch(removal, "memberships_covering", nothing_to_read)


def a_fresh_key_after_a_timeout(patch):
    intend = intents._intend

    async def with_a_fresh_key(*args):
        intent, replay = await intend(*args)
        intent.key = secrets.token_hex(16)
        return intent, replay

    patch(intents, "_intend", with_a_fresh_key)


def no_only_if_banned(patch):
    @in_a_chat
    async def unban(self, chat_id, user_id):
        await self._bot.unban_chat_member(chat_id, user_id)

    patch(TelegramDoor, "unban", unban)


def a_refused_ban_marked_done(patch):
    async def done(seat, kind, refused, now):
        await removal.settled(seat, Resolution.REMOVED, now)

    patch(removal, "stuck", done)


def no_lease(patch):
    @asynccontextmanager
    async def holding(services, lane, **_):
        yield
        services.work_arrived.set()

    for module in (worker, payments, requests):
        patch(module, "holding", holding)


def no_warning_after_downtime(patch):
    patch(grace, "access_end", lambda recovery, outages, now: grace.promised_until(recovery, ()))


def a_payer_is_never_unbanned(patch):
    async def unban(self, chat_id, user_id):
        pass

    patch(TelegramDoor, "unban", unban)


def a_moderators_ban_is_lifted(patch):
    clear_the_way = admission._clear_the_way

    async def whoever_banned(services, seat):
        if seat.presence is Presence.BANNED:
            await change(seat, ban_intended_at=services.now())
        return await clear_the_way(services, seat)

    patch(admission, "_clear_the_way", whoever_banned)
    patch(Seat, "barred", False)


def a_duplicate_is_not_refunded(patch):
    undo = upkeep._undo_strays
    patch(upkeep, "_undo_strays", lambda *args: (each for each in undo(*args) if not isinstance(each, Refund)))


def a_cancellation_is_only_shown(patch):
    async def wish(services, membership, wish, by):
        view = await requests.membership_view(membership.id)
        return replace(view, state=replace(view.state, end_reason="cancelled", renews=False))

    patch(requests, "_wish", wish)


def a_hold_is_ignored(patch):
    async def never(*_):
        return False

    patch(holds, "stops_removal", never)


BUGS = {
    no_read_before_removal: Promise.NO_PAYER_REMOVED,
    a_fresh_key_after_a_timeout: Promise.NOBODY_CHARGED_TWICE,
    no_only_if_banned: Promise.NO_PAYER_REMOVED,
    a_refused_ban_marked_done: Promise.CREATOR_SEES_THE_TRUTH,
    no_lease: Promise.NOBODY_CHARGED_TWICE,
    no_warning_after_downtime: Promise.NOBODY_REMOVED_UNWARNED,
    a_payer_is_never_unbanned: Promise.WHOEVER_PAYS_GETS_IN,
    a_moderators_ban_is_lifted: Promise.ONLY_OURS_TOUCHED,
    a_duplicate_is_not_refunded: Promise.NOBODY_CHARGED_TWICE,
    a_cancellation_is_only_shown: Promise.NOTHING_ACKNOWLEDGED_LOST,
    a_hold_is_ignored: Promise.NOTHING_ACKNOWLEDGED_LOST,
}


@pytest.mark.parametrize("plant", BUGS, ids=lambda plant: plant.__name__)
def test_planted_bug_is_caught(plant, template, monkeypatch):
    """Any change to the product reshuffles every run, so no seed is pinned."""
    plant(monkeypatch.setattr)

    broken = (violation.promise for seed in SEEDS for violation in simulate(template, DAYS, seed).violations)

    assert BUGS[plant] in broken
