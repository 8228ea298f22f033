"""Claiming with an account that has a past."""

import pytest

from billing.memberships import store
from billing.storefront import handover
from sandbox.world import days, hours, storefront_of
from tests.dashboard import subscribes_again
from tests.members.members_acts import bars, claims, gift_link, lifts_ban, records_outside, refunds
from tests.members.test_account import erases
from tests.moving.adopting_steps import club_fixture, gets_in  # noqa: F401
from tests.operations.test_audit import audit
from tests.selling.selling_steps import adds_plan, makes_code, opens_offer
from tests.storefront.steps import everything_stored, kept, next_charge, running


async def test_duplicate_is_cancelled_and_refunded(world, creator, member, ann, bought):
    first = member.subscription["id"]

    assert "already has Chess Lab" in await ann.claims_as(member)

    assert (kept(ann), [each["id"] for each in running(world)]) == ([0], [first])
    assert ["refunded" in email.text for email in ann.emails] == [False, True]
    await world.pass_to_renewal()
    assert (kept(member), member in world.channel) == ([900, 900], True)
    assert await creator.open_alerts() == []


@pytest.mark.parametrize("unpaid_for", [days(2), pytest.param(days(10), marks=pytest.mark.thorough)])
async def test_purchase_takes_the_place_of_an_unpaid_renewal(world, member, ann, shop, unpaid_for):
    member.card.declines()
    await world.pass_to_renewal(plus=unpaid_for)
    unpaid = member.invoice["id"]

    await ann.buys(shop)
    await ann.claims_as(member)
    await member.opens_latest_invite()

    assert [each["status"] for each in world.stripe.all("invoice") if each["id"] == unpaid] == ["void"]
    assert running(world) == [ann.subscription]
    member.card.works()
    await world.pass_time(days(35))
    assert (kept(member), kept(ann), member in world.channel) == ([900, 900, 900], [900, 900], True)
    assert (await audit(world))[0] == []


@pytest.mark.thorough
async def test_audit_reads_the_customer_that_a_claim_replaced(world, member, ann, shop):
    former = member.subscription
    await member.cancels()
    await ann.buys(shop)
    await ann.claims_as(member)

    world.stripe.webhooks.drop = True
    subscribes_again(member, like=former)

    assert (await audit(world))[0] == [("charged_twice", "Ben")]


@pytest.mark.thorough
async def test_purchase_that_followed_a_decline_is_labelled_with_its_claimant(world, creator, buyer, ann, shop):
    page = await ann.opens_checkout(shop)
    assert not await page.pay("4000000000009995")
    assert await page.pay(ann.card.number)

    await ann.claims_as(buyer)
    await buyer.opens_latest_invite()
    await world.pass_time(days(1))

    expired, bought = world.stripe.all("subscription")
    assert (expired["status"], bought["metadata"]["telegram_id"]) == ("incomplete_expired", str(buyer.id))
    assert await creator.open_alerts() == []


@pytest.mark.thorough
async def test_time_left_on_a_cancelled_membership_follows_the_new_period(world, member, ann, shop):
    await member.cancels()
    await world.pass_time(days(10))
    left = next_charge(member.subscription) - world.clock.now()
    await ann.buys(shop)
    bought_until = next_charge(ann.subscription)

    await ann.claims_as(member)

    assert running(world) == [ann.subscription]
    assert next_charge(ann.subscription) == bought_until + left
    await world.pass_to_renewal()
    assert (kept(member), member in world.channel) == ([900, 900, 900], True)


