import pytest

from sandbox.world import days, hours
from tests.cases import quick_and_thorough

pytestmark = pytest.mark.parametrize("policy", ["Fixed"])


def hours_after(start, moments):
    return [round((moment - start) / hours(1)) for moment in moments]


@pytest.mark.parametrize("webhooks", ["in order", "doubled and shuffled", "dropped"])
async def test_failed_renewal_is_announced_retried_and_ends_in_removal(world, member, webhooks):
    world.stripe.webhooks.duplicate = world.stripe.webhooks.shuffle = webhooks == "doubled and shuffled"
    world.stripe.webhooks.drop = webhooks == "dropped"
    member.card.declines("insufficient_funds")
    await world.pass_to_renewal()
    failed_at = world.clock.now()

    await world.pass_time(hours(95.9))
    assert member in world.channel
    await world.pass_time(days(15))
    assert member not in world.channel

    assert [round((charge["created"] - failed_at.timestamp()) / 3600) for charge in member.declines] == [0, 24, 48, 72]
    notices = member.told("€9.00 renewal")
    assert hours_after(failed_at, [notice.at for notice in notices]) == [0, 48, 72, 96, 264, 432]
    assert "not enough funds" in notices[0].text
    assert (failed_at + hours(96)).isoformat() in notices[0].html
    assert "Last reminder" in notices[2].text


async def test_retry_that_works_ends_the_messages_and_the_removal(world, member):
    member.card.declines()
    await world.pass_to_renewal(plus=hours(12))
    member.card.works()

    await world.pass_time(days(10))

    assert member in world.channel
    assert len(member.payments) == 2
    assert len(member.told("that is settled")) == 1
    assert member.last.text.startswith("Good news, that is settled")


@pytest.mark.parametrize("code", quick_and_thorough("stolen_card", "fraudulent", "expired_card"))
async def test_hard_decline_is_never_retried_and_asks_for_another_card(world, member, code):
    member.card.declines(code)
    await world.pass_to_renewal()
    assert "please use another" in member.last.text
    assert member.buttons == ["Use another card", "Ask for more time", "Cancel membership"]

    await world.pass_time(days(20))

    assert len(member.declines) == 1
    assert not member.told("stolen") + member.told("fraud")


async def test_stripes_retries_are_stopped_for_our_invoice_alone(world, member):
    other = world.stripe.dashboard.sell_something_else()
    world.stripe.bank.set("4000056655665556", "insufficient_funds")
    member.card.declines()

    await world.pass_to_renewal(plus=days(3))

    theirs = [i for i in world.stripe.all("invoice") if i["parent"]["subscription_details"]["subscription"] == other]
    assert (theirs[-1]["auto_advance"], theirs[-1]["attempt_count"]) == (True, 3)
    assert not member.invoice["auto_advance"]


async def test_cancelling_with_a_renewal_unpaid_stops_the_charges_and_keeps_the_grace(world, member):
    member.card.declines()
    await world.pass_to_renewal()
    await member.cancels()
    member.card.works()
    assert (member.subscription["status"], member.invoice["status"]) == ("canceled", "void")

    await world.pass_time(hours(95))
    assert member in world.channel
    await world.pass_time(hours(2))
    assert member not in world.channel
    assert len(member.payments) == 1


async def test_payment_that_is_processing_holds_the_removal(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal(plus=hours(60))
    member.card.is_slow()

    await world.pass_time(days(5))
    assert member in world.channel
    assert "payment still on its way" in creator.last.text

    world.stripe.bank.settle(succeeds=True)
    await world.pass_time(days(1))
    assert len(member.payments) == 2
    assert not await creator.open_alerts()


@pytest.mark.parametrize("took_effect", [False, True])
async def test_retry_that_times_out_never_charges_twice(world, member, took_effect):
    member.card.declines()
    await world.pass_to_renewal()
    member.card.works()
    world.stripe.faults.add("POST", "/pay$", status=0, after=took_effect)

    await world.pass_time(days(5))

    assert len(member.payments) == 2
    assert len({request.idempotency_key for request in world.stripe.requests if request.path.endswith("/pay")}) == 1
    assert member in world.channel


async def test_week_of_downtime_removes_nobody_unwarned(world, member):
    member.card.declines()
    await world.pass_time(days(30))
    await world.stop()
    await world.pass_time(days(8))

    await world.start()
    assert len(member.told("€9.00 renewal")) == 1
    await world.pass_time(days(3.9))
    assert member in world.channel

    await world.pass_time(days(1))
    assert member not in world.channel
    assert member.told("has lapsed")[0].at - member.told("Last reminder")[0].at >= hours(24)
