"""What becomes of a subscription after /adopt."""

import pytest

from billing.ports import Account
from billing.records.models import Payment
from billing.rules.money import Interval
from billing.stripe.client import connected
from billing.stripe.collector import StripeCollector
from billing.stripe.own_sales import StripeOwnSales
from sandbox.world import days, hours
from tests.members.members_acts import bars, cancels
from tests.moving.adopting_steps import FAILING, GOOD, claims, club_fixture, gets_in  # noqa: F401

pytestmark = pytest.mark.thorough


async def moves_in(club, buyer, card=GOOD, *, live=True, **terms):
    sold = club.sells(buyer, card, **terms)
    await club.adopts()
    await gets_in(buyer)
    if live:
        await club.turns_on()
    return sold


@pytest.mark.parametrize(
    ("terms", "amounts"),
    [({"percent_off": 50}, [350] * 3), ({"quantity": 3}, [2100] * 3), ({"trial_days": 14}, [0, 700, 700])],
)
async def test_renewals_go_on_at_the_same_price(world, buyer, club, terms, amounts):
    sold = await moves_in(club, buyer, **terms)
    await world.pass_time(days(55))

    assert [each["amount_paid"] for each in club.invoices(sold)] == amounts
    assert (buyer in world.channel, club.writes) == (True, [])


async def test_failure_is_only_watched_until_the_owner_turns_it_on(world, buyer, club):
    world.stripe.switches.final_action = "past_due"
    await moves_in(club, buyer, FAILING, live=False)
    world.stripe.bank.set(FAILING, "insufficient_funds")
    await world.pass_time(days(30))
    assert (buyer in world.channel, buyer.told("failed"), club.writes) == (True, [], [])

    await club.turns_on()
    assert buyer.told("failed")
    assert buyer in world.channel
    await world.pass_time(days(10))
    assert buyer not in world.channel

    assert await buyer.replaces_card()
    await buyer.opens_latest_invite()
    assert buyer in world.channel
    assert [each["amount"] for each in world.stripe.all("charge") if each["paid"]] == [700, 700]
    assert not [path for _, path in club.writes if "customers" in path]


async def test_member_billed_by_invoice_stays_while_they_pay_it(world, buyer, club):
    sold = await moves_in(club, buyer, None, days_ago=2)
    club.dashboard.mark_paid(club.invoices(sold)[0]["id"])
    await world.pass_time(days(40))
    assert buyer in world.channel

    await world.pass_time(days(15))
    assert buyer not in world.channel
    club.dashboard.mark_paid(club.invoices(sold)[1]["id"])
    await world.settle()
    await buyer.opens_latest_invite()
    assert (buyer in world.channel, club.writes) == (True, [])


async def test_subscription_with_another_products_item_is_never_written_to(world, buyer, club):
    await moves_in(club, buyer, FAILING, also=[club.coaching])
    world.stripe.bank.set(FAILING, "insufficient_funds")
    await world.pass_time(days(70))

    assert (buyer in world.channel, club.writes) == (False, [])


async def test_two_members_on_one_customer_do_not_touch_each_other(world, buyer, club):
    partner, customer = world.add_buyer("Pia"), club.dashboard.create_customer("Ben", "ben@example.com")
    his, hers, coaching = (
        club.dashboard.subscribe(customer, price, GOOD, days_ago=10)
        for price in (club.price, club.price, club.coaching)
    )
    await club.adopts()
    for member, sold in ((buyer, his), (partner, hers)):
        await claims(member, await club.link_for(sold))
        await gets_in(member)
    await club.turns_on()

    await buyer.cancels()
    await world.pass_time(days(30))

    assert (buyer in world.channel, partner in world.channel) == (False, True)
    assert [club.subscription(each)["status"] for each in (his, hers, coaching)] == ["canceled", "active", "active"]
    assert club.writes == [("POST", f"/v1/subscriptions/{his}")]


async def test_checkout_that_was_open_cannot_be_paid_after_a_claim(world, buyer, link, club):
    sold = club.sells()
    await club.adopts()
    page = await buyer.opens_checkout(link)
    buyer.card.declines()
    assert not await page.pay(buyer.card.number)
    secret = world.stripe.all("payment_intent")[-1]["client_secret"]

    await claims(buyer, await club.link_for(sold))
    assert buyer.told("now tied")

    assert world.stripe.browser.confirm(secret, GOOD).status == "declined"


async def test_followed_subscription_that_has_ended_makes_way_for_a_new_one(world, buyer, club):
    sold = await moves_in(club, buyer, also=[club.coaching])
    club.dashboard.cancel(sold)
    await world.settle()
    club.sells(buyer, days_ago=0)
    await world.pass_time(days(40))

    assert (buyer in world.channel, world.creator.told("paying twice"), club.writes) == (True, [], [])


async def taken_over(world, buyer, club):
    """They claim two. The first is paid for 28 more days and is then cancelled, and the second renews within a week."""
    first, second = club.sells(days_ago=3), club.sells(card=FAILING, days_ago=26)
    await club.adopts()
    link = await club.link_for(first)
    await claims(buyer, link)
    await claims(buyer, await club.link_for(second))
    await gets_in(buyer)
    await club.turns_on()
    club.dashboard.cancel(first, at_period_end=True)
    await world.pass_time(hours(1))
    return first, link


