"""compare's verdicts on made-up folders, and its error rates on simulated GPU runs."""

import json
import re
from collections import Counter

import numpy as np
import pytest

import compare_simulation as simulation
from made_up_results import row, write
from tilesweep.__main__ import main
from tilesweep.compare.judging import holm, judge
from tilesweep.compare.matching import match
from tilesweep.results import load

SEEDS = range(12)


@pytest.fixture
def compare(tmp_path, capsys):
    def compare(old, new, *arguments, code):
        folders = [str(write(tmp_path / "old", old)), str(write(tmp_path / "new", new))]
        assert main(["compare", *folders, *arguments]) == code
        assert main(["compare", *folders, *arguments, "--format", "json"]) == code
        out, err = capsys.readouterr()
        assert bool(err) == bool(code)
        return err if code == 2 else json.loads(out[out.index("{\n") :])

    return compare


@pytest.fixture(scope="module")
def same_code():
    return [simulation.pairs(seed) for seed in SEEDS]


def verdicts(document):
    return {each["config"].split()[0]: each["verdict"] for each in document["rows"]}


def test_the_simulation_is_as_noisy_as_a_gpu_may_be(same_code):
    moves = np.abs(np.concatenate([pairs["change"] for pairs in same_code]))
    assert (moves > 0.02).mean() > 0.05
    assert (moves > 0.05).mean() > 0.009


def test_the_same_code_raises_no_alarm(same_code):
    judgements = [judge(pairs) for pairs in same_code]
    assert not any(judgement.slower for judgement in judgements)
    assert all((judgement.rows["verdict"] == "same").mean() > 0.7 for judgement in judgements)


def test_a_planted_slowdown_is_found(same_code):
    found = Counter()
    for seed, pairs in zip(SEEDS, same_code, strict=True):
        method = simulation.METHODS[seed % 6][0]
        groups = judge(simulation.slowed(pairs, pairs["method"] == method)).groups
        found["method"] += groups["name"][groups["verdict"] == "slower"].tolist() == [
            f"bin/{method}"
        ]
        one = np.random.default_rng(seed).choice(pairs.index[pairs["method"].str.match("quiet")])
        rows = judge(simulation.slowed(pairs, pairs.index == one)).rows
        found["row"] += rows.index[rows["verdict"] == "slower"].tolist() == [one]
    assert found["method"] == len(SEEDS)
    assert found["row"] >= len(SEEDS) - 1


@pytest.mark.parametrize(
    ("jobs", "ratio", "share"), [(10, 1.05, 0.8), (5, 1.05, 0.1), (5, 2, 0.99), (2, 1.1, 0.7)]
)
def test_a_widespread_slowdown_does_not_pass_for_noise(same_code, jobs, ratio, share):
    hit = same_code[0]["job"] < jobs
    slower = judge(simulation.slowed(same_code[0], hit, ratio)).rows["verdict"] == "slower"
    assert slower[hit].mean() > share
    assert slower[~hit].sum() <= 0.01 * len(hit)


def test_a_gain_elsewhere_hides_no_slowdown(same_code):
    pairs = same_code[0]
    pairs = simulation.slowed(pairs, (pairs["method"] == "quiet0") & (pairs["job"] < 4), 0.7)
    one = pairs.index[pairs["method"] == "quiet0"][-1]
    rows = judge(simulation.slowed(pairs, pairs.index == one, 1.07)).rows
    assert rows["verdict"][one] == "slower"
    assert (rows["verdict"] == "faster").sum() == 4 * simulation.ROWS_PER_WORKLOAD


def test_holm_steps_down():
    assert holm(np.array([0.03, 0.01, 0.04, 0.015]), 0.05).tolist() == [False, True, False, True]


def test_each_verdict(compare):
    steady = [row(f"m{k}") for k in range(8)]
    old = [*steady, row("up"), row("down"), row("wide", spread=0.3), row("shaky")]
    new = [*steady, row("up", 110), row("down", 80), row("wide", 110, spread=0.3)]
    new.append(row("shaky", 130, status="unstable"))
    found = verdicts(compare(old, new, code=1))
    names = ("m0", "up", "down", "wide", "shaky")
    assert [found[f"bin/{n}"] for n in names] == ["same", "slower", "faster", "unclear", "unclear"]
    assert verdicts(compare(old, new, "--min-effect", "15%", code=0))["bin/up"] == "same"


