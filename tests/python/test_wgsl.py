"""WGSL as it is written for a browser, through naga."""

import shutil

import numpy as np
import pytest

from harness import BINARY, ROOT
from wgsl_helpers import NAGA, dry_run, needs_naga, write_method

OUTPUT = "@group(0) @binding(0) var<storage, read_write> words: array<u32>;\n"
MAIN = "@compute @workgroup_size(1) fn main() {{\n{}\n}}\n"


def one_pass(fields=""):
    return f'{{ shader = "a.wgsl", groups = 1, bind = {{ "counts" }}, {fields} }}'


def plan(tilesweep, root, source, fields="", files=None, **settings):
    write_method(root, one_pass(fields), {"a.wgsl": source, **(files or {})})
    return dry_run(tilesweep, root, **settings)


def words_of(tilesweep, root, source, passes=None, count=16):
    """What the shader leaves in `counts`. That is no binning, so the row itself is wrong."""
    passes = '{ fill = "counts", value = 99 }, ' + (passes or one_pass())
    write_method(root, passes, {"a.wgsl": source})
    axes = ("-a", "n=8", "-a", f"tiles={count}x1")
    run = ("run", "bin", "-m", "mine", "--kernels", root, *axes, "--dump", root / "dump")
    assert ": wrong: " in tilesweep(*run, code=1).stderr
    return np.fromfile(root / "dump" / "counts.bin", np.uint32).tolist()


def test_without_naga_a_row_does_not_say_whether_a_browser_runs_it(tilesweep, tmp_path):
    run = ("run", "compact", "-m", "global", "-a", "n=64", "-a", "cache=hot", "--max-time", "0.01")
    tilesweep(*run, "-o", tmp_path, env={"TILESWEEP_NAGA": tmp_path / "none"}, code=0)
    assert [row["webgpu"] for row in tilesweep.rows(tmp_path)] == [""]


def test_without_naga_rows_are_unsupported_and_say_how_to_get_it(tilesweep, tmp_path):
    entry = plan(tilesweep, tmp_path, OUTPUT, env={"TILESWEEP_NAGA": tmp_path / "none"}, code=0)
    assert entry["status"] == "unsupported"
    assert "TILESWEEP_NAGA" in entry["detail"]

    alone = tmp_path / "prefix" / "bin" / "tilesweep"
    alone.parent.mkdir(parents=True)
    shutil.copy(BINARY, alone)
    (tmp_path / "prefix" / "kernels").symlink_to(ROOT / "kernels")
    nowhere = {"TILESWEEP_NAGA": None, "PATH": tmp_path}
    entry = dry_run(tilesweep, tmp_path, executable=alone, env=nowhere, code=0)
    assert entry["status"] == "unsupported"
    assert "make naga" in entry["detail"]


@needs_naga
def test_defines_set_overrides_by_name_and_by_id(tilesweep, tmp_path):
    source = f"""{OUTPUT}
        override SIZE: u32;
        @id(7) override BY_ID = 1u;
        @id(8) override BY_NAME = 1u;
        override SCALE: f32; override FLAG = false; override KEPT = 5u;
        // override IN_COMMENT: u32; /*
        /* /* nested */ override IN_COMMENT: u32; */
        @compute @workgroup_size(SIZE) fn main(@builtin(local_invocation_index) me: u32) {{
            words[me] = array(BY_ID, BY_NAME, u32(SCALE * 4), u32(FLAG), KEPT,
                              arrayLength(&words))[me];
        }}"""
    defines = """defines = { SIZE = 6, ["7"] = 70, BY_NAME = "80", SCALE = 2.25, FLAG = true,
                             IN_COMMENT = 1, FOR_GLSL = "uint(3)" }"""
    words = words_of(tilesweep, tmp_path, source, one_pass(defines), count=7)
    assert words == [70, 80, 9, 1, 5, 7, 99]


@needs_naga
def test_indices_are_clamped_as_in_a_browser(tilesweep, tmp_path):
    body = "let far = words[0]; var few = array(1u, 2u, 3u); words[far] = few[far];"
    assert words_of(tilesweep, tmp_path, OUTPUT + MAIN.format(body), count=3) == [99, 99, 3]


