"""Every shipped method, on cases that have broken other projects' kernels, and on random ones."""

import functools
import json
import os
import random
import re
import shutil
import subprocess

import numpy as np
import pytest

from harness import BINARY, ROOT
from sweeps import BRIEF, TIMED, axes, with_fault


@functools.cache
def shipped():
    """Problems by name, each with its axes and those of its methods that have shaders."""
    listing = json.loads(subprocess.check_output([BINARY, "list", "--json"]))
    return {
        problem["name"]: {
            "axes": problem["axes"],
            "methods": {
                item["name"]: item for item in problem["methods"] if item["kind"] == "plan"
            },
        }
        for problem in listing["problems"]
    }


def lua(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} = {lua(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ", ".join(map(lua, value)) + "}"
    return json.dumps(value)


def entry(problem, methods, limits="native", **values):
    return {"problem": problem, "methods": list(methods), "limits": limits, "axes": values}


def prove(tilesweep, folder, entries, *more, **settings):
    """Fails on any wrong or failed case. Returns the right ones, and the others with the reason."""
    (folder / "it.lua").write_text(f"return {lua(entries)}")
    done = tilesweep("verify", folder / "it.lua", *more, code=0, **settings)
    lines = re.findall(r"^\[\d+/\d+\] (.*?): (.*)", done.stderr, re.MULTILINE)
    assert f"{len(lines)} cases" in done.stdout
    right = [config for config, outcome in lines if outcome == "ok"]
    return right, {config: why for config, why in lines if why != "ok"}


def assert_all_right(tilesweep, folder, entries, **settings):
    right, declined = prove(tilesweep, folder, entries, **settings)
    assert declined == {}
    assert right


def methods_of(problem, ordered=False):
    methods = shipped()[problem]["methods"]
    return [name for name, method in methods.items() if method["ordered"] or not ordered]


LARGE = ["bin", "sort", "splat"]  # tests of their own, so that pytest's workers share the time


@pytest.mark.long
@pytest.mark.parametrize("part", [*LARGE, "the rest"])
def test_verify_passes(tilesweep, part):
    for problem in [part] if part in LARGE else sorted(shipped().keys() - {*LARGE}):
        # The driver compiles many kernels anew for each tile count, so only `bin` takes them all.
        one_grid = problem != "bin" and "tiles" in shipped()[problem]["axes"]
        which = (problem, "--quick", *(axes(tiles="37x29") if one_grid else ()))
        which += (*axes(scale=0.3),) if problem == "splat" else ()  # fewer entries to sort
        done = tilesweep("verify", *which, code=0)
        for name in methods_of(problem):
            tally = re.search(rf"^{problem}/{name}: (\d+) right.*", done.stdout, re.MULTILINE)
            assert int(tally[1]) > 0, tally[0]


@pytest.mark.long
@pytest.mark.parametrize(
    ("driver", "first", "step"),
    [("swiftshader", 0, 1), ("lavapipe-4", 0, 3), ("lavapipe-16", 1, 3)],
)
def test_methods_are_right_on_other_drivers(tilesweep, tmp_path, driver, first, step):
    """lavapipe compiles slowly, so its other widths take a sample. The simulator takes all."""
    methods = [(problem, name) for problem in shipped() for name in methods_of(problem)]
    entries = [entry(problem, [name], n=5003) for problem, name in methods[first::step]]
    assert_all_right(tilesweep, tmp_path, entries, driver=driver)


@pytest.mark.parametrize("narrow", ["lavapipe-4", "lavapipe-8"])
def test_sorts_hold_with_many_subgroups_and_equal_keys(tilesweep, tmp_path, narrow):
    entries = [
        entry("sort", methods_of("sort"), **tuning, **keys)
        for tuning in ({"workgroup": 256}, {})
        for keys in ({"n": 256, "keys": "reversed"}, {"n": [65, 257], "keys": "equal"})
    ]
    right, declined = prove(tilesweep, tmp_path, entries, driver=narrow)
    assert not declined
    assert {config.split()[0] for config in right if "workgroup=256" in config} == {
        f"sort/{name}" for name in methods_of("sort")
    }


def test_scans_hold_with_one_more_partition_than_invocations(tilesweep, tmp_path):
    entries = [entry("bin", ["global"], n=5000, tiles=[2**bits + 1 for bits in range(8, 17)])]
    for problem in ("filter", "compact", "sort"):
        for name in methods_of(problem, ordered=True):
            items = min(shipped()[problem]["methods"][name]["tunables"].get("items", [0]))
            tuning = {"workgroup": 32, "items": items} if items else {"workgroup": 32}
            sizes = [partitions * 32 * max(items, 1) + 1 for partitions in (32, 256, 1024)]
            sizes = sizes[: {"lists": 1, "buckets": 2}.get(name)]  # which decline more
            entries.append(entry(problem, [name], n=sizes, **tuning))
    assert_all_right(tilesweep, tmp_path, entries)


BACKWARDS = """#version 450
#include "dispatch.glsl"
#define group_index() (gl_NumWorkGroups.x - 1u - gl_WorkGroupID.x)"""


@pytest.mark.parametrize("method", ["filter/lookback", "sort/onesweep"])
def test_a_look_back_ends_where_no_earlier_workgroup_has_started(tilesweep, tmp_path, method):
    """One thread runs the workgroups one at a time, and the copy numbers them backwards."""
    copy = shutil.copytree(ROOT / "kernels" / method, tmp_path / method)
    shutil.copytree(ROOT / "kernels/common/onesweep", copy / "onesweep")
    for shader in copy.rglob("*.comp"):
        shader.write_text(shader.read_text().replace("#version 450", BACKWARDS))
    problem, name = method.split("/")
    sizes = [40009, 40010, "4M"]
    entries = [entry(problem, [name], "max_iterations=65535", n=sizes, workgroup=32, items=4)]
    one_thread = {"LP_NUM_THREADS": 1}
    right, declined = prove(tilesweep, tmp_path, entries, "--kernels", tmp_path, env=one_thread)
    assert len(right) == 2
    assert ["limit on loops" in why for why in declined.values()] == [True]


def test_counts_hold_just_past_a_power_of_two(tilesweep, tmp_path):
    entries = [
        entry("bin", methods_of("bin"), n=10007, tiles=257, workgroup=256),  # no tile is empty
        entry("filter", methods_of("filter"), n=65537, survival=1),
    ]
    right, declined = prove(tilesweep, tmp_path, entries)
    assert all("shared memory" in why for why in declined.values()), declined
    assert len(right) > len(methods_of("filter"))


@pytest.mark.long
def test_the_long_shaders_that_a_gpu_gets_are_right(tilesweep, tmp_path):
    """On a CPU driver the tuned methods default to short ones."""
    workload = {"n": 2**22 - 3, "dataset": "edges"}
    entries = [
        entry("bin", ["staged", "stable", "radix"], **workload),
        entry("bin", ["staged"], n=20011, max_n=workload["n"], order="tiled"),  # in streaks
        entry("bin", ["split"], tiles=65536, **workload),
        entry("sort", ["radix", "onesweep", "buckets"], n=100003),
        entry("cull", ["balanced"], n=100003),
    ]
    right, declined = prove(tilesweep, tmp_path, entries, **with_fault(tmp_path, "gpu"))
    assert not declined
    assert any(re.match(r"bin/staged .* items=32 .* workgroup=1024", config) for config in right)


def test_a_tile_for_each_pixel_holds_past_one_slab(tilesweep, tmp_path):
    """Clusters give crowded buckets beside whole ones, and both have features of two slabs."""
    entries = [entry("bin", ["split"], n=2**21 + 70001, tiles="2560x1440", dataset="clustered")]
    assert_all_right(tilesweep, tmp_path, entries, **with_fault(tmp_path, "gpu"))


def test_paths_that_only_some_plans_take_are_clean_in_the_simulator(tilesweep, tmp_path):
    small = "max_shared_bytes=16K"
    workload = {"n": [0, 5003], "max_n": 9000, "dataset": "clustered"}
    entries = [
        entry(
            "bin", ["stable"], small, **workload, tiles="37x27", workgroup=256, items=16
        ),  # turns
        entry("bin", ["split"], **workload, tiles="300x220", workgroup=64, items=8),  # 17 bits
        entry("bin", ["split"], **workload, tiles="20x13", workgroup=64, items=16, pieces=4),
        entry("frame", ["staged"], small, n=3001, tiles="50x40"),  # global sums, and a scan apart
    ]
    (tmp_path / "it.lua").write_text(f"return {lua(entries)}")
    tilesweep("run", tmp_path / "it.lua", "--device", "sim:32", "-o", tmp_path / "out", code=0)
    assert {row["sanitized"] for row in tilesweep.rows(tmp_path / "out")} == {"yes"}


def test_no_plan_breaks_where_there_is_hardly_any_shared_memory(tilesweep, tmp_path):
    entries = [entry(name, methods_of(name), "max_shared_bytes=4", n=1001) for name in shipped()]
    (tmp_path / "it.lua").write_text(f"return {lua(entries)}")
    planned = json.loads(tilesweep("run", tmp_path / "it.lua", "--dry-run", "--json").stdout)
    assert len(planned) == sum(len(each["methods"]) for each in entries)
    assert {row["config"]: row["detail"] for row in planned if row["status"] == "failed"} == {}


def test_plans_for_many_features_start_only_the_workgroups_needed(tilesweep, tmp_path):
    """The copy takes any plan for a large one."""
    (tmp_path / "common").mkdir()
    source = (ROOT / "kernels/common/launch.lua").read_text()
    (tmp_path / "common/launch.lua").write_text(re.sub(r"(MANY_FEATURES =).*", r"\1 0", source))
    entries = []
    for method in ("bin/split", "sort/onesweep"):
        shutil.copytree(ROOT / "kernels" / method, tmp_path / method)
        problem, name = method.split("/")
        entries.append(entry(problem, [name], "max_groups=4", n=[0, 3001, 30000], max_n=20001))
    right, declined = prove(tilesweep, tmp_path, entries, "--kernels", tmp_path)
    assert (len(right), declined) == (6, {})
    planned = tilesweep("run", tmp_path / "it.lua", "--kernels", tmp_path, "--dry-run", "--json")
    for row in json.loads(planned.stdout):
        assert any("indirect" in step for step in row["plan"]["passes"]), row["config"]


def test_defaults_fit_a_device_with_odd_limits(tilesweep, tmp_path):
    devices = [
        "max_workgroup=200,max_shared_bytes=16388",
        "max_workgroup=384,max_shared_bytes=20000,max_groups=1000",
    ]
    entries = [
        entry(problem, methods_of(problem), limits, n="4M" if problem == "bin" else 9001)
        for problem in shipped()
        for limits in devices
    ]
    (tmp_path / "it.lua").write_text(f"return {lua(entries)}")
    as_gpu = with_fault(tmp_path, "gpu")
    done = tilesweep("run", tmp_path / "it.lua", "--dry-run", "--json", code=0, **as_gpu)
    planned = json.loads(done.stdout)
    assert len(planned) == sum(len(each["methods"]) for each in entries)
    assert {row["config"]: row["detail"] for row in planned if row["status"] != "ok"} == {}


def test_a_browser_gets_a_tuned_method_for_a_1080p_grid(tilesweep, tmp_path):
    entries = [entry("bin", ["split"], "webgpu", n=10007, tiles="120x68")]
    assert_all_right(tilesweep, tmp_path, entries)


def dumped(tilesweep, folder, problem, method, *more, **values):
    """Proves one configuration, and returns a reader of its buffers."""
    done = tilesweep("run", problem, "-m", method, *axes(**values), *more, "--dump", folder, code=0)
    assert "1 ok" in done.stdout
    return lambda name, kind="<u4": np.fromfile(folder / f"{name}.bin", kind)


def test_one_more_group_than_an_axis_holds(tilesweep, tmp_path):
    n = 64 * 65535 + 1
    limits = ("--limits", "max_groups=65535")
    read = dumped(tilesweep, tmp_path, "bin", "global", *limits, n=n, workgroup=64)
    assert read("counts").sum() == n
    assert np.bincount(read("binned"), minlength=n).min() == 1


def test_points_on_and_past_the_edges_are_clamped(tilesweep, tmp_path):
    read = dumped(tilesweep, tmp_path, "bin", "global", n=5000, tiles="8x1", dataset="edges")
    x, y = read("points", "<f4").reshape(-1, 2)[read("binned")].T
    columns = np.repeat(np.arange(8), read("counts"))
    left = read("grid", "<f4")[0]
    right = left + 8 / read("grid", "<f4")[2]
    for column, values in {
        0: [left, left - 1, -np.inf],
        7: [right, np.nextafter(right, left), right + 1, np.inf],
    }.items():
        for value in values:
            assert set(columns[(x == value) & ~np.isnan(y)]) == {column}, value


def test_four_million_points_in_one_tile_are_exact_or_declined(tilesweep, tmp_path):
    values = axes(n="4M", dataset="hotspot", survival=1, workgroup=64)
    done = tilesweep("run", "cull", "-m", "global", *values, "--dump", tmp_path, code=0)
    assert "1 ok" in done.stdout or re.search(r"unsupported: .*(loop|iteration)", done.stderr)


def test_boxes_that_would_overflow_the_output_are_refused(tilesweep, tmp_path):
    entries = [entry("bin-boxes", methods_of("bin-boxes"), n="1M", tiles=4096, box=200)]
    right, declined = prove(tilesweep, tmp_path, entries)
    assert not right
    assert all("more tiles than the limit" in why for why in declined.values())


def test_repetitions_do_not_add_up(tilesweep, tmp_path):
    read = dumped(tilesweep, tmp_path, "bin", "global", n=1, repeats=100)
    assert read("counts").sum() == 1


def test_private_counters_fill_webgpus_shared_memory_exactly(tilesweep, tmp_path):
    which = ("bin", "-m", "private", "--limits", "webgpu", *axes(n=10007, tiles=4096))
    tilesweep("run", *which, *BRIEF, "-o", tmp_path, code=0)
    (row,) = tilesweep.rows(tmp_path)
    assert row["status"] in TIMED
    assert (row["shared_bytes"], row["webgpu"]) == ("16384", "true")


def test_degenerate_and_coarse_coordinates(tilesweep, tmp_path):
    edge_of_mercator = 20037508.34
    shapes = {
        "nothing": np.empty((0, 2)),
        "one-point": [[3, 4]],
        "vertical-line": [[7, y] for y in range(300)],
        "coarse": edge_of_mercator - np.random.default_rng(1).uniform(0, 100, (3000, 2)),
    }
    for name, points in shapes.items():
        (tmp_path / name).mkdir()
        np.asarray(points, "<f4").tofile(tmp_path / name / "points.f32")
        (tmp_path / name / "dataset.json").write_text(
            json.dumps({"format": 1, "count": len(points)})
        )
    sets = [str(tmp_path / name) for name in shapes]
    problems = [name for name, problem in shipped().items() if "dataset" in problem["axes"]]
    plain = {"global", "exact", "plain", "copy", "entries"}
    entries = [
        entry(name, plain & {*methods_of(name)} or ["private"], dataset=sets) for name in problems
    ]
    _, declined = prove(tilesweep, tmp_path, entries)
    assert list(declined.values()) == ["unsupported: 'nothing' has no features to take"]  # append


def random_entry(rng, problem, method):
    """Any listed tunables that the CPU drivers can run, on three sizes of any input."""
    choices = {
        "n": [[round(2 ** rng.uniform(0, 15)) for _ in range(3)]],
        "tiles": [f"{rng.randint(1, 70)}x{rng.randint(1, 40)}"],
        "survival": [0, 1, round(rng.random(), 3), round(rng.random() ** 4, 5)],
        "dataset": ["uniform", "clustered", "hotspot", "edges"],
        "order": ["given", "shuffled", "tiled"],
        "keys": ["data", "data", "equal", "reversed"],
        "box": [round(rng.uniform(0, 4), 2)],
        "vertices": [rng.randint(3, 100)],
        "layers": [1, 2, 3],
        "capacity": [round(rng.random(), 2)],
        "chunk": [rng.randint(0, 5000)],
    }
    choices = {
        name: values for name, values in choices.items() if name in shipped()[problem]["axes"]
    }
    for name, values in shipped()[problem]["methods"][method]["tunables"].items():
        if name != "subgroup":
            choices[name] = [each for each in values if "workgroup" not in name or each <= 256]
    return entry(
        problem, [method], **{name: rng.choice(values) for name, values in choices.items()}
    )


def test_random_configurations_are_right(tilesweep, tmp_path):
    """One method of each problem. Set TILESWEEP_TEST_SEED to draw others."""
    seed = int(os.environ.get("TILESWEEP_TEST_SEED", "1"))
    draws = {problem: random.Random(f"{seed} {problem}") for problem in shipped()}
    entries = [
        random_entry(rng, problem, rng.choice(methods_of(problem)))
        for problem, rng in draws.items()
    ]
    right, declined = prove(tilesweep, tmp_path, entries, "--seed", seed)
    assert len(right) > len(declined)
