import re

import pytest

from sandbox.world import days
from tests.members.members_acts import card_of, on_card, records_outside, taps_twice

thorough = pytest.mark.thorough


async def test_stranger_who_paid_by_transfer_gets_in_once_they_start_the_bot(world, creator, buyer, link):
    await creator.says("/outside")
    assert "I have met nobody who matches @ben" in await creator.says("@ben")
    creator.user.forward_from(buyer.user)
    await world.settle()
    assert "two different days" in await creator.says("05/04/2027")
    await creator.says("5 April")
    assert "two different amounts" in await creator.says("1,200")
    question = await creator.says("27,50")
    assert "Ben paid you €27.50 for Chess Lab, until the end of 5 Apr 2027" in question
    assert "/offers" in question

    _, again = await taps_twice(creator, "Yes, record it")

    assert again.answer == "✅ The payment is recorded."
    assert "Paid until Mon 5 Apr 2027, 23:59 UTC" in creator.last.text
    await buyer.opens(re.search(r"https://\S+", creator.last.text)[0])
    await buyer.opens_latest_invite()
    assert buyer in world.channel
    assert not world.stripe.all("customer")


@thorough
async def test_recording_from_the_card_replaces_the_subscription(world, creator, member):
    await on_card(creator, member, "Record a payment")
    assert "already covered until Sat 10 Apr" in await creator.says("1 April")
    await creator.says("2027-06-01")
    await creator.presses("Skip the amount")
    assert "subscription will be cancelled" in creator.last.text
    await creator.presses("Yes, record it")

    await world.pass_time(days(60))

    assert member in world.channel
    assert len(member.payments) == 1
    assert "They pay you directly" in await card_of(creator, member)


@thorough
async def test_someone_the_bot_has_met_is_chosen_by_name_and_a_mistake_is_undone(world, creator, buyer, link):
    await buyer.says("/start")
    await world.add_buyer("Benita", username="benita").says("/start")
    await creator.says("/outside")
    await creator.says("BEN")
    assert creator.buttons == ["Benita · @benita", f"Ben · {buyer.id}", "Discard"]
    await creator.presses(f"Ben · {buyer.id}")
    await creator.says("20 May")
    await creator.says("9")
    assert "cannot message" not in creator.last.text
    await creator.presses("Yes, record it")
    await buyer.opens_latest_invite()
    assert buyer in world.channel

    await on_card(creator, buyer, "Take back")
    assert "they lose their access" in creator.last.text
    await creator.presses("Yes, take")

    assert "taken back as a mistake" in creator.last.text
    assert buyer not in world.channel


@thorough
async def test_overdue_outside_payer_is_shown_as_such(world, creator, buyer, link):
    await buyer.says("/start")
    await records_outside(creator, buyer, "20 March")
    await world.pass_time(days(12))

    card = await card_of(creator, buyer)

    assert "Their next payment was due on 20 Mar 2027.\nI have seen no new payment." in card
    assert "In grace" in card
