"""Deliberately broken methods come out wrong, with a detail that points at the cause."""

import re
import shlex

import numpy as np
import pytest

from sweeps import BRIEF, KERNELS, TIMED, axes, copy_kernels, setting, write_method

CAUSES = {
    "bin": {
        "counts-not-reset": "counts is not reset",
        "cursor-not-reset": "cursor .*is not reset",
        "cursor-reset-late": "previous frame",
        "previous-table": "previous frame",
        "passes-disagree": "count and scatter disagree",
        "no-clamp": "missing clamp",
        "no-tail-guard": "missing tail guard",
        "groups-rounded-down": "group count rounded down",
        "last-row-lost": r"starts\[108\].*never written",
        "column-major": "column-major",
        "column-major-scatter": "column-major",
        "ranges-overlap": "ranges overlap",
        "writes-nothing": "nothing was written",
        "changes-input": "the input 'points' changed",
        "tires": "not in the last timed run",
    },
    "filter": {
        "counter-not-reset": "counter is not reset",
        "no-tail-guard": "missing tail guard",
        "groups-rounded-down": "group count rounded down",
        "wrong-stride": "wrong stride",
        "edges-left-out": "edges left out",
        "class-ignored": "predicate left out",
        "output-too-small": "output too small",
        "writes-nothing": "nothing was written",
        "not-ordered": "declares ordered",
        "counter-reset-last": r"^total is \d+, expected 500; likely cause: only the first frame",
    },
    "bin-boxes": {
        "bakes-count": "^in an earlier frame of n=62 tiles=3x3: .*baked in",
        "bakes-grid": "^in an earlier frame .*baked in",
        "count-not-clamped": "not clamped to its maximum",
        "cursor-reset-last": "only the first frame",
        "counts-what-fits": "does not tell the room",
        "miscounts-the-dropped": "does not tell the room",
        "drops-the-first": "lacks box",
    },
    "cull": {
        "flat-guard": "guarded only by its flattened index",
        "last-row-lost": "last row of tiles",
        "ranges-overlap": "overlapping ranges",
        "partial-tiles-skipped": "partly visible tiles skipped",
    },
    "sort": {
        "not-stable": "equal keys did not keep input order",
        "top-digit-missing": "digit pass that is missing",
        "values-left-behind": "keys and values moved apart",
    },
}

# Faults that do no harm on plain data.
NEEDS = {
    "no-clamp": {"dataset": "edges"},
    "not-stable": {"keys": "equal"},
    "count-not-clamped": {"n": 130, "max_n": 100},
    "counts-what-fits": {"max_entries": 110},
    "miscounts-the-dropped": {"max_entries": 110},
    "drops-the-first": {"max_entries": 110},
}
JOBS = {
    "bin": {"tiles": "12x10"},
    "cull": {"tiles": "12x10"},
    "sort": {"n": 300},
    "bin-boxes": {"n": 100, "tiles": "5x4"},
}


def entry(problem, fault, **more):
    values = {"fault": fault, "n": 1000, **JOBS.get(problem, {}), **more}
    fields = ", ".join(f"{name} = {value!r}" for name, value in values.items())
    return f"{{ problem = {problem!r}, methods = {{ 'broken' }}, axes = {{ {fields} }} }}"


@pytest.fixture(scope="module")
def sweep(tilesweep, tmp_path_factory):
    """Every fault, each beside the same method and data without it, under the sanitizers."""
    folder = tmp_path_factory.mktemp("broken")
    entries = [
        entry(problem, each, **NEEDS.get(fault, {}))
        for problem, causes in CAUSES.items()
        for fault in causes
        for each in (fault, "none")
    ]
    (folder / "all.lua").write_text(f"return {{ {', '.join(entries)} }}")
    which = (folder / "all.lua", "--kernels", KERNELS)
    return tilesweep("run", *which, *BRIEF, "-o", folder, sanitized=True), folder


def test_each_fault_is_named(tilesweep, sweep):
    done, folder = sweep
    broken = [row for row in tilesweep.rows(folder) if setting(row, "fault") != "none"]
    assert done.returncode == 1
    assert len(broken) == sum(map(len, CAUSES.values()))
    missed = [
        f"{row['config']}: {row['status']}: {row['detail']}"
        for row in broken
        if row["status"] != "wrong"
        or not re.search(CAUSES[row["problem"]][setting(row, "fault")], row["detail"])
    ]
    assert not missed, "\n".join(missed)
    for row in broken:
        assert f"{row['config']}: wrong: " in done.stderr
        assert row["detail"] in done.stderr


def test_the_same_methods_are_right_without_their_faults(tilesweep, sweep):
    sound = [row for row in tilesweep.rows(sweep[1]) if setting(row, "fault") == "none"]
    assert {row["problem"] for row in sound} == set(CAUSES)
    assert {row["status"] for row in sound} <= TIMED


