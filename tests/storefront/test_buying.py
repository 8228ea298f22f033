"""Paying first, and coming to Telegram afterwards, or never."""

import pytest

from sandbox.world import PageRefused, Shop, days, hours, storefront_of
from tests.figures.reading import dashboard, exported, rows_of
from tests.members.members_acts import presses
from tests.operations.test_audit import audit
from tests.platform.operating import sets_fee
from tests.selling.selling_steps import adds_plan, makes_code, opens_offer
from tests.storefront.steps import everything_stored, kept, opens_card


async def test_buyer_pays_on_the_web_claims_gets_in_and_renews(world, creator, ann, buyer, shop):
    page = await ann.opens_checkout(shop + "-podcast")
    assert world.stripe.all("customer") == []
    assert await page.pay(ann.card.number)
    assert page.links["Join in Telegram"] == ann.claim_link
    assert ann.subscription["cancel_at_period_end"]

    await buyer.opens(ann.claim_link)
    assert "a•••@example.com" in buyer.last.text
    assert not buyer.told("way in")
    assert "tied to this account" in await ann.claims_as(buyer)
    await buyer.opens_latest_invite()
    await world.pass_to_renewal()

    assert buyer in world.channel
    assert kept(buyer) == kept(ann) == [900, 900]
    assert buyer.subscription["metadata"]["telegram_id"] == str(buyer.id)
    assert [email.subject for email in ann.emails] == ["Your way into Chess Lab"]
    assert (buyer.told("cancelled"), buyer.told("will go on")) == ([], [])
    members, payments = [rows_of(file.content) for file in await exported(creator)]
    assert [(row["telegram_id"], row["email"], row["source"]) for row in members] == [
        (str(buyer.id), ann.address, "podcast")
    ]
    assert [row["telegram_id"] for row in payments] == [str(buyer.id)] * 2
    assert (await audit(world))[0] == []


async def test_link_works_once_and_the_checkout_dies_with_it(world, ann, buyer, shop):
    page, thief = await ann.opens_checkout(shop), world.add_buyer("Tom")
    await page.pay(ann.card.number)
    for person in (buyer, thief):
        await person.opens(ann.claim_link)

    buyer.user.press("It is mine")
    await buyer.presses("It is mine")

    assert "used or replaced" in (await thief.presses("It is mine")).answer
    assert not thief.told("way in")
    assert len(buyer.told("Here is your way")) == 1
    with pytest.raises(PageRefused, match="used_link"):
        await page.open()


async def test_closed_tab_loses_nothing_and_what_is_unclaimed_does_not_renew(world, creator, ann, buyer, shop):
    page = await ann.opens_checkout(shop)
    page.confirm((await page.begin())["step"], ann.card.number)
    await world.settle()
    assert (await page.open()).links["Join in Telegram"] == ann.claim_link
    await world.pass_time(hours(23))
    assert (len(ann.emails), await creator.open_alerts()) == (1, [])

    await world.pass_time(hours(2))
    (alert,) = await creator.open_alerts()
    assert "ann@example.com bought Chess Lab on the web" in alert.text
    await creator.presses("Email the link again", alert)
    assert [email.subject for email in ann.emails[1:]] == ["You have not joined Chess Lab yet"] * 2
    await creator.says("/members")
    assert "ann@example.com · Unclaimed" in creator.buttons
    assert "No Telegram account has claimed" in await opens_card(creator, ann)
    assert not {"Remove and ban", "Record a payment"} & set(creator.buttons)
    assert [row["telegram_id"] for file in await exported(creator) for row in rows_of(file.content)] == ["", ""]
    assert (await audit(world))[0] == []

    await world.pass_time(days(33))

    assert kept(ann) == [0]
    assert [(email.at - ann.emails[0].at).days for email in ann.emails] == [0, 1, 1, 3, 7, 29, 31, 31]
    assert "so I have refunded your payment" in ann.emails[-1].text
    assert (await audit(world))[0] == []
    assert await creator.open_alerts() == []
    await buyer.opens(ann.claim_link)
    assert "has run out" in buyer.last.text


