"""Stars in the Telegram stand-in, as the real aiogram client sees them."""

from datetime import timedelta

import pytest
from aiogram import Bot as Client
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.exceptions import TelegramAPIError
from aiogram.types import InlineKeyboardMarkup

from sandbox.clock import MovableClock
from sandbox.loopback import serving
from sandbox.telegram import NotPossible, TelegramStandIn

SECOND, HOUR, DAY, MONTH = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1), timedelta(days=30)
PERIOD = 2_592_000


def price(stars):
    return [{"label": "Chess Lab", "amount": stars}]


def buttons(*row):
    return InlineKeyboardMarkup(inline_keyboard=[list(row)])


ORDER = {"title": "Chess Lab", "description": "Lessons", "payload": "17", "currency": "XTR", "prices": price(250)}


@pytest.fixture
def clock():
    return MovableClock()


@pytest.fixture
def telegram(clock):
    return TelegramStandIn(clock)


@pytest.fixture
def switches(telegram):
    return telegram.star_switches


@pytest.fixture
def wait(telegram, clock):
    def wait(span):
        clock.move_to(clock.now() + span)
        telegram.run_due()

    return wait


@pytest.fixture(scope="module")
def session():
    return AiohttpSession()


@pytest.fixture
async def bot(telegram, session):
    async with serving(telegram.app) as address, await session.create_session():
        session.api = TelegramAPIServer.from_base(address)
        yield Client(telegram.token, session)


@pytest.fixture
async def ann(telegram, bot):
    ann = telegram.add_user("Ann")
    ann.stars = 1000
    ann.send("/start")
    await updates(bot)
    return ann


@pytest.fixture
def bob(telegram):
    """Has never started the bot."""
    bob = telegram.add_user("Bob")
    bob.stars = 1000
    return bob


@pytest.fixture
async def link(bot):
    return await bot.create_invoice_link(**ORDER)


@pytest.fixture
async def monthly(bot):
    return await bot.create_invoice_link(**ORDER, subscription_period=PERIOD)


@pytest.fixture
async def subscription(bot, ann, monthly):
    return (await buy(bot, ann, monthly)).subscription


async def updates(bot):
    if batch := await bot.get_updates():
        await bot.get_updates(offset=batch[-1].update_id + 1)
    return batch


async def states(bot):
    return [update.subscription.state for update in await updates(bot)]


async def approve(bot):
    for update in await updates(bot):
        await bot.answer_pre_checkout_query(update.pre_checkout_query.id, ok=True)


async def buy(bot, user, invoice=None):
    checkout = user.pay(invoice)
    await approve(bot)
    await updates(bot)
    return checkout.charge


async def listed(bot, **page):
    return (await bot.get_star_transactions(**page)).transactions


async def edit(bot, subscription, *, cancelled):
    return await bot.edit_user_star_subscription(subscription.user.id, subscription.charges[0].id, cancelled)


async def refusal(call):
    with pytest.raises(TelegramAPIError) as caught:
        await call
    return caught.value.message.removeprefix("Bad Request: ")


class TestInvoices:
    async def test_limits_are_inclusive(self, bot, ann):
        longest = {"title": "я" * 32, "description": "я" * 255, "payload": "я" * 64, "prices": price(10_000)}
        link = await bot.create_invoice_link(**ORDER | longest, subscription_period=PERIOD, need_email=True)
        assert [ann.open(link), ann.open(link + "x")] == ["invoice", "invalid"]

    async def test_bad_invoices_are_refused(self, bot):
        for change, error in [
            ({"title": ""}, 'parameter "title" is required'),
            ({"title": "x" * 33}, "INVOICE_TITLE_INVALID"),
            ({"description": "x" * 256}, "INVOICE_DESCRIPTION_INVALID"),
            ({"payload": "я" * 64 + "x"}, "INVOICE_PAYLOAD_INVALID"),
            ({"currency": "EUR"}, "PAYMENT_PROVIDER_INVALID"),
            ({"provider_token": "1:TEST:x"}, "PAYMENT_PROVIDER_INVALID"),
            ({"prices": price(1) * 2}, "STARS_INVOICE_INVALID"),
            ({"max_tip_amount": 5}, "STARS_INVOICE_INVALID"),
            ({"prices": price(0)}, "CURRENCY_TOTAL_AMOUNT_INVALID"),
            ({"prices": price(10_001)}, "CURRENCY_TOTAL_AMOUNT_INVALID"),
            ({"prices": price(10_001), "subscription_period": PERIOD}, "SUBSCRIPTION_AMOUNT_INVALID"),
            ({"subscription_period": 7 * 86_400}, "SUBSCRIPTION_PERIOD_INVALID"),
        ]:
            assert await refusal(bot.create_invoice_link(**ORDER | change)) == error

    async def test_single_payment_may_cost_more_than_a_subscription(self, bot, switches):
        switches.highest_single_price = 100_000
        dear = ORDER | {"prices": price(10_001)}
        assert (await bot.create_invoice_link(**dear)).startswith("https://t.me/$")
        assert "AMOUNT_INVALID" in await refusal(bot.create_invoice_link(**dear, subscription_period=PERIOD))


