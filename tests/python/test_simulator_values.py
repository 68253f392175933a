"""What the simulator computes, against lavapipe, and against a model where lavapipe has no such
subgroup size. SIMULATOR_SEEDS=N tries N times as many random shaders."""

import functools
import operator
import os
import subprocess

import numpy as np
import pytest

from random_shaders import GROUPS, WORDS, random_shader
from simulator_helpers import EXTENSIONS
from sweeps import write_method
from wgsl_helpers import needs_glslc, needs_naga

ROUNDS = range(int(os.environ.get("SIMULATOR_SEEDS", "1")))
SHADERS_PER_ROUND = 6


def results(tilesweep, folder, shaders, words, *options, groups=1, **settings):
    """The `words` that each shader writes. With no survivors, `compact` leaves that much room."""
    passes = "".join(
        f"""{{ shader = "{file}", groups = {groups}, bind = {{
            {{ "survivors", offset = {4 * words * index}, size = {4 * words} }}, "table" }} }},"""
        for index, file in enumerate(shaders)
    )
    table = ", ".join(f"{(index * 37 % 101 - 50) / 16:.4f}" for index in range(128))
    plan = f"""{{ constants = {{ table = {{ {table} }} }},
        passes = {{ {passes} {{ fill = "total" }} }} }}"""
    if not (folder / "compact").exists():
        write_method(folder, "compact/mine", f"return {{ plan = function() return {plan} end }}")
    for file, content in shaders.items():
        data = content if isinstance(content, bytes) else content.encode()
        (folder / "compact" / "mine" / file).write_bytes(data)
    job = ("-a", f"n={words * len(shaders)}", "-a", "survival=0", "--dump", folder / "dump")
    which = ("compact", "-m", "mine", "--kernels", folder)
    tilesweep("run", *which, *job, *options, code=0, validate=False, **settings)
    return np.fromfile(folder / "dump" / "survivors.bin", np.uint32).reshape(len(shaders), words)


def assert_agree(tilesweep, folder, shaders, size, *options):
    common = (tilesweep, folder, shaders, WORDS, *options)
    expected = results(*common, groups=GROUPS, driver=f"lavapipe-{size}")
    found = results(*common, "--device", f"sim:{size}", groups=GROUPS)
    for file, ours, theirs in zip(shaders, found, expected, strict=True):
        assert len(set(theirs)) > WORDS // 8, file
        assert (ours == theirs).all(), file


def seeds(round_number, kind):
    return [f"{kind}-{round_number}-{index}" for index in range(SHADERS_PER_ROUND)]


@pytest.mark.parametrize("round_number", ROUNDS)
def test_random_shaders_agree_with_lavapipe(tilesweep, tmp_path, round_number):
    shaders = {f"{seed}.comp": random_shader(seed) for seed in seeds(round_number, "plain")}
    assert_agree(tilesweep, tmp_path, shaders, 8)


@needs_glslc
@pytest.mark.parametrize("round_number", ROUNDS)
def test_optimised_shaders_agree_with_lavapipe(tilesweep, tmp_path, round_number):
    command = ["glslc", "-O", "--target-env=vulkan1.1", "-fshader-stage=compute", "-", "-o", "-"]
    shaders = {
        f"{seed}.spv": subprocess.check_output(command, input=random_shader(seed).encode())
        for seed in seeds(round_number, "optimised")
    }
    assert_agree(tilesweep, tmp_path, shaders, 4)


@needs_naga
@pytest.mark.parametrize("round_number", ROUNDS)
def test_what_naga_emits_agrees_with_lavapipe(tilesweep, tmp_path, round_number):
    shaders = {f"{seed}.comp": random_shader(seed, True) for seed in seeds(round_number, "naga")}
    assert_agree(tilesweep, tmp_path, shaders, 8, "--limits", "webgpu")


