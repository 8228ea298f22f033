"""With Stars only, nothing that the bot sends or shows leads to a card page."""

import re

import pytest

from sandbox.world import days, hours
from tests.members.members_acts import gift_link, on_card
from tests.stars.steps import adds_plan

COMMANDS = "/start", "/help", "/terms", "/paysupport", "/receipts", "/status"
KEEPING_OFF = "Yes", "Remove", "Erase", "Keep"


@pytest.fixture
def settings():
    return {"mail": True}


async def looks_everywhere(person, link):
    """Every command, and every button that they lead to, short of a confirmation."""
    seen, pressed = len(person.chat.received), set()
    await person.opens(link)
    for command in COMMANDS:
        await person.says(command)
    while fresh := [
        (button["callback_data"], message)
        for message in person.chat.received[seen:]
        for row in message.buttons
        for button in row
        if button.get("callback_data") not in (None, *pressed) and not button["text"].startswith(KEEPING_OFF)
    ]:
        pressed.add(fresh[0][0])
        person.chat.press_data(*fresh[0])
        await person.world.settle()


def card_pages(world, since):
    sent = str([call.params for call in world.telegram.calls[since:]])
    return set(re.findall(rf"(?:{world.url}|{world.stripe.url}|https://[a-z.]*stripe\.com)/(\w+/?[a-z]*)", sent))


@pytest.mark.parametrize("chosen", ["Stars only", pytest.param("Both", marks=pytest.mark.thorough)])
async def test_through_the_lives_of_every_kind_of_member(world, creator, link, subscriber, chosen):
    await adds_plan(creator, "€90", "Yearly")
    await adds_plan(creator, "€99", "Lifetime")
    by_card, leaving, blocking, given, visitor = map(world.add_buyer, ("Cleo", "Dan", "Eve", "Fay", "Gus"))
    for each in (by_card, leaving, blocking):
        await each.opens(link)
        await (await each.opens_page("€9.00")).pay(each.card.number, email=f"{each}@example.com")
        await each.opens_latest_invite()
    await creator.takes_stars("4000", chosen)
    if chosen == "Stars only":
        await creator.presses("Yes, Stars only")
    since, everyone = len(world.telegram.calls), (subscriber, by_card, leaving, given, visitor)

    await given.opens(await gift_link(creator, "10 days"))
    await given.presses("Claim the gift")
    await leaving.cancels()
    await visitor.opens(world.channel.invite_link(creator.user, join_request=True))
    subscriber.user.stars = 0
    by_card.card.declines()
    blocking.card.declines()
    blocking.chat.block()
    for span in (hours(1), days(33), days(8), days(30)):
        await world.pass_time(span)
        for each in everyone:
            await looks_everywhere(each, link)
        await creator.open_alerts()
        await on_card(creator, by_card, "Refresh")

    assert [each for each in everyone if each in world.channel] == []
    if chosen == "Both":
        assert card_pages(world, since) >= {"app/checkout", "app/card", "app/repair"}
    else:
        assert card_pages(world, since) == set()
        assert any("/app/" in link for email in world.mail.to("Cleo@example.com") for link in email.links)
