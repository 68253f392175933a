"""What run and profile print and write."""

import itertools
import json
import os
import pty
import re
import statistics

import numpy as np
import pytest

from harness import ROOT
from sweeps import BRIEF, KERNELS, TIMED, assert_whole, axes, write_method

EXAMPLE = ("bin", "--kernels", KERNELS, "-m", "example")


def test_a_row_agrees_with_its_samples(tilesweep, finished):
    assert_whole(finished.folder, 4)
    samples = tilesweep.rows(finished.folder, "samples")
    for row in tilesweep.rows(finished.folder):
        times = [float(sample["us"]) for sample in samples if sample["row"] == row["row"]]
        median = statistics.median(times)
        wanted = {
            "median_us": median,
            "ci_low_us": min(times),
            "ci_high_us": max(times),
            "features_per_s": 1000 / median * 1e6,
            "gb_per_s": (8 * 1000 + 4 * 500 + 4) / median / 1e3,
            "x_stream": median / float(row["stream_us"]),
            "survival_actual": 0.5,
        }
        assert {name: float(row[name]) for name in wanted} == pytest.approx(wanted, rel=1e-5)
        assert (row["clock"], row["device_type"], row["ordered"]) == ("device", "cpu", "false")


def test_the_manual_describes_every_column_and_field(tilesweep, finished):
    manual = (ROOT / "docs/reference/formats.md").read_text()
    run = json.loads((finished.folder / "run.json").read_text())
    assert (run["format"], run["seed"], run["command"][1]) == (1, 1, "run")
    names = [*run, *run["calibration"], *run["canary"]]
    for table in ("results", "passes", "samples"):
        names += tilesweep.rows(finished.folder, table)[0]
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_a_log_gets_plain_lines_and_a_ranking(finished):
    assert re.findall(r"^\[(\d)/4\] compact/parts .* us$", finished.stderr, re.MULTILINE) == list(
        "1234"
    )
    assert "\033" not in finished.stderr + finished.stdout
    assert "this is a CPU driver (lavapipe)" in finished.stderr
    assert re.search(r"\(CPU driver\)\n +1\. parts +[\d.]+ us +[\d.]+ x stream", finished.stdout)


@pytest.mark.parametrize("no_color", [None, "1"])
def test_a_terminal_gets_one_line_that_redraws(tilesweep, tmp_path, no_color):
    screen, terminal = pty.openpty()
    which = ("filter", "--kernels", KERNELS, "-m", "broken", "-a", "fault=none,writes-nothing")
    variables = {"TERM": "xterm", "NO_COLOR": no_color}
    arguments = ("run", *which, *axes(n=10, cache="cold"), *BRIEF, "-o", tmp_path)
    tilesweep(*arguments, stderr=terminal, env=variables, code=1)
    os.write(terminal, b"END")
    text = ""
    while not text.endswith("END"):
        text += os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    redrawn = re.findall(r"(\[\d/4\] \S+ left [^\r]*)\r\033\[K", text)
    assert len(redrawn) == 4
    assert re.match(r"\[3/4\] \d+:\d\d left", redrawn[2])
    assert all(len(line) < 80 and "\n" not in line for line in redrawn)
    assert [row["status"] for row in tilesweep.rows(tmp_path)].count("wrong") == 2
    assert text.count("wrong: total is") == 1, "a method's fault is printed once"
    assert ("\033[31m" in text) == (no_color is None)


def test_users_text_stays_text(tilesweep, tmp_path):
    name, reason = '=cmd|"x",y;\n\033[2Jz', "@SUM(1,2)\nsecond line"
    (tmp_path / "dataset.json").write_text(json.dumps({"format": 1, "count": 1, "name": name}))
    (tmp_path / "points.f32").write_bytes(bytes(8))
    write_method(tmp_path, "bin/-odd", f"return {{ plan = function() return nil, {reason!r} end }}")
    folder = tmp_path / "my $results"
    arguments = (
        "run",
        "bin",
        "--kernels",
        tmp_path,
        "-m",
        "-odd",
        "--data",
        tmp_path,
        "-o",
        folder,
    )
    done = tilesweep(*arguments, *BRIEF, code=0)
    assert "\033" not in done.stdout + done.stderr
    assert f"tilesweep report '{folder}' -o '{folder}'/report" in done.stdout
    assert "1 kept from before" in tilesweep(*arguments, *BRIEF, "--resume", code=0).stdout
    (row,) = tilesweep.rows(folder)
    assert row["dataset"] == '\'=cmd|"x",y;  [2Jz'
    assert (row["method"], row["detail"]) == ("'-odd", "'@SUM(1,2) | second line")
    assert len((folder / "results.csv").read_text().splitlines()) == 2


