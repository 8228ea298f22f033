"""People who get in by some other way than paying."""

from datetime import UTC, datetime, timedelta

import pytest

from sandbox.world import days, hours
from tests.cases import quick_and_thorough
from tests.members.members_acts import bars
from tests.moving.test_moved_in import Move

A_MOMENT = timedelta(minutes=3)
thorough = pytest.mark.thorough


@pytest.fixture
def old_link(world, creator, link):
    return world.channel.invite_link(creator.user)


@pytest.fixture
async def stranger(world, old_link):
    """Sam, who has never started the bot, and has been reported."""
    return await slips_in(world, old_link, "Sam")


async def slips_in(world, old_link, name):
    person = world.add_buyer(name)
    await person.opens(old_link)
    await world.pass_time(A_MOMENT)
    return person


async def removes(creator):
    await creator.presses("Remove them")
    return await creator.presses("Yes, remove them")


async def asks(creator, within="7 days"):
    await creator.presses("Ask them to subscribe")
    return await creator.presses(within)


async def loses_access(world, member):
    member.card.declines()
    await world.pass_to_renewal(plus=days(12))
    assert member not in world.channel


async def test_only_the_stranger_is_reported_and_the_count_shows_the_gap(world, creator, member, old_link):
    for name in ("Olga", "Oscar"):
        world.channel.add(world.telegram.add_user(name))
    world.channel.promote(world.telegram.add_other_bot("Poster"))
    await world.add_buyer("Stella").opens(world.channel.paid_link(creator.user, stars=100))
    await slips_in(world, old_link, "<b>Sam")

    (alert,) = await creator.open_alerts()
    assert "<b>Sam got into Chess Lab with no membership" in alert.text
    assert "by a link" in alert.text
    assert (
        "Chess Lab: Telegram counts 8\n"
        "• Admins and their bots, me included: 3\n"
        "• Members: 1\n"
        "• Telegram's own subscribers, other bots and your team: 1\n"
        "• Strangers whom I saw come in: 1\n"
        "Unknown to me: 2"
    ) in await creator.says("/strangers")
    await world.pass_time(days(25))
    assert len(world.channel.members) == 7


async def test_removed_stranger_is_banned_once_and_can_still_buy(world, creator, link, old_link, stranger):
    await stranger.opens_checkout(link)
    await creator.presses("Remove them")
    assert stranger in world.channel
    question, yes = creator.last, creator.last.buttons[0][0]["callback_data"]

    for _ in range(2):
        pressed = creator.user.press_data(yes, question)
    await world.settle()

    assert "Telegram confirms that Sam is out" in creator.last.text
    assert "already closed" in pressed.answer
    assert len([call for call in world.telegram.calls if call.method == "banChatMember"]) == 1
    assert await stranger.opens(old_link) == "invalid"
    await stranger.joins(link)
    assert stranger in world.channel
    assert not await creator.open_alerts()


async def test_stranger_who_is_asked_and_never_pays_leaves_on_the_day(world, creator, link, stranger):
    await asks(creator)

    assert "My message did not reach them: they have never started a chat with me" in creator.last.text
    assert f"To stay after 17 Mar 2027, please subscribe here: {link}" in creator.last.text
    await world.pass_to(datetime(2027, 3, 17, 23, 59, tzinfo=UTC))
    assert stranger in world.channel
    await world.pass_time(A_MOMENT)
    assert stranger not in world.channel
    assert not await creator.open_alerts()


async def test_stranger_who_follows_the_link_passed_on_pays_from_the_day(world, creator, stranger):
    await asks(creator)

    await stranger.opens((await creator.presses("Copy the link")).copied)
    assert stranger.told("asks you to subscribe by")
    assert not stranger.told("You have been given")
    await (await stranger.opens_page("Stay longer")).pay(stranger.card.number)
    assert not stranger.payments

    await world.pass_time(days(9))
    assert stranger in world.channel
    assert len(stranger.payments) == 1