# Of vec4 a and b, which lie between -1 and 1, and of the block below.
REAL = """sin(a); cos(a); tan(a); asin(a); acos(a); atan(a); atan(a, b); sinh(a); cosh(a); tanh(a)
    asinh(a); acosh(a + 2.0); atanh(a * 0.9); exp(a); exp2(a); log(a + 2.0); log2(a + 2.0)
    a / (b + 2.0)
    pow(a + 2.0, b); sqrt(a + 1.0); inversesqrt(a + 2.0); radians(a); degrees(a); mod(a * 9.0, 0.7)
    mix(a, b, a.yzwx); smoothstep(-0.5, 0.5, a); fma(a, b, a); clamp(a, -0.3, 0.4); round(a * 7.1)
    normalize(a); vec4(cross(a.xyz, b.xyz), length(a)); vec4(distance(a, b)); reflect(a, b)
    refract(normalize(a), normalize(b), 1.3); faceforward(a, b, a.wzyx); ldexp(a, ivec4(b * 5.0))
    modf(a * 5.0, whole) + 10.0 * whole; frexp(a * 40.0, ints) + 10.0 * vec4(ints)
    unpackUnorm4x8(packUnorm4x8(a)); unpackSnorm4x8(packSnorm4x8(a))
    vec4(unpackUnorm2x16(packUnorm2x16(a.xy)), unpackSnorm2x16(packSnorm2x16(b.xy)))
    unpackHalf2x16(packHalf2x16(a.xy * vec2(1e3, 1e-3))).xxyy * 1e3
    vec4(f16vec4(a) * f16vec4(b)); vec4(dvec4(a) * dvec4(b)); vec4(isnan(a / a)) + vec4(isinf(a))
    vec4(uaddCarry(bits, bits.yzwx, uints) >> 24) + vec4(uints)
    vec4(usubBorrow(bits, bits.yzwx, uints) >> 24) + vec4(uints); high_words(bits)
    square * a; a * square; (square * outerProduct(a, b))[me & 3u]; (transpose(square) * 2.0)[1]
    inverse(mat4(5) + outerProduct(a, b)) * b; vec4(inverse(mat3(5) + mat3(square)) * a.xyz, 0)
    vec4(determinant(square + outerProduct(a, b))); vec4(determinant(mat2(a)))
    vec4(determinant(mat3(square)))
    vec4(by_rows * a.xy, by_rows[me & 1u][me % 3u])
    vec4(items[me & 1u].small * a.xy, items[1].at.yz)"""
REAL_SHADER = """#version 450
{extensions}
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results {{ vec4 results[]; }};
struct Item {{ float first; vec3 at; mat2 small; }};
layout(binding = 1) uniform Table {{
    mat4 square; layout(row_major) mat2x3 by_rows; Item items[2];
}};
vec4 high_words(uvec4 bits) {{
    uvec2 high, low; ivec2 signed_high, signed_low;
    umulExtended(bits.xy, bits.zw, high, low);
    imulExtended(ivec2(bits.xy), ivec2(bits.zw), signed_high, signed_low);
    return vec4(high >> 24, signed_high >> 24);
}}
void main() {{
    uint me = gl_LocalInvocationIndex;
    uvec4 bits = (me + 1u) * uvec4(2654435761u, 2246822519u, 3266489917u, 668265263u), uints;
    vec4 a = vec4(ivec4(bits) >> 20 | 1) / 2048.0, b = vec4(ivec4(bits * 77u) >> 20) / 2048.0;
    vec4 whole;
    ivec4 ints;
    {stores}
}}"""


def test_built_in_functions_and_layouts_agree_with_lavapipe(tilesweep, tmp_path):
    forms = [form.strip() for line in REAL.splitlines() for form in line.split(";")]
    stores = "\n".join(f"results[{16 * i}u + me] = {form};" for i, form in enumerate(forms))
    shaders = {"real.comp": REAL_SHADER.format(extensions=EXTENSIONS, stores=stores)}
    expected, found = (
        results(tilesweep, tmp_path, shaders, 64 * len(forms), *more).view(np.float32)
        for more in ((), ("--device", "sim:8"))
    )
    for form, ours, theirs in zip(
        forms, found.reshape(-1, 64), expected.reshape(-1, 64), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, rtol=2e-3, atol=2e-3, err_msg=form)


def fold(function, values, identity=None):
    return functools.reduce(function, values) if values else identity


def ballot(x):
    return sum(1 << lane for lane in x if x[lane] & 4)


def before(x, end):
    return [x[lane] for lane in x if lane < end]


def signed(value):
    return value - (value >> 31 << 32)