class TestPaying:
    async def test_stars_move_only_once_the_bot_approves(self, telegram, bot, ann, link):
        checkout = ann.pay(link)
        (query,) = [update.pre_checkout_query for update in await updates(bot)]
        assert (query.from_user.id, query.invoice_payload, query.total_amount) == (ann.id, "17", 250)
        assert (checkout.status, ann.stars) == ("asking", 1000)

        await bot.answer_pre_checkout_query(query.id, ok=True)
        (message,) = [update.message for update in await updates(bot)]
        payment = message.successful_payment
        assert (message.from_user.id, payment.invoice_payload, payment.total_amount) == (ann.id, "17", 250)
        assert payment.telegram_payment_charge_id == checkout.charge.id
        assert (payment.is_recurring, payment.subscription_expiration_date) == (None, None)
        assert (checkout.status, ann.stars, telegram.bot.till.balance) == ("paid", 750, 250)
        assert "query is too old" in await refusal(bot.answer_pre_checkout_query(query.id, ok=True))
        assert telegram.next_due() is None

    async def test_newest_link_in_the_chat_is_the_one_paid(self, bot, ann, link, monthly):
        await bot.send_message(ann.id, f'<a href="{link}">Buy</a>', parse_mode="HTML")
        assert (await buy(bot, ann)).subscription is None
        await bot.send_message(ann.id, "Or", reply_markup=buttons({"text": "Subscribe", "url": monthly}))
        await bot.send_message(ann.id, "Any questions?")
        assert (await buy(bot, ann)).subscription.state == "active"

    async def test_refusal_needs_a_reason_and_shows_it(self, bot, ann, link):
        checkout = ann.pay(link)
        query_id = (await updates(bot))[0].pre_checkout_query.id
        assert "error_message" in await refusal(bot.answer_pre_checkout_query(query_id, ok=False))
        await bot.answer_pre_checkout_query(query_id, ok=False, error_message="Sold out")
        assert (checkout.status, checkout.error, ann.charges) == ("refused", "Sold out", [])

    async def test_bot_has_ten_seconds(self, telegram, clock, bot, ann, link):
        in_time, late = ann.pay(link), ann.pay(link)
        first, second = [update.pre_checkout_query.id for update in await updates(bot)]
        clock.move_to(clock.now() + 9 * SECOND)
        await bot.answer_pre_checkout_query(first, ok=True)
        assert telegram.next_due() == clock.now() + SECOND
        clock.move_to(clock.now() + SECOND)
        assert "query is too old" in await refusal(bot.answer_pre_checkout_query(second, ok=True))
        telegram.run_due()
        assert (in_time.status, late.status, ann.stars) == ("paid", "timed_out", 750)

    async def test_dead_query_is_still_delivered_for_150_seconds(self, bot, ann, link, wait):
        ann.pay(link)
        wait(149 * SECOND)
        assert len(await bot.get_updates()) == 1
        wait(SECOND)
        assert await bot.get_updates() == []

    async def test_bot_that_does_not_ask_for_queries_cannot_be_paid(self, bot, ann, link, wait):
        await bot.get_updates(allowed_updates=["message"])
        checkout = ann.pay(link)
        assert await updates(bot) == []
        wait(10 * SECOND)
        assert checkout.status == "timed_out"

    async def test_payment_can_fail_after_approval_and_nobody_says_so(self, bot, ann, monthly):
        checkout = ann.pay(monthly, fails=True)
        await approve(bot)
        assert (checkout.status, ann.stars, ann.subscriptions) == ("failed", 1000, [])
        assert (await updates(bot), await listed(bot)) == ([], [])

    async def test_balance_is_checked_before_the_query_and_after_it(self, bot, ann, link):
        ann.stars = 250
        checkouts = ann.pay(link), ann.pay(link)
        await approve(bot)
        assert [checkout.status for checkout in checkouts] == ["paid", "failed"]
        with pytest.raises(NotPossible, match="has 0 Stars"):
            ann.pay(link)

    async def test_link_can_be_approved_twice_before_either_payment(self, bot, ann, monthly, switches, wait):
        switches.charge_delay = 3 * SECOND
        checkouts = ann.pay(monthly), ann.pay(monthly)
        await approve(bot)
        assert ([checkout.status for checkout in checkouts], await updates(bot)) == (["approved"] * 2, [])
        wait(3 * SECOND)
        first, second = [update.message.successful_payment for update in await updates(bot)]
        assert first.invoice_payload == second.invoice_payload
        assert first.telegram_payment_charge_id != second.telegram_payment_charge_id
        assert [subscription.state for subscription in ann.subscriptions] == ["active"] * 2

    @pytest.mark.parametrize("may_write", [False, True])
    async def test_stranger_can_pay_a_link(self, bot, bob, link, switches, may_write):
        switches.paying_lets_bot_write = may_write
        assert (await buy(bot, bob, link)).user is bob
        if may_write:
            await bot.send_message(bob.id, "Thanks")
        else:
            assert "can't initiate" in await refusal(bot.send_message(bob.id, "Thanks"))

    async def test_link_can_be_paid_again_and_by_whoever_is_given_it(self, bot, ann, bob, link):
        await bot.send_message(ann.id, link)
        with pytest.raises(NotPossible, match="cannot see"):
            bob.pay(ann.received[0])
        for payer in ann, ann, bob:
            await buy(bot, payer, link)
        assert [entry.source.user.id for entry in await listed(bot)] == [ann.id, ann.id, bob.id]