@thorough
async def test_approved_stranger_is_told_of_a_typed_date_and_reminded(world, creator, link, buyer):
    await buyer.says("/start")
    await buyer.opens(world.channel.invite_link(creator.user, join_request=True))
    world.channel.approve(buyer.user, by=creator.user)
    await world.pass_time(A_MOMENT)
    assert "let them in" in creator.last.text

    await creator.presses("Ask them to subscribe")
    assert "could not read that" in await creator.says("soon")
    assert "24 hours" in await creator.says("10 March")
    assert "more than a year" in await creator.says("2029-01-01")
    assert "My message reached them" in await creator.says("20 March")

    await world.pass_time(days(10))
    assert len(buyer.told("asks you to subscribe by")) == len(buyer.told("It does not renew by itself")) == 1
    assert buyer in world.channel


@thorough
async def test_creator_is_not_told_that_a_message_arrived_when_telegram_was_silent(world, creator, stranger):
    await stranger.says("/start")
    await creator.presses("Ask them to subscribe")
    world.telegram.faults.add("sendMessage")

    await creator.presses("7 days")

    assert "cannot say that my message has reached them" in creator.last.text
    assert len(stranger.told("asks you to subscribe by")) == 1


@thorough
async def test_creator_chooses_among_offers(world, creator, stranger):
    lounge = world.telegram.add_chat("Lounge", owner=creator.user, kind="supergroup")
    await creator.connects(lounge)
    bundle = await creator.sells("Everything", world.channel, lounge)

    await creator.presses("Ask them to subscribe")
    await creator.presses("Everything")
    assert "rest of the offer: Lounge" in creator.last.text
    await creator.presses("3 days")

    assert bundle in creator.last.text


@thorough
async def test_whoever_was_let_stay_is_not_reported_again(world, creator, old_link, stranger):
    await creator.presses("Let them stay")
    stranger.user.leave(world.channel)
    await world.settle()
    await stranger.opens(old_link)
    await world.pass_time(days(45))

    assert stranger in world.channel
    assert not await creator.open_alerts()
    assert "Allowed to stay: 1\nThat accounts for everyone" in await creator.says("/strangers")


@pytest.mark.parametrize(
    ("way", "resolution"),
    quick_and_thorough(
        ("leaves", "no longer in the chat"), ("pays", "now have a membership"), ("promoted", "an admin")
    ),
)
async def test_alert_closes_by_itself(world, creator, link, stranger, way, resolution):
    match way:
        case "leaves":
            stranger.user.leave(world.channel)
        case "pays":
            await stranger.buys(link)
        case "promoted":
            world.channel.promote(stranger.user)
    await world.settle()

    assert resolution in creator.told("Sam got into")[-1].text
    assert not await creator.open_alerts()


@thorough
@pytest.mark.parametrize("way", ["pays", "promoted"])
async def test_removal_reads_afresh_in_case_news_was_lost(world, creator, link, stranger, way):
    world.telegram.switches.chat_member_updates = False
    if way == "pays":
        await pays_unheard(world, stranger, link)
    else:
        world.channel.promote(stranger.user)

    assert "already closed" in (await removes(creator)).answer
    assert stranger in world.channel
    assert not await creator.open_alerts()


async def pays_unheard(world, person, link):
    page = await person.opens_checkout(link)
    world.stripe.webhooks.drop = True
    page.confirm((await page.begin(saved_card=False))["step"], person.card.number)
    assert person.payments
    assert not person.told("Thank you")


@thorough
async def test_payment_that_is_a_moment_behind_raises_no_alert(world, creator, link, old_link, buyer):
    await buyer.opens(old_link)
    await world.pass_time(timedelta(minutes=1))
    await pays_unheard(world, buyer, link)
    await world.pass_time(hours(1))

    assert not creator.told("got into")


@thorough
@pytest.mark.parametrize("way", ["unbanned", "added"])
async def test_former_member_whom_an_admin_lets_back_in_is_reported_not_removed(world, creator, member, old_link, way):
    await loses_access(world, member)

    if way == "unbanned":
        world.channel.unban(member.user, by=creator.user)
        member.user.open(old_link)
    else:
        world.channel.bring(member.user, by=creator.user)
    await world.pass_time(A_MOMENT)

    assert member in world.channel
    assert "Ben got into Chess Lab" in creator.last.text
    await removes(creator)
    assert member not in world.channel
    assert await member.replaces_card()
    await member.opens_latest_invite()
    assert member in world.channel


