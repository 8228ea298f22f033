"""Who may become a creator."""

import pytest

from sandbox.world import days
from tests.members.members_acts import hires
from tests.platform.operating import invites

WELCOME = "You are now a creator"


@pytest.mark.parametrize("settings", [{}])
async def test_installation_with_one_creator_shows_nothing_of_a_platform(creator, newcomer):
    for person in (creator, newcomer):
        unknown = await person.says("/nonsense")
        for command in ("sell", "stripe", "bot", "leave", "platform"):
            assert await person.says(f"/{command}") == unknown
            assert f"/{command}" not in await person.says("/help")
            assert f"'{command}'" not in str(person.user.commands)


async def test_anyone_joins_and_the_operator_hears(operator, newcomer):
    assert "/sell" in await newcomer.says("/help")

    await newcomer.enrols()

    assert WELCOME in newcomer.last.text
    assert "'stripe'" in str(newcomer.user.commands)
    assert "Nora" in operator.last.text
    assert "already on a team" in await newcomer.says("/sell")
    assert "only for the people who run this platform" in await newcomer.says("/platform")


async def test_only_an_operator_is_told_of_the_servers_settings(operator, newcomer):
    await newcomer.enrols()

    assert ["OWNER_IDS" in await each.says("/team") for each in (operator, newcomer)] == [True, False]


@pytest.mark.thorough
async def test_double_tap_makes_one_creator(operator, newcomer):
    await newcomer.says("/sell")
    newcomer.user.press("Become a creator")
    await newcomer.presses("Become a creator")

    assert "1 creator" in await operator.says("/platform")


@pytest.mark.parametrize("admission", ["invitation"])
async def test_invitation_works_once_and_for_a_week(world, operator, newcomer):
    second = world.add_creator("Sam")
    assert "by invitation" in await newcomer.says("/sell")
    link, stale = await invites(operator), await invites(operator)

    await second.opens(link)
    await newcomer.opens(link)
    await newcomer.presses("Become a creator")
    assert "used, expired" in (await second.presses("Become a creator")).answer
    await world.pass_time(days(8))
    await second.opens(stale)

    assert newcomer.told(WELCOME)
    assert "used, expired" in second.last.text


@pytest.mark.parametrize("admission", ["invitation"])
@pytest.mark.thorough
async def test_neither_kind_of_invitation_serves_as_the_other(operator, newcomer):
    to_sell = await invites(operator)
    await operator.says("/team")
    await operator.presses("Invite an assistant")
    to_assist = (await operator.presses("Copy the link")).copied

    await newcomer.opens(to_sell.replace("sell-", "team-"))
    await newcomer.opens(to_assist.replace("team-", "sell-"))

    assert "used, expired" in newcomer.last.text
    assert "Nora" not in await operator.says("/team")


@pytest.mark.parametrize("admission", ["approval"])
async def test_applicant_waits_until_approved(operator, newcomer):
    await newcomer.says("/sell")
    await newcomer.presses("Apply")
    assert "waiting for an answer" in await newcomer.says("/sell")
    assert "Stripe account here" not in await newcomer.says("/stripe")

    await operator.presses("Approve")

    assert WELCOME in newcomer.last.text


@pytest.mark.parametrize("admission", ["approval"])
@pytest.mark.thorough
async def test_declined_applicant_can_only_be_invited(operator, newcomer):
    await newcomer.says("/sell")
    await newcomer.presses("Apply")
    await operator.says("/platform")
    await operator.presses("Applications (1)")
    await operator.presses("Decline")

    assert "declined" in newcomer.last.text
    assert "invite you" in await newcomer.says("/sell")
    await newcomer.opens(await invites(operator))
    await newcomer.presses("Become a creator")
    assert WELCOME in newcomer.last.text


async def test_assistant_cannot_touch_the_account_the_bot_or_the_way_out(world, yoga, jazz, newcomer):
    await hires(yoga.creator, newcomer)
    await hires(jazz.creator, newcomer)
    assert "another creator's team" in newcomer.last.text

    answers = {await newcomer.says(command) for command in ("/stripe", "/bot", "/leave", "/newoffer")}
    await newcomer.says(world.telegram.add_bot("Mine", owner=newcomer.user).token)

    assert len(answers) == 1
    assert "did not keep it" in newcomer.last.text


async def test_platform_cannot_be_turned_off_under_its_creators(world, jazz):
    await world.stop()
    world.settings = world.settings.model_copy(update={"platform": type(world.settings.platform).OFF})

    with pytest.raises(Exception, match=r"holds other creators.*doorkeep init --platform invitation"):
        await world.start()
