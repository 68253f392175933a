"""Exported headers, compiled and run under Vulkan's validation, synchronisation included."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from export_frames import MAX_N, PROBLEMS, Frame, choice, frames_of
from harness import BINARY, COMPLAINT, ROOT
from wgsl_helpers import needs_naga, write_method

EXAMPLE = ROOT / "examples" / "vulkan"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
VALIDATION = {
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
    "ASAN_OPTIONS": "detect_leaks=0",  # the drivers leak
}
PARTS = ("--kernels", ROOT / "tests" / "kernels")


def execute(tilesweep, command, folder, driver="lavapipe", code=0, **variables):
    environment = tilesweep.environment(driver, VALIDATION | variables)
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    said = done.stdout + done.stderr
    assert not COMPLAINT.search(said), said
    assert done.returncode == code, said
    return said


class Export:
    """A header named `it`, built into tests/export/drive.c."""

    def __init__(self, tilesweep, folder, *arguments, flags=()):
        self.tilesweep, self.folder = tilesweep, folder
        which = ("--as", "c", "--name", "it", "--no-sanitize", "-o", folder)
        self.done = tilesweep("export", *arguments, *which, code=0)
        self.text = (folder / "it.h").read_text()
        self.buffers = re.findall(r"VkDescriptorBufferInfo (\w+); /\* (?:in|out)put", self.text)
        sources = [ROOT / "tests" / "export" / "drive.c", EXAMPLE / "gpu.c"]
        compiler = ["cc", "-std=c11", *STRICT, *flags, "-I.", f"-I{EXAMPLE}"]
        subprocess.run([*compiler, *sources, "-lvulkan", "-o", "drive"], cwd=folder, check=True)

    def run(self, frames, max_n=0, **settings):
        struct = "".join(re.findall(r"{([^{]*)} it_block;", self.text))
        fields = re.findall(r"^ *(float|u?int32_t) (\w+)", struct, re.MULTILINE)
        for number, frame in enumerate(frames):
            values = (np.array(frame.block[name], f"{kind[0]}4") for kind, name in fields)
            (self.folder / f"{number}.block").write_bytes(b"".join(v.tobytes() for v in values))
            for name, array in frame.inputs.items():
                array.tofile(self.folder / f"{number}-{self.buffers.index(name)}.in")
        command = ["./drive", str(len(frames)), str(max_n)]
        return execute(self.tilesweep, command, self.folder, **settings)

    def check(self, frames, **settings):
        said = self.run(frames, **settings)
        for number, frame in enumerate(frames):
            files = {n: self.folder / f"{number}-{i}.out" for i, n in enumerate(self.buffers)}
            frame.check(lambda name, files=files: np.fromfile(files[name], "u4"))
        return said


@pytest.mark.parametrize("problem", PROBLEMS)
def test_each_problem_is_right_as_its_count_and_grid_change(tilesweep, tmp_path, problem):
    export = Export(tilesweep, tmp_path, *choice(problem))
    for driver in ("lavapipe", "swiftshader"):
        assert "subgroups 0" in export.check(frames_of(problem), driver=driver)


def test_a_subgroup_variant_runs_only_at_its_own_size(tilesweep, tmp_path):
    """bin/subgroup is planned for lavapipe's 8, and cannot do without subgroups."""
    which = ("bin", "-m", "subgroup", "--device", "0", "-a", "max_n=6000", "-a", "max_tiles=300")
    export = Export(tilesweep, tmp_path, *which)
    assert export.check(frames_of("bin"), driver="lavapipe-8").startswith("bin/subgroup")
    assert "subgroups 0" in export.check(frames_of("bin"), driver="lavapipe-4")


@needs_naga
def test_a_method_in_wgsl_gets_its_constants(tilesweep, tmp_path):
    export = Export(tilesweep, tmp_path, *choice("bin"), "--limits", "webgpu")
    assert "it_constant it_data" in export.text
    export.check(frames_of("bin"))


def test_create_takes_the_least_capacity_and_mistakes_are_named(tilesweep, tmp_path):
    which = ("bin", "-m", "global", "-a", "max_n=6000,2000", "-a", "max_tiles=300")
    export = Export(tilesweep, tmp_path, *which, flags=["-fsanitize=address,undefined"])
    small = frames_of("bin", [(2000, (20, 15))] * 2)
    assert " n=2000 " in export.check(small, max_n=1500)
    assert " n=6000 " in export.check(small)
    assert "exported for at most 6000" in export.run([], max_n=MAX_N + 1, code=3)
    assert "n is 6000, and must be at most 2000" in export.run(frames_of("bin"), 2000, code=3)
    assert "1 to 300 tiles" in export.run(frames_of("bin", [(5, (20, 20))] * 2), code=3)
    assert "'grid' needs 32 bytes" in export.run([], code=3, BAD="range")
    assert "'grid' starts at" in export.run([], code=3, BAD="offset")
    assert "'grid' and 'binned' overlap" in export.run([], code=3, BAD="overlap")


