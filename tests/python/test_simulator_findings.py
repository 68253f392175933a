"""Each kind of finding, and beside it the right kernels that come nearest to one."""

import re

import pytest

from simulator_helpers import probe_glsl, probe_wgsl, write_case
from wgsl_helpers import needs_naga

PEEK = "atomicAdd(flags[0], 0u)"
LAST_SUMS = """data[id] = id; {release} barrier();
    if (me == 0u) s[0] = atomicAdd(flags[0], 1u);
    barrier(); {acquire}
    if (s[0] == 2u && data[me] + data[128u + me] == 1u) total = 0u;"""
FENCE = "memoryBarrierBuffer();"
LANE = "uint lane = gl_SubgroupInvocationID, at = gl_SubgroupID * gl_SubgroupSize + lane;"
WHO = r"invocation \d+ of workgroup \d"

# The body of a shader, and a pattern for its finding.
WRONG = {
    "write-past": (
        "\n data[id + 1u] = 0u;",
        (
            r"pass 'probe': out of bounds at probe.comp:2: invocation 63 of workgroup 2 writes "
            r"word 192 of a binding of 192 words of the buffer 'data'"
        ),
    ),
    "read-past": ("uint x = data[id + 1u];", "reads word 192 of a binding"),
    "read-before": ("uint x = data[int(id) - 1];", "index 4294967295 of the buffer 'data'"),
    "atomic-past": (
        "atomicAdd(flags[me], 1u);",
        "atomic on index 4 of an array of 4 in the buffer",
    ),
    "shared-past": (
        "s[me + 32u] = 0u;",
        "invocation 32 .* index 64 of an array of 64 in shared 's'",
    ),
    "local-past": ("uint a[4]; a[me] = 1u;", "writes index 4 of an array of 4 in the variable 'a'"),
    "row-past": ("uint a[2][4]; a[0][me % 5u] = 1u;", "index 4 of an array of 4"),
    "component-past": ("uvec2 v = uvec2(0); data[id] = v[me];", "reads index 2 of an array of 2"),
    "unwritten-branch": (
        "uint x = s[me];\n if (x == 12345u) total = 0u;",
        (
            rf"undefined value decides a branch at probe.comp:2: {WHO} has it from word \d+ of "
            r"shared 's', which nothing had written when pass 'probe' read it at probe.comp:1"
        ),
    ),
    "unwritten-address": ("s[data[id] % 64u] = 1u;", "decides an address .* of the buffer 'data'"),
    "unwritten-output": (
        "if (id == 0u) total += data[5] * data[6] & 1u;",
        "decides an output: word 0 of 'total' has it from word 5 of the buffer 'data'",
    ),
    "unwritten-counter": ("if (atomicAdd(data[0], 1u) == 9999u) total = 0u;", "decides a branch"),
    "unwritten-passed-on": (
        "s[me] = data[id] + 1u; barrier(); if (subgroupAdd(s[63u - me]) == 5u) total = 0u;",
        "decides a branch .* of the buffer 'data'",
    ),
    "unwritten-vote": ("if (subgroupBallot(s[me] > 3u).x == 1u) total = 0u;", "decides a branch"),
    "other-groups-shared": (
        "if (group == 0u) s[me] = 1u; barrier(); if (s[me] == 7u) total = 0u;",
        "decides a branch",
    ),
    "unset-variable": (
        "uint x; if (me > 0u) x = 1u; if (x == 7u) total = 0u;",
        "invocation 0 .* the variable 'x'",
    ),
    "inactive-lane": (
        "if (subgroupShuffleUp(me, 1u) == 99u) total = 0u;",
        "lane -1, which was not active",
    ),
    "write-read": (
        "s[me] = me;\n data[id] = s[63u - me];",
        (
            rf"a race on word \d+ of shared 's': {WHO} writes at probe.comp:1, {WHO} reads at "
            r"probe.comp:2, and no barrier"
        ),
    ),
    "read-write": (
        "s[me] = me; barrier(); data[id] = s[0]; s[me] = 99u;",
        "race on word 0 .* reads at .* writes at",
    ),
    "write-write": ("s[0] = me;", "race on word 0 .* writes at .* writes at"),
    "clear-add": (
        "if (me == 0u) s[0] = 0u; atomicAdd(s[0], 1u);",
        "writes at .* writes atomically",
    ),
    "add-read": ("atomicAdd(flags[0], 1u); s[me] = flags[0];", "writes atomically at .* reads at"),
    "lockstep": (f"{LANE} s[at] = 1u; data[id] = s[at ^ 1u];", "a race"),
    "narrow-barrier": (f"{LANE} s[at] = 1u; subgroupBarrier(); data[id] = s[at ^ 32u];", "a race"),
    "fence-alone": ("s[me] = 1u; memoryBarrierShared(); data[id] = s[63u - me];", "a race"),
    "barrier-alone": ("data[id] = 1u; barrier(); s[me] = data[id ^ 1u];", "not cover buffers"),
    "groups-write": ("if (me == 0u) data[0] = group;", "nothing orders two workgroups"),
    "groups-read": (
        f"data[id] = 1u; {FENCE} barrier(); s[me] = data[(id + 64u) % 192u];",
        "nothing orders two workgroups",
    ),
    "no-release": (LAST_SUMS.format(release="", acquire=FENCE), "a race .* 'data'"),
    "no-acquire": (LAST_SUMS.format(release=FENCE, acquire=""), "a race .* 'data'"),
    "near-fences": (
        LAST_SUMS.format(release="groupMemoryBarrier();", acquire="groupMemoryBarrier();"),
        "a race .* 'data'",
    ),
    "early-return": (
        "if (id >= 150u) return;\n barrier();",
        "divergent barrier at probe.comp:2: only 22 of 64 .* invocation 22 of workgroup 2",
    ),
    "two-barriers": ("if (me < 32u) barrier(); else barrier();", "divergent barrier"),
    "uneven-loop": ("for (uint i = me; i < 100u; i += 64u) barrier();", "only 36 of 64"),
    "waits-for-earlier": (
        f"if (me == 0u) {{\n while ({PEEK} < group);\n atomicAdd(flags[0], 1u); }}",
        "a wait without end at probe.comp:2: .* word 0 of 'flags' .* another workgroup",
    ),
    "waits-for-ticket": (
        f"""if (me == 0u) {{ uint turn = atomicAdd(flags[1], 1u);
            while ({PEEK} < turn); atomicAdd(flags[0], 1u); }}""",
        "a wait without end",
    ),
    "waits-for-all": (
        f"if (me == 0u) {{ atomicAdd(flags[0], 1u); while ({PEEK} < 3u); }}",
        "a wait without end",
    ),
    "lock": (
        """if (me == 0u) { while (atomicCompSwap(flags[0], 0u, 1u) != 0u);
            atomicExchange(flags[0], 0u); }""",
        "a wait without end",
    ),
    "endless": (
        "\n for (uint i = 1u; i != 0u; i += 2u);",
        r"no end to the loop at probe.comp:2: .* budget of \d+ steps",
    ),
    "lanes-in-output": (
        "if (gl_SubgroupInvocationID != me % gl_SubgroupSize) atomicAdd(total, 1u);",
        r"pass 'probe' relies on how lanes map to local indices.* probe.comp:1",
    ),
    "lanes-in-race": (
        "s[me / gl_SubgroupSize * gl_SubgroupSize + gl_SubgroupInvocationID] = id;",
        "relies on how lanes map .* a race",
    ),
}

