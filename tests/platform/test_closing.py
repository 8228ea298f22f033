"""A shop closes: the operator suspends it, or its creator leaves."""

import pytest

from billing.records.models import Membership, Person
from billing.records.walls import lifted
from sandbox.world import days
from sandbox.world.pages import PageRefused
from tests.platform.conftest import joined
from tests.platform.operating import suspends


async def leaves(creator):
    await creator.says("/leave")
    await creator.presses("Yes, leave")


async def test_suspension_closes_the_checkout_and_leaves_members_their_time(world, operator, jazz, at_jazz):
    late = jazz.customer(world.add_buyer("Cleo"))
    page = await late.opens_checkout(jazz.link)

    await suspends(operator, jazz)
    assert "suspended your sales" in jazz.creator.last.text
    with pytest.raises(PageRefused, match="not taking new payments"):
        await page.pay(late.card.number)
    await world.pass_to_renewal(plus=days(1))
    assert at_jazz in jazz.channel
    assert not late.payments

    await operator.presses("Lift the suspension")
    await late.joins(jazz.link)
    assert late in jazz.channel


@pytest.mark.thorough
async def test_suspended_creator_whose_account_is_reinstated_is_told_that_nobody_can_buy(world, operator, jazz):
    await suspends(operator, jazz)
    jazz.stripe.restrict()
    await world.settle()

    jazz.stripe.reinstate()
    await world.settle()

    news = jazz.creator.told("Stripe says that")[-1].text
    assert "Nobody can buy just now" in news
    assert "on sale" not in news


@pytest.mark.thorough
async def test_member_of_a_suspended_shop_can_repair_a_renewal(world, operator, jazz, at_jazz):
    at_jazz.card.declines()
    await suspends(operator, jazz)
    await world.pass_to_renewal(plus=days(9))

    await at_jazz.replaces_card()
    await at_jazz.opens_latest_invite()

    assert at_jazz in jazz.channel


async def test_leaver_is_told_members_keep_their_time_and_the_records_go(world, operator, yoga, at_yoga, at_jazz):
    question = await yoga.creator.says("/leave")
    assert "stop 1 subscription from renewing" in question
    await yoga.creator.presses("Export my data")
    assert [said for said in yoga.creator.chat.received if said.file]
    await leaves(yoga.creator)
    assert "is leaving" in operator.last.text
    assert "will not be charged again" in at_yoga.last.text

    await world.pass_time(days(29))
    assert at_yoga in yoga.channel
    await world.pass_time(days(6))

    async def rows():
        with lifted():
            return await Membership.all().count(), await Person.filter(telegram_id=at_yoga.id).count()

    assert at_yoga not in yoga.channel
    assert (len(at_yoga.payments), len(at_jazz.payments)) == (1, 2)
    assert "your last export" in yoga.creator.last.text
    assert await world.process.beside(rows()) == (1, 1)
    assert "1 creator" in await operator.says("/platform")
    await yoga.creator.enrols()
    await yoga.creator.says(yoga.bot.token)
    assert len(yoga.creator.told("You now sell through")) == 2


@pytest.mark.thorough
async def test_member_who_resumes_in_a_closing_shop_is_not_charged(world, jazz, at_jazz):
    await at_jazz.cancels()
    await at_jazz.says("/status")
    resumable = at_jazz.last
    await leaves(jazz.creator)

    await at_jazz.presses("Keep", resumable)
    await world.pass_time(days(35))

    assert len(at_jazz.payments) == 1


@pytest.mark.thorough
async def test_leaving_is_asked_again_when_someone_has_joined_since(jazz, buyer):
    await jazz.creator.says("/leave")
    await joined(jazz, buyer)

    await jazz.creator.presses("Yes, leave")

    assert jazz.creator.told("stop 1 subscription")
    assert not jazz.creator.told("You are leaving")


@pytest.mark.thorough
async def test_disconnected_creator_leaves_at_once_and_hears_what_goes_on(world, jazz, at_jazz):
    jazz.stripe.disconnect()
    await world.settle()

    assert "not mine to stop" in await jazz.creator.says("/leave")
    await jazz.creator.presses("Yes, leave")

    assert "your last export" in jazz.creator.last.text
    assert at_jazz in jazz.channel


@pytest.mark.thorough
async def test_leaving_is_no_way_round_a_suspension(operator, jazz):
    await suspends(operator, jazz)
    await leaves(jazz.creator)

    assert "invite you" in await jazz.creator.says("/sell")
