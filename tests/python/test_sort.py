"""The forms of the `sort` problem against numpy, and the rarer paths of the tuned sorts."""

import json
import shutil

import numpy as np
import pytest

from harness import ROOT
from sweeps import BRIEF, KERNELS, axes, write_method


def dumped(tilesweep, folder, method="radix", **settings):
    tilesweep("run", "sort", "-m", method, *axes(n=3001, **settings), "--dump", folder, code=0)
    return {path.stem: np.fromfile(path, np.uint32) for path in folder.glob("*.bin")}


def test_floats_sort_in_total_order_and_yield_the_permutation(tilesweep, tmp_path):
    run = dumped(tilesweep, tmp_path, key_type="f32", values="index", keys="awkward")
    assert "values" not in run
    bits = run["keys"].astype(np.int64)
    order = np.argsort(np.where(bits >> 31, 2**31 - 1 - bits, bits), kind="stable")
    np.testing.assert_array_equal(run["sorted_values"], order)
    floats = run["sorted_keys"].view(np.float32)
    numbers = floats[~np.isnan(floats)]
    assert (numbers[1:] >= numbers[:-1]).all()
    assert np.isnan(floats[[0, -1]]).all()
    assert list(dict.fromkeys(np.signbit(floats[floats == 0]))) == [True, False]


@pytest.mark.parametrize(
    ("key_type", "compared"),
    [("u32", lambda keys: keys % 2**11), ("i32", lambda keys: keys.view(np.int32) >> 21)],
)
def test_bits_that_are_not_compared_move_with_their_key(tilesweep, tmp_path, key_type, compared):
    run = dumped(tilesweep, tmp_path, key_type=key_type, key_bits=11, values="none")
    assert "sorted_values" not in run
    keys = run["keys"]
    assert len(set(compared(keys))) < len(set(keys))
    expected = keys[np.argsort(compared(keys), kind="stable")]
    np.testing.assert_array_equal(run["sorted_keys"], expected)


def test_a_method_gets_only_the_forms_that_it_handles(tilesweep, tmp_path):
    for form in ({"key_type": "f32"}, {"key_bits": 8}, {"values": "none"}):
        which = ("sort", "--kernels", KERNELS, "-m", "broken,mock", *axes(n=9, **form))
        tilesweep("run", *which, *BRIEF, "-o", tmp_path / next(iter(form)))
        rows = tilesweep.rows(tmp_path / next(iter(form)))
        assert [row["status"] for row in rows] == ["unsupported"] * 2


def test_a_sort_that_ignores_the_form_is_wrong(tilesweep, tmp_path):
    source = """return {
      ordered = true,
      handles = { "key_type", "key_bits", "values" },
      plan = function(job, _, device)
        local spec = use("radix/key").spec({ n = job.n, values = job.values })
        return use("sort").add({ scratch = {}, passes = {} }, spec, device)
      end,
    }"""
    write_method(tmp_path, "sort/unsigned", source)
    forms = axes(n=300, key_type="u32,f32", key_bits="32,8", values="index,none")
    which = ("sort", "--kernels", tmp_path, "-m", "unsigned", *forms)
    tilesweep("run", *which, *BRIEF, "-o", tmp_path / "out", code=1)
    for row in tilesweep.rows(tmp_path / "out"):
        assert (row["status"] == "wrong") == ("key_" in row["config"]), row["config"]


def test_another_plan_gets_a_right_sort_of_many_keys(tilesweep, tmp_path):
    source = """return {
      ordered = true,
      dynamic = true,
      handles = use("radix/key").HANDLES,
      plan = function(job, _, device)
        return use("sort").add({ scratch = {}, passes = {} }, use("radix/key").spec(job), device)
      end,
    }"""
    write_method(tmp_path, "sort/added", source)
    form = axes(n=66001, max_n=70000, key_type="f32", values="index", key_bits=16)
    which = ("sort", "--kernels", tmp_path, "-m", "added", *form)
    assert "1 ok" in tilesweep("run", *which, "--dump", tmp_path / "dump", code=0).stdout


