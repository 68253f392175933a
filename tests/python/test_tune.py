"""The tuner against a made-up GPU, then tune, recommend and compare on a real driver."""

import json
import shutil
import signal
import subprocess
from functools import partial

import pytest

from harness import ROOT
from tilesweep.tune import schedule
from tilesweep.tune.harness import watch
from tilesweep.tune.search import Outcome, Search
from tilesweep.tune.space import Point, Space
from tune_simulation import MadeUpRounds

FEW_METHODS = [(1, 2), (1.1, 2), (9, 1)]


@pytest.mark.parametrize("seed", range(100, 106))
def test_the_choice_is_within_3_percent_of_the_best(seed):
    rounds = MadeUpRounds(seed)
    tuned = schedule.tune(rounds, rounds.spaces, ordered=False)
    assert rounds.regret(tuned) <= 0.03
    assert (rounds.stages[-1], tuned.shortfalls) == ("final", [])
    assert sum(point.method in ("m8", "m9") for point in rounds.seen) == 2


@pytest.mark.parametrize(
    ("budget_s", "shortfall"),
    [(1, "not every method"), (4, "not measured again"), (8, "few tunables")],
)
def test_a_short_budget_is_kept_and_reported(budget_s, shortfall):
    rounds = MadeUpRounds(0, budget_s, methods=FEW_METHODS)
    assert shortfall in schedule.tune(rounds, rounds.spaces, ordered=False).shortfalls[-1]
    assert rounds.left_s >= 0


def test_a_long_budget_ends_when_nothing_is_left_to_try():
    rounds = MadeUpRounds(0, 1000, methods=FEW_METHODS)
    assert not schedule.tune(rounds, rounds.spaces, ordered=False).shortfalls
    assert rounds.left_s > 950


def test_only_ordered_methods_are_searched_for_ordered_output():
    rounds = MadeUpRounds(0, methods=FEW_METHODS)
    schedule.tune(rounds, rounds.spaces, ordered=True)
    assert sum(point.method != "m1" for point in rounds.seen) == 2 < len(rounds.seen)


def test_a_declined_default_and_a_default_of_one_workload_are_followed_up():
    sizes = {"workgroup": ["64", "256"]}
    small, large = ((("workgroup", size),) for size in sizes["workgroup"])
    search = Search([Space("declined", False, sizes), Space("adaptive", False, sizes)])
    search.record(Outcome(Point("declined", large), job, None, False) for job in "ab")
    search.record([Outcome(Point("adaptive", small), "a", 5, True)])
    search.record([Outcome(Point("adaptive", large), "b", 7, True)])
    expected = [Point("adaptive", large), Point("adaptive", small), Point("declined", small)]
    assert sorted(search.propose(10)) == expected


def test_tune_recommend_and_compare_on_a_real_driver(tilesweep, tmp_path):
    data, out = tmp_path / "points.csv", tmp_path / "tuned"
    data.write_text("x,y\n" + "".join(f"{k * 37 % 101},{k * 11 % 53}\n" for k in range(500)))
    job = ["tune", "bin", "--data", data, "-a", "tiles=16", "-a", "cache=hot", "-o", out]
    options = ["-m", "global", "-a", "workgroup=64,256", "--budget", "600", "--format", "json"]
    tuned = json.loads(tilesweep(*job, *options, code=0).stdout)
    assert tuned == json.loads((out / "recommendation.json").read_text())
    assert sorted(path.name for path in out.glob("*-*")) == ["1-defaults", "2-search", "3-final"]
    (advice,) = tuned["problems"]
    assert advice["cpu_driver"]
    assert advice["choices"][0]["workload"]["n"] == 500

    again = tilesweep("recommend", out, "--format", "json", code=0)
    assert json.loads(again.stdout)["problems"][0]["default"] == advice["default"]
    compared = tilesweep("compare", out, out, "--format", "json", code=4)
    assert [row["ratio"] for row in json.loads(compared.stdout)["rows"]] == [1, 1]
    assert "already holds results" in tilesweep(*job, code=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-a", "tile=4"], "'tile'"),
        (["-m", "cpu"], "no method"),
        (["--budget", "0.1"], "too short"),
    ],
)
def test_a_refusal_leaves_no_results(tilesweep, tmp_path, arguments, message):
    assert message in tilesweep("tune", "bin", "-o", tmp_path, *arguments, code=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_background_job_stops_its_round_without_killing_it(tmp_path):
    ignore = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    process = subprocess.Popen(["sleep", "600"], preexec_fn=ignore)  # noqa: PLW1509 - takes no lock
    _, cut = watch(process, tmp_path, limit_s=0)
    assert (cut, process.returncode) == (True, -signal.SIGTERM)


def test_the_planted_slowdown_adds_work_and_stays_right(tilesweep, tmp_path):
    kernels = shutil.copytree(ROOT / "scripts/decisions/kernels", tmp_path / "kernels")
    (kernels / "filter/private/rounds.lua").write_text("return 250")
    which = ("run", "filter", "-m", "private", "--kernels", kernels, "-a", "n=16K")
    (entry,) = json.loads(tilesweep(*which, "--dry-run", "--json", code=0).stdout)
    reset, _ = entry["plan"]["passes"]
    assert reset["shader"].endswith("slow_reset.comp")
    assert reset["push"] == [250, 0]
    assert "1 ok" in tilesweep(*which, "--dump", tmp_path / "dump", code=0).stdout