async def test_duplicate_that_takes_over_keeps_the_time_already_paid_for(world, buyer, club):
    await taken_over(world, buyer, club)
    world.stripe.bank.set(FAILING, "insufficient_funds")

    await world.pass_time(days(25))

    assert (buyer in world.channel, buyer.told("failed")) == (True, [])


async def test_replaced_subscription_needs_a_new_link_and_its_payment_counts_once(world, buyer, club):
    first, used_link = await taken_over(world, buyer, club)
    partner = world.add_buyer("Pia")
    await partner.opens(used_link)
    assert "does not work" in partner.last.text

    await claims(partner, await club.link_for(first))

    await gets_in(partner)
    assert await amounts_counted(world) == [700, 700]


@pytest.mark.parametrize("banned", [False, True])
async def test_duplicate_takes_over_after_cancel_now_but_undoes_no_ban(world, creator, buyer, club, banned):
    club.sells(buyer, days_ago=3)
    await moves_in(club, buyer, days_ago=10)

    await (bars(creator, buyer) if banned else cancels(creator, buyer, at_once=True))
    await world.pass_time(hours(1))
    await buyer.opens_latest_invite()

    running = [each for each in world.stripe.all("subscription") if each["status"] == "active"]
    renewing = [each for each in running if not each["cancel_at_period_end"]]
    assert (buyer in world.channel, len(renewing)) == ((False, 0) if banned else (True, 1))


async def test_paused_duplicate_does_not_take_over(world, buyer, club):
    paying, paused = club.sells(buyer, days_ago=3), club.sells(buyer, days_ago=26)
    club.dashboard.edit(paused, pause_collection={"behavior": "void", "resumes_at": None})
    await club.adopts()
    club.dashboard.cancel(paying, at_period_end=True)
    await world.pass_time(hours(1))

    await buyer.says("/status")
    assert buyer.told("Chess Lab · cancelled")


async def test_subscription_of_ours_on_any_earlier_customer_stops_when_another_takes_over(world, buyer, link, club):
    buyer.card.declines()
    assert not await (await buyer.opens_checkout(link)).pay(buyer.card.number)
    club.dashboard.cancel(await moves_in(club, buyer))
    await world.pass_time(days(25))
    buyer.card.works()
    await buyer.joins(link)
    buyer.card.declines()
    await world.pass_time(days(32))

    latest = club.sells(buyer, "4000056655665556", days_ago=0)
    await world.pass_time(hours(1))

    running = [each["id"] for each in world.stripe.all("subscription") if each["status"] in ("active", "past_due")]
    assert running == [latest]


async def test_one_invoice_can_pay_for_two_offers(world, creator, buyer, club):
    group = world.telegram.add_chat("Lounge", owner=creator.user)
    await creator.connects(group)
    await creator.sells("Lessons", group)
    club.sells(buyer, also=[club.coaching])
    await buyer.says("/start")
    for offer, price in (("Chess Lab", "Old Club"), ("Lessons", "Coaching")):
        await creator.says("/adopt")
        for label in (offer, price, "Preview", "Adopt them"):
            await creator.presses(label)
        await buyer.opens_latest_invite()

    assert (buyer in world.channel, buyer in group) == (True, True)
    assert await amounts_counted(world) == [700, 4000]


async def amounts_counted(world):
    async def read():
        return sorted(await Payment.all().values_list("amount_minor", flat=True))

    return await world.process.inside(read())


async def test_subscription_in_another_of_its_prices_currencies_gets_no_successor(world, buyer, club):
    world.stripe.switches.retry_days = ()
    club.dashboard.edit(await moves_in(club, buyer, FAILING), currency="usd")
    world.stripe.bank.set(FAILING, "insufficient_funds")
    await world.pass_to_renewal()

    assert await buyer.replaces_card()

    assert [each["status"] for each in world.stripe.all("subscription")] == ["canceled"]


@pytest.mark.parametrize(("unit", "count", "interval"), [("day", 7, Interval.WEEK), ("month", 12, Interval.YEAR)])
async def test_price_and_its_subscription_agree_on_an_oddly_spelt_interval(world, club, unit, count, interval):
    price = club.dashboard.create_price(club.product, 700, interval=unit, count=count)
    customer = club.subscription(club.sells(price=price))["customer"]

    async with connected(world.stripe.secret_key, world.stripe.url) as client:
        on_offer = [each async for each in StripeOwnSales(client).prices("an installation")]
        ledger = await StripeCollector(client).read(Account(customer, club.product, {}))

    assert [each.interval for each in on_offer if each.id == price] == [interval]
    assert [each.interval for each in ledger.subscriptions] == [interval]


@pytest.mark.parametrize("managed", [{"schedule": "sub_sched_1"}, {"managed_payments": {"enabled": True}}])
async def test_subscription_that_stripe_would_not_let_us_change_is_followed(world, buyer, club, managed):
    club.dashboard.edit(await moves_in(club, buyer), **managed)
    await world.pass_time(days(25))

    await buyer.says("/status")

    assert not {"Cancel membership", "Change card"} & set(buyer.buttons)
    assert (buyer in world.channel, club.writes) == (True, [])
