import re

from billing.ports import Reason, Refused
from bot.telegram.door import TelegramDoor
from sandbox.tour import play


async def does_nothing(*_):
    return Refused(Reason.NO_REQUEST)


async def test_the_tour_plays_every_chapter_and_says_that_it_is_simulated(log, capsys):
    passed = await play()

    told = capsys.readouterr().out
    assert passed, told
    assert re.findall(r"^(\d+)\. \w+ ─", told, re.MULTILINE) == [str(number) for number in range(1, 12)]
    assert "simulated" in told
    assert re.search(r"Sat 10 Apr 13:00 +Stripe .* declined", told)
    assert "After 24 hours, I try the card." in told


async def test_the_tour_fails_when_an_approval_does_nothing(log, monkeypatch, capsys):
    monkeypatch.setattr(TelegramDoor, "approve", does_nothing)

    assert not await play()

    told = capsys.readouterr().out
    assert "✗ Expected: Ben is in the channel." in told
    assert "5. Belong" not in told


async def test_the_tour_says_where_it_stopped_when_a_button_is_missing(log, monkeypatch, capsys):
    monkeypatch.setattr("handlers.screens.screen.Voice.page", lambda voice, *_, **__: voice.copy("nothing"))

    assert not await play()

    told = " ".join(capsys.readouterr().out.split())
    assert "Expected to get through “Ben taps her link" in told
    assert "Ben sees no button 'Subscribe'" in told
