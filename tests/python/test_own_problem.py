"""A user's problem.py: its proof, its faults, its key and its axes."""

import os
import re
import select
from ast import literal_eval

import numpy as np
import pytest

from own_problems import BRIEFLY, write, write_problem

AXES = 'axes = {"n": 1000, "mode": 0}'


def run(tilesweep, folder, *arguments, **settings):
    options = ("--kernels", ".", "-o", "out", *BRIEFLY, *arguments)
    tilesweep("run", "add", *options, cwd=folder, **{"validate": False, **settings})
    return tilesweep.rows(folder / "out")


def is_timed(row):
    return row["status"] in ("ok", "unstable") and float(row["median_us"]) > 0


# (where, statement, status, whether its own line is at fault and not its function's, cause)
FAULTS = [
    ("inputs", "1 / 0", "failed", True, "ZeroDivisionError: division by zero"),
    ("inputs", "assert False, 'no'", "failed", True, "AssertionError: no"),
    ("inputs", "raise NotImplementedError('too odd')", "unsupported", True, "too odd"),
    ("inputs", "raise SystemExit(3)", "failed", True, "SystemExit: 3"),
    ("inputs", "return None", "failed", False, "inputs() must return a dict"),
    ("inputs", "made['cells'] = np.zeros(9)", "failed", False, "'cells' has the dtype float64"),
    ("inputs", "made['cells'] = np.arange(9)", "failed", False, "'cells' has the dtype int64"),
    ("inputs", "made['cells'] = np.zeros(9, '>u4')", "failed", False, "has the dtype >u4"),
    ("inputs", "made['r'] = np.zeros(1, [('x', 'f8')])", "failed", False, "'r.x' has the dtype"),
    ("inputs", "made['cells'] = [1]", "failed", False, "must be a NumPy array, not list"),
    ("inputs", "made['../x'] = made['cells']", "failed", False, "cannot be called '../x'"),
    ("inputs", "made['r'] = np.zeros(rng.integers(1e4), 'u4')", "failed", False, "the axes alone"),
    ("outputs", "made['next'] = ('u4', -1)", "failed", False, "must be (dtype, count)"),
    ("outputs", "made['next'] = ('u4', 9 / 2)", "failed", False, "must be (dtype, count)"),
    ("outputs", "made['next'] = (float, 9)", "failed", False, "'next' has the dtype float64"),
    ("outputs", "made['cells'] = ('u4', 9)", "failed", False, "'cells' is an input too"),
    ("outputs", "return {}", "failed", False, "names no buffer"),
    ("check", "outputs['nxt']", "failed", True, "KeyError: 'nxt'"),
    ("check", "inputs['cells'][0] = 1", "failed", True, "read-only"),
    ("check", "assert 1 > 2", "wrong", True, "assert 1 > 2"),
    ("check", "return False", "wrong", False, "check() returned False"),
    ("check", "return outputs['next'] > 0", "failed", False, "check() must assert"),
    ("check", "os.abort()", "failed", True, "Python crashed (Aborted)"),
    ("check", "ctypes.PyDLL(None).sleep(900)", "failed", True, "still running after 5 s"),
]


def test_a_fault_has_its_file_line_and_cause_and_costs_one_row(tilesweep, tmp_path):
    branches = {f"pass  # {where}": "pass" for where, *_ in FAULTS}
    for mode, (where, statement, *_) in enumerate(FAULTS, 1):
        branches[f"pass  # {where}"] += f"\n    if job['mode'] == {mode}: {statement}"
    write_problem(tmp_path, branches)
    lines = (tmp_path / "add" / "problem.py").read_text().splitlines()
    modes = ",".join(map(str, range(len(FAULTS) + 1)))
    arguments = ("-a", f"mode={modes}", "-a", "n=1000", "--timeout", "5", "--order-seed", "1")
    # Unless the harness clears the variable, no assertion runs.
    found = run(tilesweep, tmp_path, *arguments, code=1, env={"PYTHONOPTIMIZE": 1}, sanitized=True)
    rows = {row["workload"]: row for row in found}
    assert is_timed(rows["mode=0"])
    for mode, (where, _, status, own, cause) in enumerate(FAULTS, 1):
        start = f"    if job['mode'] == {mode}:" if own else f"def {where}("
        line = next(number for number, text in enumerate(lines, 1) if text.startswith(start))
        row = rows[f"mode={mode}"]
        assert (row["status"], row["median_us"]) == (status, ""), row["detail"]
        assert row["detail"].removeprefix("./").startswith(f"add/problem.py:{line}: "), row[
            "detail"
        ]
        assert cause in row["detail"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"def outputs(job):": "def outputs(job)"}, "problem.py:8: SyntaxError"),
        ({"import numpy as np": "import nump"}, "problem.py:2: ModuleNotFoundError"),
        ({"def check(job, ": "def check("}, "problem.py:12: it needs a function check(job, inputs"),
        ({'"mode": 0': '"cache": 0'}, "problem.py:3: an axis cannot be called 'cache'"),
        ({'"mode": 0': '"mode": True'}, "problem.py:3: axis 'mode' must be an integer"),
        ({AXES: f"{AXES}\nblock = ('b', np.dtype('u4'))"}, "problem.py:4: block must be"),
    ],
)
def test_a_file_that_cannot_load_is_refused(tilesweep, tmp_path, changes, cause):
    write_problem(tmp_path, changes)
    assert cause in tilesweep("list", "--kernels", tmp_path, code=2).stderr


