import re

import pytest
from typer.testing import CliRunner

from billing.ports import Reason, Refused
from billing.rules.fees import Fee
from bot.cli import app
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


async def test_the_platforms_tour_shows_each_creators_bot_and_account_and_the_fees(log, capsys):
    passed = await play(as_platform=True)

    told = capsys.readouterr().out
    assert passed, told
    assert re.findall(r"^\d\. (\w+) ─", told, re.MULTILINE) == ["Open", "Buy", "Fail", "Remove", "Return", "Fees"]
    assert set(re.findall(r"Ben sees @(\w+)", told)) == {"jazz_notes_bot", "yoga_club_bot"}
    assert len(set(re.findall(r"Stripe (acct_\w+)", told))) == 2
    assert "Of the €24.00 paid to Joao, the platform took 10%: €2.40." in " ".join(told.split())


@pytest.mark.thorough
async def test_the_platforms_tour_fails_when_no_fee_is_taken(log, monkeypatch, capsys):
    async def nothing(_):
        return Fee()

    monkeypatch.setattr("billing.platform.fees.of", nothing)

    assert not await play(as_platform=True)

    assert "✗ Expected: Of the €40.00 paid to Yuki" in capsys.readouterr().out


def test_a_platform_without_the_tour_is_refused_with_the_command_to_run():
    result = CliRunner().invoke(app, ["demo", "--platform"])

    assert result.exit_code == 2
    assert "doorkeep demo --tour --platform" in result.stderr