def test_the_plainest_method_bins_as_numpy_does(tilesweep, tmp_path):
    tilesweep("run", *EXAMPLE, *axes(n=5000, tiles="8x4"), "--dump", tmp_path, code=0)
    grid = np.fromfile(tmp_path / "grid.bin", "<f4")
    assert grid.view("<u4")[4:].tolist() == [8, 4, 5000, 0]
    points = np.fromfile(tmp_path / "points.bin", "<f4").reshape(5000, 2)
    tiles = np.floor((points - grid[:2]) * grid[2:4]).astype(int) @ [1, 8]
    starts, counts, binned = (
        np.fromfile(tmp_path / f"{name}.bin", "<u4") for name in ("starts", "counts", "binned")
    )
    assert counts.tolist() == np.bincount(tiles).tolist()
    assert starts.tolist() == (np.cumsum(counts) - counts).tolist()
    assert sorted(binned) == list(range(5000))
    assert tiles[binned].tolist() == sorted(tiles)


def test_a_file_is_imported_run_and_pictured(tilesweep, tmp_path):
    places = [(500000 + 10 * i, 4000000 + i * i) for i in range(50)]
    file = tmp_path / "my places.csv"
    file.write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in places))
    which = ("run", "bin", "-m", "cpu", *BRIEF, "-o", tmp_path / "out")
    done = tilesweep(*which, "--data", file, *axes(n="10,1M"), code=0)
    assert "has only 50 features" in done.stderr
    results = tilesweep.rows(tmp_path / "out")
    assert {(row["n"], row["clock"]) for row in results} == {("10", "host"), ("50", "host")}
    assert {row["status"] for row in results} <= TIMED

    described = json.loads((tmp_path / "out" / "run.json").read_text())["datasets"]
    assert [dataset["count"] for dataset in described.values()] == [50]
    assert str(tmp_path.parent) not in json.dumps(described)  # results get passed on
    assert str(tilesweep.cache) not in json.dumps(described)

    tilesweep(*which, "--resume", *axes(n=10, dataset="hotspot"), code=0)
    pictures = json.loads((tmp_path / "out" / "density.json").read_text())
    assert set(pictures) == {results[0]["dataset"], "hotspot"}
    picture = pictures[results[0]["dataset"]]
    assert picture["bounds"] == pytest.approx([*places[0], *places[-1]], abs=0.01)
    counts = np.reshape(picture["counts"], (picture["side"], picture["side"]))
    assert (counts.sum(), counts[0].sum(), counts[:, 0].sum()) == (50, 7, 1)


def test_a_file_that_cannot_be_imported_is_bad_input(tilesweep, tmp_path):
    (tmp_path / "empty.csv").write_text("name\nnowhere\n")
    done = tilesweep("run", "bin", "--data", "empty.csv", "-o", "out", cwd=tmp_path, code=2)
    assert "cannot import empty.csv" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_profile_explains_each_pass_and_writes_a_trace(tilesweep, tmp_path):
    which = (*EXAMPLE, *axes(n=2000, tiles=16, dataset="hotspot"), *BRIEF)
    done = tilesweep("profile", *which, "-o", tmp_path, sanitized=True, code=0)
    names = ["reset", "count", "scan", "scatter"]
    assert re.findall(r"^\d\. (\w+): ", done.stdout, re.MULTILINE) == names
    assert "(CPU driver)" in done.stdout
    assert "the fullest tile holds 2000 (100.00% of the features); 93.8% of tiles" in done.stdout
    assert "dispatch  8 groups of 256, 0 bytes shared" in done.stdout

    passes = json.loads((tmp_path / "profile.json").read_text())["passes"]
    times = [float(row["median_us"]) for row in tilesweep.rows(tmp_path, "passes")]
    assert [item["share"] for item in passes] == pytest.approx(
        np.divide(times, sum(times)), rel=1e-5
    )
    assert passes[1]["gb_per_s"] == pytest.approx(
        (32 + 8 * 2000 + 4 * 16) / times[1] / 1e3, rel=1e-5
    )

    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    slices = [event for event in events if event["ph"] == "X" and event["name"] in names]
    assert [event["dur"] for event in slices] == pytest.approx(times, abs=0.002, rel=1e-5)
    assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in itertools.pairwise(slices))
    assert "already holds results" in tilesweep("profile", *which, "-o", tmp_path, code=2).stderr


@pytest.mark.parametrize(
    ("more", "status", "code"),
    [
        (axes(fault="writes-nothing"), "wrong", 1),
        (["--limits", "max_workgroup=8"], "unsupported", 0),
    ],
)
def test_a_row_without_a_time_has_no_profile(tilesweep, tmp_path, more, status, code):
    which = ("filter", "--kernels", KERNELS, "-m", "broken", *axes(n=1), *more)
    done = tilesweep("profile", *which, *BRIEF, "-o", tmp_path, code=code)
    assert f": {status}: " in done.stderr
    assert not (tmp_path / "profile.json").exists()