@thorough
async def test_former_member_who_still_owes_is_asked_for_that_payment(world, creator, member):
    await loses_access(world, member)
    world.channel.bring(member.user, by=creator.user)
    await world.pass_time(A_MOMENT)

    await asks(creator, "3 days")

    assert "My message reached them" in creator.last.text
    assert "Pay now" in member.buttons
    assert member.invoice["status"] == "open"
    await world.pass_time(days(3))
    assert member in world.channel
    await world.pass_time(days(1))
    assert member not in world.channel


@thorough
async def test_member_who_has_gone_over_to_paying_telegram_is_not_removed(world, creator, member):
    await member.cancels()
    await world.pass_time(days(20))
    member.user.leave(world.channel)
    await member.opens(world.channel.paid_link(creator.user, stars=100))

    await world.pass_time(days(20))

    assert member.told("has ended")
    assert member in world.channel
    assert not creator.told("got into")


@thorough
async def test_many_arrive_as_one_message_and_can_all_be_let_stay(world, creator, old_link):
    for number in range(6):
        world.telegram.add_user(f"Guest {number}").open(old_link)
    await world.pass_time(A_MOMENT)
    (message,) = creator.told("got into")
    assert "6 people got into Chess Lab" in message.text

    await creator.presses("Let them all stay")

    assert not await creator.open_alerts()
    assert "Allowed to stay: 6" in await creator.says("/strangers")


@thorough
async def test_refused_removal_stays_visible_until_it_is_done(world, creator, stranger):
    world.channel.set_bot_rights(by=creator.user, restrict=False)
    await removes(creator)

    assert creator.told("Sam is still in Chess Lab")
    assert any("could not remove Sam" in alert.text for alert in await creator.open_alerts())
    world.channel.set_bot_rights(by=creator.user)
    await world.settle()
    assert stranger not in world.channel
    assert not await creator.open_alerts()


@thorough
async def test_nobody_is_removed_during_a_hold(world, creator, stranger):
    await creator.says("/hold")
    await creator.presses(creator.buttons[0])

    assert "on hold" in (await removes(creator)).answer
    assert stranger in world.channel


@thorough
async def test_bots_and_chats_that_are_not_on_sale_are_left_alone(world, creator):
    lounge = world.telegram.add_chat("Lounge", owner=creator.user, kind="supergroup")
    await creator.connects(lounge)
    await slips_in(world, lounge.invite_link(creator.user), "Early")
    await creator.sells("Lounge", lounge)
    lounge.bring(world.telegram.add_other_bot("Quiz"), by=creator.user)
    await world.pass_time(A_MOMENT)

    assert not creator.told("got into")
    assert "other bots and your team: 1\nUnknown to me: 1" in await creator.says("/strangers")
    lounge.remove_bot(by=creator.user)
    await world.settle()
    assert "Lounge: I could not get its count" in await creator.says("/strangers")


@thorough
async def test_barred_member_whom_an_admin_adds_is_removed_again(world, creator, member):
    await bars(creator, member)
    await world.pass_time(A_MOMENT)

    world.channel.bring(member.user, by=creator.user)
    await world.pass_time(A_MOMENT)

    assert member not in world.channel


@thorough
async def test_stranger_whose_payment_is_on_its_way_is_not_removed(world, creator, link, stranger):
    stranger.card.is_slow()
    page = await stranger.opens_checkout(link)
    page.confirm((await page.begin(saved_card=False))["step"], stranger.card.number)

    assert "on its way" in (await removes(creator)).answer
    world.stripe.bank.settle(succeeds=True)
    await world.settle()
    assert stranger in world.channel
    assert not await creator.open_alerts()


@thorough
async def test_stranger_who_is_tied_to_a_subscription_is_no_longer_reported(world, creator, stranger):
    move = Move(world, stranger)
    stranger.opens_latest_invite = world.settle  # They are inside, so they get none.

    await move.adopt()

    assert "now have a membership" in creator.told("Sam got into")[-1].text
