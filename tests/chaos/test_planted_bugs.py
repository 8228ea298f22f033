"""The simulation can fail: each of these bugs is put into the product, and must be caught for the right reason."""

import secrets
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from types import SimpleNamespace

import pytest

from billing import creators
from billing.checkout import payments, purchases
from billing.door import admission, removal
from billing.importing import applying
from billing.memberships import intents, managing, requests, setups, wishes
from billing.operations import holds
from billing.platform import leaving, overseeing
from billing.ports import TryLater
from billing.records.database import change
from billing.records.models import Seat
from billing.rules import claims, grace, position, queueing, restraint, upkeep
from billing.rules.actions import Refund
from billing.rules.fees import Fee
from billing.rules.ledger import Basis, DisputeState
from billing.rules.notices import NoticeKind
from billing.rules.seats import Presence
from billing.rules.state import Ending, Facts
from billing.selling import gifts
from billing.stars import bookkeeping
from billing.stars.values import Returned
from billing.stripe import aftermath, fees
from billing.stripe.client import Clients
from billing.views import Resolution
from billing.work import worker
from bot import wiring
from bot.mail.mailer import SmtpMailer
from bot.telegram.door import TelegramDoor, in_a_chat
from bot.telegram.till import TelegramTill
from sandbox.chaos.checker import Promise
from sandbox.chaos.run import DAYS, has_a_market, is_on_a_platform, simulate

pytestmark = pytest.mark.thorough
SEEDS = range(1, 58)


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

    for module in (worker, payments, requests, managing, gifts):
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
    async def forget(*_, **__):
        pass

    async def show(services, membership):
        view = await requests.membership_view(membership.id)
        return replace(view, state=replace(view.state, end_reason=Ending.CANCELLED, renews=False))

    patch(requests, "wishes", SimpleNamespace(**vars(wishes) | {"make": forget, "see_through": show}))


def a_hold_is_ignored(patch):
    async def never(*_):
        return False

    patch(holds, "stops_removal", never)


def a_card_has_many_trials(patch):
    claim = setups._claim_trial

    async def as_a_new_card(membership, card, *args):
        return await claim(membership, replace(card, fingerprint=card.id), *args)

    patch(setups, "_claim_trial", as_a_new_card)


def an_inquiry_counts_as_lost(patch):
    patch(aftermath, "_DISPUTE_STATES", aftermath._DISPUTE_STATES | {"warning_needs_response": DisputeState.LOST})


def an_outside_member_is_asked_for_a_card(patch):
    patch(position, "_pays_outside", lambda *_: False)
    patch(position.Position, "basis", Basis.SUBSCRIPTION)


def a_watched_member_is_warned(patch):
    patch(restraint, "ANSWERS", frozenset(NoticeKind))


def a_lists_dates_are_dropped(patch):
    bring_in = applying.bring_in

    async def due_at_once(offer, rows, now, **named):
        await bring_in(offer, [replace(row, paid_until=now) for row in rows], now, **named)

    patch(applying, "bring_in", due_at_once)


def taking_back_is_only_shown(patch):
    async def forget(*_):
        pass

    patch(managing, "_undo", forget)


def a_sale_forgets_its_fee(patch):
    async def none(creator):
        return Fee()

    patch(purchases, "fees", SimpleNamespace(of=none))


def a_refund_keeps_its_fee(patch):
    async def keep(*_):
        pass

    patch(fees, "give_back", keep)


def a_suspension_is_only_shown(patch):
    require_open = creators.require_open

    async def unless_suspended():
        if not (await creators.in_hand()).suspended:
            await require_open()

    patch(creators, "require_open", unless_suspended)


def a_leavers_subscriptions_go_on(patch):
    async def stop_none(*_, **__):
        return 0

    patch(leaving, "_stop_renewals", stop_none)


def a_restriction_holds_nothing(patch):
    applies_to = holds.applies_to

    async def unless_cut_off(membership):
        return not await holds.is_cut_off() and await applies_to(membership)

    patch(holds, "applies_to", unless_cut_off)


def the_operator_is_not_told(patch):
    async def nobody(shared):
        return []

    patch(overseeing, "operators", nobody)


def notices_go_through_the_shared_bot(patch):
    outfit = wiring.outfit

    def with_one_messenger(*args):
        services = outfit(*args)
        return replace(services, messenger=services.office)

    patch(wiring, "outfit", with_one_messenger)