@pytest.mark.thorough
class TestCorners:
    async def test_lifetime_over_a_subscription_is_an_upgrade(self, world, creator, member, ann, shop):
        await adds_plan(creator, "€200", "Lifetime")
        await ann.buys(shop, "for life")

        await ann.claims_as(member)
        await world.pass_time(days(70))

        assert (kept(member), running(world), member in world.channel) == ([900, 20000], [], True)

    async def test_checkout_left_open_in_telegram_is_closed(self, world, creator, buyer, link, ann, bought):
        await adds_plan(creator, "€200", "Lifetime")
        await buyer.opens(link)
        offer = buyer.last
        await (await buyer.opens_page("for life", offer)).begin()

        await ann.claims_as(buyer)
        assert await (await buyer.opens_page("for life", offer)).pay(buyer.card.number)

        assert kept(buyer) == [900, 20000]

    async def test_anything_over_a_lifetime_is_a_duplicate(self, world, creator, buyer, ann, bought):
        await claims(buyer, await gift_link(creator, None))

        assert "already has" in await ann.claims_as(buyer)
        assert (kept(ann), running(world)) == ([0], [])

    async def test_pass_follows_a_pass(self, world, creator, buyer, ann, shop):
        await adds_plan(creator, "€5", "Pass", "10")
        for _ in range(2):
            await ann.buys(shop, "€5")
            await ann.claims_as(buyer)
        await buyer.opens_latest_invite()

        await world.pass_time(days(19.9))
        assert buyer in world.channel
        await world.pass_time(days(0.2))
        assert (buyer in world.channel, kept(buyer)) == (False, [500, 500])
        assert (await audit(world))[0] == []

    async def test_someone_who_pays_outside_moves_to_the_card(self, world, creator, buyer, link, ann, shop):
        await buyer.opens(link)
        await ann.buys(shop)
        bought_until = next_charge(ann.subscription)
        await records_outside(creator, buyer, "2027-03-30")

        await ann.claims_as(buyer)

        assert days(19) < next_charge(ann.subscription) - bought_until < days(21)
        assert (kept(ann), ann.subscription["cancel_at_period_end"]) == ([900], False)

    async def test_trial_is_not_had_twice(self, world, creator, member, ann, shop):
        await member.cancels()
        await world.pass_time(days(32))
        await opens_offer(creator, "Free trial")
        await creator.presses("7 days")
        await ann.buys(shop)

        assert "for newcomers" in await ann.claims_as(member)
        await world.pass_time(days(8))

        assert (kept(ann), running(world), world.channel.status(member.user)) == ([], [], "kicked")

    async def test_code_is_not_had_twice(self, world, creator, buyer, link, ann):
        with_code = storefront_of(world, await makes_code(creator, "HALF", "50%"))
        await ann.joins(with_code, buyer)
        await buyer.cancels()
        await ann.buys(with_code)

        assert "already used that promo code" in await ann.claims_as(buyer)
        assert (kept(ann), buyer in world.channel) == ([450, 0], True)

    async def test_barred_account_cannot_claim_until_the_bar_is_lifted(self, world, creator, member, ann, bought):
        await bars(creator, member)

        assert "banned" in await ann.claims_as(member)
        assert ann.subscription["cancel_at_period_end"]

        await lifts_ban(creator, member)
        await ann.claims_as(member)
        await member.opens_latest_invite()
        assert (member in world.channel, ann.subscription["cancel_at_period_end"]) == (True, False)

    async def test_repair_that_was_on_its_way_is_refunded_when_it_arrives(self, world, member, ann, shop):
        member.card.declines()
        await world.pass_to_renewal()
        member.card.is_slow()
        await member.pays_now()
        await ann.buys(shop)
        await ann.claims_as(member)

        world.stripe.bank.settle(member.card.number)
        await world.pass_time(hours(1))

        assert (kept(member), kept(ann), running(world)) == ([900, 0, 900], [900], [ann.subscription])

    async def test_failing_adopted_subscription_gives_way(self, world, buyer, club, ann, shop):
        old = club.sells_overdue(buyer)
        await club.adopts()
        await ann.buys(shop)

        await ann.claims_as(buyer)
        await gets_in(buyer)
        await world.pass_to_renewal()

        assert (club.subscription(old)["status"], club.invoices(old)[-1]["status"]) == ("canceled", "void")
        assert (kept(ann), buyer in world.channel) == ([900, 900], True)

    async def test_refund_of_the_purchase_leaves_the_time_that_they_had(self, world, creator, member, ann, shop):
        await member.cancels()
        await world.pass_time(days(10))
        await ann.buys(shop)
        await ann.claims_as(member)

        await refunds(creator, member)

        await world.pass_time(days(20.9))
        assert (kept(ann), member in world.channel) == ([0], True)
        await world.pass_time(days(0.2))
        assert member not in world.channel

    async def test_later_purchase_that_was_refunded_does_not_stop_it(self, world, creator, buyer, link, ann, bought):
        await world.pass_time(hours(2))
        await buyer.joins(link)
        await refunds(creator, buyer)

        await ann.claims_as(buyer)
        await world.pass_time(days(32))

        assert kept(ann) == [900, 900]

    async def test_cancelling_it_first_refunds_no_renewal_of_theirs(self, world, creator, member, ann, shop):
        await adds_plan(creator, "€5", "Pass", "10")
        await world.pass_time(days(29))
        await ann.buys(shop, "€5")
        await (await ann.opens_account()).ask("cancel")
        await world.pass_time(days(3))
        await member.cancels()

        await ann.claims_as(member)

        assert kept(member) == [900, 500, 900]

    async def test_refund_that_is_heard_of_during_the_claim_counts(self, world, buyer, ann, bought, monkeypatch):
        take_over, (payment,) = handover.take_over, ann.payments

        async def after_the_news(*arguments):
            world.stripe.dashboard.refund(ann.at_stripe("invoice")[0]["id"])
            await store.suspect_clawback(payment["customer"], payment["id"], world.clock.now())
            await take_over(*arguments)

        world.stripe.webhooks.drop = True
        monkeypatch.setattr(handover, "take_over", after_the_news)
        await ann.claims_as(buyer)

        assert (running(world), buyer.told("Here is your way")) == ([], [])

    async def test_audit_takes_in_a_refund_on_the_customer_that_they_had_before(self, world, member, ann, shop):
        earlier = member.invoice["id"]
        await member.cancels()
        await ann.buys(shop)
        await ann.claims_as(member)
        world.stripe.webhooks.drop = True
        world.stripe.dashboard.refund(earlier)

        left, report = await audit(world, fix=True)

        assert (left, [each.problem for each in report.fixed]) == ([], ["record_differs"])

    async def test_two_who_press_at_once_get_one_membership(self, world, buyer, ann, bought):
        both = buyer, world.add_buyer("Tom")
        for person in both:
            await person.opens(ann.claim_link)

        for person in both:
            person.user.press("It is mine")
        await world.settle()

        assert sorted(len(person.told("Here is your way")) for person in both) == [0, 1]

    async def test_stripes_silence_leaves_the_link_unspent(self, world, buyer, ann, bought):
        world.stripe.faults.add("GET", "/v1/invoices", status=500)

        assert "again" in await ann.claims_as(buyer)
        assert "tied to this account" in await ann.claims_as(buyer)

    async def test_erasure_takes_a_duplicate_with_it(self, world, member, ann, bought):
        await ann.claims_as(member)
        await member.cancels()
        await world.pass_time(days(32))

        await erases(member)

        assert ann.address not in str(await everything_stored(world)) + str(world.stripe.all("customer"))
