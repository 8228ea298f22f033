import pytest

from sandbox.world import days
from tests.selling.selling_steps import adds_plan, opens_offer, prices, sees


async def test_offer_sells_each_of_its_plans_until_one_is_withdrawn(world, creator, buyer, link):
    await adds_plan(creator, "200", "Lifetime")
    await adds_plan(creator, "5,50 €", "Pass", "2 weeks")
    await creator.presses("Free trial")
    await creator.presses("7 days")

    offer = await sees(buyer, link)
    assert buyer.buttons == ["Subscribe · €9.00 a month", "Buy · €5.50 for 14 days", "Buy · €200.00 for life"]
    assert len({button["web_app"]["url"] for (button,) in buyer.last.buttons}) == 3
    assert all(words in offer for words in ("7 free days", "renews automatically", "A pass is", "Lifetime access"))
    assert prices(world) == [(900, "month"), (20000, None), (550, None)]

    await opens_offer(creator, "Plans")
    await creator.presses("Withdraw")
    await creator.presses("Withdraw")
    assert "only plan" in (await creator.presses("Withdraw")).answer

    offer = await sees(buyer, link)
    assert buyer.buttons == ["Buy · €200.00 for life"]
    assert not any(words in offer for words in ("free days", "renew", "A pass is"))


@pytest.mark.thorough
async def test_new_price_replaces_only_its_own_plan(world, creator, member, link):
    await adds_plan(creator, "90", "Yearly")
    await creator.presses("Change price")
    listed = creator.last
    stale = listed.buttons[0][0]["callback_data"]
    await creator.presses("€9.00 a month")
    assert "one currency" in await creator.says("$12")
    assert "takes €9.00 a month off sale" in await creator.says("12")
    await creator.presses("Save")
    await adds_plan(creator, "80", "Yearly")

    pressed = creator.user.press_data(stale)
    newcomer = world.add_buyer("Nia")
    await newcomer.opens(link)
    await world.pass_to_renewal()

    assert "no longer on sale" in pressed.answer
    assert newcomer.buttons == ["Subscribe · €12.00 a month", "Subscribe · €80.00 a year"]
    assert [payment["amount"] for payment in member.payments] == [900, 900]


@pytest.mark.thorough
async def test_lapsed_member_is_offered_their_old_price_first_and_no_trial(world, creator, member, link):
    member.card.declines()
    await adds_plan(creator, "3", "Weekly")
    await adds_plan(creator, "15", "Monthly")
    await creator.presses("Free trial")
    await creator.presses("7 days")
    await world.pass_to_renewal(plus=days(40))

    assert "free days" not in await sees(member, link)
    assert member.buttons == ["Subscribe · €9.00 a month", "Subscribe · €3.00 a week"]
    await opens_offer(creator, "Close")
    await member.opens(link)
    assert member.buttons == ["Subscribe · €9.00 a month"]


@pytest.mark.thorough
async def test_new_offer_can_be_a_pass_in_a_currency_without_decimals(world, creator, buyer):
    await creator.connects(world.channel)
    for answer in ("/newoffer", "Chess Lab", "500 jpy", "PASS"):
        await creator.says(answer)
    for wrong in ("0", "731", "36 hours", "soon", "9" * 400):
        assert "from 1 to 730" in await creator.says(wrong)
    await creator.presses("30 days")
    await creator.presses("Save")

    await opens_offer(creator)
    assert "¥500 for 30 days" in creator.last.text
    assert prices(world) == [(500, None)]
    await creator.presses("Free trial")
    assert "has none on sale" in creator.last.text
    assert "When a renewal fails" in await creator.says("/policy")


@pytest.mark.thorough
async def test_offer_takes_eight_plans(creator, link):
    for length in range(2, 9):
        await adds_plan(creator, "5", "Pass", str(length))
    await creator.presses("Plans")

    assert "at most 8" in (await creator.presses("Add a plan")).answer


@pytest.mark.thorough
async def test_trial_has_any_length_up_to_its_limit(creator, buyer, link):
    await creator.presses("Free trial")
    await creator.presses("Another length")
    assert "from 1 to 90" in await creator.says("91")
    assert "trial of 10 days" in await creator.says(" 10 Days ")
    assert "10 free days" in await sees(buyer, link)

    await creator.presses("No trial")
    assert "free days" not in await sees(buyer, link)