@needs_naga
@pytest.mark.parametrize("size", ["7, 3", "64"])
def test_workgroup_memory_starts_as_zeros(tilesweep, tmp_path, size):
    """Each workgroup counts what is not zero, and then spoils all of it for the next."""
    source = f"""
        @group(0) @binding(0) var<storage, read_write> words: array<atomic<u32>>;
        struct Nest {{ first: u32, grid: array<array<vec2u, 5>, 30>, last: atomic<u32> }}
        override LENGTH = 129u;
        var<workgroup> nests: array<Nest, 3>;
        var<workgroup> flat: array<u32, LENGTH>;
        var<workgroup> single: u32;
        @compute @workgroup_size({size}) fn main(@builtin(local_invocation_index) me: u32) {{
            if me != 1u {{ return; }}
            var seen = single;
            single = 1u;
            for (var i = 0u; i < LENGTH; i++) {{ seen += flat[i]; flat[i] = 1u; }}
            for (var k = 0u; k < 3u; k++) {{
                seen += nests[k].first + atomicExchange(&nests[k].last, 1u);
                nests[k].first = 1u;
                for (var i = 0u; i < 150u; i++) {{
                    let cell = &nests[k].grid[i / 5u][i % 5u];
                    seen += (*cell).x + (*cell).y;
                    *cell = vec2u(1u);
                }}
            }}
            atomicAdd(&words[0], seen);
            atomicAdd(&words[1], 1u);
        }}"""
    passes = '{ shader = "a.wgsl", groups = 200, bind = { "counts" } }'
    assert words_of(tilesweep, tmp_path, source, passes, count=2) == [99, 299]


@needs_naga
def test_overrides_and_array_lengths_come_in_any_order(tilesweep, tmp_path):
    source = f"""{OUTPUT}
        override A: u32;
        var<workgroup> first: array<u32, A + 1u>;
        override B = 3u;
        var<workgroup> second: array<u32, B * A>;
        {MAIN.format("words[0] = first[0] + second[0];")}"""
    entry = plan(tilesweep, tmp_path, source, "defines = { A = 5 }", code=0)
    assert entry["plan"]["passes"][0]["shared_bytes"] == 4 * (6 + 15)


TWO_ENTRIES = f"""{OUTPUT}
    @group(1) @binding(3) var<uniform> other: vec4u;
    override SIZE: u32;
    override ONLY_SECOND: u32;
    var<workgroup> small: array<u32, 2 * SIZE>;
    var<workgroup> large: array<u32, 1000>;
    @compute @workgroup_size(SIZE) fn first() {{ words[0] = small[words[1]]; }}
    @workgroup_size(ONLY_SECOND) @compute fn second() {{ large[0] = other.x; }}
    @vertex fn draw() -> @builtin(position) vec4f {{ return vec4f(); }}"""


@needs_naga
def test_only_the_chosen_entry_point_counts(tilesweep, tmp_path):
    entry = plan(tilesweep, tmp_path, TWO_ENTRIES, 'entry = "first", defines = { SIZE = 24 }')
    (step,) = entry["plan"]["passes"]
    assert (step["workgroup"], step["shared_bytes"]) == ([24, 1, 1], 192)
    assert [binding["buffer"] for binding in step["bind"]] == ["counts"]


@needs_naga
@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("", 'needs entry = "NAME"'),
        ('entry = "frist"', "did you mean 'first'?"),
        ('entry = "first"', "override 'SIZE' has no default"),
        ('entry = "first", defines = { SIZE = "big" }', "a.wgsl:4: override 'SIZE' takes a number"),
        ('entry = "second", defines = { ONLY_SECOND = 1 }', "'other' at group 1, binding 3"),
    ],
)
def test_a_pass_that_disagrees_with_its_shader_is_named(tilesweep, tmp_path, fields, cause):
    assert cause in plan(tilesweep, tmp_path, TWO_ENTRIES, fields, code=1)["detail"]


@needs_naga
def test_a_define_cannot_pretend_to_change_a_const(tilesweep, tmp_path):
    source = f"{OUTPUT}const SIZE: u32 = 64u;\n{MAIN.format('words[0] = SIZE;')}"
    assert plan(tilesweep, tmp_path, source, "defines = { SIZE = 64 }")["status"] == "ok"
    detail = plan(tilesweep, tmp_path, source, "defines = { SIZE = 32 }", code=1)["detail"]
    assert "a.wgsl:2: defines set 'SIZE', which is a const" in detail


