"""A row never names a value that did not run."""

from sweeps import BRIEF, TIMED, axes, copy_kernels, write_method

# The first pass has 128 invocations whatever the tunables say, and the second 64.
METHOD = """return {
  tunables = {
    workgroup = { 64, 128, 256 }, unread = { 1, 2 }, unused = { 1, 2 }, used = { 1, 2 },
  },
  plan = function(job, tune)
    local defines = { UNUSED = tune.unused, USED = tune.used }
    return { passes = {
      { name = "reset", shader = "reset.comp", groups = 1, bind = { "total" } },
      { name = "select", shader = "select.comp", defines = defines, groups = 512 // tune.workgroup,
        bind = { "query", "points", "survivors", "total" } },
    } }
  end,
}"""
RESET = """#version 450
layout(local_size_x = 128) in;
layout(binding = 0) buffer Total { uint total; };
void main() { atomicExchange(total, 0u); }
"""
SELECT = """#version 450
#include "compact.glsl"
void main() {
    if (gl_GlobalInvocationID.x < min(n, 1000u * USED))
        keep_if_inside(gl_GlobalInvocationID.x);
}
"""


def outcomes(tilesweep, folder, **values):
    kernels = copy_kernels(folder)
    write_method(kernels, "compact/literal", METHOD, reset=RESET, select=SELECT)
    which = ("compact", "--kernels", kernels, "-m", "literal", *axes(n=100, **values))
    tilesweep("run", *which, *BRIEF, "-o", folder / "out", code=0)
    rows = tilesweep.rows(folder / "out")
    return [row for row in rows if row["status"] in TIMED], {
        row["detail"].partition(";")[0] for row in rows if row["status"] == "unsupported"
    }


def test_a_literal_workgroup_size_gets_no_rows_for_other_sizes(tilesweep, tmp_path):
    timed, refusals = outcomes(tilesweep, tmp_path, workgroup="all")
    assert [row["workgroup"] for row in timed] == ["64"]
    cause = "would not run: the shader of pass 'select' has a workgroup of 64"
    assert refusals == {f"workgroup={size} {cause}" for size in (128, 256)}


def test_a_tunable_that_changes_nothing_gets_only_its_default_row(tilesweep, tmp_path):
    timed, refusals = outcomes(tilesweep, tmp_path, unread="all", unused="all", used="all")
    assert {row["tuning"] for row in timed} == {f"unread=1 unused=1 used={k}" for k in (1, 2)}
    assert {refusal.split()[0] for refusal in refusals} == {"unread=2", "unused=2"}
