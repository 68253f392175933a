"""The shipped kernels in the simulator, as they are and with a line taken out."""

import json
import subprocess
import sys

import pytest

from harness import BINARY, ROOT

# Neither fills a workgroup's block.
AXES = {"n": 5003, "tiles": '"7x5"'}


def entries(tilesweep, varied, limits):
    for problem in json.loads(tilesweep("list", "--json", code=0).stdout)["problems"]:
        for method in problem["methods"]:
            known = [*problem["axes"], *method["tunables"]]
            axes = ", ".join(f"{k} = {v}" for k, v in {**AXES, **varied}.items() if k in known)
            if method["kind"] == "plan":
                yield f"""{{ problem = "{problem["name"]}", methods = {{ "{method["name"]}" }},
                    axes = {{ {axes} }}, limits = "{limits}" }}"""


def simulate(tilesweep, folder, size, varied, limits):
    (folder / "all.lua").write_text(f"return {{ {', '.join(entries(tilesweep, varied, limits))} }}")
    tilesweep("run", folder / "all.lua", "--device", f"sim:{size}", "-o", folder / "out", code=0)
    return tilesweep.rows(folder / "out")


@pytest.mark.parametrize("size", [4, 8, 32, 64, 128])
def test_every_method_is_clean(tilesweep, tmp_path, size):
    rows = simulate(tilesweep, tmp_path, size, {}, "native")
    declined = [row for row in rows if row["sanitized"] != "yes"]
    assert len(declined) < len(rows) / 10
    assert [row["detail"] for row in declined if "simulat" in row["detail"]] == []


@pytest.mark.parametrize(
    ("varied", "limits"),
    [
        ({"n": 9001, "dataset": '"edges"'}, "max_shared_bytes=16K,max_groups=4"),
        ({"dataset": '"hotspot"'}, "vulkan-min"),
    ],
)
def test_so_are_the_paths_for_small_devices(tilesweep, tmp_path, varied, limits):
    rows = simulate(tilesweep, tmp_path, 16, varied, limits)
    assert sum(row["sanitized"] == "yes" for row in rows) > 20


def test_so_is_the_path_for_large_boxes(tilesweep, tmp_path):
    job = ("bin-boxes", "-m", "anchored,regions", "-a", "n=701", "-a", "tiles=24x20", "-a", "box=9")
    assert "2 ok" in tilesweep("run", *job, "--device", "sim:32", "-o", tmp_path, code=0).stdout


def test_so_is_an_empty_first_frame(tilesweep, tmp_path):
    rows = simulate(tilesweep, tmp_path, 32, {"n": 0, "max_n": 5003}, "native")
    assert sum(row["sanitized"] == "yes" for row in rows) > 40


def test_most_of_a_sample_of_mutants_is_caught(tilesweep):
    command = [sys.executable, ROOT / "scripts" / "mutants.py", "--sample", "10", "filter/private"]
    variables = tilesweep.environment(env={"TILESWEEP_BINARY": BINARY})
    *lines, _ = subprocess.check_output(command, env=variables, text=True).splitlines()
    fates = [line.split("\t")[0] for line in lines]
    assert set(fates) <= {"caught", "needless", "unreached"}, lines
    assert fates.count("caught") >= max(4, 2 * fates.count("needless")), lines