@pytest.mark.parametrize("subgroup", [8, 32, 64, 128])
def test_lists_are_clean_where_keys_crowd_their_bins(tilesweep, tmp_path, subgroup):
    cases = axes(n=1601, keys="awkward,equal", key_type="f32", workgroup=128, items=3)
    device = ("--device", f"sim:{subgroup}")
    done = tilesweep("run", "sort", "-m", "lists", *cases, *device, "-o", tmp_path, code=0)
    assert "2 ok" in done.stdout


SMALL_BUCKETS = {"workgroup": 128, "items": 5, "sorters": 128, "sorts": 3, "samples": 8}


@pytest.mark.parametrize(
    ("subgroup", "form"),
    [
        (8, {"keys": "awkward", "key_type": "f32", "values": "index"}),
        (32, {"keys": "sorted"}),
        (64, {"keys": "data", "key_bits": 3, "values": "none"}),  # many splitters of 0
        (128, {"keys": "equal"}),
    ],
)
def test_buckets_are_clean_whether_they_fit_or_overflow(tilesweep, tmp_path, subgroup, form):
    cases = axes(n=3001, fill="40,300", **form, **SMALL_BUCKETS)
    device = ("--device", f"sim:{subgroup}")
    done = tilesweep("run", "sort", "-m", "buckets", *cases, *device, "-o", tmp_path, code=0)
    assert "2 ok" in done.stdout


def test_buckets_do_not_rely_on_atomics_serving_lanes_in_order(tilesweep, tmp_path):
    """The copy trusts them. That it is wrong shows that the simulator takes the other path."""
    shutil.copytree(ROOT / "kernels/sort/buckets", tmp_path / "sort/trusting")
    copy = shutil.copytree(ROOT / "kernels/common/buckets", tmp_path / "sort/trusting/buckets")
    shader = copy / "in_order.glsl"
    shader.write_text(shader.read_text().replace("is_disordered = 1u", "is_disordered = 0u"))
    cases = axes(n=3001, key_bits=8, **SMALL_BUCKETS)
    which = ("-m", "trusting,buckets", "--kernels", tmp_path, "--device", "sim:32")
    tilesweep("run", "sort", *which, *cases, "-o", tmp_path / "out", code=1)
    outcomes = {row["method"]: row["status"] for row in tilesweep.rows(tmp_path / "out")}
    assert outcomes == {"trusting": "wrong", "buckets": "ok"}


def test_a_large_sample_is_drawn_by_a_pass_of_its_own(tilesweep, tmp_path):
    shape = {"workgroup": 512, "items": 7, "sorters": 512, "sorts": 7, "samples": 500, "fill": 30}
    which = ("-m", "buckets", *axes(n=20001, max_n=150001, **shape))
    assert planned(tilesweep, *which, "--no-sanitize")[0]["plan"]["passes"][0]["name"] == "draw"
    done = tilesweep("run", "sort", *which, "--device", "sim:32", "-o", tmp_path, code=0)
    assert "1 ok" in done.stdout


def planned(tilesweep, *words):
    done = tilesweep("run", "sort", *words, "--device", "typical", "--dry-run", "--json", code=0)
    return json.loads(done.stdout)


def test_lists_take_one_pass_or_two_and_decline_many_keys(tilesweep):
    *few, many = planned(tilesweep, "-m", "lists", *axes(n="1K,4K,16K,160K,161K"))
    assert [len(row["plan"]["passes"]) for row in few] == [1, 1, 2, 2]
    assert "few keys" in many["detail"]


def test_buckets_take_32m_keys_on_a_gpu_and_4m_in_any_browser(tilesweep):
    gpu = ("--device", 'typical:{"max_shared_bytes": 49152}')
    for which in ((*axes(n="32M"), *gpu), (*axes(n="4M"), "--limits", "max_shared_bytes=16K")):
        run = ("run", "sort", "-m", "buckets", "--device", "typical", *which, "--no-sanitize")
        (row,) = json.loads(tilesweep(*run, "--dry-run", "--json", code=0).stdout)
        assert row["status"] == "ok", row["detail"]


@pytest.mark.parametrize("method", ["plain", "radix", "onesweep"])
def test_fewer_key_bits_take_fewer_passes(tilesweep, method):
    rows = planned(tilesweep, "-m", method, *axes(key_bits="8,16,24,32"))
    passes = [len(row["plan"]["passes"]) for row in rows]
    assert passes == sorted(set(passes))
