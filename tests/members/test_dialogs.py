"""Questions that were left, confirmations that grew old, and commands that were forwarded."""

import pytest

from handlers.buttons.members import Deed, Do, Extend, InOutside, Step, TakeBack, new_key
from handlers.screens.confirmation import mark_of
from sandbox.world.world import days
from tests.members.members_acts import bars, current, on_card, taps_twice
from tests.selling.selling_steps import makes_code, opens_offer

thorough = pytest.mark.thorough


async def test_command_ends_a_dialog_and_a_button_ends_a_prompt(creator, link):
    await creator.says("/newoffer")
    await creator.says("/help")
    assert "did not understand" in await creator.says("Ben")

    await opens_offer(creator, "Free trial")
    question = creator.last
    await creator.presses("Another length")
    await creator.presses("No trial", question)
    assert "did not understand" in await creator.says("30")


@thorough
async def test_button_of_something_else_costs_no_draft(creator, link):
    await creator.says("/offers")
    listing = creator.last
    await creator.says("/newoffer")
    await creator.presses("Chess Lab", listing)

    assert "What is the price?" in await creator.says("Go Lab")


async def test_forwarded_command_only_names_its_author(world, creator, member):
    await opens_offer(creator, "Free trial")
    await creator.presses("Another length")
    for text in ("30", "/export"):
        creator.user.forward_from(member.user, text)
        await world.settle()
        assert f"Telegram id: {member.id}" in creator.last.text

    await creator.says("/outside")
    creator.user.forward_from(member.user, "/paysupport")
    await world.settle()
    assert "Until which day has Ben" in creator.last.text


async def test_longer_to_pay_does_not_turn_into_free_time(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal(days(1))
    await on_card(creator, member, "Give more time")
    question = creator.last
    member.card.works()
    await member.pays_now()

    assert "have changed" in (await creator.presses("30 days", question)).answer
    assert "It is free" in current(creator, question).text
    assert member.subscription["status"] == "active"

    await creator.presses("30 days", current(creator, question))
    assert member.subscription["status"] == "trialing"


@thorough
async def test_old_confirmations_ask_again_or_say_that_they_are_moot(world, creator, member):
    questions = {}
    for topic, yes in {"Refund": "Yes, refund", "Cancel membership": "at period end", "and ban": "Yes, remove"}.items():
        await on_card(creator, member, topic)
        questions[yes] = creator.last
    await world.pass_time(days(35))

    for yes, question in questions.items():
        assert "have changed" in (await creator.presses(yes, question)).answer
    assert not world.stripe.all("refund")
    assert not member.subscription["cancel_at_period_end"]
    assert member in world.channel

    await bars(creator, member)
    pressed = await creator.presses("at period end", current(creator, questions["at period end"]))
    assert "no longer applies" in pressed.answer


@thorough
async def test_recording_cancels_no_subscription_unannounced(creator, buyer, link):
    await buyer.says("/start")
    for answer in ("/outside", str(buyer.id), "3 months", "50"):
        await creator.says(answer)
    await buyer.joins(link)

    assert "have changed" in (await creator.presses("Yes, record")).answer
    assert buyer.subscription["status"] == "active"
    assert "subscription will be cancelled" in creator.last.text

    assert [each.answer for each in await taps_twice(creator, "Yes, record")] == [None, "✅ The payment is recorded."]
    assert buyer.subscription["status"] == "canceled"


@thorough
async def test_double_tap_is_not_taken_for_a_change(creator, member):
    for topic, yes in [("Refund", "Yes, refund"), ("more time", "3 days"), ("Cancel", "Cancel now"), ("ban", "Yes, r")]:
        await on_card(creator, member, topic)
        assert not any(each.answer for each in await taps_twice(creator, yes))
        assert creator.last.text.startswith("✅")


def test_marked_buttons_fit():
    id, marked = 10**15, {"key": new_key(), "mark": mark_of("anything")}
    buttons = [
        Do(deed=Deed.CANCEL_LATER, id=id, **marked),
        Extend(id=id, hours=366 * 24, **marked),
        TakeBack(id=id, payment_id=id, **marked),
        InOutside(step=Step.RECORD, telegram_id=id, **marked),
    ]

    assert max(len(button.pack().encode()) for button in buttons) <= 64


@thorough
async def test_answers_are_taken_as_people_type_them(world, creator, link):
    await world.add_buyer("Ann O\u2019Brien-Lee").joins(link)
    assert "Telegram id:" in await creator.says("/members o'brien lee")

    await creator.says("/gift")
    assert "Chess Lab for good" in await creator.says("For good!")

    await makes_code(creator, "SUMMER", "20%", "for good", "unlimited", "7 days")
    assert "17 Mar 2027" in creator.last.text

    await creator.says("/language es")
    await creator.says("/promo")
    creator.user.press_data(creator.last.buttons[1][0]["callback_data"])
    await world.settle()
    for answer in ("OTRO", "10%", "primer pago", "sin limite", "nunca"):
        await creator.says(answer)
    assert "Guardar" in creator.buttons[0]


@thorough
async def test_edit_says_only_what_it_changes(creator, link):
    await opens_offer(creator, "Plans")
    await creator.presses("Add a plan")
    await creator.says("12")

    confirmation = await creator.says("1 month")

    assert "for new members" in confirmation
    assert "a chat that you add" not in confirmation
