"""/watch: the report on members who were moved in, and turning their offer on."""

from datetime import timedelta

import pytest

from billing.moving_in import bringing
from billing.records.models import Offer, Person, Plan
from sandbox.world import days
from tests.members.test_team import invitation_from
from tests.moving.test_moved_in import Move, writes

thorough = pytest.mark.thorough


async def imported(world, **days_left):
    """People who were inside before the bot, and paid until so many days from now."""
    people = [world.add_buyer(name) for name in days_left]
    for person in people:
        world.channel.add(person.user)
        person.user.send("/start")
    await world.settle()
    await listed(world, dict(zip(people, days_left.values(), strict=True)))
    return people


async def listed(world, days_left):
    async def bring_in():
        now, plan = world.clock.now(), await Plan.first()
        rows = [
            bringing.Listed((await Person.get(telegram_id=person.id)).id, plan.id, now + days(left))
            for person, left in days_left.items()
        ]
        await bringing.bring_in(await Offer.get(), rows, now)

    await world.process.inside(bring_in())
    await world.settle()


async def is_asked(creator):
    await creator.says("/watch")
    await creator.presses("Turn it on")
    return creator.last


async def test_report_names_who_would_be_warned_and_removed_and_turning_on_does_just_that(world, creator, link):
    assert "Nobody is being watched" in await creator.says("/watch")
    paid, late, leaver = await imported(world, Pia=60, Leo=-3, Lena=2)
    await leaver.cancels()
    await world.pass_time(days(15))

    report = await creator.says("/watch")
    assert "watching 3 memberships" in report
    assert "Asked to pay: 1." in report.partition("Who: Leo.")[0]
    assert "Removed at once: 1." in report.partition("Who: Leo.")[2].partition("Who: Lena.")[0]
    assert "Pia" not in report
    assert "Watched:" in await creator.says("/members Leo")
    await is_asked(creator)
    assert leaver in world.channel
    heard = len(late.user.received)

    await creator.presses("Yes, turn it on")

    assert [each in world.channel for each in (paid, late, leaver)] == [True, True, False]
    assert len(late.user.received) == heard + 1
    assert "Watched:" not in await creator.says("/members Leo")
    await world.pass_time(days(15))
    assert late not in world.channel


async def test_report_that_has_grown_worse_is_shown_afresh(world, creator, link):
    (leaver,) = await imported(world, Lena=2)
    await leaver.cancels()
    question = await is_asked(creator)
    assert "nobody would be warned, charged or removed" in question.text
    await world.pass_time(days(3))

    await creator.presses("Yes, turn it on")

    assert "I have not turned it on" in creator.last.text
    assert "Who: Lena." in creator.last.text
    assert leaver in world.channel
    yes = creator.last.buttons[0][0]["callback_data"]
    first, second = (creator.user.press_data(yes, question) for _ in range(2))
    await world.settle()
    assert leaver not in world.channel
    assert not first.answer
    assert "no longer being watched" in second.answer


@thorough
@pytest.mark.parametrize(("days_passed", "answer"), [(1, "It is on"), (3, "I have not turned it on")])
async def test_one_who_pays_does_not_hide_another_who_falls_behind(world, creator, link, days_passed, answer):
    late, _ = await imported(world, Leo=-3, Nina=2)
    await is_asked(creator)
    await listed(world, {late: 30})
    await world.pass_time(days(days_passed))

    await creator.presses("Yes, turn it on")

    assert answer in creator.last.text


@thorough
async def test_failed_renewal_of_an_adopted_subscription_is_reported_and_left_alone(world, creator, link, buyer):
    await buyer.says("/start")
    world.stripe.requests.clear()
    await Move(world, buyer).adopt()
    buyer.card.declines()
    await world.pass_to_renewal(plus=days(2))

    report = await creator.says("/watch")

    assert "Asked to pay: 1." in report
    assert "Who: Ben." in report
    assert writes(world) == []


@thorough
async def test_assistant_may_only_look(world, creator, link):
    assistant = world.add_buyer("Asha")
    await assistant.opens(await invitation_from(creator))
    await imported(world, **{f"Late {number}": -1 for number in range(12)})

    assert "Asked to pay: 12." in await assistant.says("/watch")
    assert "2 more" in assistant.last.text
    assert not assistant.buttons


@thorough
async def test_owner_is_reminded_weekly_until_it_is_turned_on(world, creator, link):
    world.digests = True
    await imported(world, Pia=60, Leo=-3)
    for _ in range(14):
        await world.pass_time(days(1))
    assert len(creator.told("still only watching: 2")) == 2
    assert "overdue or out of time: 1" in creator.last.text

    await creator.presses("See what would happen")
    await creator.presses("Turn it on")
    await creator.presses("Yes, turn it on")
    await world.pass_time(days(7))

    assert len(creator.told("still only watching")) == 2


@thorough
async def test_stranger_who_turns_out_to_be_on_the_list_is_no_longer_reported(world, creator, link):
    await imported(world, Pia=60)
    sam = world.add_buyer("Sam")
    await sam.opens(world.channel.invite_link(creator.user))
    await world.pass_time(timedelta(minutes=3))
    await creator.presses("Remove them")
    assert "still moving members in" in creator.last.text

    await listed(world, {sam: 30})
    await creator.presses("Yes, remove them")

    assert sam in world.channel
    assert not await creator.open_alerts()


@thorough
async def test_member_who_had_left_long_ago_and_slips_in_can_be_asked_to_subscribe(world, creator, link):
    gus = world.add_buyer("Gus")
    await gus.says("/start")
    await listed(world, {gus: -90})
    await gus.opens(world.channel.invite_link(creator.user))
    await world.pass_time(timedelta(minutes=3))

    await creator.presses("Ask them to subscribe")
    await creator.presses("3 days")

    assert "asks you to subscribe" in gus.last.text
    await world.pass_time(days(4))
    assert gus not in world.channel