def test_a_device_that_no_variant_suits_is_refused_with_the_reason(tilesweep, tmp_path):
    """No method binds 256 MiB of points within Vulkan's least limits."""
    export = Export(tilesweep, tmp_path, "bin", "-m", "subgroup", "-a", "max_n=32M")
    said = export.run([], code=3)
    assert re.search("no variant suits llvmpipe.*needs a maxStorageBufferRange of 268435456", said)


def test_a_method_that_is_not_dynamic_takes_only_its_own_count_and_grid(tilesweep, tmp_path):
    which = ("bin", "-m", "example", *PARTS, "-a", "max_n=500", "-a", "tiles=3x5")
    export = Export(tilesweep, tmp_path, *which, flags=["-DFIXED"])
    assert "not dynamic" in export.done.stdout
    assert "it_record_count" not in export.text
    assert export.check(frames_of("bin", [(500, (3, 5))] * 2)).startswith("bin/example")
    assert "must be exactly 500" in export.run(frames_of("bin", [(499, (3, 5))] * 2), code=3)
    assert "must be exactly 3x5" in export.run(frames_of("bin", [(500, (5, 3))] * 2), code=3)


OWN_PROBLEM = """
import numpy as np
axes = {"n": 64}
STEP = np.dtype([("n", "u4"), ("signed", "i4")])
BLOCK
def inputs(job, rng):
    return {"int": rng.integers(0, 9, job["n"], "i4"), "step": np.array((job["n"], -2), STEP)}
def outputs(job):
    return {"scratch": ("i4", job["n"])}
def check(job, inputs, outputs):
    assert (outputs["scratch"] == inputs["int"] - 2).all()
"""
OWN_SHADER = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Step { uint n; int step; };
layout(binding = 1) readonly buffer In { int numbers[]; };
layout(binding = 2) writeonly buffer Out { int sums[]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    if (i < min(n, sums.length())) sums[i] = numbers[i] + step;
}"""


@pytest.mark.parametrize("has_block", [True, False])
def test_a_users_problem_whose_names_c_has_taken(tilesweep, tmp_path, has_block):
    passes = '{ shader = "a.comp", groups = 1, bind = { "step", "int", "scratch" } }'
    method = write_method(tmp_path / "k", passes, {"a.comp": OWN_SHADER}, "add") / "method.lua"
    method.write_text(method.read_text().replace("{", f"{{ dynamic = {has_block},".lower(), 1))
    problem = OWN_PROBLEM.replace("BLOCK", 'block = ("step", STEP)' * has_block)
    (tmp_path / "k" / "add" / "problem.py").write_text(problem)
    which = ("add", "-m", "mine", "--kernels", tmp_path / "k")
    export = Export(tilesweep, tmp_path, *which, flags=["-DNO_BLOCK"] * (not has_block))
    numbers = np.arange(64, dtype="i4")
    inputs = {"int_": numbers} | ({} if has_block else {"step": np.array([50, -7], "i4")})

    def check(read):
        assert (read("scratch_").view("i4")[:50] == numbers[:50] - 7).all()
        assert read("scratch_")[50] == 0xA5A5A5A5

    export.check([Frame({"n": 50, "signed_": -7}, inputs, check)] * 2)


def test_headers_are_cpp_and_link_with_c(tilesweep, tmp_path):
    """`upload` has no block and no shader. The folder's name stays text in the comment."""
    folder = tmp_path / "*" / "a\nb??" / "\\"
    for name, *which in (("a", *choice("frame")), ("b", "upload", "-m", "copy")):
        which += ["--as", "c", "--name", name, "--no-sanitize", "-o", folder]
        tilesweep("export", *which, code=0)
    both = '#include "a.h"\n#include "b.h"\n#include "a.h"\n'
    (folder / "code.cpp").write_text(f"#define A_IMPLEMENTATION\n#define B_IMPLEMENTATION\n{both}")
    (folder / "main.c").write_text(f"{both}int main(void) {{ a_destroy(0); b_destroy(0); }}\n")
    for command in (
        ["c++", "-std=c++17", *STRICT, "-DVK_NO_PROTOTYPES", "-c", "code.cpp"],
        ["cc", "-std=c11", *STRICT, "main.c", "code.o"],
        ["./a.out"],
    ):
        subprocess.run(command, cwd=folder, check=True)


def test_the_example_chains_two_exports(tilesweep, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "v", ignore=shutil.ignore_patterns("generated"))
    command = ["make", f"TILESWEEP={BINARY}", f"CFLAGS={' '.join(STRICT)}"]
    assert "frame 1: 3721 of 62500 points" in execute(tilesweep, command, folder)
