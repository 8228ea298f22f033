import pytest

from handlers.buttons.members import AboutMember, Deed, Do, Extend, ShowMember, ShowTimeline, TakeBack, Topic, new_key
from sandbox.world import days
from tests.members.members_acts import card_of, claims, gift_link


async def given(world, name, **profile):
    buyer = world.add_buyer(name, **profile)
    await claims(buyer, await gift_link(world.creator))
    return buyer


async def test_member_is_found_however_they_are_named(world, creator, link):
    ana = await given(world, "Алёна <b>100%", username="Ana_K")
    await given(world, "Bea 1000", username="anaxk")

    for text in "АЛЕНА", "100% алё", "0%", "a_k", "@ANA_K", "https://t.me/ana_k?profile", ana.id, f"id: {ana.id}":
        assert (await creator.says(f"/members {text}")).startswith("Алёна <b>100% (@Ana_K) · Chess Lab"), text
    assert "2 memberships match" in await creator.says("@ana")
    assert "No member matches" in await creator.says("x:'\" " * 800)

    creator.user.forward_from(ana.user)
    await world.settle()
    assert f"Telegram id: {ana.id}" in creator.last.text

    ana.user.hides_account = True
    creator.user.forward_from(ana.user)
    await world.settle()
    assert creator.told("privacy settings hide their account")
    assert f"Telegram id: {ana.id}" in creator.last.text

    creator.user.forward_from(world.add_buyer("Cy").user)
    await world.settle()
    assert "Cy has no membership with you" in creator.last.text


@pytest.mark.thorough
async def test_list_is_filtered_and_paged_within_a_search(world, creator, member):
    for number in range(9):
        await given(world, f"Ben {number}")
    await given(world, "Zoe")
    await world.pass_time(days(30.5))

    assert "10 memberships match ben" in await creator.says("/members ben")
    assert creator.buttons[-4:] == ["More", "✓ Everyone (10)", "Active (1)", "Ended (9)"]
    await creator.presses("Ended (9)")
    await creator.presses("More")
    assert "Showing 9–9 of 9" in creator.last.text
    await creator.presses("Ben 0 · Ended")
    assert "Their pass or gift is over" in creator.last.text


async def test_one_look_says_why_someone_was_removed(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal(plus=days(7))
    assert member not in world.channel

    _, money, entitlement, seat, history = (await card_of(creator, member)).split("\n\n")

    assert "They owe €9.00, due on 10 Apr 2027.\nThere were not enough funds" in money
    assert "their grace ran out on Sat 17 Apr 2027" in entitlement
    assert "They should be out. Telegram confirmed their removal on 17 Apr 2027" in seat
    assert history.index("Last warning") < history.index("grace ran out") < history.index("cannot rejoin")

    while "Earlier history" in creator.buttons:
        await creator.presses("Earlier history")
    assert "Their membership became active" in creator.last.text


@pytest.mark.thorough
async def test_removal_that_telegram_refused_is_not_shown_as_done(world, creator, member):
    world.channel.set_bot_rights(creator.user, restrict=False)
    member.card.declines()
    await world.pass_to_renewal(plus=days(8))

    card = await card_of(creator, member)

    assert "They should be out. Telegram last showed them inside" in card
    assert 'I cannot put that right: I no longer have the "Ban users" right' in card


@pytest.mark.parametrize("settings", [{"platform": "anyone"}])
async def test_nobody_else_can_see_or_touch_a_member(world, creator, member):
    rival, stranger = world.add_creator("Rival"), world.add_buyer("Eve")
    await rival.enrols()
    await stranger.says("/start")
    buttons = [
        ShowMember(id=1),
        ShowTimeline(id=1, skip=0),
        AboutMember(topic=Topic.OUTSIDE, id=1),
        Do(deed=Deed.BAR, id=1, key=new_key()),
        Extend(id=1, hours=24, key=new_key()),
        TakeBack(id=1, payment_id=1, key=new_key()),
    ]

    assert "No member matches" in await rival.says("/members Ben")
    pressed = [person.user.press_data(button.pack()) for person in (rival, stranger) for button in buttons]
    await world.settle()

    assert all(each.alert for each in pressed)
    assert not rival.told("Telegram id:") + stranger.told("Ben") + rival.told("History of")
    assert member in world.channel
    assert not world.stripe.all("refund")
    await creator.says("/start")
    creator.user.press_data(buttons[0].pack())
    await world.settle()
    assert creator.last.text.startswith("Ben")


@pytest.mark.thorough
async def test_card_fits_a_message_with_the_most_chats_and_the_longest_names(world, creator):
    chats = [world.telegram.add_chat(f"{number:02} {'Я' * 125}", owner=creator.user) for number in range(20)]
    for chat in chats:
        await creator.connects(chat)
    await creator.sells("Chess Lab".ljust(64, "!"), *chats)
    buyer = await given(world, "Ж" * 64, username="u" * 32)

    assert "Latest history" in await card_of(creator, buyer)
    assert "Latest history" in await creator.says(f"/members {'Ж' * 64}")
    await creator.presses("Earlier history")
    assert "History of" in creator.last.text
