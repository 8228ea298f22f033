import pytest

from sandbox.world import days


@pytest.mark.parametrize("shared_first", [False, True])
async def test_owner_connects_a_private_channel(world, creator, shared_first):
    world.telegram.switches.chat_shared_first = shared_first

    assert "Chess Lab is connected" in await creator.connects(world.channel)
    assert world.channel.bot_rights >= {"can_invite_users", "can_restrict_members"}
    assert not creator.user.keyboard


async def test_pinned_post_of_a_kind_that_aiogram_cannot_read_is_no_obstacle(world, creator):
    world.channel.pinned = {"rich_message": {"blocks": [{"type": "newer_than_aiogram"}]}}

    assert "Chess Lab is connected" in await creator.connects(world.channel)


async def test_first_offer_is_on_sale_within_ten_taps_of_start(world, creator):
    """By the longest way. Connecting takes four: /connect, the picker, the chat, and agreeing to the rights."""
    assert "/connect" in await creator.says("/start")
    assert "/newoffer" in await creator.connects(world.channel)
    for typed in ("/newoffer", "Chess Lab", "9"):
        await creator.says(typed)
    for label in ("EUR", "Monthly", "Save"):
        await creator.presses(label, creator.last)

    assert "Chess Lab is on sale" in creator.last.text


async def test_chats_that_cannot_be_guarded_are_refused_with_the_reason(world, creator):
    public = world.telegram.add_chat("Open Lab", owner=creator.user, username="openlab")
    basic = world.telegram.add_chat("Friends", owner=creator.user, kind="group")

    assert "is public" in await creator.connects(public)
    assert "basic group" in await creator.connects(basic)
    assert "First /connect" in await creator.says("/newoffer")


async def test_someone_elses_chat_cannot_be_connected(world, creator):
    stranger = world.telegram.add_user("Sam")
    theirs = world.telegram.add_chat("Sam's Lab", owner=stranger)
    theirs.set_bot_rights(stranger)
    theirs.add(creator.user)

    await creator.says("/connect")
    creator.user.pick_chat(theirs, enforce=False)
    await world.settle()

    assert "Only someone who runs that chat" in creator.last.text


async def test_missing_right_is_named_and_can_be_given(world, creator):
    world.channel.set_bot_rights(creator.user, restrict=False)
    await creator.says("/connect")
    creator.user.pick_chat(world.channel, enforce=False)
    await world.settle()
    assert '"Ban users"' in creator.last.text

    await creator.presses("Give me the rights", chat=world.channel)
    await creator.presses("Check again")

    assert "is connected" in creator.last.text


async def test_linked_discussion_group_is_pointed_out(world, creator):
    world.telegram.add_chat("Comments", owner=creator.user, kind="supergroup", linked=world.channel)

    assert "linked discussion group" in await creator.connects(world.channel)


@pytest.mark.parametrize(
    ("loss", "cause"),
    [
        (lambda chat, by: chat.set_bot_rights(by, restrict=False), 'no longer have the "Ban users"'),
        (lambda chat, by: chat.remove_bot(by), "I was removed"),
    ],
)
async def test_creator_is_warned_the_moment_the_rights_go(world, creator, loss, cause):
    await creator.connects(world.channel)

    loss(world.channel, creator.user)
    await world.settle()
    warning = creator.last
    assert cause in warning.text

    await creator.presses("Restore my rights", chat=world.channel)
    assert warning.text.startswith("✅")
    assert not await creator.open_alerts()


async def test_chat_made_public_is_noticed(world, creator):
    await creator.connects(world.channel)

    world.channel.username = "chesslab"
    await world.pass_time(days(1))

    assert "is now public" in creator.last.text


async def test_buyers_and_creators_each_have_their_own_commands(world, creator, buyer):
    await creator.says("/start")
    await buyer.says("/start")

    assert {"connect", "newoffer", "offers", "alerts", "status"} <= dict(creator.user.commands).keys()
    assert dict(buyer.user.commands).keys() == {
        "status",
        "receipts",
        "help",
        "terms",
        "paysupport",
        "language",
        "mydata",
        "claim",
    }
    for command in ("/connect", "/newoffer", "/offers", "/alerts"):
        assert "only for the people who run this bot" in await buyer.says(command)