class TestRenewals:
    async def test_first_payment_and_renewal(self, telegram, clock, bot, ann, monthly, wait):
        start = clock.unix()
        ann.pay(monthly)
        await approve(bot)
        first = (await updates(bot))[0].message.successful_payment
        assert (first.is_recurring, first.is_first_recurring) == (True, True)
        assert (first.subscription_expiration_date, telegram.next_due()) == (start + PERIOD, clock.now() + MONTH)

        ann.block()
        await updates(bot)
        wait(MONTH)
        (second,) = [update.message.successful_payment for update in await updates(bot)]
        assert (second.is_recurring, second.is_first_recurring, second.invoice_payload) == (True, None, "17")
        assert second.telegram_payment_charge_id != first.telegram_payment_charge_id
        assert (second.subscription_expiration_date, ann.stars) == (start + 2 * PERIOD, 500)

    @pytest.mark.parametrize("delay", [-HOUR, HOUR])
    async def test_renewal_off_the_hour_keeps_the_period(self, bot, clock, ann, monthly, switches, wait, delay):
        switches.renewal_delay, start = delay, clock.now()
        subscription = (await buy(bot, ann, monthly)).subscription
        wait(MONTH + DAY)
        assert (subscription.charges[1].at, subscription.until) == (start + MONTH + delay, start + 2 * MONTH)

    async def test_short_balance_ends_it(self, telegram, bot, ann, subscription, wait):
        ann.stars = 249
        wait(MONTH)
        (change,) = [update.subscription for update in await updates(bot)]
        assert (change.user.id, change.invoice_payload, change.state) == (ann.id, "17", "failed")
        assert (subscription.state, ann.stars, telegram.next_due()) == ("failed", 249, None)

    @pytest.mark.parametrize("restarts", [False, True])
    async def test_retry_takes_a_top_up(self, bot, ann, subscription, switches, wait, restarts):
        switches.renewal_retries, switches.late_renewal_restarts_period = 2, restarts
        ann.stars, end = 0, subscription.until
        wait(MONTH + DAY)
        assert (await states(bot), subscription.state) == (["failed"], "retrying")
        ann.stars = 250
        wait(DAY)
        assert (subscription.state, subscription.until) == ("active", end + MONTH + 2 * DAY * restarts)
        wait(2 * MONTH)
        assert (subscription.state, len(subscription.charges)) == ("failed", 2)

    async def test_renewal_may_ask_first(self, bot, subscription, switches, wait):
        switches.renewals_ask_first = True
        wait(MONTH)
        assert len(subscription.charges) == 1
        await approve(bot)
        assert len(subscription.charges) == 2
        wait(MONTH + 10 * SECOND)
        assert (subscription.state, len(subscription.charges)) == ("failed", 2)

    async def test_cancelling_while_the_bot_is_asked_charges_nothing(self, bot, subscription, switches, wait):
        switches.renewals_ask_first = True
        wait(MONTH)
        await edit(bot, subscription, cancelled=True)
        await approve(bot)
        assert (subscription.state, len(subscription.charges)) == ("cancelled", 1)

    async def test_renewal_and_failure_may_come_with_no_news(self, bot, ann, subscription, switches, wait):
        switches.renewals_are_announced = switches.subscription_updates = False
        ann.stars = 250
        for _ in range(2):
            wait(MONTH)
            assert await updates(bot) == []
        assert (subscription.state, len(await listed(bot))) == ("failed", 2)

    async def test_deleted_account_is_not_charged(self, bot, ann, subscription, wait):
        ann.delete_account()
        wait(MONTH)
        assert (subscription.is_over, ann.stars, await updates(bot)) == (True, 750, [])

    @pytest.mark.parametrize(("downtime", "kept"), [(DAY - SECOND, 1), (DAY, 0)])
    async def test_updates_are_lost_after_a_day_and_transactions_are_not(
        self, clock, bot, subscription, wait, downtime, kept
    ):
        start = clock.now()
        wait(2 * MONTH + downtime)
        assert [update.message.date for update in await updates(bot)] == [start + 2 * MONTH] * kept
        assert [entry.date for entry in await listed(bot)] == [start, start + MONTH, start + 2 * MONTH]