TRUSTING = """local select = use("select/plain").global(use("select/features").points)
return { dynamic = true, plan = function(job, _, device)
  local passes = select(job, { workgroup = 64 }, device).passes
  table.insert(passes, { shader = "trust.comp", groups = 1, bind = { "query", "total", "zero" } })
  return { scratch = { zero = 4 }, passes = passes }
end }"""
TRUST = """#version 450
layout(local_size_x = 1) in;
layout(binding = 0) uniform Query { vec4 viewport; uint class_mask, n; };
layout(binding = 1) buffer Total { uint total; };
layout(binding = 2) buffer Zero { uint zero; };
void main() {
    if (n > 0u)
        zero = 0u;
    total += zero;
}"""


def test_an_empty_frame_may_not_rely_on_an_earlier_one(tilesweep, tmp_path):
    write_method(tmp_path, "compact/trusting", TRUSTING, trust=TRUST)
    which = ("compact", "-m", "trusting", "--kernels", tmp_path, "-a", "n=0,5", "-a", "max_n=99")
    done = tilesweep("run", *which, *BRIEF, "-o", tmp_path / "out", code=1)
    wrong = [row for row in tilesweep.rows(tmp_path / "out") if row["status"] == "wrong"]
    assert [row["n"] for row in wrong] == ["0"], done.stderr
    assert "only the first frame" in wrong[0]["detail"]


def test_a_wrong_row_has_no_time_and_no_rank(tilesweep, sweep):
    done, folder = sweep
    wrong = [row for row in tilesweep.rows(folder) if row["status"] == "wrong"]
    times = ("median_us", "ci_low_us", "ci_high_us", "features_per_s", "gb_per_s", "x_stream")
    assert {row[column] for row in wrong for column in times} == {""}
    for table in ("samples", "passes"):
        assert not {row["row"] for row in wrong} & {
            row["row"] for row in tilesweep.rows(folder, table)
        }
    assert set(re.findall(r"fault=(\S+)", done.stdout)) == {"none"}


def test_a_kernel_that_does_nothing_gains_nothing_from_the_one_before(tilesweep, tmp_path):
    for seed in range(5, 30):
        folder = tmp_path / str(seed)
        which = (
            "filter",
            "--kernels",
            KERNELS,
            "-m",
            "broken",
            *axes(n=100, fault="none,writes-nothing"),
        )
        tilesweep("run", *which, *BRIEF, "--order-seed", seed, "-o", folder, code=1)
        statuses = {setting(row, "fault"): row["status"] for row in tilesweep.rows(folder)}
        assert statuses["writes-nothing"] == "wrong"
        assert statuses["none"] in TIMED
        if next(iter(statuses)) == "none":
            return
    pytest.fail("no seed put the good kernel first")


def test_verify_names_the_element_and_a_command_that_reproduces_it(tilesweep, tmp_path):
    kernels = copy_kernels(tmp_path / "it's mine")
    which = ("bin", "--kernels", kernels, "-m", "broken", *axes(fault="no-clamp", tiles="3x50"))
    done = tilesweep("verify", *which, "--quick", "--seed", 7, code=1)
    assert re.search(r"bin/broken: [1-9]\d* right, [1-9]\d* wrong or failed", done.stdout)
    failures = re.findall(r"\] (bin/broken .*)\n  to reproduce: (.*)", done.stderr)
    assert 0 < len(failures) <= int(re.search(r"(\d+) wrong or failed", done.stdout)[1])
    failure, command = next(pair for pair in failures if "counts[" in pair[0])
    tile, count = re.search(
        r"counts\[(\d+)\] is (\d+), expected \d+.*likely cause: ", failure
    ).groups()
    again = tilesweep(*shlex.split(command)[1:], cwd=tmp_path, code=1)
    assert failure in again.stderr
    assert np.fromfile(tmp_path / "buffers" / "counts.bin", "<u4")[int(tile)] == int(count)


def test_verify_ignores_an_axis_for_methods_that_lack_it(tilesweep):
    which = ("--kernels", KERNELS, "-m", "example,parts", "--quick", "--shard", "1/8")
    done = tilesweep("verify", *which, *axes(part=2, n=100, tiles=4), code=0)
    assert re.search(r"bin/example: [1-9].*\ncompact/parts: [1-9]", done.stdout)
    assert "mean 'part'" in tilesweep("verify", *which, *axes(prat=2), code=2).stderr


def test_a_loop_that_the_driver_cuts_short_gets_no_time(tilesweep, tmp_path):
    which = ("compact", "--kernels", KERNELS, "-m", "striding", *axes(n="4100K", survival=1))
    tilesweep("run", *which, "--dump", tmp_path, "-o", tmp_path, *BRIEF)
    (row,) = tilesweep.rows(tmp_path)
    (total,) = np.fromfile(tmp_path / "total.bin", "<u4")
    assert (row["status"] in TIMED) == (total == int(row["n"]))
    assert row["status"] in {*TIMED, "wrong"}
