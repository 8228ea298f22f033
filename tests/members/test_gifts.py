import pytest

from sandbox.world import days
from tests.members.members_acts import claims, gift_link, on_card, taps_twice

thorough = pytest.mark.thorough


async def test_gift_goes_to_one_of_those_who_race_for_it(world, creator, link):
    gift = await gift_link(creator, "10 days")
    await creator.opens(gift)
    assert "your team's own link" in creator.last.text
    racers = [world.add_buyer(name) for name in ("Ana", "Bo", "Cy")]
    for racer in racers:
        await racer.opens(gift)

    pressed = [racer.user.press("Claim the gift") for racer in racers * 2]
    await world.settle()

    (winner,) = [racer for racer in racers if racer.told("Here is your way")]
    assert sum("Someone else has already claimed" in (each.answer or "") for each in pressed) == 4
    assert [message.text for message in creator.told("has claimed")] == [
        f"🎁 {winner} has claimed your gift of Chess Lab for 10 days."
    ]
    await winner.opens_latest_invite()
    await winner.opens(gift)
    assert "You have already claimed" in winner.last.text
    await world.pass_time(days(9.9))
    assert winner in world.channel
    await world.pass_time(days(0.2))
    assert winner not in world.channel
    assert not world.stripe.all("customer")


@thorough
async def test_link_is_made_once_and_can_be_revoked(world, creator, buyer, link):
    await creator.says("/gift")
    await taps_twice(creator, "30 days")
    gift = (await creator.presses("Copy the link")).copied
    await buyer.opens(gift)

    await creator.presses("Unclaimed links")
    assert "1 gift link is waiting" in creator.last.text
    await creator.presses("Chess Lab · 30 days")
    await creator.presses("Revoke")

    assert "No gift links are waiting" in creator.last.text
    assert "withdrawn" in (await buyer.presses("Claim the gift")).answer
    await buyer.opens(gift[:-1])
    assert "I cannot find that gift" in buyer.last.text


@thorough
async def test_link_can_be_typed_in_capitals(creator, buyer, link):
    _, _, payload = (await gift_link(creator)).partition("=")

    assert "Here is a gift" in await buyer.says(f"/START {payload.upper()}")


@thorough
async def test_gift_for_good_stops_a_subscription(world, creator, member):
    await member.opens(await gift_link(creator, None))
    assert "Your subscription will be cancelled" in member.last.text
    await member.presses("Claim the gift")

    await world.pass_time(days(70))

    assert member in world.channel
    assert len(member.payments) == 1


@thorough
async def test_gift_that_cannot_be_used_stays_free(world, creator, buyer, link):
    await claims(buyer, await gift_link(creator, None))
    second = await gift_link(creator)

    await buyer.opens(second)
    assert "already for good" in buyer.last.text
    assert not buyer.buttons
    friend = world.add_buyer("Fay")
    world.channel.set_bot_rights(creator.user, invite=False)
    await world.settle()
    assert (await claims(friend, second)).alert
    world.channel.set_bot_rights(creator.user)
    await world.settle()
    await claims(friend, second)
    await friend.opens_latest_invite()

    assert friend in world.channel


@thorough
async def test_gift_is_taken_back_from_the_card(world, creator, buyer, link):
    await creator.sells("Endgames", world.channel)
    await claims(buyer, await gift_link(creator, None, offer="Endgames"))
    await buyer.opens_latest_invite()
    assert buyer in world.channel

    await on_card(creator, buyer, "Take back")
    assert "gift of Endgames" in creator.last.text
    await creator.presses("Yes, take")

    assert buyer not in world.channel
