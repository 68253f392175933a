"""Under --limits webgpu, a WGSL plan that a browser would refuse is unsupported."""

import pytest

from sweeps import BRIEF
from wgsl_helpers import dry_run, needs_naga, write_method

pytestmark = needs_naga

SHADER = """
    @group(0) @binding(0) var<storage, read_write> words: array<u32>;
    @group(0) @binding(1) var<{space}> other: vec4u;
    @compute @workgroup_size(1) fn main() {{ words[0] = other.x; }}"""
READ, WRITE = "storage, read", "storage, read_write"
HEAD, TAIL = '{ "counts", size = 256 }', '{ "counts", offset = 256 }'


def dispatch(bind, rest="groups = 1"):
    return f'{{ shader = "a.wgsl", bind = {{ {bind} }}, {rest} }}'


PLAIN = dispatch('"counts", "starts"')


def planned(tilesweep, root, limits, space=READ, passes=PLAIN, plan=""):
    write_method(root, passes, {"a.wgsl": SHADER.format(space=space)}, plan=plan)
    return dry_run(tilesweep, root, "--limits", limits, code=0)


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        ({"passes": dispatch(f"{HEAD}, {TAIL}")}, "cannot bind 'counts' as 'other' while 'words'"),
        ({"space": "uniform", "passes": dispatch(f"{HEAD}, {TAIL}")}, "cannot bind 'counts'"),
        ({"space": WRITE, "passes": dispatch(f'"counts", {TAIL}')}, "cannot bind 'counts'"),
        ({"passes": dispatch(f'{HEAD}, "starts"', f"indirect = {TAIL}")}, "group counts"),
        ({"passes": dispatch('"counts", "starts"', "groups = 1, push = { 1 }")}, "push constants"),
        ({"passes": f"{PLAIN}, {{ copy = {{ from = {HEAD}, to = {TAIL} }} }}"}, "within one"),
        ({"plan": "scratch = { vast = (256 << 20) + 4 }"}, "'vast': needs 268435460 bytes"),
    ],
)
def test_what_only_vulkan_allows_is_named(tilesweep, tmp_path, method, cause):
    assert planned(tilesweep, tmp_path, "native", **method)["status"] == "ok"
    entry = planned(tilesweep, tmp_path, "webgpu", **method)
    assert entry["status"] == "unsupported"
    assert cause in entry["detail"]


@pytest.mark.parametrize(
    "method",
    [
        {"space": WRITE, "passes": dispatch(f"{HEAD}, {TAIL}")},
        {"passes": dispatch('"counts", "starts"', 'indirect = "starts"')},
        {"plan": "scratch = { vast = 256 << 20 }"},
    ],
)
def test_what_a_browser_allows_passes(tilesweep, tmp_path, method):
    assert planned(tilesweep, tmp_path, "webgpu", **method)["status"] == "ok"


def test_the_webgpu_column_follows_the_same_rules(tilesweep, tmp_path):
    for bind, fits in (('"counts", "starts"', "true"), (f"{HEAD}, {TAIL}", "false")):
        write_method(tmp_path, dispatch(bind), {"a.wgsl": SHADER.format(space=READ)})
        which = ("bin", "-m", "mine", "--kernels", tmp_path, "-a", "n=8")
        tilesweep("run", *which, *BRIEF, "-o", tmp_path / fits, code=1)  # it is no binning
        assert [row["webgpu"] for row in tilesweep.rows(tmp_path / fits)] == [fits]


def test_a_module_too_involved_to_check_is_declined_and_still_runs_on_vulkan(tilesweep, tmp_path):
    calls = "".join(f"fn f{i}() {{ f{i + 1}(); f{i + 1}(); }}" for i in range(40))
    source = calls + "fn f40() { workgroupBarrier(); } @compute @workgroup_size(1) fn main() {}"
    write_method(tmp_path, '{ shader = "a.wgsl", groups = 1 }', {"a.wgsl": source})
    assert dry_run(tilesweep, tmp_path, code=0)["status"] == "ok"
    entry = dry_run(tilesweep, tmp_path, "--limits", "webgpu", code=0)
    assert "too large to check" in entry["detail"]
