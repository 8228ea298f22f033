import pytest

from sandbox.world import days


async def test_dispute_alert_has_the_deadline_and_the_access_history(world, creator, member):
    await world.pass_time(days(2))
    member.user.leave(world.channel)
    await world.settle()
    dispute = world.stripe.bank.dispute(member.payments[0]["id"], reason="product_not_received")
    await world.settle()

    (alert,) = creator.told("has disputed")
    for fact in ("Ben", "€9.00", "never got access", "Answer by Fri 26 Mar 2027", "stopped all further charges"):
        assert fact in alert.text
    await creator.presses("history as a file")
    history = creator.last.file.content.decode()
    assert history.strip() in alert.text
    for line in (
        "2027-03-10 12:00 Paid €9.00 for 10 Mar 2027 to 10 Apr 2027",
        '2027-03-10 12:00 Asked to join "Chess Lab"',
        '2027-03-10 12:00 Telegram confirmed them inside "Chess Lab"',
        '2027-03-12 12:00 Telegram confirmed them outside "Chess Lab"',
    ):
        assert line in history

    world.stripe.bank.decide(dispute, won=True)
    await world.settle()
    assert "in your favour" in alert.text


@pytest.mark.thorough
async def test_long_history_is_cut_to_fit_and_whole_in_the_file(world, creator, member):
    for _ in range(20):
        member.user.leave(world.channel)
        await world.pass_time(days(0.1))
        await member.opens_latest_invite()
    world.stripe.bank.dispute(member.payments[0]["id"], inquiry=True)
    await world.settle()

    assert "removed nobody" in creator.last.text
    assert "earlier lines are only in the file" in creator.last.text
    await creator.presses("history as a file")
    assert creator.last.file.content.decode().count("confirmed them inside") == 21
