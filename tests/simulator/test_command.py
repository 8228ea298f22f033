import json
import subprocess
import sys
from dataclasses import replace

import pytest

from sandbox.simulator import arguments, trials
from sandbox.simulator.arguments import BadArgument
from sandbox.simulator.command import simulate
from sandbox.simulator.trials import Bench, Trial
from sandbox.simulator.world.unknowns import RANGES, Unknowns

USUAL = {"failures": 20, "seed": 1, "unreachable": "15%", "as_json": True, "plot": None, "sensitivity": False}


@pytest.fixture
def printed(capsys):
    def run(**options):
        simulate(**USUAL | options)
        return capsys.readouterr().out

    return run


def test_json_is_one_document_with_the_same_figures_for_all_five(printed):
    policies = json.loads(printed())["policies"]

    assert list(policies) == ["weave", "fixed", "stripe", "stripe_alone", "volta_original"]
    for figures in policies.values():
        assert {name: type(value) for name, value in figures.items()} == {
            "recovered": float,
            "attempts_per_failure": float,
            "hard_decline_retries": int,
            "collisions": int,
            "unpaid_access_days": float,
            "removed_unwarned": int,
        }


def test_the_table_says_that_it_is_simulated(printed):
    assert printed(as_json=False, failures=1).startswith("Simulated")


def test_the_seed_alone_decides_the_figures(printed):
    first, again, other = (json.loads(printed(seed=seed))["policies"] for seed in (1, 1, 2))

    assert first == again != other


def test_the_figures_do_not_depend_on_cores_or_batches(monkeypatch):
    trial = [Trial("weave", Unknowns())]
    alone = Bench(failures=30, seed=1, cores=1).run(trial)
    monkeypatch.setattr(trials, "BATCH", 7)

    assert Bench(failures=30, seed=1, cores=2).run(trial) == alone


def test_weave_beats_stripe_alone_and_keeps_its_promises():
    weave, alone = (
        Bench(300, seed=5, cores=1).run(Trial(name, Unknowns()) for name in ("weave", "stripe_alone")).values()
    )

    assert weave.recovered > alone.recovered + 0.08
    assert weave.attempts < alone.attempts + 3 * 300
    assert (weave.collisions, weave.hard_decline_retries, weave.removed_unwarned) == (0, 0, 0)


def test_sensitivity_splits_the_gain_by_running_weave_with_nobody_reachable(printed, monkeypatch):
    for name in set(RANGES) - {"acts_on_first"}:
        monkeypatch.delitem(RANGES, name)
    document = json.loads(printed(failures=40, seed=3, sensitivity=True))
    silent = Trial("weave", replace(Unknowns(), unreachable=1))
    unaided = Bench(40, seed=3).run([silent])[silent].recovered
    weave, alone = (document["policies"][name]["recovered"] for name in ("weave", "stripe_alone"))

    found = document["sensitivity"]
    assert weave > unaided > alone
    assert found["assumed"]["retries"] == pytest.approx(unaided - alone)
    assert found["assumed"]["messages"] == pytest.approx(weave - unaided)
    assert found["range"]["total"] == [found["all_worst"]["total"], found["all_best"]["total"]]
    assert found["all_worst"]["total"] < found["all_best"]["total"]


def test_it_draws_a_plot(printed, tmp_path):
    pytest.importorskip("matplotlib")
    printed(failures=3, plot=tmp_path / "plot.SVG")

    assert "volta_original" in (tmp_path / "plot.SVG").read_text()


@pytest.mark.parametrize("typed", ["0.15", "0,15", "15%", " 15 % ", ".15"])
def test_a_fraction_can_be_typed_in_several_ways(typed):
    assert arguments.read_unreachable(typed) == 0.15


@pytest.mark.parametrize(
    ("option", "value"),
    [("failures", count) for count in (0, -5, 1_000_001)]
    + [("unreachable", typed) for typed in ("nan", "inf", "-0.1", "15", "101%", "", "some")],
)
def test_a_bad_number_is_refused_by_name(printed, option, value):
    with pytest.raises(BadArgument, match=f"--{option} must be"):
        printed(**{option: value})


@pytest.mark.parametrize("name", ["plot.txt", "plot", "missing/plot.png", "folder.png"])
def test_a_bad_plot_file_is_refused_before_the_run(printed, capsys, tmp_path, name):
    (tmp_path / "folder.png").mkdir()

    with pytest.raises(BadArgument, match="--plot"):
        printed(plot=tmp_path / name)
    assert capsys.readouterr() == ("", "")


def test_it_loads_no_client_and_no_database():
    script = "import sys, sandbox.simulator.command; print(*{'aiogram', 'stripe', 'tortoise'} & set(sys.modules))"

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split() == []
