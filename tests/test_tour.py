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


@pytest.mark.thorough
async def test_the_tour_says_where_it_stopped_when_a_button_is_missing(log, monkeypatch, capsys):
    monkeypatch.setattr("handlers.screens.screen.Voice.page", lambda voice, *_, **__: voice.copy("nothing"))

    assert not await play()

    told = " ".join(capsys.readouterr().out.split())
    assert "Expected to get through “Ben taps her link" in told
    assert "Ben sees no button 'Subscribe'" in told


@pytest.mark.thorough
async def test_the_platforms_tour_shows_each_creators_bot_and_account_and_the_fees(log, capsys):
    passed = await play("platform")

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

    assert not await play("platform")

    assert "✗ Expected: Of the €40.00 paid to Yuki" in capsys.readouterr().out


@pytest.mark.thorough
async def test_the_stars_tour_takes_both_buyers_out_and_back_and_shows_the_emails(log, capsys):
    passed = await play("stars")

    told = " ".join(capsys.readouterr().out.split())
    assert passed, told
    assert told.count("Telegram 500 Stars taken from Ben") == 2
    assert "Email To cleo@example.com: Your way into Chess Lab" in told
    assert "Email To cleo@example.com: Your Chess Lab renewal is unpaid" in told
    assert re.findall(r"✓ (\w+) is (removed|back)", told) == [
        (name, where) for name in ("Ben", "Cleo") for where in ("removed", "back")
    ]


@pytest.mark.thorough
async def test_the_stars_tour_fails_when_no_email_arrives(log, monkeypatch, capsys):
    async def swallow(*_):
        return "250 OK"

    monkeypatch.setattr("sandbox.world.mail.MailServer.handle_DATA", swallow)

    assert not await play("stars")

    assert "✗ Expected: Her way in has come by email." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("--platform", "doorkeep demo --tour --platform"),
        ("--stars", "doorkeep demo --tour --stars"),
        ("--tour --stars --platform", "either --platform or --stars"),
        ("--tour --port 0", "Leave out --port"),
    ],
)
def test_flags_that_make_no_sense_together_are_refused_with_what_to_run(flags, advice):
    result = CliRunner().invoke(app, ["demo", *flags.split()])

    assert result.exit_code == 2
    assert advice in result.stderr
