import pytest

from billing.messages import alert_views
from sandbox.world import days, hours
from tests.cases import quick_and_thorough

pytestmark = pytest.mark.parametrize("policy", ["Fixed"])
MINUTE = hours(1 / 60)


@pytest.fixture
def size():
    return 4


@pytest.fixture
async def members(world, link, size):
    members = [world.add_buyer(f"Member {number:02}") for number in range(size)]
    for member in members:
        await member.joins(link)
    return members


async def go_silent(world, members):
    for member in members:
        member.user.block()
        member.card.declines()
    await world.pass_to_renewal(plus=MINUTE)


def calls_to(world, person, method):
    return [call for call in world.telegram.calls if call.method == method and str(person.id) in str(call.params)]


@pytest.mark.parametrize("size", quick_and_thorough(4, 40))
async def test_failed_removals_are_one_message_that_closes_when_the_rights_return(world, creator, members, size):
    for member in members:
        member.card.declines()
    await world.pass_to_renewal(plus=hours(95))
    world.channel.set_bot_rights(creator.user, restrict=False)
    await world.pass_time(hours(2))
    if creator.told("unusually many"):
        await creator.says("/hold")
        await creator.presses("Lift")
        await world.pass_time(MINUTE)

    (alert,) = creator.told("could not remove")
    assert f'remove {size} members from Chess Lab: I no longer have the "Ban users" right' in alert.text
    assert alert.text.count("Member ") == min(size, alert_views.NAMES_SHOWN)
    assert len(await creator.open_alerts()) == 2
    assert "trying them all again" in (await creator.presses("Try them all again", alert)).answer

    await creator.presses("one by one", alert)
    await creator.presses("Let them stay")
    await world.pass_time(MINUTE)
    assert f"remove {size - 1} members" in alert.text

    edits = len(calls_to(world, creator, "editMessageText"))
    await creator.presses("Restore my rights", alert, chat=world.channel)
    await world.pass_time(MINUTE)

    assert sum(member in world.channel for member in members) == 1
    assert alert.text.startswith("✅")
    assert not alert.buttons
    assert len(calls_to(world, creator, "editMessageText")) - edits < 10


@pytest.mark.thorough
async def test_last_warning_that_cannot_be_delivered_is_a_new_message_that_names_them(world, creator, members):
    await go_silent(world, members)
    (first,) = creator.told("I cannot tell")
    assert "4 members" in first.text

    members[0].user.unblock()
    await world.pass_time(MINUTE)
    assert "3 members" in first.text
    assert "Member 00" not in first.text

    await world.pass_time(days(3))
    (warning,) = creator.told("I cannot tell")
    assert warning.id > first.id
    assert all(str(member) in warning.text and member in world.channel for member in members[1:])
    assert "now part of a newer message" in first.text

    creator.user.press("All: 3 days")
    assert "already been given" in (await creator.presses("All: 3 days")).answer
    await world.pass_time(days(3.9))
    assert [member in world.channel for member in members] == [False, True, True, True]
    await world.pass_time(days(0.2))
    assert not any(member in world.channel for member in members)


@pytest.mark.thorough
async def test_two_alerts_and_another_cause_arrive_alone(world, creator, members):
    members[2].user.delete_account()
    members[2].card.declines()
    await go_silent(world, members[:2])

    assert len(creator.told("I cannot tell Member")) == len(await creator.open_alerts()) == 3


@pytest.mark.thorough
async def test_creator_who_had_blocked_the_bot_gets_one_message(world, creator, members):
    creator.user.block()
    await go_silent(world, members)
    creator.user.unblock()
    await world.pass_time(MINUTE)

    (alert,) = creator.told("I cannot tell")
    assert "4 members" in alert.text


@pytest.mark.thorough
async def test_group_arrives_though_telegram_fails_at_first(world, creator, members):
    world.telegram.faults.add("editMessageText", times=2)
    world.telegram.faults.add("deleteMessage", times=2)
    await go_silent(world, members)
    await world.pass_time(hours(0.2))

    (alert,) = creator.told("I cannot tell")
    assert "4 members" in alert.text


@pytest.mark.thorough
@pytest.mark.parametrize("size", [7])
async def test_one_by_one_skips_nobody_and_all_can_be_dismissed(world, creator, link, size):
    for number in range(size):
        await world.add_buyer(f"{number} " + "<i>😀" * 12, username=f"member_{number}").buys(link)
    await world.pass_time(hours(25))
    (alert,) = creator.told("not joined")

    await creator.presses("one by one")
    await creator.presses("Dismiss", creator.user.received[-2])
    await creator.presses("More")
    assert len(creator.told("has a membership, but has not joined")) == size

    await creator.presses("Dismiss them all", alert)
    assert alert.text.startswith("✅")
    assert not await creator.open_alerts()