RIGHT = {
    "nothing": "",
    "guarded": "if (id + 1u < uint(data.length())) data[id + 1u] = 0u;",
    "exchange": "s[me] = me; barrier(); data[id] = s[63u - me]; barrier(); s[me] = 0u;",
    "in-subgroup": f"{LANE} s[at] = 1u; subgroupBarrier(); data[id] = s[at ^ 1u];",
    "through-buffer": f"data[id] = 1u; {FENCE} barrier(); s[me] = data[id ^ 1u];",
    "read-then-write": "uint x = data[id ^ 1u]; barrier(); data[id] = x;",
    "same-value": "s[0] = 5u; data[0] = 7u;",
    "last-group-sums": LAST_SUMS.format(release=FENCE, acquire=FENCE),
    "ordered-atomics": """if (me == 0u) { data[group] = 1u;
        if (atomicAdd(flags[0], 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer,
            gl_SemanticsAcquireRelease) == 2u) total += data[0] - data[2]; }""",
    "waits-for-subgroup": f"""{LANE} if (at == 0u) s[0] = 0u; barrier();
        if (at == 0u) while (atomicAdd(s[0], 0u) == 0u);
        if (at == 63u) {{ s[1] = 5u; memoryBarrierShared(); atomicAdd(s[0], 1u); }}
        if (at == 0u) {{ memoryBarrierShared(); data[group] = s[1]; }} barrier();""",
    "patient": f"""if (me == 0u) {{ for (uint i = 0u; i < 50000u && {PEEK} < group; i++);
        atomicAdd(flags[0], 1u); }}""",
    "whole-group-returns": "if (group == 1u) return; barrier();",
    "reconverges": """for (uint i = 0u; i < 3u; i++) {
        for (uint k = 0u; k < me; k++) { if (k == 7u) break; if (k == i) continue; s[me] = k; }
        switch (me % 3u) { case 0u: s[me] = 1u; case 1u: break; default: s[me] = 2u; }
        barrier(); }""",
    "unwritten-unused": "uint x = s[me]; data[id] = x;",
    "unwritten-masked": """uint x = data[id];
        if (mix(x, 1u, me < 99u) + (x & 0u) + x * 0u + (x << 16 & 255u) != 1u) total = 0u;""",
    "unwritten-field": """atomicAnd(s[me], ~0xffu); atomicOr(s[me], 3u);
        if (bitfieldExtract(s[me], 0, 8) != 3u) total = 0u;""",
    "inactive-lane-unused": """uint x = subgroupShuffleUp(me, 1u);
        if (gl_SubgroupInvocationID > 0u && x == 99u) total = 0u;""",
}

