import json

import pytest

from sandbox.world import days
from tests.members.test_account import copy_for, erases
from tests.moving.adopting_steps import claims, club_fixture  # noqa: F401


async def test_link_works_once_and_newcomers_hear_that_they_can_claim(world, creator, buyer, link, club):
    club.sells(name="=Ben()", email="ben@example.com")
    await club.adopts()
    (row,) = await club.unclaimed()
    assert (row["name"], row["offer"], row["status"]) == ("'=Ben()", "Chess Lab", "active")
    await buyer.opens(world.channel.invite_link(creator.user, join_request=True))
    assert "send /claim" in buyer.last.text
    assert "Ask Maya" in await buyer.says("/claim")

    thief = world.add_buyer("Tom")
    await thief.opens(row["link"])
    assert "ben@" not in thief.last.text
    await claims(buyer, row["link"])

    assert buyer in world.channel
    assert "another Telegram account" in (await thief.presses("It is mine")).answer
    await buyer.opens(row["link"])
    assert "already claimed" in buyer.last.text
    await thief.opens(link)
    assert "/claim" not in thief.last.text
    assert (await club.unclaimed(), club.writes) == ([], [])


@pytest.mark.thorough
async def test_replaced_or_damaged_link_claims_nothing(world, creator, buyer, club):
    sold = club.sells()
    await club.adopts()
    first = await club.link_for(sold)
    await buyer.opens(first)
    await creator.presses("Replace the link")
    assert "does not work" in (await buyer.presses("It is mine")).answer
    second = await club.link_for(sold)
    await creator.says("/unclaimed")
    await creator.presses("Replace all")
    await creator.presses("Yes, replace")
    third = await club.link_for(sold)

    for dead in (first, second, third[:-1]):
        await buyer.opens(dead)
        assert "does not work" in buyer.last.text
    await claims(buyer, third)
    assert buyer.told("now tied")


@pytest.mark.thorough
async def test_member_who_claims_a_second_subscription_is_reported_and_the_link_stays_free(
    world, creator, member, club
):
    sold = club.sells()
    await club.adopts()
    link = await club.link_for(sold)

    await claims(member, link)
    await claims(member, link)
    assert "more than one subscription" in member.last.text
    assert len(creator.told("paying twice")) == 1

    partner = world.add_buyer("Pia")
    await claims(partner, link)
    await partner.opens_latest_invite()
    assert partner in world.channel
    assert (club.subscription(sold)["status"], world.stripe.all("refund")) == ("active", [])


@pytest.mark.thorough
async def test_unclaimed_are_paged_and_can_be_searched(world, creator, club):
    for number in range(11):
        club.sells(name=f"Member {number:02}", email=f"m{number}@example.com")
    await club.adopts()

    assert "11 subscriptions are unclaimed" in await creator.says("/unclaimed")
    await creator.presses("More")
    assert [label[:9] for label in creator.buttons[:3]] == ["Member 08", "Member 09", "Member 10"]
    assert "Member 07" in await creator.says("/unclaimed M7@example")
    assert "Type more" in await creator.says("/unclaimed member")
    assert "Nobody unclaimed" in await creator.says("/unclaimed %")
    assert "Nobody unclaimed" in await creator.says("/unclaimed " + "x" * 300)


@pytest.mark.thorough
async def test_search_ignores_case_and_accents_in_any_alphabet(creator, club):
    for name in ("Иван Петров", "José Núñez"):
        club.sells(name=name)
    await club.adopts()

    assert "Иван Петров" in await creator.says("/unclaimed иван")
    assert "José Núñez" in await creator.says("/unclaimed nunez")


@pytest.mark.thorough
async def test_what_stripe_said_of_a_member_is_in_their_copy_and_is_erased(world, buyer, club):
    sold = club.sells(name="Benedict Arden", email="ben@example.com")
    await club.adopts()
    await claims(buyer, await club.link_for(sold))
    held = json.dumps(await copy_for(buyer))
    assert all(each in held for each in (sold, "ben@example.com"))

    club.dashboard.cancel(sold)
    await world.pass_time(days(40))
    await erases(buyer)
    club.dashboard.edit(club.subscription(sold)["customer"], name="Benedict B. Arden")
    await world.settle()

    held = json.dumps(await copy_for(buyer))
    assert not any(each in held for each in ("Arden", "ben@example.com"))
    assert club.writes == []