@pytest.mark.thorough
async def test_short_pass_that_nobody_claimed_is_refunded_as_it_ends(world, creator, ann, shop):
    await adds_plan(creator, "€5", "Pass", "1")
    await ann.buys(shop, "€5")

    await world.pass_time(hours(23))
    assert kept(ann) == [500]
    await world.pass_time(hours(2))
    assert kept(ann) == [0]


@pytest.mark.thorough
async def test_purchase_that_the_creator_ended_is_theirs_to_refund_or_revive(world, creator, ann, buyer, bought):
    await opens_card(creator, ann)
    await presses(creator, creator.last, "Cancel membership", "Cancel now")

    await world.pass_time(days(33))

    assert (kept(ann), ann.subscription["status"]) == ([900], "canceled")

    await opens_card(creator, ann)
    await creator.presses("Give more time")
    await creator.says("7 days")
    await creator.presses("Give ", creator.last)
    await ann.claims_as(buyer)
    await buyer.opens_latest_invite()
    assert buyer in world.channel


@pytest.mark.thorough
async def test_address_that_no_card_came_with_is_not_reminded(world, creator, link, ann):
    await (
        await ann.opens_checkout(storefront_of(world, await makes_code(creator, "FREE", "100%", "For ever")))
    ).begin()

    await world.pass_time(days(30))

    assert [email.subject for email in ann.emails] == ["Your way into Chess Lab"]


@pytest.mark.thorough
async def test_bank_and_audit_are_given_no_made_up_telegram_id(world, creator, ann, bought):
    world.stripe.webhooks.drop = True
    world.stripe.bank.dispute(ann.payments[0]["id"])
    _, report = await audit(world)
    await world.pass_time(hours(1))

    assert [(each.name, each.telegram_id) for each in report.findings] == [(ann.address, None)]
    assert creator.told("on the web by ann@example.com, which no Telegram account")
    assert not creator.told("Telegram id -")


@pytest.mark.thorough
async def test_member_and_money_are_counted_once(world, creator, ann, buyer, bought):
    await world.pass_time(days(2))
    await ann.claims_as(buyer)

    figures = await dashboard(creator)

    assert figures["members"].startswith("Members 1 ")
    assert figures["members"].endswith("Joined or came back 1 Left 0")
    assert figures["mrr-eur"].startswith("Monthly recurring revenue, EUR €9.00")
    assert "€18" not in str(figures)
    assert await creator.open_alerts() == []
    assert creator.told("They have claimed it")


async def test_typing_a_members_address_shows_nothing_of_theirs(world, ann, buyer, shop):
    await ann.joins(shop, buyer)
    nobody = world.add_web_buyer("nan@example.com")

    known, unknown = await world.add_web_buyer(ann.address).opens_checkout(shop), await nobody.opens_checkout(shop)

    assert known.text.replace("ann@", "nan@") == unknown.text
    assert known.scene | {"summary": ""} == unknown.scene | {"summary": ""}
    assert (await ann.asks_for_link(shop)).replace("ann@", "nan@") == await nobody.asks_for_link(shop)
    assert (len(ann.emails), nobody.emails) == (2, [])


@pytest.mark.thorough
async def test_visitors_who_never_pay_are_hidden_and_then_forgotten(world, creator, ann, shop):
    await world.add_web_buyer("looker@example.com").opens_checkout(shop)
    await (await ann.opens_checkout(shop)).begin()
    assert "example.com" not in await creator.says("/members") + str(creator.buttons)

    await world.pass_time(days(3))

    stored = await everything_stored(world)
    assert "example.com" not in str(stored) + str(world.stripe.all("customer"))
    assert stored["membership"] == stored["webattempt"] == []
    assert world.mail.emails == []


@pytest.mark.thorough
async def test_address_of_a_purchase_that_nobody_claimed_is_erased_in_time(world, bought):
    await world.pass_time(days(190))

    assert "example.com" not in str(await everything_stored(world)) + str(world.stripe.all("customer"))