class TestCancelling:
    async def test_person_cancels_and_resumes(self, bot, subscription, wait):
        subscription.cancel()
        subscription.resume()
        assert await states(bot) == ["canceled", "active"]
        wait(MONTH)
        assert len(subscription.charges) == 2

    async def test_cancelled_subscription_runs_out_in_silence(self, bot, subscription, wait):
        subscription.cancel()
        await updates(bot)
        wait(MONTH)
        assert (await updates(bot), len(subscription.charges)) == ([], 1)
        with pytest.raises(NotPossible, match="time left"):
            subscription.resume()

    @pytest.mark.parametrize("announced", [False, True])
    async def test_bot_cancels_and_only_the_person_resumes(self, telegram, bot, subscription, switches, announced):
        switches.bot_cancellations_are_announced = announced
        for _ in range(2):
            await edit(bot, subscription, cancelled=True)
        assert await states(bot) == ["canceled"] * announced
        with pytest.raises(NotPossible, match="bot has cancelled"):
            subscription.resume()
        await edit(bot, subscription, cancelled=False)
        assert (subscription.state, telegram.next_due()) == ("cancelled", None)
        subscription.resume()
        assert (await states(bot), telegram.next_due()) == (["active"], subscription.until)

    async def test_only_the_first_charge_names_a_subscription(self, bot, ann, link, subscription, wait):
        single = await buy(bot, ann, link)
        wait(MONTH)
        for charge in single, subscription.charges[1]:
            assert await refusal(bot.edit_user_star_subscription(ann.id, charge.id, True)) == "CHARGE_ID_INVALID"
        assert subscription.renews

    async def test_bot_stops_the_retries(self, bot, ann, subscription, switches, wait):
        switches.renewal_retries, ann.stars = 3, 0
        wait(MONTH)
        await edit(bot, subscription, cancelled=True)
        ann.stars = 250
        wait(MONTH)
        assert ann.stars == 250

    async def test_ended_subscription_may_refuse_an_edit(self, bot, ann, subscription, switches, wait):
        ann.stars = 0
        wait(MONTH)
        assert await edit(bot, subscription, cancelled=True)
        switches.ended_subscriptions_can_be_edited = False
        assert await refusal(edit(bot, subscription, cancelled=True)) == "SUBSCRIPTION_NOT_ACTIVE"