# In the model, `x` holds the value of each active lane, and `i` is the lane's own number.
SUBGROUP = {
    "subgroupAdd(x)": lambda x, i: sum(x.values()),
    "subgroupInclusiveMul(x | 1u)": lambda x, i: fold(
        operator.mul, [v | 1 for v in before(x, i + 1)]
    ),
    "subgroupExclusiveAdd(x)": lambda x, i: sum(before(x, i)),
    "subgroupExclusiveMin(x)": lambda x, i: min(before(x, i), default=-1),
    "subgroupExclusiveMax(int(x))": lambda x, i: max(map(signed, before(x, i)), default=1 << 31),
    "subgroupInclusiveMin(int(x))": lambda x, i: min(map(signed, before(x, i + 1))),
    "subgroupExclusiveAnd(x | 0xffffu)": lambda x, i: (
        fold(operator.and_, before(x, i), -1) | 0xFFFF
    ),
    "subgroupXor(x)": lambda x, i: fold(operator.xor, list(x.values())),
    "subgroupMax(float(x >> 8))": lambda x, i: max(x.values()) >> 8,
    "subgroupClusteredAdd(x, 4u)": lambda x, i: sum(x[k] for k in x if k // 4 == i // 4),
    "subgroupBroadcastFirst(x)": lambda x, i: x[min(x)],
    "subgroupElect()": lambda x, i: i == min(x),
    "subgroupAll(x % 64u != 0u)": lambda x, i: all(v % 64 for v in x.values()),
    "subgroupAny(x % 64u == 0u)": lambda x, i: not all(v % 64 for v in x.values()),
    "subgroupAllEqual(uvec2(1u, lane / 32u))": lambda x, i: len({k // 32 for k in x}) == 1,
    "votes.x": lambda x, i: ballot(x),
    "votes.y": lambda x, i: ballot(x) >> 32,
    "votes.z ^ votes.w": lambda x, i: (ballot(x) >> 64) ^ (ballot(x) >> 96),
    "subgroupBallotBitCount(votes)": lambda x, i: ballot(x).bit_count(),
    "subgroupBallotInclusiveBitCount(votes)": lambda x, i: (ballot(x) % (2 << i)).bit_count(),
    "subgroupBallotExclusiveBitCount(votes)": lambda x, i: (ballot(x) % (1 << i)).bit_count(),
    "subgroupInverseBallot(votes)": lambda x, i: ballot(x) >> i & 1,
    "subgroupBallotBitExtract(votes, lane ^ 1u)": lambda x, i: ballot(x) >> (i ^ 1) & 1,
    "subgroupBallotFindLSB(everyone & gl_SubgroupGeMask)": lambda x, i: i,
    "subgroupBallotFindMSB(everyone & gl_SubgroupLeMask)": lambda x, i: i,
    "subgroupBallotFindMSB(gl_SubgroupEqMask)": lambda x, i: i,
    "subgroupBallotBitCount(everyone & gl_SubgroupGtMask)": lambda x, i: sum(k > i for k in x),
    "subgroupBallotBitCount(gl_SubgroupLtMask)": lambda x, i: i,
    "subgroupShuffle(x, subgroupMax(lane))": lambda x, i: x[max(x)],
    "if_active(subgroupShuffleXor(x, 3u), lane ^ 3u)": lambda x, i: x.get(i ^ 3, 0),
    "if_active(subgroupShuffleUp(x, 2u), lane - 2u)": lambda x, i: x.get(i - 2, 0),
    "if_active(subgroupShuffleDown(x, 1u), lane + 1u)": lambda x, i: x.get(i + 1, 0),
    "if_active(subgroupBroadcast(x, 2u), 2u)": lambda x, i: x.get(2, 0),
    "if_active(subgroupQuadBroadcast(x, 1u), lane & ~3u | 1u)": lambda x, i: x.get(i & ~3 | 1, 0),
    "if_active(subgroupQuadSwapVertical(x), lane ^ 2u)": lambda x, i: x.get(i ^ 2, 0),
}
INVOCATIONS = 198  # which leaves the last subgroup part empty at every size
SUBGROUP_SHADER = """#version 450
{extensions}
layout(local_size_x = {invocations}) in;
layout(binding = 0) buffer Results {{ uint results[]; }};
uvec4 everyone;
uint if_active(uint value, uint lane) {{
    return lane < gl_SubgroupSize && subgroupBallotBitExtract(everyone, lane) ? value : 0u;
}}
void main() {{
    uint lane = gl_SubgroupInvocationID, me = gl_SubgroupID * gl_SubgroupSize + lane;
    uint x = me * me * 2654435761u + me * 40503u;
    if (x >> 29 == 0u)
        return;
    uvec4 votes = subgroupBallot((x & 4u) != 0u);
    everyone = subgroupBallot(true);
    {stores}
}}"""


@pytest.mark.parametrize("size", [4, 8, 16, 32, 64, 128])
def test_subgroup_operations_follow_the_model(tilesweep, tmp_path, size):
    stores = "\n".join(
        f"results[{256 * i}u + me] = uint({form});" for i, form in enumerate(SUBGROUP)
    )
    shader = SUBGROUP_SHADER.format(extensions=EXTENSIONS, invocations=INVOCATIONS, stores=stores)
    words, device = 256 * len(SUBGROUP), f"sim:{size}"
    found = results(tilesweep, tmp_path, {"lanes.comp": shader}, words, "--device", device)
    values = [(me * me * 2654435761 + me * 40503) % 2**32 for me in range(INVOCATIONS)]
    for first in range(0, INVOCATIONS, size):
        x = {lane: value for lane, value in enumerate(values[first : first + size]) if value >> 29}
        for (form, model), row in zip(SUBGROUP.items(), found.reshape(-1, 256), strict=True):
            assert [row[first + i] for i in x] == [model(x, i) % 2**32 for i in x], form
