import pytest

from sandbox.world import Creator, days, hours
from tests.members.members_acts import on_card


async def invitation_from(creator):
    await creator.says("/team")
    await creator.presses("Invite an assistant")
    return (await creator.presses("Copy the link")).copied


async def removes(creator, name):
    await creator.says("/team")
    await creator.presses(f"Remove {name}")
    creator.user.press("Yes, remove")
    return await creator.presses("Yes, remove")


def menu_of(person):
    return str(person.user.commands)


@pytest.fixture
async def assistant(world, creator):
    assistant = Creator(world, world.telegram.add_user("Asha <b>"))
    await assistant.opens(await invitation_from(creator))
    return assistant


@pytest.mark.parametrize("policy", ["Fixed"])
async def test_assistant_answers_alerts_until_removed(world, creator, member, assistant):
    assert "Asha <b> has used an invitation" in creator.last.text
    assert "alerts" in menu_of(assistant)
    assert "newoffer" not in menu_of(assistant)
    assert "Only an owner" in await assistant.says("/newoffer")

    member.user.block()
    member.card.declines()
    await world.pass_to_renewal()
    alert = assistant.last
    assert "I cannot tell Ben" in alert.text
    assert "keep access until" in (await assistant.presses("Give 3 days")).answer

    assert "not an assistant any more" in (await removes(creator, "Asha")).answer
    assert "alerts" not in menu_of(assistant)
    assert "not yours" in (await assistant.presses("Give 7 days", alert)).answer
    await world.pass_time(days(7.1))

    assert member not in world.channel
    assert len(creator.told("I cannot tell Ben")) == 2
    assert "no longer an assistant" in assistant.last.text


@pytest.mark.thorough
async def test_invitation_admits_one_person_for_two_days(world, creator):
    first, second = world.add_buyer("Asha"), world.add_buyer("Omar")
    link = await invitation_from(creator)
    await creator.opens(link)
    assert "You are an owner" in creator.last.text
    await second.opens(link[:-1])
    assert "do not know that invitation" in second.last.text

    await first.opens(link)
    await second.opens(link)
    assert "You are now an assistant" in first.last.text
    assert "already been used" in second.last.text

    await removes(creator, "Asha")
    await first.opens(link)
    assert "already been used" in first.last.text

    withdrawn = await invitation_from(creator)
    await creator.says("/team")
    await creator.presses("Withdraw")
    await second.opens(withdrawn)
    assert "was withdrawn" in second.last.text

    late = await invitation_from(creator)
    await world.pass_time(hours(48))
    await second.opens(late)
    assert "has expired" in second.last.text
    assert "only for the people who run this bot" in await second.says("/alerts")


async def restart_with_owners(world, *owners):
    await world.stop()
    world.settings = world.settings.model_copy(update={"owner_ids": [owner.id for owner in owners]})
    await world.start()


@pytest.mark.thorough
async def test_assistant_survives_a_restart_and_the_settings_outrank_the_team(world, creator, assistant):
    link = await invitation_from(creator)
    await restart_with_owners(world, creator)
    assert "Nothing needs your attention" in await assistant.says("/alerts")
    assert "Only an owner" in await assistant.says("/team")

    await restart_with_owners(world, assistant)
    assert "You have no assistants" in await assistant.says("/team")
    await creator.opens(link)
    assert "withdrawn" in creator.last.text


@pytest.mark.thorough
async def test_team_has_a_limit(creator):
    await creator.says("/team")
    for _ in range(20):
        creator.user.press("Invite an assistant")

    assert "20 assistants" in (await creator.presses("Invite an assistant")).answer
    assert len(creator.told("Send this link")) == 20


@pytest.mark.thorough
async def test_assistant_cannot_forget_a_chat(world, creator, assistant):
    await creator.connects(world.channel)
    world.channel.set_bot_rights(creator.user, restrict=False)
    await world.settle()

    assert "Only an owner" in (await assistant.presses("Forget")).answer
    assert "Not fixed yet" in (await assistant.presses("Check again")).answer
    await creator.presses("Forget")
    assert not await assistant.open_alerts()


@pytest.mark.thorough
async def test_removal_ends_a_half_finished_dialog_for_good(world, creator, link, assistant):
    await assistant.says("/gift")
    await removes(creator, "Asha")
    assert "did not understand" in await assistant.says("30 days")

    await assistant.opens(await invitation_from(creator))
    assert "did not understand" in await assistant.says("30 days")


@pytest.mark.thorough
async def test_assistant_cannot_refund_with_an_owners_button(world, creator, member, assistant):
    await on_card(creator, member, "Refund")
    (confirm,) = [button for row in creator.last.buttons for button in row if "Yes, refund" in button["text"]]

    pressed = assistant.user.press_data(confirm["callback_data"])
    await world.settle()

    assert "owner" in pressed.answer
    assert not world.stripe.all("refund")