def everything_is_sold_in_the_platforms_account(patch):
    patch(Clients, "on", lambda self, account_id: self.own)


def a_bill_paid_twice_is_kept(patch):
    patch(queueing, "_raced", lambda *_: False)


def a_cancellation_of_stars_is_only_shown(patch):
    stop = TelegramTill.stop

    async def unless_the_member_asked(self, *args, resumable):
        return None if resumable else await stop(self, *args, resumable=False)

    patch(TelegramTill, "stop", unless_the_member_asked)


def a_refund_of_stars_is_not_heard(patch):
    note = bookkeeping._note

    async def only_payments(services, news):
        return None if isinstance(news, Returned) else await note(services, news)

    patch(bookkeeping, "_note", only_payments)


def days_in_stars_are_not_queued(patch):
    start_of = queueing.start_of
    patch(queueing, "start_of", lambda bought, twins, ledger, held_until: start_of(bought, twins, ledger, None))


def an_unclaimed_purchase_renews(patch):
    patch(Facts, "holds_renewal", property(lambda facts: facts.barred))


def a_duplicate_purchase_is_kept(patch):
    turned_away = claims.turned_away
    patch(claims, "turned_away", lambda *args: replace(turned_away(*args), unwanted=()))


def an_email_is_not_tried_again(patch):
    send = SmtpMailer._send

    async def once(self, letter):
        with suppress(TryLater):
            await send(self, letter)
        return True

    patch(SmtpMailer, "_send", once)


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
    a_card_has_many_trials: Promise.NOTHING_GIVEN_TWICE,
    an_inquiry_counts_as_lost: Promise.NO_PAYER_REMOVED,
    an_outside_member_is_asked_for_a_card: Promise.CHARGES_STOP,
    a_watched_member_is_warned: Promise.WATCHING_CHANGES_NOTHING,
    a_lists_dates_are_dropped: Promise.NOBODY_CHARGED_TWICE,
    taking_back_is_only_shown: Promise.CREATOR_SEES_THE_TRUTH,
}
PLATFORM_BUGS = {
    a_sale_forgets_its_fee: Promise.FEES_ARE_AS_SOLD,
    a_refund_keeps_its_fee: Promise.FEES_ARE_AS_SOLD,
    a_suspension_is_only_shown: Promise.A_CLOSED_SHOP_SELLS_NOTHING,
    a_leavers_subscriptions_go_on: Promise.CHARGES_STOP,
    a_restriction_holds_nothing: Promise.BEING_CUT_OFF_HOLDS,
    the_operator_is_not_told: Promise.BEING_CUT_OFF_IS_TOLD,
    notices_go_through_the_shared_bot: Promise.SHOPS_ARE_KEPT_APART,
    everything_is_sold_in_the_platforms_account: Promise.SHOPS_ARE_KEPT_APART,
}


EARLY_MARKET_BUGS = {  # These show before any renewal, so their runs are short.
    a_bill_paid_twice_is_kept: Promise.NOBODY_CHARGED_TWICE,
    a_cancellation_of_stars_is_only_shown: Promise.NOTHING_ACKNOWLEDGED_LOST,
    a_refund_of_stars_is_not_heard: Promise.CHARGES_STOP,
    an_unclaimed_purchase_renews: Promise.CHARGES_STOP,
    a_duplicate_purchase_is_kept: Promise.NOBODY_CHARGED_TWICE,
    an_email_is_not_tried_again: Promise.WHOEVER_PAYS_GETS_IN,
}
MARKET_BUGS = EARLY_MARKET_BUGS | {days_in_stars_are_not_queued: Promise.NO_PAYER_REMOVED}
ALL_BUGS = BUGS | PLATFORM_BUGS | MARKET_BUGS


@pytest.mark.parametrize("plant", ALL_BUGS, ids=lambda plant: plant.__name__)
def test_planted_bug_is_caught(plant, template, monkeypatch):
    """Any change to the product reshuffles every run, so no seed is pinned."""
    plant(monkeypatch.setattr)
    kind = plant in PLATFORM_BUGS, plant in MARKET_BUGS
    seeds = (seed for seed in SEEDS if (is_on_a_platform(seed), has_a_market(seed)) == kind)
    length_days = DAYS // 3 if plant in EARLY_MARKET_BUGS else DAYS

    broken = (violation.promise for seed in seeds for violation in simulate(template, length_days, seed).violations)

    assert ALL_BUGS[plant] in broken
