import pytest

from bot import auditing
from sandbox.world import days


async def audit(world, *, fix=False):
    services = world.process.doorkeep.services
    report = await world.process.inside(auditing.run(services, fix=fix, progress=lambda *_: None))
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
    first = member.subscription
    world.stripe.dashboard.subscribe(first["customer"], first["items"]["data"][0]["price"]["id"], member.card.number)
    before = writes(world)

    found, report = await audit(world)
    assert found == [("charged_twice", "Ben"), ("inside_but_unpaid", "Sid"), ("pays_but_outside", "Ben")]
    assert report.checked == 2
    assert writes(world) == before

    left, report = await audit(world, fix=True)
    assert (left, len(report.fixed)) == ([("pays_but_outside", "Ben")], 2)
    assert sneak not in world.channel
    await world.settle()
    await member.opens_latest_invite()
    assert (await audit(world))[0] == []


async def test_rolling_audit_finds_the_same_by_itself(world, sneak):
    await world.pass_time(days(20))

    assert sneak not in world.channel


async def test_member_who_cannot_be_read_is_reported_and_the_rest_go_on(world, member, link):
    await world.add_buyer("Cleo").joins(link)
    world.stripe.faults.add("GET", "/v1/invoices", times=3)

    found, report = await audit(world)

    assert (found, report.checked) == ([("unreadable", "Ben")], 2)