class TestRefunds:
    @pytest.mark.parametrize("from_bot", [False, True])
    async def test_refund_is_whole_and_happens_once(self, telegram, bot, ann, link, switches, from_bot):
        switches.refunds_come_from_bot = from_bot
        charge = await buy(bot, ann, link)
        await bot.refund_star_payment(ann.id, charge.id)
        (message,) = [update.message for update in await updates(bot)]
        refund = message.refunded_payment
        assert (refund.telegram_payment_charge_id, refund.total_amount) == (charge.id, 250)
        assert (message.chat.id, message.from_user.id) == (ann.id, bot.id if from_bot else ann.id)
        assert await refusal(bot.refund_star_payment(ann.id, charge.id)) == "CHARGE_ALREADY_REFUNDED"
        assert (ann.stars, telegram.bot.till.balance) == (1000, 0)

    async def test_refund_names_the_payer_and_the_charge(self, bot, ann, bob, link):
        charge = await buy(bot, ann, link)
        assert await refusal(bot.refund_star_payment(bob.id, charge.id)) == "USER_ID_INVALID"
        bob.send("/start")
        assert await refusal(bot.refund_star_payment(bob.id, charge.id)) == "CHARGE_NOT_FOUND"
        assert await refusal(bot.refund_star_payment(ann.id, charge.id[:128])) == "CHARGE_NOT_FOUND"
        assert await refusal(bot.refund_star_payment(ann.id, "")) == "CHARGE_ID_EMPTY"

    @pytest.mark.parametrize("cancels", [False, True])
    async def test_refunded_subscription_may_renew(self, bot, ann, subscription, switches, wait, cancels):
        switches.refund_cancels_subscription = cancels
        await bot.refund_star_payment(ann.id, subscription.charges[0].id)
        wait(MONTH)
        assert ann.stars == (1000 if cancels else 750)

    @pytest.mark.parametrize("announced", [False, True])
    async def test_telegram_refunds_what_the_bot_cannot(self, telegram, bot, ann, link, switches, announced):
        switches.refund_needs_balance, switches.telegram_refunds_are_announced = True, announced
        charge = await buy(bot, ann, link)
        telegram.bot.till.withdraw(200)
        assert await refusal(bot.refund_star_payment(ann.id, charge.id)) == "BALANCE_TOO_LOW"
        charge.refund_by_telegram()
        assert [update.message.content_type for update in await updates(bot)] == ["refunded_payment"] * announced
        assert ((await listed(bot))[-1].id, telegram.bot.till.balance) == (charge.id, -200)


class TestTransactions:
    async def test_refund_reuses_the_id_and_not_every_entry_is_a_person(self, telegram, bot, ann, subscription):
        telegram.bot.till.withdraw(100)
        await bot.refund_star_payment(ann.id, subscription.charges[0].id)
        payment, withdrawal, refund = await listed(bot)
        assert (payment.id, payment.amount) == (refund.id, refund.amount) == (subscription.charges[0].id, 250)
        assert (payment.source.invoice_payload, payment.source.subscription_period) == ("17", PERIOD)
        assert (payment.receiver, refund.source, refund.receiver.user.id) == (None, None, ann.id)
        assert (withdrawal.receiver.type, withdrawal.amount) == ("fragment", 100)

    async def test_pages_run_oldest_first_and_hold_a_hundred(self, bot, ann, subscription, wait):
        ann.stars = 250 * 104
        wait(104 * MONTH)
        ids = [charge.id for charge in ann.charges]
        assert len(ids) == 105
        for page, expected in [
            ({}, ids[:100]),
            ({"limit": 500}, ids[:100]),
            ({"offset": 100}, ids[100:]),
            ({"offset": 3, "limit": 2}, ids[3:5]),
            ({"offset": 105}, []),
        ]:
            assert [entry.id for entry in await listed(bot, **page)] == expected

    async def test_list_may_lag(self, bot, subscription, switches, wait):
        switches.listing_delay = 30 * SECOND
        assert await listed(bot) == []
        wait(30 * SECOND)
        assert len(await listed(bot)) == 1

    async def test_each_bot_has_its_own(self, telegram, bot, ann):
        chess = telegram.add_bot("Chess Lab")
        other = Client(chess.token, bot.session)
        checkout = ann.pay(await other.create_invoice_link(**ORDER, subscription_period=PERIOD))
        query_id = (await updates(other))[0].pre_checkout_query.id
        assert "query ID is invalid" in await refusal(bot.answer_pre_checkout_query(query_id, ok=True))
        await other.answer_pre_checkout_query(query_id, ok=True)
        assert (ann.charges, ann.at(chess).charges) == ([], [checkout.charge])
        assert (await updates(bot), await listed(bot), chess.till.balance) == ([], [], 250)
        assert await refusal(bot.refund_star_payment(ann.id, checkout.charge.id)) == "CHARGE_NOT_FOUND"
        assert await refusal(edit(bot, checkout.charge.subscription, cancelled=True)) == "CHARGE_ID_INVALID"