@pytest.mark.thorough
async def test_trial_is_charged_only_once_it_is_claimed(world, creator, ann, buyer, shop):
    await opens_offer(creator, "Free trial")
    await creator.presses("7 days")
    absent = world.add_web_buyer("absent@example.com")
    await absent.buys(shop)
    await ann.joins(shop, buyer)

    await world.pass_time(days(8))

    assert (kept(ann), kept(absent)) == ([900], [])
    assert "free trial" in absent.emails[0].text
    assert buyer.told("Your free trial of Chess Lab ends")


@pytest.mark.thorough
async def test_pass_with_3d_secure(world, creator, ann, buyer, shop):
    await adds_plan(creator, "€5", "Pass", "10")
    ann.card.needs_authentication()
    assert await ann.buys(shop, "€5")
    await ann.claims_as(buyer)
    await buyer.opens_latest_invite()
    assert buyer in world.channel
    assert buyer.invoice["metadata"]["telegram_id"] == str(buyer.id)

    await world.pass_time(days(11))

    assert buyer not in world.channel


@pytest.mark.thorough
async def test_email_waits_for_a_mail_server_that_is_down(world, ann, shop):
    world.mail.down = True
    await ann.buys(shop)
    world.mail.down = False

    await world.pass_time(hours(1))

    assert len(ann.emails) == 1


@pytest.mark.thorough
async def test_creator_sees_that_an_address_is_wrong_and_refunds(world, creator, ann, shop):
    world.mail.unknown.add(ann.address)
    await ann.buys(shop)

    assert "could not be sent" in await opens_card(creator, ann)
    await creator.presses("Refund")
    await creator.presses("Yes, refund")

    assert (kept(ann), ann.subscription["status"]) == ([0], "canceled")


@pytest.mark.thorough
async def test_domain_is_registered_for_wallets_once(world):
    await world.pass_time(hours(3))

    assert [each["domain_name"] for each in world.stripe.all("payment_method_domain")] == ["127.0.0.1"]
    assert len([each for each in world.stripe.requests if "domains" in each.path]) == 2


class TestOnAPlatform:
    @pytest.fixture
    def settings(self, settings):
        return {**settings, "platform": "anyone"}

    @pytest.mark.parametrize("own_bot", [True, pytest.param(False, marks=pytest.mark.thorough)])
    async def test_purchase_stays_with_its_creator(self, world, ann, buyer, own_bot):
        yoga = await Shop.opened(world.add_creator("Yuki"), "Yoga Club", own_bot=own_bot)
        member, ann.stripe = yoga.customer(buyer), yoga.stripe

        await ann.joins(storefront_of(world, yoga.link), member)
        await world.pass_time(hours(2))

        assert member in yoga.channel
        assert (kept(member), world.stripe.all("charge")) == ([900], [])
        assert yoga.bot.username in ann.claim_link
        assert len(yoga.stripe.all("payment_method_domain")) == 1
        assert "It renews" in (await ann.opens_account()).text

    @pytest.mark.thorough
    async def test_claim_does_not_restart_the_renewal_of_a_creator_who_is_leaving(self, world, ann, buyer):
        yoga = await Shop.opened(world.add_creator("Yuki"), "Yoga Club", own_bot=False)
        ann.stripe = yoga.stripe
        await ann.buys(storefront_of(world, yoga.link))
        await yoga.creator.says("/leave")
        await yoga.creator.presses("Yes")

        await ann.claims_as(buyer)

        assert buyer.told("Here is your way")
        assert ann.subscription["cancel_at_period_end"]

    @pytest.mark.thorough
    async def test_fee_goes_back_with_a_purchase_that_runs_out_as_its_creator_leaves(self, world, creator, ann):
        await sets_fee(creator, "10")
        yoga = await Shop.opened(world.add_creator("Yuki"), "Yoga Club", own_bot=False)
        ann.stripe = yoga.stripe
        await ann.buys(storefront_of(world, yoga.link))
        await yoga.creator.says("/leave")
        await yoga.creator.presses("Yes")

        await world.pass_time(days(33))

        assert kept(ann) == [0]
        assert [(fee["amount"], fee["amount_refunded"]) for fee in world.stripe.all("application_fee")] == [(90, 90)]
