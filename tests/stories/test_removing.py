import pytest

from sandbox.world import days, hours

pytestmark = pytest.mark.parametrize("policy", ["Fixed"])


@pytest.fixture
async def doomed(world, member):
    """A member with an hour of grace left."""
    member.card.declines()
    await world.pass_to_renewal(plus=hours(95))
    return member


@pytest.fixture
async def still_inside(world, creator, doomed):
    world.channel.set_bot_rights(creator.user, restrict=False)
    await world.pass_time(hours(2))
    assert doomed in world.channel
    return doomed


@pytest.mark.parametrize("stale_reads", [hours(0), hours(0.005)])
async def test_ban_is_read_back_and_the_member_told_how_to_return(world, creator, doomed, stale_reads):
    world.telegram.switches.stale_reads_after_ban = stale_reads

    await world.pass_time(hours(2))

    assert world.channel.status(doomed.user) == "kicked"
    methods = [call.method for call in world.telegram.calls]
    assert "getChatMember" in methods[methods.index("banChatMember") :]
    assert "you have access again straight away" in doomed.last.text
    assert not await creator.open_alerts()


async def test_refused_removal_stays_visible_until_the_rights_return(world, creator, still_inside):
    await world.pass_time(days(3))
    (alert,) = [each for each in await creator.open_alerts() if "could not remove" in each.text]
    assert 'no longer have the "Ban users" right' in alert.text
    assert "Removal failed: still inside" in alert.text
    assert "Not fixed yet" in (await creator.presses("Try again", alert)).answer

    await creator.presses("Restore my rights", alert, chat=world.channel)

    assert still_inside not in world.channel
    assert not await creator.open_alerts()


async def test_creators_own_ban_answers_the_alert_and_payment_still_lifts_it(world, creator, still_inside):
    world.channel.ban(still_inside.user, by=creator.user)
    await world.settle()
    assert "Telegram confirms that they are out" in creator.told("could not remove")[0].text

    world.channel.set_bot_rights(creator.user)
    await world.settle()
    await still_inside.replaces_card()
    await still_inside.opens_latest_invite()
    assert still_inside in world.channel


async def test_creator_can_let_them_stay(world, creator, still_inside):
    await creator.presses("Let them stay")
    world.channel.set_bot_rights(creator.user)

    await world.pass_time(days(60))

    assert still_inside in world.channel
    assert not await creator.open_alerts()


async def test_admin_cannot_be_removed_and_the_alert_says_so(world, creator, doomed):
    world.channel.promote(doomed.user)

    await world.pass_time(hours(2))

    assert "they are an admin there" in creator.last.text
    assert creator.buttons == ["See the member", "Try again", "Let them stay"]


async def test_nobody_is_removed_while_stripe_cannot_be_read(world, creator, doomed):
    world.stripe.faults.add("GET", "/v1/", times=None)
    await world.pass_time(hours(6))
    assert doomed in world.channel
    assert "keeps failing" in creator.last.text

    world.stripe.faults.clear()
    await world.pass_time(hours(2))
    assert doomed not in world.channel
    assert not await creator.open_alerts()


async def test_payment_whose_webhook_never_came_prevents_the_removal(world, doomed):
    await world.pass_time(hours(0.99))
    world.stripe.webhooks.drop = True
    world.stripe.dashboard.mark_paid(doomed.invoice["id"])

    await world.pass_time(hours(2))

    assert "banChatMember" not in [call.method for call in world.telegram.calls]


async def test_member_who_pays_while_the_ban_is_in_flight_is_invited_at_once(world, doomed):
    world.stripe.webhooks.drop = True
    world.telegram.faults.before("banChatMember", lambda: world.stripe.dashboard.mark_paid(doomed.invoice["id"]))

    await world.pass_time(hours(1))
    await doomed.opens_latest_invite()

    assert doomed in world.channel
    assert not doomed.told("has lapsed")


async def test_buyer_in_two_offers_keeps_the_shared_group(world, creator, buyer, policy):
    group = world.telegram.add_chat("Chess Talk", owner=creator.user, kind="supergroup")
    await creator.connects(world.channel)
    await creator.connects(group)
    await buyer.joins(await creator.sells("Everything", world.channel, group))
    await creator.chooses_policy(policy)
    await buyer.buys(await creator.sells("Just talk", group, interval="Yearly"))
    buyer.card.declines()

    await world.pass_to_renewal(plus=days(5))

    assert buyer not in world.channel
    assert buyer in group


async def test_people_who_were_there_before_the_bot_are_never_touched(world, creator, doomed):
    regular = world.add_buyer("Reg")
    world.channel.add(regular.user)
    await regular.says("/start")

    await world.pass_time(days(5))

    assert world.channel.members == [creator.user, regular.user]


@pytest.mark.thorough
async def test_time_given_to_a_lapsed_member_is_not_reported_as_a_payment(world, creator, still_inside):
    await still_inside.presses("Ask for more time")

    await creator.presses("Give 3 days more")

    assert "You gave them more time" in creator.told("could not remove")[0].text
