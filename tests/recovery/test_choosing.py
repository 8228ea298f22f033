from datetime import timedelta

import pytest

from handlers.typed.spans import SpanFault, read_span, read_spans
from sandbox.world import days, hours


async def test_policy_is_shown_as_a_timeline_and_changes_nothing_until_saved(creator, buyer, link):
    timeline = await creator.says("/policy")
    assert "Chess Lab: Weave" in timeline
    assert "After 6 days, I give a last warning.\nAfter 7 days, I remove them." in timeline

    await creator.presses("Fixed")
    await creator.presses("48 hours")
    assert "After 36 hours, I try the card.\nAfter 2 days, I try the card and I remove them." in creator.last.text
    assert "Not saved yet" in creator.last.text
    assert "at least 7 days" in (await buyer.opens_checkout(link)).text

    await creator.presses("Save")
    assert "at least 2 days" in (await buyer.opens_checkout(link)).text


async def test_settings_that_contradict_each_other_are_refused(creator, link):
    await creator.says("/policy")
    await creator.presses("Fixed")

    for setting, typed, why in [
        ("Grace", "40 days", "Grace cannot outlast it"),
        ("Grace", "96", "hours or days"),
        ("Grace", "0h", "an hour or more"),
        ("Retries", "1, 1, 2 days", "at least an hour apart"),
        ("Retries", "1, 28 days", "would come too late"),
        ("Retries", " ".join(f"{hour}h" for hour in range(1, 16)), "at most 14 retries"),
        ("Collection", "3 days", "Grace cannot outlast it"),
        ("Collection", "99999 weeks", "at most 60 days"),
        ("Old price", "10 days", "Hold it at least that long"),
    ]:
        await creator.presses(setting)
        assert why in await creator.says(typed)

    await creator.presses("Retries")
    assert "I try the card." not in await creator.says("None")


async def test_typed_settings_are_what_happens(world, creator, member):
    await creator.says("/policy")
    await creator.presses("Fixed")
    for setting, typed in {"Grace": "30 hours", "Retries": "6h, 30h and 5 days", "Collection": "1 week"}.items():
        await creator.presses(setting)
        await creator.says(typed)
    await creator.presses("Save")
    member.card.declines()

    await world.pass_to_renewal(plus=hours(29))
    assert member in world.channel
    await world.pass_time(days(6))

    assert member not in world.channel
    assert [(each["created"] - member.declines[0]["created"]) / 3600 for each in member.declines] == [0, 6, 30, 120]
    assert member.invoice["status"] == "void"


async def test_yearly_plans_have_their_own_settings(world, creator, buyer, link):
    await creator.says("/policy")
    await creator.presses("yearly plans")
    await creator.presses("Grace")
    await creator.says("4 weeks")
    await creator.presses("Save")
    assert "at least 7 days" in (await buyer.opens_checkout(link)).text

    await creator.presses("Change price")
    await creator.says("€90")
    await creator.presses("Yearly")
    await creator.presses("Save")

    assert "at least 28 days" in (await buyer.opens_checkout(link)).text


async def test_running_recovery_keeps_the_terms_that_its_member_was_told(world, creator, member):
    member.card.declines()
    await world.pass_to_renewal()

    await creator.chooses_policy("Fixed")
    await world.pass_time(days(6.9))

    assert member in world.channel
    assert member.invoice["auto_advance"]


@pytest.mark.parametrize("text", ["36h", "36 Hours", " 1.5 days ", "1,5d", "1 day 12 hours", "1d12h", "36 hrs."])
def test_span_is_the_same_however_it_is_typed(text):
    assert read_span(text) == timedelta(hours=36)


@pytest.mark.parametrize("text", ["24, 48, 72 hours", "24,48,72h", "1 2 3 days", "3d; 24h and 2 days"])
def test_list_is_the_same_however_it_is_typed(text):
    assert read_spans(text) == [days(1), days(2), days(3)]


@pytest.mark.parametrize("text", ["1 day 12 hours, 3 days", "1,5 days, 3 days", "36h 3d"])
def test_list_can_hold_halves(text):
    assert read_spans(text) == [hours(36), days(3)]


@pytest.mark.parametrize("text", ["", "soon", "-3 days", "1e3 h", "2 moons", "1 2 days", "9" * 5000, "10 minutes"])
def test_what_is_no_span_is_not_read_as_one(text):
    assert isinstance(read_span(text), SpanFault)
