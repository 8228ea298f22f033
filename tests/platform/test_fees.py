"""What the platform takes, and what it gives back."""

import random

import pytest

from billing.rules.fees import HIGHEST, Fee, owed_back, read_fee
from sandbox.world import days
from tests.members.members_acts import on_card
from tests.platform.conftest import joined
from tests.platform.operating import looks_at, sets_fee


def fees(world):
    return [(fee["amount"], fee["amount_refunded"]) for fee in world.stripe.all("application_fee")]


async def test_usual_fee_and_a_creators_own(world, operator, yoga, jazz, buyer):
    await sets_fee(operator, "10")
    await sets_fee(operator, "2,5 %", yoga)
    assert "2.5%" in yoga.creator.last.text
    assert "10%" in jazz.creator.last.text

    await joined(yoga, buyer)
    await joined(jazz, buyer)

    assert fees(world) == [(50, 0), (100, 0)]
    assert "Platform's fees: €0.50" in await yoga.creator.says("/stats")
    assert "Your fees on that: €1.00" in await looks_at(operator, jazz)
    overview = await operator.says("/platform")
    assert all(words in overview for words in ("2 creators", "Members: 2", "€30.00", "€1.50"))


@pytest.mark.thorough
async def test_operators_own_sales_carry_no_fee(world, operator, buyer, link):
    await sets_fee(operator, "10")

    await buyer.joins(link)

    assert buyer in world.channel
    assert not fees(world)


@pytest.mark.thorough
async def test_subscription_keeps_its_fee_through_a_failure_and_a_new_card(world, operator, jazz, buyer):
    await sets_fee(operator, "10")
    member = await joined(jazz, buyer)
    await sets_fee(operator, "20")
    member.card.declines()
    await world.pass_to_renewal(plus=days(9))

    await member.replaces_card()
    await joined(jazz, world.add_buyer("Cleo"))

    assert fees(world) == [(100, 0), (100, 0), (200, 0)]


async def test_single_payment_carries_the_fee(world, operator, jazz, buyer):
    await sets_fee(operator, "10")
    link = await jazz.creator.sells("For life", jazz.channel, price="€99", interval="Lifetime")
    member = jazz.customer(buyer)

    await member.opens(link)
    assert await (await member.opens_page("€99")).pay(member.card.number)

    assert fees(world) == [(990, 0)]


async def test_refund_in_the_bot_returns_the_fee(world, operator, jazz, buyer):
    await sets_fee(operator, "10")
    member = await joined(jazz, buyer)

    await on_card(jazz.creator, member, "Refund", "Yes")

    assert fees(world) == [(100, 100)]
    assert "fees" not in await jazz.creator.says("/stats")


@pytest.mark.thorough
async def test_refunds_in_stripes_dashboard_return_their_share_of_the_fee(world, operator, jazz, buyer):
    await sets_fee(operator, "10")
    member = await joined(jazz, buyer)

    jazz.stripe.dashboard.refund(member.invoice["id"], 250)
    await world.settle()
    assert fees(world) == [(100, 25)]
    assert "Platform's fees: €0.75" in await jazz.creator.says("/stats")

    jazz.stripe.dashboard.refund(member.invoice["id"])
    await world.settle()
    assert fees(world) == [(100, 100)]


@pytest.mark.thorough
async def test_unreadable_fee_is_asked_for_again(operator):
    assert "from 0 to 50%" in await sets_fee(operator, "95")
    assert "usual fee is 5%" in await operator.says("5")


@pytest.mark.parametrize("typed", ["", "%", "-1", "50.01", "1.234", "1e1", "five"])
def test_what_is_no_fee(typed):
    assert read_fee(typed) is None


def test_fee_reads_back_and_no_more_is_returned_than_was_taken():
    luck = random.Random(7)
    for _ in range(500):
        fee, paid = Fee(luck.randint(0, HIGHEST.basis_points)), luck.randint(1, 10**6)
        taken, refunded = fee.of(paid), luck.randint(0, paid)

        assert read_fee(f"{fee.percent}%") == fee
        assert 0 <= owed_back(taken, paid, refunded) <= owed_back(taken, paid, paid) == taken <= paid
