"""Seeded random compute shaders whose results are the same on every right device."""

import random
import re

from simulator_helpers import EXTENSIONS

WORKGROUP, GROUPS, VARIABLES = 32, 2, 4
WORDS = WORKGROUP * GROUPS * VARIABLES

# In a template, each U is a new uint expression, each B a bool and each F a float.
UINTS = """U + U; U - U; U * U; U / (U | 1u); U % (U | 1u); U & U; U | U; U ^ U; ~U; -U
    U << (U & 31u); U >> (U & 31u); uint(int(U) >> (U & 31u)); min(U, U); max(U, U)
    uint(int(U) / int(U >> 20 | 1u)); uint(int(U >> 1) % int(U >> 20 | 1u)); uint(abs(int(U)))
    uint(clamp(int(U), -99, 99999)); uint(sign(int(U))); uint(min(int(U), int(U))); B ? U : U
    uint(bitCount(U)); uint(findLSB(U)); uint(findMSB(U)); uint(findMSB(int(U))); bitfieldReverse(U)
    bitfieldExtract(U, int(U & 15u), int(U & 15u)); uint(bitfieldExtract(int(U), 3, int(U & 15u)))
    bitfieldInsert(U, U, int(U & 15u), int(U & 15u)); uvec3(U, U, U)[U % 3u]; table[U % 5u]
    (uvec2(U, U).yx * U + 3u).y; pair.parts[U & 1u].y; uint(abs(F)); uint(int(F)); uint(B)
    floatBitsToUint(F + 0.25); pick(U, U); mix(U, U, B); packHalf2x16(vec2(U & 255u, 0.5))"""
WIDE = """uint(uint64_t(U) * U >> 29); uint(int64_t(int(U)) * int(U) / 77); uint(int16_t(U) >> 3)
    unpackUint2x32(packUint2x32(uvec2(U, U)) + U).y; uint(uint8_t(U) + uint8_t(U))
    uint(double(U) * 0.75)"""
BOOLS = """U < U; U >= U; (U & 3u) == (U & 3u); int(U) < int(U); F <= F; F != F; B && B; B || B; !B
    B != B; any(lessThan(uvec2(U, U), uvec2(U))); all(bvec2(B, B))"""
# Floats stay small multiples of a quarter, so that no operation rounds.
FLOATS = """float(U & 63u) * float(U & 63u) * 0.25; float(int(U) >> 24) + 0.5; -F; abs(F); floor(F)
    ceil(F); trunc(F); roundEven(F); fract(F); min(F, F); max(F, F); F - F; sign(F); step(F, F)
    dot(vec2(U & 7u, U & 7u), vec2(3, -2))"""
SUBGROUP = """subgroupAdd(U); subgroupInclusiveAdd(U); subgroupExclusiveAdd(U); subgroupMin(U)
    subgroupInclusiveMax(U); subgroupXor(U); subgroupBallot(B).x; subgroupBroadcastFirst(U)
    subgroupBallotExclusiveBitCount(subgroupBallot(B)); uint(subgroupAny(B)); uint(subgroupAll(B))
    subgroupShuffle(U, U % gl_SubgroupSize); subgroupShuffleXor(U, 3u)"""


def forms(text):
    return [form.strip() for line in text.splitlines() for form in line.split(";")]


