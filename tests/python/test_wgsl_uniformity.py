"""WGSL that naga accepts is refused where, and only where, Dawn refuses it."""

import random

from chromium_page import compile_errors
from wgsl_helpers import emitted, needs_chromium, needs_naga, write_method

pytestmark = [needs_naga, needs_chromium]

MODULE = """
struct Ids {{ @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u }}
@group(0) @binding(0) var<storage, read_write> written: array<u32>;
@group(0) @binding(1) var<storage> fixed: array<u32>;
var<workgroup> common_word: u32;
var<workgroup> counter: atomic<u32>;
var<private> own: u32;
fn first(a: u32, b: u32) -> u32 {{ return a; }}
fn pick(a: u32) -> u32 {{ if a > 1u {{ return 1u; }} return 2u; }}
fn put(to: ptr<function, u32>, value: u32) {{ *to = value; }}
fn wait(a: u32) -> bool {{ if a > 2u {{ workgroupBarrier(); }} return true; }}
@compute @workgroup_size(8) fn main(ids: Ids, @builtin(local_invocation_index) me: u32) {{
  var a = 0u; var b = 1u; var pair = vec2<u32>(2u, 3u);
  {body}
  if {last} > 0u {{ storageBarrier(); }}
}}"""
UNIFORM = ["a", "b", "a", "b", "pair.x", "3u", "ids.group.x", "fixed[0]", "arrayLength(&written)"]
VARYING = ["me", "own", "written[0]", "common_word", "atomicLoad(&counter)", "fixed[me]"]
BODIES = [
    "if me > 0u { return; }",
    "if me > 0u { a = 1u; } a = 2u;",
    "pair.y = me; pair.x = 0u; b = pair.x;",
    "pair.y = me; pair = vec2u();",
    "loop { if a > 0u { workgroupBarrier(); } a = b; b = me; if fixed[0] > 0u { break; } } a = 0u;",
    "loop { workgroupBarrier(); if me > 0u { break; } }",
    "loop { if me > 0u { break; } } workgroupBarrier();",
    "loop { workgroupBarrier(); continuing { break if me > 0u; } }",
    "loop { if me > 0u { continue; } continuing { workgroupBarrier(); break if b > 0u; } }",
    "switch me { case 0u, 1u: { break; } default: { } } workgroupBarrier();",
    "_ = me > 0u && wait(3u);",
    "_ = wait(3u) && me > 0u;",
    "let p = &a; *p = me;",
    "{ let me = 1u; a = me; }",
    "a = workgroupUniformLoad(&common_word);",
    "a = first(array<u32, 2>(1u, 2u)[0], me) << u32(1.5e+0f + 2. + .5);",
]
EXPRESSIONS = [
    "a > 1u && b > 2u || a > 3u",
    "a > 1u && b << 1u >= a + 2u && a != 3u",
    "a & 1u | 2u",
    "a ^ 1u ^ b",
    "a & b + 1u",
    "a << 1u + b",
    "a * b >> 1u",
    "a << 1u << 1u",
    "a > 1u == true",
    "a + b * 2u - 1u == b >> 1u",
]


def value(rng, depth=2):
    if depth == 0 or rng.random() < 0.5:
        return rng.choice(VARYING if rng.random() < 0.15 else UNIFORM)
    shape = rng.choice(["({} + {})", "first({}, {})", "pick({})", "min({}, {})", "u32({} < {})"])
    return shape.format(value(rng, depth - 1), value(rng, depth - 1))


def block(rng, depth, jumps=("return",)):
    statements = [statement(rng, depth, jumps) for _ in range(rng.randint(1, 2))]
    if rng.random() < 0.3:
        statements.append(f"if {value(rng)} > 1u {{ {rng.choice(jumps)}; }}")
    return " ".join(statements)


def statement(rng, depth, jumps):
    plain = ["a = {};", "b += {};", "pair.y = {};", "put(&a, {});", "_ = wait({});"]
    if depth == 0 or rng.random() < 0.4:
        return rng.choice(plain).format(value(rng))
    shape, inner = rng.choice(
        [
            ("if {0} > 1u {{ {1} }}", jumps),
            ("if {0} > 1u {{ {1} }} else if b > 2u {{ {2} }}", jumps),
            ("switch {0} {{ case 1u {{ {1} }} default {{ {2} }} }}", (*jumps, "break")),
            ("while {0} > 1u {{ {1} }}", ("return", "break", "continue")),
            ("for (var i = 0u; i < {0}; i++) {{ {1} }}", ("return", "break", "continue")),
            ("loop {{ {1} continuing {{ a++; break if {0} > 1u; }} }}", ("break", "continue")),
        ]
    )
    return shape.format(value(rng), block(rng, depth - 1, inner), block(rng, depth - 1, inner))


def test_the_verdicts_are_dawns(tilesweep, tmp_path):
    rng = random.Random(1)
    texts = [MODULE.format(body=body, last="a + b + pair.x") for body in BODIES]
    texts += [MODULE.format(body=f"_ = {each};", last="a") for each in EXPRESSIONS]
    texts += [MODULE.format(body=block(rng, 3), last=value(rng)) for _ in range(80)]
    files = {f"{number}.wgsl": text for number, text in enumerate(texts)}
    files["method.lua"] = f"""return {{
        tunables = {{ file = {{ {", ".join(map(str, range(len(texts))))} }} }},
        plan = function(_, tune)
          local bind = {{ "counts", "starts" }}
          return {{ passes = {{ {{ shader = tune.file .. ".wgsl", groups = 1, bind = bind }} }} }}
        end }}"""
    write_method(tmp_path, "", files)
    which = ("bin", "-m", "mine", "--kernels", tmp_path, "-a", "file=all", "--limits", "webgpu")
    ours = {entry["tune"]["file"]: entry["detail"] for entry in emitted(tilesweep, *which)}
    dawns = compile_errors(tmp_path, texts)
    assert all("uniform" in why or "parentheses" in why for why in ours.values() if why)
    assert all(("uniform" in ours[i]) == ("uniform" in (why or "")) for i, why in enumerate(dawns))
    assert [
        (text.partition("3u);")[2], ours[number], dawns[number])
        for number, text in enumerate(texts)
        if bool(ours[number]) != bool(dawns[number])
    ] == []
    assert 0.25 < sum(map(bool, dawns)) / len(texts) < 0.75
    assert "0.wgsl:15: a barrier depends on 'local_invocation_index'" in ours[0]
