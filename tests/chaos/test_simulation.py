import json
import os
import subprocess
import sys

import pytest

from billing.ports import Reason, Refused
from bot.telegram.door import TelegramDoor
from sandbox.chaos.command import main
from sandbox.chaos.run import DAYS, simulate


def chaos(*arguments, **environment):
    command = [sys.executable, "-m", "sandbox.chaos", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=True).stdout


def test_short_run_keeps_the_promises(capsys):
    status = main(["--runs", "1", "--seed", "1", "--days", "12", "--json"])

    printed = json.loads(capsys.readouterr().out)
    assert (status, printed["runs"], printed["violations"]) == (0, 1, [])
    assert printed["faults"] > 10


@pytest.mark.thorough
def test_violation_is_reported_with_its_seed_and_replays(monkeypatch, capsys):
    async def never(self, chat_id, user_id):
        return Refused(Reason.NO_REQUEST)

    monkeypatch.setattr(TelegramDoor, "approve", never)

    assert main(["--runs", "1", "--seed", "7", "--days", "2"]) == 1
    report = capsys.readouterr().out
    assert "Seed 7 broke whoever_pays_gets_in" in report

    replay = next(line for line in report.splitlines() if "python -m" in line)
    assert main(replay.split()[3:]) == 1
    timeline = capsys.readouterr().out
    assert "asks to join" in timeline
    assert timeline.splitlines()[-3:] == report.splitlines()[-3:]


@pytest.mark.parametrize("arguments", ["--runs 0", "--runs many", "--seed -1", "--jobs 0", "--json --timeline"])
def test_bad_argument_is_refused(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())

    assert capsys.readouterr().out == ""


@pytest.mark.thorough
def test_seed_alone_decides_a_run():
    runs = "--runs", "2", "--seed", "3", "--days", "10", "--timeline"

    assert chaos(*runs, "--jobs", "1", PYTHONHASHSEED="1") == chaos(*runs, "--jobs", "2", PYTHONHASHSEED="2")


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(1, 6))
def test_full_run_keeps_the_promises(template, seed):
    assert simulate(template, DAYS, seed).violations == []