def test_a_problem_cannot_take_a_shipped_name(tilesweep, tmp_path):
    write(tmp_path, {"bin/problem.py": ""})
    assert "rename the folder" in tilesweep("list", "--kernels", tmp_path, code=2).stderr


def test_the_proof_is_that_of_the_shipped_problems(tilesweep, tmp_path):
    bodies = {
        "skips": ("if (i > 0) next[i] = cells[i] + 1;", "problem.py:14: cells differ"),
        "caches": ("if (next[i] == 0xdeadbeef) next[i] = cells[i] + 1;", "cells differ"),
        "writes": ("next[i] = cells[i] + 1; if (i == 0) cells[i] = 99;", "'cells' changed"),
        "strays": ("next[i] = cells[i] + 1 + 0 * cells[i + 1];", "in the simulator"),
    }
    for name, (body, _) in bodies.items():
        write_problem(tmp_path, body=body)
        (tmp_path / "add" / "plain").rename(tmp_path / "add" / name)
    rows = run(tilesweep, tmp_path, code=1, simulate=True)
    assert len(rows) == len(bodies)
    for row in rows:
        assert row["status"] == "wrong"
        assert bodies[row["method"]][1] in row["detail"]


def test_the_key_follows_the_code_and_one_process_serves_a_run(tilesweep, tmp_path):
    counting = "import sys; sys.path.append('lib'); import far; open('starts', 'a').write('x')"
    write_problem(tmp_path, {"import ctypes, os, time": counting, "pass  # check": "import near"})
    write(tmp_path, {"add/near.py": "", "lib/far.py": ""})
    resume = ("--resume", "-a", "mode=1,2,3")
    first = run(tilesweep, tmp_path, *resume, code=0)
    assert (tmp_path / "starts").read_text() == "xx"  # to read its axes, and to run
    assert run(tilesweep, tmp_path, *resume, code=0) == first
    for edits, file in enumerate(("add/problem.py", "add/near.py", "lib/far.py"), 2):
        with (tmp_path / file).open("a") as edited:
            edited.write("# edited\n")
        rows = run(tilesweep, tmp_path, *resume, code=0)
        assert len({row["key"] for row in rows}) == 3 * edits
    assert len({row["data_hash"] for row in rows}) == 1
    assert not list(tmp_path.rglob("__pycache__"))


def test_a_cached_verdict_lapses_with_the_check(tilesweep, tmp_path):
    large = ("verify", tmp_path / "sweep.lua", "--kernels", tmp_path)
    write(tmp_path, {"sweep.lua": 'return { { problem = "add", axes = { n = 30000 } } }'})
    write_problem(tmp_path)
    tilesweep(*large, simulate=True, code=0)
    write_problem(tmp_path, {"pass  # check": "assert job['n'] == 30000"})
    assert "in the simulator" in tilesweep(*large, simulate=True, code=1).stderr


def test_code_that_hangs_ends_with_the_harness(tilesweep, tmp_path):
    os.mkfifo(tmp_path / "alive")
    write_problem(tmp_path, {"pass  # check": "held = open('alive', 'w'); time.sleep(900)"})
    process = tilesweep.start("run", "add", "--kernels", ".", "-o", "out", cwd=tmp_path)
    with (tmp_path / "alive").open() as alive:
        process.terminate()
        assert select.select([alive], [], [], 120)[0]  # its writer has gone
    tilesweep.finish(process)


def test_the_streaming_pass_reads_every_input_whatever_its_size(tilesweep, tmp_path):
    more = "made |= {f'b{i}': rng.integers(0, 99, 1001 + i, dtype='u1') for i in range(9)}"
    changes = {"pass  # inputs": more, "pass  # outputs": "made['written'] = ('u2', 3)"}
    write_problem(tmp_path, changes)
    (row,) = run(tilesweep, tmp_path, "--dump", "dump", code=0, validate=True)
    sizes = [file.stat().st_size for file in (tmp_path / "dump").iterdir()]
    assert int(row["stream_bytes"]) == sum(sizes) == 8000 + 4 * 1004 + 4 * 1008 + 1012 + 8
    assert float(row["stream_us"]) > 0


