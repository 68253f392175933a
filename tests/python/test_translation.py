"""GLSL becomes WGSL that Dawn accepts and that computes the same, or the row says why not."""

import json
import re
import subprocess

import pytest

from chromium_page import compile_errors
from harness import BINARY
from sweeps import BRIEF
from wgsl_helpers import dry_run, emitted, needs_chromium, needs_naga, write_method

pytestmark = needs_naga

BOTH_LIMITS = ("webgpu", "webgpu-subgroups")


def shipped():
    listing = json.loads(subprocess.check_output([BINARY, "list", "--json"]))
    return {
        problem["name"]: [item["name"] for item in problem["methods"] if item["kind"] == "plan"]
        for problem in listing["problems"]
    }


def sweep_of(folder, problem, methods, limits):
    names = ", ".join(map(json.dumps, methods))
    (folder / "it.lua").write_text(
        f'return {{ {{ problem = "{problem}", methods = {{ {names} }}, limits = "{limits}",'
        " axes = { n = 5003 } } }"
    )
    return folder / "it.lua"


@pytest.mark.long
@needs_chromium
def test_every_shipped_method_translates_for_dawn_and_stays_right(tilesweep, tmp_path):
    texts = {}
    for problem, waiting in shipped().items():
        for limits in BOTH_LIMITS:
            if not waiting:
                break
            sweep = sweep_of(tmp_path, problem, waiting, limits)
            entries = emitted(tilesweep, sweep, device="0")
            declined = [entry for entry in entries if entry["status"] != "ok"]
            assert all("needs subgroup" in entry["detail"] for entry in declined), declined
            done = tilesweep("verify", sweep, code=0)
            for entry in entries:
                if entry not in declined:
                    assert f"{entry['config']}: ok" in done.stderr
                    texts |= {
                        module["text"]: entry["config"] for module in entry["plan"]["modules"]
                    }
            waiting = [entry["method"] for entry in declined]  # noqa: PLW2901
        assert not waiting
    errors = compile_errors(tmp_path, list(texts))
    assert [pair for pair in zip(texts.values(), errors, strict=True) if pair[1]] == []
    assert any("enable subgroups;" in text for text in texts)
    assert not any(re.search(r"\boverride\b", text) for text in texts)


HEAD = """#version 450
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Counts { uint counts[]; };
#define ME gl_LocalInvocationIndex
"""


def write_shader(root, source, fields='bind = { "counts", "starts" }'):
    write_method(root, f'{{ shader = "a.comp", groups = 1, {fields} }}', {"a.comp": HEAD + source})


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("void main() { if (counts[0] > 0u) barrier(); }", "a barrier depends on 'counts'"),
        ("void main() { if (ME > 99u) return; barrier(); }", "on 'local_invocation_index'"),
        ("shared uint s[32]; void main() { if (s[ME] > 0u) barrier(); }", "a barrier depends"),
        ("void main() { counts[0] = 1u; memoryBarrierBuffer(); counts[1] = 1u; }", "only together"),
        (
            """void main() { atomicStore(counts[0], 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer,
                gl_SemanticsRelease); }""",
            "neither acquire nor release",
        ),
        (
            """layout(binding = 1) buffer B { uint a; layout(offset = 16) uint b; };
                void main() { b = a; }""",
            "lays out 'B' differently",
        ),
        (
            "layout(binding = 1, std140) buffer B { uint b[4]; }; void main() { b[ME] = 1u; }",
            "lays out 'B' differently",
        ),
        ("void main() { umulExtended(ME, counts[2], counts[0], counts[1]); }", "UMulExtended"),
        (
            "shared uint a[4093], b, c; void main() { a[ME] = b; c = 1u; counts[0] = a[1] + c; }",
            "needs 16416 bytes of shared memory",
        ),
    ],
)
def test_what_cannot_run_in_a_browser_gets_the_reason(tilesweep, tmp_path, source, cause):
    write_shader(tmp_path, source)
    assert dry_run(tilesweep, tmp_path, code=0)["status"] == "ok"
    entry = dry_run(tilesweep, tmp_path, "--limits", "webgpu", code=0)
    assert entry["status"] == "unsupported"
    assert cause in entry["detail"]


