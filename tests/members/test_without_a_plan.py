"""What is said of members who were given access or pay outside, and what they count for."""

import pytest

from billing.records.models import TimelineEntry
from sandbox.world.world import days
from tests.figures.reading import dashboard, exported, rows_of
from tests.members.members_acts import bars, cancels, claims, gift_link, gives_time, on_card, records_outside
from tests.members.test_team import invitation_from
from tests.selling.selling_steps import makes_code

thorough = pytest.mark.thorough


async def test_undone_record_does_not_count_and_restarts_nothing(creator, member):
    await records_outside(creator, member, "2027-05-10", "9000")
    await on_card(creator, member, "Take back")
    assert "does not restart" in creator.last.text
    await creator.presses("Yes, take")

    stats = await creator.says("/stats")
    assert "Paid: €9.00 in 1 payment" in stats
    assert "9,000" not in stats + await member.says("/receipts")
    assert [row["amount"] for row in rows_of((await exported(creator))[1].content)] == ["9.00"]


@thorough
async def test_they_are_worth_what_they_last_paid_or_nothing(world, creator, buyer, link):
    unknown, guest = world.add_buyer("Una"), world.add_buyer("Gia")
    await unknown.says("/start")
    await buyer.says("/start")
    await records_outside(creator, unknown, "2027-03-15")
    await world.pass_time(days(0.5))
    await records_outside(creator, buyer, "2027-03-20", "100 usd")
    await claims(guest, await gift_link(creator))

    members = rows_of((await exported(creator))[0].content)
    assert [(row["plan"], row["price"], row["currency"]) for row in members] == [
        ("", "", ""),
        ("", "100.00", "USD"),
        ("", "", ""),
    ]
    await world.pass_time(days(7))
    assert "At risk now: 1 member, with no amount" in await creator.says("/stats")
    await world.pass_time(days(5))
    assert "At risk now: $100.00 from 2 members" in await creator.says("/stats")
    await world.pass_time(days(7))
    assert "14 unpaid days, worth $70.0" in await creator.says("/stats")
    assert "€" not in (await dashboard(creator))["risk"]

    await buyer.says("/status")
    assert "Cancel membership" in buyer.buttons
    await cancels(creator, buyer, at_once=True)
    assert "Pay the creator" not in buyer.told("creator cancelled it")[0].text


@thorough
async def test_gift_holder_is_not_said_to_have_paid_and_can_use_a_code(world, creator, buyer, link):
    await claims(buyer, await gift_link(creator))
    await world.pass_time(days(2))
    assert "has a membership, but has not joined" in creator.last.text
    assert (await dashboard(creator))["takings"].endswith("No payment was made in this period.")

    await buyer.opens(await makes_code(creator, "ONCE", "50%"))
    assert "you have time left" in buyer.last.text

    await buyer.opens(await makes_code(creator, "HALF", "50%", "For ever"))
    assert "€4.50" in (await buyer.opens_page("Subscribe")).text


@thorough
async def test_subscriber_hears_that_a_code_is_not_for_them_and_a_barred_one_that_a_gift_is_not(creator, member):
    await member.opens(await makes_code(creator, "HALF", "50%"))
    assert "was not applied" in member.last.text

    await bars(creator, member)
    await member.opens(await gift_link(creator))
    assert "cannot claim it" in member.last.text
    assert not member.buttons


@thorough
async def test_former_assistant_claims_in_the_open_and_is_erased_from_timelines(world, creator, member):
    ada, bob = world.add_buyer("Ada"), world.add_buyer("Bob")
    for assistant in (ada, bob):
        await assistant.opens(await invitation_from(creator))
    assert "/connect" not in await ada.says("/start")
    gift = await gift_link(ada, None)
    await gives_time(bob, member)
    for name in ("Ada", "Bob"):
        await creator.says("/team")
        await creator.presses(name)
        await creator.presses("Yes")

    await claims(ada, gift)
    assert creator.told("Its link was made by Ada")

    await bob.says("/mydata")
    await bob.presses("Erase")
    await bob.presses("Yes")

    async def actors():
        return await TimelineEntry.filter(what="gift").order_by("id").values_list("actor_id", flat=True)

    assert await world.process.inside(actors()) == [None, ada.id]