def test_one_row_is_enough(compare):
    compare([row(us=100)], [row(us=101)], code=0)
    compare([row(us=100)], [row(us=105)], code=1)


def test_frames_that_differ_are_not_noise(compare):
    frames = [10, 50, 300] * 10
    slower = [us * 1.1 for us in frames]
    compare([row(raw=frames, frames=3)], [row(raw=slower, frames=3)], code=1)


def test_a_row_that_lost_its_time_is_a_regression(compare):
    declined = row("declined", status="unsupported")
    assert len(compare([row("declined")], [declined], code=1)["lost"]) == 1
    assert compare([row(), row("declined")], [row(), declined], code=1)["regression"]
    compare([row(), declined], [row(), declined], code=0)


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ([row()], [row(us=200, data_hash="d2")], "different data"),
        ([row(seed=1)], [row(seed=2, status="unsupported")], "different data"),
        ([row(dataset_hash="a")], [row(dataset_hash="b")], "different data"),
        ([row(n=5)], [row(n=6)], "lacks 1 timed row"),
        ([row(), row("gone")], [row()], "lacks 1 timed row"),
        ([row(spread=0.3)], [row(us=110, spread=0.3)], "1 of 1 rows are unclear"),
        ([row(status="wrong")], [row(status="wrong")], "no row is timed"),
    ],
)
def test_it_says_when_it_cannot_tell(compare, old, new, why):
    document = compare(old, new, code=4)
    assert why in document["doubts"][0]
    assert not document["regression"]


def test_rows_match_on_their_data(compare):
    both = [row(us=10, dataset_hash="a"), row(us=90, dataset_hash="b")]
    assert compare(both, both[::-1], code=0)["counts"]["same"] == 2
    assert len(compare(both[:1], both, code=0)["added"]) == 1


def test_rows_that_are_missing_or_wrong_are_listed(compare):
    kept = [row("kept"), row("known", status="wrong")]
    document = compare([*kept, row("gone", status="unsupported")], [*kept, row("fresh")], code=0)
    assert [len(document[fate]) for fate in ("missing", "still_wrong", "added")] == [1, 1, 1]
    for status in ("wrong", "failed"):
        (found,) = compare([row()], [row(status=status)], code=1)["newly_wrong"]
        assert (found["old_status"], found["new_status"]) == ("ok", status)


def test_another_card_of_the_same_model_is_noted(tmp_path):
    def on(card):
        return load([write(tmp_path / card, [row()], device={"uuid": card})])

    assert match(on("a"), on("a")).notes == []
    assert "UUIDs differ" in match(on("a"), on("b")).notes[0]


@pytest.mark.parametrize(
    ("api", "step_ns", "clock", "marked", "words"),
    [
        ("webgpu", 1e5, "device", ["short"], "1 row(s) were timed alone and now in batches,"),
        (
            "webgpu",
            1e5,
            "host",
            ["long", "short"],
            "2 row(s) were timed alone and now in batches on",
        ),
        ("webgpu", 64, "device", [], ""),
        ("vulkan", 1e5, "device", [], ""),
    ],
)
def test_rows_timed_alone_and_in_batches(tmp_path, capsys, api, step_ns, clock, marked, words):
    def run(name, step_ns, clock):
        times = {"short": 9_900, "long": 10_100}
        rows = [row(method, us, api=api, clock=clock) for method, us in times.items()]
        return str(write(tmp_path / name, rows, device={"timestamp_period_ns": step_ns}))

    main(["compare", run("old", 32, "device"), run("new", step_ns, clock), "--all"])
    out = capsys.readouterr().out
    assert sorted(re.findall(r"not timed alike\)  bin/(\w+)", out)) == marked
    assert f"Note: {words}" in out if words else "Note" not in out


def test_devices_match_by_name_unless_each_run_has_one(compare):
    assert "device changed" in compare([row()], [row(device="B")], code=0)["notes"][0]
    both = [row(us=10), row(us=90, device="B")]
    assert compare(both, both[::-1], code=0)["counts"]["same"] == 2


def test_runs_that_cannot_be_compared_are_refused(compare, tmp_path, capsys):
    assert "in common" in compare([row()], [row("other")], code=2)
    assert "damaged" in compare([row()], [row(samples=99)], code=2)
    (tmp_path / "old" / "samples.csv").unlink()
    assert main(["compare", str(tmp_path / "old"), str(tmp_path / "old")]) == 2
    assert "no samples.csv" in capsys.readouterr().err