def test_axes_with_shipped_names_are_the_users_own(tilesweep, tmp_path):
    own = {"tiles": 3, "survival": 7.5, "box": "wide", "keys": [2, 9], "layers": 0, "cols": 0.5}
    log = "print(sorted(job.items()), file=open('jobs', 'a'))"
    changes = {AXES: f"axes = {{'n': 1000, **{own!r}}}", "pass  # inputs": log}
    write_problem(tmp_path, changes)
    tilesweep("verify", "add", "--kernels", ".", "--quick", cwd=tmp_path, validate=False, code=0)
    jobs = [dict(literal_eval(line)) for line in (tmp_path / "jobs").read_text().splitlines()]
    counts = {job.pop("n") for job in jobs}
    assert (min(counts), max(counts)) == (0, 1000)
    assert {job.pop("keys") for job in jobs} == {2, 9}
    assert all(job | {"keys": [2, 9]} == own for job in jobs)

    rows = run(tilesweep, tmp_path, "-a", "tiles=0,5", "-a", "survival=-1.5", code=0)
    assert [(row["tiles"], row["survival"], is_timed(row)) for row in rows] == [("", "", True)] * 2
    advice = tilesweep("recommend", "out", cwd=tmp_path, code=0).stdout
    assert "tiles=5 survival=-1.5" in advice
    export = ("export", "add", "--from", "out", "--kernels", ".", "--as", "js", "-o", "src")
    assert "survival=-1.5" in tilesweep(*export, cwd=tmp_path, code=0).stdout
    assert re.search(r'maxTiles"?: ?0', (tmp_path / "src" / "add.js").read_text())


def test_a_problem_needs_no_count(tilesweep, tmp_path):
    write_problem(tmp_path, {AXES: "axes = {}", 'job["n"]': "1000"})
    (row,) = run(tilesweep, tmp_path, code=0, simulate=True)
    assert (row["sanitized"], row["dataset"]) == ("yes", "own")
    assert float(row["features_per_s"]) * float(row["median_us"]) == pytest.approx(1e9, rel=0.01)
    assert "add: plain" in tilesweep("recommend", "out", cwd=tmp_path, code=0).stdout


def test_a_row_never_names_data_that_played_no_part(tilesweep, tmp_path):
    write_problem(tmp_path)
    rows = run(tilesweep, tmp_path, "-a", "dataset=cities,clustered", "-a", "n=99", code=0)
    assert [row["status"] for row in rows] == ["unsupported"] * 2


def test_data_keeps_its_rows_together_in_any_order(tilesweep, tmp_path):
    x = np.arange(300.0)
    np.save(tmp_path / "cloud.npy", np.column_stack([x, x, 1000 + x]))
    take = """data = job["data"]
    if "heights" in data:
        assert np.ptp(data["heights"] - data["points"][:, 0]) == 0
        made["cells"] = data["heights"].astype("u4")
    else:
        assert data["boxes"].shape == (job["n"], 4)"""
    axes = "axes = {'n': 200, 'dataset': 'uniform', 'order': 'given'}"
    write_problem(tmp_path, {AXES: axes, "pass  # inputs": take})
    data = ("--data", "cloud.npy", "-a", "dataset=clustered", "-a", "order=all")
    rows = run(tilesweep, tmp_path, *data, code=0)
    assert all(map(is_timed, rows))
    assert len({row["data_hash"] for row in rows if row["dataset"] == "cloud"}) == 2


def test_results_and_other_problems_run_none_of_its_code(tilesweep, tmp_path):
    write_problem(tmp_path)
    run(tilesweep, tmp_path, code=0)
    write(tmp_path, {"add/problem.py": "open('ran', 'w')", "out/problem.py": "open('ran', 'w')"})
    tilesweep("report", "out", "-o", "report", cwd=tmp_path, code=0)
    tilesweep("recommend", "out", cwd=tmp_path, code=0)
    assert tilesweep("compare", "out", "out", cwd=tmp_path).returncode in (0, 4)
    refused = tilesweep("export", "add", "--from", "out", "-o", "plan", cwd=tmp_path, code=2)
    assert "--kernels" in refused.stderr
    tilesweep("run", "compact", "-m", "global", "--kernels", ".", "--dry-run", cwd=tmp_path, code=0)
    for command in (("list", "compact"), ("export", "compact", "-m", "global", "-o", "plan")):
        tilesweep(*command, "--kernels", ".", cwd=tmp_path, code=0)
    assert not (tmp_path / "ran").exists()