BYTES = "layout(binding = 0) buffer Bytes { uint8_t bytes[]; };"
OTHERS = {
    "own-bytes": ("probe.comp", probe_glsl("bytes[id] = uint8_t(me);", BYTES), None),
    "same-byte": ("probe.comp", probe_glsl("bytes[id / 2u] = uint8_t(me);", BYTES), "a race"),
    "not-coherent": (
        "probe.comp",
        probe_glsl(RIGHT["last-group-sums"]).replace("coherent buffer Data", "buffer Data"),
        "a race .* 'data'.* not declared coherent",
    ),
    "in-a-call": (
        "probe.comp",
        probe_glsl("\n\n put(me + 1u);", "#line 40\nvoid put(uint at) { s[at] = 0u; }"),
        r"out of bounds at probe.comp:40 \(from probe.comp:3\)",
    ),
}

WGSL = {
    "wgsl-zeroed": ("if (s[63u - me] != 0u) { data[0] = me; }", None),
    "wgsl-own-clamp": ("data[min(id, 191u)] = s[min(me + 1u, 63u)];", None),
    "wgsl-storage": ("data[id] = 1u; storageBarrier(); s[me] = data[id ^ 1u];", None),
    "wgsl-past": ("\n data[id] = s[me + 1u];", "out of bounds at probe.wgsl:2: .* index 64"),
    "wgsl-past-buffer": ("s[me] = data[id + 1u];", "reads word 192"),
    "wgsl-barrier": ("s[me] = 1u; storageBarrier(); data[id] = s[me ^ 1u];", "not cover shared"),
}

CASES = {
    **{name: ("probe.comp", probe_glsl(body), text) for name, (body, text) in WRONG.items()},
    **{name: ("probe.comp", probe_glsl(body), None) for name, body in RIGHT.items()},
    **OTHERS,
    **{name: ("probe.wgsl", probe_wgsl(body), text) for name, (body, text) in WGSL.items()},
}
# These spend a whole budget, which takes many times as long under ASan.
SLOW = [name for name, (_, _, text) in CASES.items() if re.search("without end|no end", text or "")]


def simulate(tilesweep, folder, names, out, **settings):
    options = ("--kernels", folder, "--device", "sim:32", "-a", "n=100", "-o", folder / out)
    tilesweep("run", "compact", "-m", ",".join(names), *options, **settings)
    return {row["method"]: row for row in tilesweep.rows(folder / out)}


def check(row, name):
    finding = CASES[name][2]
    expected = ("wrong", "finding") if finding else ("ok", "yes")
    assert (row["status"], row["sanitized"]) == expected, f"{name}: {row['detail']}"
    assert re.search(finding or "^$", row["detail"]), f"{name}: {row['detail']}"
    assert not row["median_us"]


@needs_naga
def test_findings_name_their_place_and_right_kernels_pass(tilesweep, tmp_path):
    for name, (file, source, _) in CASES.items():
        write_case(tmp_path, name, file, source)
    quick = [name for name in CASES if name not in SLOW]
    rows = simulate(tilesweep, tmp_path, quick, "quick", sanitized=True)
    rows |= simulate(tilesweep, tmp_path, SLOW, "slow")
    for name in CASES:
        check(rows[name], name)

    again = simulate(tilesweep, tmp_path, quick, "again")
    assert all(row["detail"] == rows[name]["detail"] for name, row in again.items())


@pytest.mark.parametrize("device", ["sim:0", "sim:2", "sim:48", "sim:256", "sim:", "sim:x"])
def test_a_size_that_no_subgroup_has_is_refused(tilesweep, device):
    done = tilesweep("verify", "compact", "--device", device, code=2)
    assert "4, 8, 16, 32, 64 or 128" in done.stderr