@needs_naga
def test_an_open_array_needs_room_for_one_element(tilesweep, tmp_path):
    source = OUTPUT.replace("<u32>", "<array<u32, 2000>>") + MAIN.format("words[0][0] = 1u;")
    assert "needs at least 8000 bytes" in plan(tilesweep, tmp_path, source, code=1)["detail"]


@needs_naga
@pytest.mark.parametrize(
    "enable",
    ["subgroups", "subgroups, f16", "f16 ,\n subgroups,", "subgroups; requires subgroup_id"],
)
def test_chromes_directives_are_accepted(tilesweep, tmp_path, enable):
    source = f"// Sums; twice.\nenable {enable};\ndiagnostic(off, subgroup_uniformity);\n{OUTPUT}"
    half = "u32(2.0h)" if "f16" in enable else "2u"
    entry = plan(tilesweep, tmp_path, source + MAIN.format(f"words[0] = subgroupAdd({half});"))
    assert entry["status"] == "ok"


@needs_naga
def test_a_missing_built_in_is_named(tilesweep, tmp_path):
    source = "enable subgroups;\n" + OUTPUT + MAIN.format("words[0] = u32(subgroupElect());")
    entry = plan(tilesweep, tmp_path, source, code=0)
    assert entry["status"] == "unsupported"
    assert "a.wgsl:4: naga lacks the built-in subgroupElect" in entry["detail"]


@needs_naga
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("words[0] = nothing;", "no definition in scope for identifier: `nothing`"),
        ("words[0] = 1u 2u;", "expected `;`"),
        ("words[0] = select(1u, 2u, words[1]);", "Expected selection condition to be a boolean"),
    ],
)
def test_errors_give_the_users_file_and_line(tilesweep, tmp_path, line, cause):
    start = "\ufeff/* two\nlines */ diagnostic(off, subgroup_uniformity);\n" + OUTPUT
    source = (start + MAIN.format(line)).replace("\n", "\r\n")
    detail = plan(tilesweep, tmp_path, source, code=1, env={"TERM": "xterm"})["detail"]
    assert f"{tmp_path}/bin/mine/a.wgsl:5: " in detail
    assert cause in detail
    assert "\x1b" not in detail

    source = f'#include "b.wgsl"\n#include "b.wgsl"\n{OUTPUT}{MAIN.format("helper();")}'
    files = {"b.wgsl": f'#include "a.wgsl"\nfn helper() {{\n{line}\n}}'}
    assert "b.wgsl:3: " in plan(tilesweep, tmp_path, source, files=files, code=1)["detail"]


@needs_naga
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "no compute entry point"),
        ('\n#include "none.wgsl"', "a.wgsl:2: 'none.wgsl' is not beside"),
        ("#include <x>", 'a.wgsl:1: expected #include "FILE"'),
        ("\n/* never closed", "a.wgsl:2: "),
        ("@id(", "a.wgsl"),
        (OUTPUT.encode("utf-16"), "UTF-16"),
    ],
)
def test_a_file_that_is_no_shader_is_refused(tilesweep, tmp_path, source, cause):
    assert cause in plan(tilesweep, tmp_path, source, code=1)["detail"]


@needs_naga
def test_the_cache_goes_by_content_and_by_naga(tilesweep, tmp_path):
    log, wrapper = tmp_path / "calls", tmp_path / "naga"

    def calls(root, value=1, body="", remark=""):
        wrapper.write_text(f'#!/bin/sh\n# {remark}\necho >> "{log}"\nexec "{NAGA}" "$@"\n')
        wrapper.chmod(0o755)
        source = f"{OUTPUT}override V: u32;\n{MAIN.format('words[0] = V;' + body)}"
        fields = f"defines = {{ V = {value} }}"
        plan(tilesweep, tmp_path / root, source, fields, env={"TILESWEEP_NAGA": wrapper}, code=0)
        return len(log.read_text())

    assert [calls("a"), calls("moved")] == [1, 1]
    assert calls("a", value=2) == 2
    assert calls("a", body="words[1] = 0u;") == 3
    assert calls("a", remark="another naga") == 4
