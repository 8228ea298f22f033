import pytest

from bot.audit import running
from sandbox.world import days, hours
from tests.dashboard import subscribes_again
from tests.members.members_acts import claims, gift_link, records_outside


async def audit(world, *, fix=False):
    services = world.process.doorkeep.shared
    report = await world.process.inside(running.run(services, fix=fix, progress=lambda *_: None))
    return sorted((finding.problem, finding.name) for finding in report.findings), report


def writes(world):
    changing = ("banChatMember", "unbanChatMember", "sendMessage", "createChatInviteLink")
    at_stripe = [request for request in world.stripe.requests if request.method != "GET"]
    return len(at_stripe), len([call for call in world.telegram.calls if call.method in changing])


@pytest.fixture
async def sneak(world, link):
    """Someone whose membership ended, and whom a moderator then let back in without Telegram saying so."""
    sneak = world.add_buyer("Sid")
    await sneak.joins(link)
    await sneak.cancels()
    await world.pass_time(days(32))
    world.telegram.switches.chat_member_updates = False
    world.channel.unban(sneak.user, by=world.creator.user)
    world.channel.add(sneak.user)
    return sneak


async def test_audit_lists_what_differs_changes_nothing_and_fixes_on_request(world, member, sneak):
    world.stripe.webhooks.drop = True
    member.user.leave(world.channel)
    subscribes_again(member)
    before = writes(world)

    found, report = await audit(world)
    assert found == [("charged_twice", "Ben"), ("inside_but_unpaid", "Sid"), ("pays_but_outside", "Ben")]
    assert report.checked == 2
    assert writes(world) == before

    left, report = await audit(world, fix=True)
    assert (left, len(report.fixed)) == ([("pays_but_outside", "Ben")], 2)
    assert sneak not in world.channel
    await world.pass_time(hours(0.3))  # With no webhook, the refund is heard of at the next catch-up.
    await member.opens_latest_invite()
    assert (await audit(world))[0] == []


async def test_former_member_whom_an_admin_let_back_in_stays_a_finding(world, creator, member):
    await member.cancels()
    await world.pass_time(days(32))
    world.channel.unban(member.user, by=creator.user)
    await world.settle()
    world.telegram.switches.chat_member_updates = False
    world.channel.add(member.user)

    left, report = await audit(world, fix=True)
    assert (left, report.fixed) == ([("inside_but_unpaid", "Ben")], [])
    assert "/strangers" in report.findings[0].detail

    await world.pass_time(hours(1))
    assert member in world.channel
    assert (await audit(world))[0] == left


async def test_rolling_audit_finds_the_same_by_itself(world, sneak):
    await world.pass_time(days(20))

    assert sneak not in world.channel


async def test_member_who_cannot_be_read_is_reported_and_the_rest_go_on(world, member, link):
    await world.add_buyer("Cleo").joins(link)
    faults = world.stripe.faults
    faults.add("GET", "/v1/invoices", times=2)  # The account's own lists come first, and the disputes are the last.
    faults.before("GET", "/v1/disputes", lambda: faults.add("GET", "/v1/invoices", times=3))

    found, report = await audit(world)

    assert (found, report.checked) == ([("unreadable", "Ben")], 2)


async def test_gifts_and_outside_payments_are_audited_and_get_no_customer(world, creator, link):
    gil, oda = world.add_buyer("Gil"), world.add_buyer("Oda")
    await claims(gil, await gift_link(creator, "2 days"))
    await gil.opens_latest_invite()
    await oda.says("/start")
    await records_outside(creator, oda, (world.clock.now() + days(60)).date(), "€20")
    await world.pass_time(days(3))
    world.telegram.switches.chat_member_updates = False
    world.channel.unban(gil.user, by=creator.user)
    world.channel.add(gil.user)

    assert (await audit(world))[0] == [("inside_but_unpaid", "Gil"), ("pays_but_outside", "Oda")]

    await audit(world, fix=True)
    assert gil not in world.channel
    assert not world.stripe.all("customer")


@pytest.mark.thorough
async def test_former_payer_who_is_inside_on_a_gift_is_no_finding(world, creator, member):
    await member.cancels()
    await creator.sells("Chess VIP", world.channel)
    await claims(member, await gift_link(creator, None, "Chess VIP"))
    await world.pass_time(days(33))

    assert (member in world.channel, (await audit(world))[0]) == (True, [])
