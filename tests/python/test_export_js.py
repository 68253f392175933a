"""Exported modules, in Chromium's WebGPU on SwiftShader, in a worker, in Node and under tsc."""

import json
import subprocess

import numpy as np
import pytest

from chromium_page import run_page
from export_frames import PROBLEMS, choice, frames_of
from harness import ROOT
from wgsl_helpers import needs_chromium, needs_naga

pytestmark = [needs_naga, needs_chromium]

FIXED = ("--kernels", ROOT / "tests" / "kernels", "-a", "n=500", "-a", "tiles=3x5")
SUBGROUPS = (
    "filter",
    "-m",
    "subgroup",
    "-a",
    "max_n=6000",
    "--limits",
    "webgpu-subgroups",
    "--device",
)
QUICK = [name for name in PROBLEMS if name != "splat"]  # SwiftShader takes long to compile it
# By name: the arguments of `export`, and the frames to run.
EXPORTS = {
    **{name.replace("-", "_"): (choice(name), frames_of(name)) for name in QUICK},
    "of4": ((*SUBGROUPS, "sim:4"), frames_of("filter")),
    "of32": ((*SUBGROUPS, "typical"), frames_of("filter")),
    "fixed": (("bin", "-m", "example", *FIXED), frames_of("bin", [(500, (3, 5))])),
}


@pytest.fixture(scope="module")
def page(tilesweep, tmp_path_factory):
    """The folder, what tests/export/drive.js found, and the outputs that it posted."""
    folder = tmp_path_factory.mktemp("modules")
    jobs = {}
    for name, (arguments, frames) in EXPORTS.items():
        which = ("--as", "js", "--name", name, "--no-sanitize", "-o", folder)
        tilesweep("export", *arguments, *which, code=0)
        jobs[name] = [{"block": frame.block, "inputs": list(frame.inputs)} for frame in frames]
        for number, frame in enumerate(frames):
            for buffer, array in frame.inputs.items():
                array.tofile(folder / f"{name}-{number}-{buffer}")
    (folder / "drive.js").write_text((ROOT / "tests" / "export" / "drive.js").read_text())
    script = f'return (await import("./drive.js")).driveAll(device, {json.dumps(jobs)});'
    return folder, *run_page(folder, script)


def test_each_problem_is_right_as_its_count_and_grid_change(page):
    _, _, posted = page
    for name, (_, frames) in EXPORTS.items():
        for number, frame in enumerate(frames):
            start = f"/{name}-{number}-"
            frame.check(lambda buffer, start=start: np.frombuffer(posted[start + buffer], "u4"))


def test_a_subgroup_variant_runs_only_at_its_own_size(page):
    configs = page[1]["configs"]
    assert configs["of4"].startswith("filter/subgroup"), "SwiftShader's subgroups are of 4"
    assert not configs["of32"].startswith("filter/subgroup")
    assert configs["fixed"].startswith("bin/example")
    assert not configs["of4, where sizes vary"].startswith("filter/subgroup")
    assert configs["of4, in a worker"].startswith("filter/subgroup")


def test_mistakes_are_named(page):
    causes = {
        "maxN": "exported for at most 6000",
        "n": "n is 6001, and must be at most 6000",
        "fraction": "n is 0.5, which is no u32",
        "field": "origin must hold 2 numbers",
        "dims": "must give 1 to 300 tiles",
        "missing": "no buffer is given for 'points'",
        "small": "'points' needs 48000 bytes, and has 47744",
        "offset": "no multiple of 256",
        "usage": "'grid' needs the usage UNIFORM",
        "overlap": "'points' and 'binned' overlap",
        "shared": "need a GPUBuffer each",
        "fixed": "must be exactly 500",
        "limits": "no variant suits this device; bin/global needs a max",
    }
    for mistake, cause in causes.items():
        assert cause in page[1]["refusals"][mistake]


USER = """
import { create, deviceDescriptor } from "./bin.js";
export async function run(adapter: GPUAdapter, points: GPUBuffer) {
  const device = await adapter.requestDevice(deviceDescriptor(adapter));
  const kernel = await create(device, { maxN: 100 });
  const [grid, starts, counts, binned] = (["grid", "starts", "counts", "binned"] as const).map(
    (name) => kernel.createBuffer(name));
  const frame = kernel.bind({ grid, points: { buffer: points }, starts, counts, binned });
  frame.write({ origin: [0, 0], inv_size: [1, 1], dims: [2, 2], n: kernel.sizes.points / 8 });
  frame.encode(device.createCommandEncoder());
  // @ts-expect-error
  frame.write({ origin: [0, 0], inv_size: [1, 1], dims: 4, n: 1 });
  // @ts-expect-error
  kernel.bind({ grid, points });
}"""


def typescript(folder, *arguments):
    (folder / "package.json").write_text('{"type": "module"}')
    options = ["--strict", "--noEmit", "--module", "nodenext", "--types", "@webgpu/types"]
    subprocess.run(["npx", "--no", "--", "tsc", *options, *arguments], cwd=ROOT, check=True)


def test_a_module_has_strict_types_and_loads_in_node(tilesweep, tmp_path):
    tilesweep("export", *choice("bin"), "--as", "js", "--no-sanitize", "-o", tmp_path, code=0)
    (tmp_path / "user.ts").write_text(USER)
    typescript(tmp_path, tmp_path / "user.ts")
    names = 'console.log(Object.keys(await import("./bin.js")).join())'
    node = ["node", "--input-type=module", "--eval", names]
    assert subprocess.check_output(node, cwd=tmp_path, text=True) == "create,deviceDescriptor\n"
