"""docs/guides/own-problem.md, followed as it is written."""

import re
import shlex
import shutil
import subprocess

import laspy
import numpy as np
import pytest

from import_helpers import SHARED
from own_problems import BRIEFLY, GUIDE, write_guide
from wgsl_helpers import needs_chromium, needs_naga

COMMANDS = [
    shlex.split(line) for line in re.findall(r"^    tilesweep (.*?)(?:#|$)", GUIDE, re.MULTILINE)
]
KERNELS = ("--kernels", "kernels")


def write_cloud(path):
    rng = np.random.default_rng(1)
    cloud = laspy.create(point_format=0)
    cloud.x, cloud.y = 6e5 + 900 * rng.random((2, 3001))
    cloud.z = 400 + 90 * rng.random(3001)
    cloud.write(path)


@pytest.fixture
def folder(tmp_path):
    write_guide(tmp_path)
    return tmp_path


@needs_naga
def test_every_command_of_the_guide_works(tilesweep, folder):
    write_cloud(folder / "cloud.laz")
    for command in COMMANDS:
        small = [*BRIEFLY, "-a", "n=3001"] * (command[0] == "run")
        tilesweep(
            *command, *small, cwd=folder, validate=False, simulate=command[0] == "run", code=0
        )
    rows = tilesweep.rows(folder / "out")
    assert {(row["method"], row["sanitized"], row["webgpu"]) for row in rows} == {
        ("engine", "yes", "true"),
        ("fast", "yes", "false"),  # as timed here, with ballots
    }
    assert re.search(
        r"planes: readonly \[(number,? ?){24}\]", (folder / "src/frustum.d.ts").read_text()
    )


@pytest.mark.skipif(not SHARED.is_dir(), reason="the real files are not here")
def test_the_guide_holds_on_a_real_cloud(tilesweep, folder):
    data = ("--data", SHARED / "las" / "autzen_trim.laz", "--dump", "dump")
    tilesweep("run", "frustum", *KERNELS, *data, cwd=folder, code=0)
    (total,) = np.fromfile(folder / "dump" / "total.bin", "u4")
    assert 10_000 < total < 100_000


def test_the_guides_check_sees_the_heights(tilesweep, folder):
    write_cloud(folder / "cloud.laz")
    predicate = folder / "kernels/frustum/fast/predicate.glsl"
    predicate.write_text(predicate.read_text().replace("sphere.xyz,", "sphere.xy, 445.0,"))
    arguments = ("--data", "cloud.laz", "--dump", "dump")
    done = tilesweep("run", "frustum", *KERNELS, *arguments, cwd=folder, code=1)
    assert re.search(r"problem.py:\d+: sphere \d+, at depth", done.stderr + done.stdout)


def test_a_count_that_is_baked_in_is_caught(tilesweep, folder):
    predicate = folder / "kernels/frustum/fast/predicate.glsl"
    predicate.write_text(predicate.read_text().replace("return view.n;", "return 1000u;"))
    done = tilesweep(
        "run", "frustum", *KERNELS, "-a", "n=1000", "--dump", "dump", cwd=folder, code=1
    )
    assert "in an earlier frame of n=625" in done.stderr + done.stdout


def test_the_ordered_selection_takes_the_same_predicate(tilesweep, folder):
    fast = folder / "kernels/frustum/fast"
    shutil.move(fast / "predicate.glsl", fast.parent)
    method = (fast / "method.lua").read_text().replace("dynamic =", "ordered = true, dynamic =")
    (fast.parent / "mask").mkdir()
    (fast.parent / "mask" / "method.lua").write_text(
        method.replace("select/private", "select/mask")
    )
    (fast / "method.lua").write_text(method)
    sizes = ("-a", "n=9000", "-a", "max_n=12000", "-a", "fov=90", *BRIEFLY)
    tilesweep("run", "frustum", *KERNELS, *sizes, "-o", "out", cwd=folder, sanitized=True, code=1)
    rows = {row["method"]: row for row in tilesweep.rows(folder / "out")}
    assert rows["mask"]["status"] in ("ok", "unstable")
    assert "out of order" in rows["fast"]["detail"]


def test_profile_and_tune_take_it(tilesweep, folder):
    job = ("frustum", *KERNELS, "-a", "n=2000")
    assert (
        "select"
        in tilesweep("profile", *job, "-m", "fast", *BRIEFLY, "-o", "p", cwd=folder, code=0).stdout
    )
    pinned = ("-a", "workgroup=64", "-a", "items=1,2", "-a", "ranks=shared", "-a", "cache=hot")
    assert "frustum: fast" in tilesweep("tune", *job, *pinned, "-o", "t", cwd=folder, code=0).stdout


@needs_naga
@needs_chromium
def test_a_browser_runs_it(tilesweep, folder):
    tilesweep("new", "frustum", "engine", "--from", "cull.comp", cwd=folder, code=0)
    (folder / "one.lua").write_text('return { { problem = "frustum", axes = { n = 3001 } } }')
    done = tilesweep(
        "verify", "one.lua", *KERNELS, "--device", "chromium", cwd=folder, validate=False, code=0
    )
    assert "2 cases: 2 ok" in done.stdout


PACKING = """
#define FRUSTUM_IMPLEMENTATION
#include "frustum.h"
_Static_assert(sizeof(((frustum_block *)0)->planes) == 96 && FRUSTUM_BLOCK_BYTES == 112, "");
_Static_assert(_Generic(((frustum_block *)0)->bias, int32_t: 1, default: 0), "");
"""


def test_a_header_has_the_blocks_own_fields(tilesweep, folder):
    problem = folder / "kernels/frustum/problem.py"
    text = problem.read_text().replace('("n", "u4")', '("n", "u4"), ("bias", "i4")')
    problem.write_text(text.replace(", n), VIEW)", ", n, -1), VIEW)"))
    export = ("export", "frustum", "-m", "fast", *KERNELS, "-a", "max_n=999", "--as", "c")
    tilesweep(*export, "-o", ".", cwd=folder, code=0)
    assert "&words[25], &block->bias" in (folder / "frustum.h").read_text()
    (folder / "use.c").write_text(PACKING)
    subprocess.run(["cc", "-Wall", "-Werror", "-fsyntax-only", "use.c"], cwd=folder, check=True)