class Writer:
    def __init__(self, seed, portable):
        self.random = random.Random(seed)
        self.portable = portable
        uints = forms(UINTS) + ([] if portable else forms(WIDE))
        self.forms = {"U": uints, "B": forms(BOOLS), "F": forms(FLOATS)}
        if portable:  # WGSL has no such operator
            uints.remove("-U")

    def fill(self, template, depth=2):
        return re.sub(r"\b[UBF]\b", lambda found: self.expression(found[0], depth), template)

    def expression(self, kind, depth):
        if depth > 0:
            return f"({self.fill(self.random.choice(self.forms[kind]), depth - 1)})"
        variable = self.variable()
        leaf = f"({variable} ^ {self.random.getrandbits(32)}u)"
        return {"U": leaf, "B": f"({leaf} % 3u == 0u)", "F": f"float({leaf} & 31u)"}[kind]

    def variable(self):
        return f"v{self.random.randrange(VARIABLES)}"

    def block(self, depth, in_loop):
        count = self.random.randint(1, 3)
        return "{\n" + "\n".join(self.statement(depth, in_loop) for _ in range(count)) + "\n}"

    def statement(self, depth, in_loop=False):
        simple = [f"{self.variable()} += U;"] * 3 + ["table[U % 5u] ^= U;"]
        simple += ["pair.parts[U & 1u] = uvec2(U, U);", f"stir({self.variable()}, U);"]
        simple += ["if (B) break;", "if (B) continue;"] * in_loop
        if depth == 0 or self.random.random() < 0.4:
            return self.fill(self.random.choice(simple))
        kind, step = self.random.randrange(3), f"i{depth}"
        if kind == 0:
            arms = [self.block(depth - 1, in_loop) for _ in range(2)]
            return f"if {self.expression('B', 1)} {arms[0]} else {arms[1]}"
        if kind == 1:
            start = f"for (uint {step} = {self.expression('U', 1)} % 4u; {step} < 4u; {step}++)"
            return f"{start} {self.block(depth - 1, True)}"
        arms = [self.block(depth - 1, False) for _ in range(3)]
        falls = "break;" if self.portable else ""
        return f"""switch ({self.expression("U", 1)} % 5u) {{
            case 0u: {arms[0]} {falls} case 1u: case 3u: {arms[1]} break; default: {arms[2]} }}"""

    def together(self):
        """A statement that all invocations reach."""
        into = self.variable()
        choices = [
            f"staged[me] = U; barrier(); {into} ^= staged[U % {WORKGROUP}u]; barrier();",
            f"""sums[me] = 0u; barrier();
                atomic{self.random.choice(["Add", "Max", "Xor", "Or"])}(sums[U & 7u], U); barrier();
                {into} += sums[me & 7u]; barrier();""",
        ]
        if not self.portable:
            choices += [f"{into} += {self.random.choice(forms(SUBGROUP))};"] * 3
        return self.fill(self.random.choice(choices), 1)


def random_shader(seed, portable=False):
    """Writes WORDS words at binding 0. A portable one can be translated to WGSL."""
    writer = Writer(seed, portable)
    body = "\n".join(f"{writer.statement(2)}\n{writer.together()}" for _ in range(4))
    me = "gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID"
    return f"""#version 450
{"" if portable else EXTENSIONS}
layout(local_size_x = {WORKGROUP}) in;
layout(binding = 0) buffer Results {{ uvec4 results[]; }};
shared uint staged[{WORKGROUP}], sums[{WORKGROUP}];
struct Pair {{ uint tag; uvec2 parts[2]; }};
uint pick(uint a, uint b) {{
    for (uint i = 0u; i < 3u; i++)
        if ((a >> i & 3u) == 0u) return b + i;
    return a;
}}
void stir(inout uint a, uint b) {{
    if (b % 4u == 0u) return;
    a = a * 747796405u + b;
}}
void main() {{
    uint me = {"gl_LocalInvocationIndex" if portable else me};
    uint id = gl_WorkGroupID.x * {WORKGROUP}u + me;
    uint v0 = id * 2654435761u, v1 = v0 * v0 + id, v2 = v1 * 40503u + (v0 >> 9), v3 = ~id;
    uint table[5] = uint[](v0, 1u, v1, 2u, v2);
    Pair pair = Pair(v3, uvec2[](uvec2(v0, v1), uvec2(5u)));
    {body}
    results[id] = uvec4(v0 + table[id % 5u], v1 + pair.parts[id & 1u].x, v2, v3);
}}"""
