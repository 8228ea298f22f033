import pytest
from hypothesis import given
from hypothesis import strategies as st

from billing.rules.discounts import DiscountFault, PromoFault, read_off, reduced
from billing.rules.money import Money, PriceFault
from sandbox.stripe.model.discounts import reduction
from sandbox.world import days
from tests.selling.selling_steps import adds_plan, makes_code, opens_offer, sees


async def test_code_is_made_carried_in_a_link_and_ended(world, creator, buyer, link):
    await creator.says("/promo")
    await creator.presses("New code")
    assert "one word" in await creator.says("two words")
    await creator.says(" лето-27 ")
    assert "percentage or an amount" in await creator.says("20")
    assert "less than €0.50" in await creator.says("99%")
    await creator.says("20 % off")
    await creator.presses("First payment")
    assert "whole number" in await creator.says("0")
    await creator.says("1,000")
    assert "already passed" in await creator.says("2020-01-01")
    assert "€9.00 a month → €7.20 now, then €9.00 a month" in await creator.says("31 March")
    creator.user.press("Save")
    await creator.presses("Save")
    carrying = (await creator.presses("Copy the link")).copied

    assert "ЛЕТО-27" in await sees(buyer, carrying)
    await buyer.opens(link)
    assert buyer.buttons == ["Subscribe · €7.20 now, then €9.00 a month"]
    assert not world.stripe.all("customer") + world.stripe.all("coupon")

    await creator.says("/promo")
    assert creator.buttons == ["ЛЕТО-27 · 20% off · 0 uses", "New code", "Back"]
    await creator.presses("ЛЕТО-27")
    await creator.presses("End this code")
    assert "has ended that promo code" in await sees(buyer, carrying)
    assert buyer.buttons == ["Subscribe · €9.00 a month"]


@pytest.mark.thorough
async def test_code_works_through_its_last_day_and_then_frees_its_name(world, creator, buyer, link):
    carrying = await makes_code(creator, "spring", "€4", "for ever", expiry="11 March")
    await creator.says("/promo")
    await creator.presses("New code")
    assert "already has that code" in await creator.says("Spring")

    await world.pass_time(days(1))
    await buyer.opens(carrying)
    assert buyer.buttons == ["Subscribe · €5.00 a month"]
    await world.pass_time(days(1))
    assert "has expired" in await sees(buyer, carrying)
    assert "no such promo code" in await sees(buyer, f"{link}_abc")
    assert "How much" in await creator.says("Spring")


@pytest.mark.thorough
async def test_later_price_that_a_code_does_not_fit_is_left_out(creator, buyer, link):
    carrying = await makes_code(creator, "four", "€4")
    await adds_plan(creator, "4.20", "Weekly")

    assert "does not apply to €4.20 a week" in await sees(buyer, carrying)
    await opens_offer(creator, "Plans")
    await creator.presses("€9.00 a month")
    await creator.says("4.30")
    await creator.presses("Save")
    assert "smallest amount" in await sees(buyer, carrying)


@pytest.mark.thorough
async def test_nobody_but_an_owner_can_use_these_buttons(world, creator, buyer, link):
    carrying = await makes_code(creator, "spring", "50%")
    for button in ("Plans", "Free trial", "Texts and picture", "Promo codes"):
        await opens_offer(creator, button)
    buttons = [button for said in creator.user.received for row in said.buttons for button in row]
    private = {
        button["callback_data"] for button in buttons if "callback_data" in button and "buyer" not in button["text"]
    }
    await buyer.says("/start")

    presses = [buyer.user.press_data(data) for data in private]
    await world.settle()

    assert {"not yours" in pressed.answer for pressed in presses} == {True}
    assert "€4.50 now" in await sees(buyer, carrying)


@pytest.mark.parametrize(
    ("text", "off"),
    [
        *((text, 20) for text in ("20%", " 20 % ", "-20%", "20% OFF", "%20", "20 por ciento", "20 процентов", "20,0%")),
        *((text, Money(250, "eur")) for text in ("€2.50", "2,5 EUR", "2,50 евро", "−2.5 €", "€2.50 off")),
        ("€0.10", Money(10, "eur")),
        ("20", DiscountFault.NO_UNIT),
        ("€1,200", PriceFault.AMBIGUOUS),
        *((text, DiscountFault.BAD_PERCENTAGE) for text in ("101%", "12.5%")),
        *((text, DiscountFault.OTHER_CURRENCY) for text in ("$5", "5 gbp")),
        *((text, DiscountFault.UNREADABLE) for text in ("", "half", "0%", "€0", "€5%")),
    ],
)
def test_discount_is_read_as_people_type_it(text, off):
    assert read_off(text, "eur") == off


@given(st.integers(50, 99_999_999), st.integers(1, 100))
def test_quoted_price_is_what_a_coupon_leaves(minor, percent):
    left = minor - reduction({"amount_off": None, "percent_off": percent}, minor)

    assert reduced(Money(minor, "eur"), percent) == (PromoFault.UNDER_MINIMUM if 0 < left < 50 else Money(left, "eur"))