def test_nested_loops_are_unrolled_and_atomic_loads_stay_loads(tilesweep, tmp_path):
    source = """#extension GL_EXT_control_flow_attributes : require
        void main() {
            uint items[8];
            [[unroll]] for (uint row = 0u; row < 2u; row++)
                if (counts[row] > 0u)
                    [[unroll]] for (uint i = 0u; i < 4u; i++)
                        items[4u * row + i] = atomicLoad(counts[ME + i], gl_ScopeDevice, 0, 0);
            [[unroll]] for (uint i = 0u; i < 8u; i++)
                counts[8u * ME + i] = items[i];
        }"""
    write_shader(tmp_path, source)
    (entry,) = emitted(tilesweep, "bin", "-m", "mine", "--kernels", tmp_path, "--limits", "webgpu")
    text = entry["plan"]["modules"][0]["text"]
    assert not any(word in text for word in ("loop", "items", "atomicAdd"))


def test_an_atomic_takes_a_value_that_a_loop_left(tilesweep, tmp_path):
    source = """void main() {
            uint sum = 0u;
            for (uint i = 0u; i < counts[0]; i++)
                sum += i * ME;
            atomicAdd(counts[1], sum);
        }"""
    write_shader(tmp_path, source)
    assert dry_run(tilesweep, tmp_path, "--limits", "webgpu", code=0)["status"] == "ok"


def test_the_webgpu_column_holds_glsl_to_a_browsers_rules(tilesweep, tmp_path):
    source = "layout(binding = 1) buffer B { uint b; }; void main() { if (ME > %s) barrier(); }"
    cases = [
        (source.replace("ME > %s", "gl_WorkGroupID.x > 0u"), '"counts", "starts"', "true"),
        (source % "99u", '"counts", "starts"', "false"),
        (source.replace("if (ME > %s) barrier()", "b = counts[1]"), '"counts", "counts"', "false"),
    ]
    for number, (text, bind, runs) in enumerate(cases):
        write_shader(tmp_path, text, f"bind = {{ {bind} }}")
        which = ("bin", "-m", "mine", "--kernels", tmp_path, "-a", "n=8", *BRIEF)
        tilesweep("run", *which, "-o", tmp_path / str(number), code=1)  # it is no binning
        assert [row["webgpu"] for row in tilesweep.rows(tmp_path / str(number))] == [runs]


# It compacts only if each built-in that the translator supplies agrees with plain arithmetic.
EMULATED = """#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) uniform Query { vec4 viewport; uint class_mask, n; };
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) writeonly buffer Survivors { uint survivors[]; };
layout(binding = 3) coherent buffer Total { uint total; };
layout(push_constant) uniform Push { uint nan, infinity, words[2]; };
shared uint steps;

bool built_ins_agree() {
    uint lane = gl_SubgroupInvocationID, size = gl_SubgroupSize, all_lanes = (1u << size) - 1u;
    uvec4 odd = subgroupBallot(lane % 2u == 1u), wide = uvec4(0u, 0u, words[1], 0u);
    vec2 odd_floats = uintBitsToFloat(uvec2(nan, infinity));
    bool elected = subgroupElect();
    return elected == (lane == 0u) && gl_SubgroupEqMask == uvec4(1u << lane, 0, 0, 0) &&
           gl_SubgroupLtMask.x == (1u << lane) - 1u && gl_SubgroupLeMask.x == (2u << lane) - 1u &&
           gl_SubgroupGeMask.x == (all_lanes & ~0u << lane) &&
           gl_SubgroupGtMask == uvec4(all_lanes & ~1u << lane, 0, 0, 0) &&
           subgroupBallotBitCount(~odd) == size / 2u &&
           subgroupBallotExclusiveBitCount(odd) == lane / 2u &&
           subgroupBallotInclusiveBitCount(odd) == (lane + 1u) / 2u &&
           subgroupBallotFindLSB(odd) == 1u && subgroupBallotFindMSB(~odd) == size - 2u &&
           subgroupBallotFindLSB(wide) == 67u && subgroupBallotBitExtract(odd, 3u) &&
           subgroupInverseBallot(odd) == (lane % 2u == 1u) && isnan(odd_floats.x) &&
           findMSB(wide.x & nan) < findMSB(nan) && findLSB(nan & 2u) < bitCount(nan) &&
           isnan(odd_floats) == bvec2(true, false) && isinf(odd_floats) == bvec2(false, true);
}

void main() {
    bool agrees = built_ins_agree();
    if (gl_LocalInvocationIndex == 0u)
        steps = words[0];
    memoryBarrierShared();
    barrier();
    uint taken = 0u;
    for (uint left = steps; left > 0u; left--, taken++)
        barrier();
    agrees = agrees && subgroupBroadcastFirst(taken) == taken;
    uint at = gl_GlobalInvocationID.x;
    vec2 point = points[min(at, n - 1u)];
    if (agrees && taken == 3u && at < n && clamp(point, viewport.xy, viewport.zw) == point)
        survivors[atomicAdd(total, 1u)] = at;
}"""


SELECTS_A_SHUFFLE = """#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Words { uint words[]; };

void main() {
    uint lane = gl_SubgroupInvocationID, sum = 0u;
    [[unroll]] for (uint row = 0u; row < 2u; row++)
        if (words[row] > 0u)
            [[unroll]] for (uint i = 0u; i < 2u; i++) {
                uint other = subgroupShuffleXor(lane + 2u * row + i, 1u);
                sum += lane % 2u == 1u ? other : 0u;
            }
    words[gl_LocalInvocationIndex] = sum;
}"""


def test_unrolling_moves_no_subgroup_operation_into_a_branch(tilesweep, tmp_path):
    passes = '{ shader = "a.comp", groups = 1, subgroup = 8, bind = { "counts" } }'
    write_method(tmp_path, passes, {"a.comp": SELECTS_A_SHUFFLE})
    which = ("bin", "-m", "mine", "--kernels", tmp_path, "-a", "n=8", "--no-sanitize")
    (entry,) = emitted(tilesweep, *which, "--limits", "webgpu-subgroups", device="0")
    (module,) = entry["plan"]["modules"]
    shuffles = [line for line in module["text"].splitlines() if "subgroupShuffleXor" in line]
    assert len(shuffles) == 4
    tests = [line for line in module["text"].splitlines() if line.lstrip().startswith("if ")]
    depths = {len(line) - len(line.lstrip()) for line in shuffles}
    assert depths == {len(tests[0]) - len(tests[0].lstrip()) + 4}, "only the row's test holds them"


@needs_chromium
def test_what_wgsl_lacks_is_supplied(tilesweep, tmp_path):
    passes = """{ fill = "total" }, { shader = "a.comp", groups = (job.n + 31) // 32, subgroup = 8,
        bind = { "query", "points", "survivors", "total" },
        push = { 0xffc00001, 0xff800000, 3, 8 } }"""
    write_method(tmp_path, passes, {"a.comp": EMULATED}, "compact")
    which = ("compact", "-m", "mine", "--kernels", tmp_path, "-a", "n=1000")
    which += ("--limits", "webgpu-subgroups")
    tilesweep("run", *which, "--dump", tmp_path / "dump", code=0)
    assert int.from_bytes((tmp_path / "dump" / "total.bin").read_bytes()[:4], "little") > 0
    (entry,) = emitted(tilesweep, *which, device="0")
    (module,) = entry["plan"]["modules"]
    assert entry["plan"]["passes"][1]["subgroup"] == 8
    assert module["text"].count("workgroupUniformLoad") == 1
    assert compile_errors(tmp_path, [module["text"]]) == [None]
