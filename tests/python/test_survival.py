"""A driver that misbehaves costs one row. The faults come from the layer in tests/faults."""

import json

import pytest

from sweeps import BRIEF, KERNELS, TIMED, assert_whole, axes, parts, setting, with_fault


def assert_one_failed(tilesweep, folder, part, cause):
    assert_whole(folder, 4)
    for row in tilesweep.rows(folder):
        if setting(row, "part") == part:
            assert (row["status"], row["median_us"]) == ("failed", "")
            assert cause in row["detail"]
        else:
            assert row["status"] in TIMED


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("hang", "the device hung"),
        ("lost", "the device was lost"),
        ("crash", "crashed (Abort"),
        ("compiler-crash", "crashed (Abort"),
        ("zero-ticks", "zero end timestamp"),
        ("fast-ticks", "wall time"),
    ],
)
def test_a_fault_costs_one_row(tilesweep, finished, tmp_path, fault, cause):
    part = finished.order[1]
    done = tilesweep(*parts(tmp_path), **with_fault(tmp_path, fault, part), code=1)
    assert_one_failed(tilesweep, tmp_path, part, cause)
    assert cause in done.stderr
    keys = [
        {row["key"] for row in tilesweep.rows(folder)} for folder in (tmp_path, finished.folder)
    ]
    assert keys[0] == keys[1], "--resume would repeat the failed row"


def test_a_call_that_never_returns_costs_one_row(tilesweep, finished, tmp_path):
    part = finished.order[1]
    tilesweep(*parts(tmp_path, "--timeout", 5), **with_fault(tmp_path, "freeze", part), code=1)
    assert_one_failed(tilesweep, tmp_path, part, "hung")


def test_a_validation_message_fails_its_own_row_and_the_test(tilesweep, finished, tmp_path):
    part = finished.order[1]
    with pytest.raises(AssertionError, match="SYNC-HAZARD"):
        tilesweep(*parts(tmp_path), env=with_fault(tmp_path, "no-barriers", part)["env"])
    assert_one_failed(tilesweep, tmp_path, part, "validation layer")


def test_timestamps_that_stop_give_no_time(tilesweep, finished, tmp_path):
    tilesweep(*parts(tmp_path), **with_fault(tmp_path, "still-ticks", finished.order[1]), code=1)
    first, *rest = tilesweep.rows(tmp_path)
    assert first["status"] in TIMED
    assert [row["status"] for row in rest] == ["failed"] * 3
    assert all("do not advance" in row["detail"] for row in rest)


def test_rows_are_kept_when_no_device_comes_back(tilesweep, finished, tmp_path):
    part = finished.order[1]
    done = tilesweep(*parts(tmp_path), **with_fault(tmp_path, "gone", part), code=3)
    assert "no device came back" in done.stderr
    assert "--resume" in done.stderr
    assert_whole(tmp_path, 2)
    tilesweep(*parts(tmp_path, "--resume"), code=1)
    assert_one_failed(tilesweep, tmp_path, part, "the device was lost")


def test_running_out_of_device_memory_is_unsupported(tilesweep, tmp_path):
    arguments = parts(tmp_path, *axes(spare_bytes="0,120M"))
    tilesweep(*arguments, **with_fault(tmp_path, "no-memory"), sanitized=True, code=0)
    assert_whole(tmp_path, 8)
    for row in tilesweep.rows(tmp_path):
        if setting(row, "spare_bytes") == "0":
            assert row["status"] in TIMED
        else:
            assert row["status"] == "unsupported"
            assert "out of device memory" in row["detail"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("start-crash", "crashed"), ("zero-ticks", "zero end timestamp"), ("crash", "crashed")],
)
def test_a_driver_that_never_works_is_no_device(tilesweep, tmp_path, fault, cause):
    done = tilesweep(*parts(tmp_path / "out"), **with_fault(tmp_path, fault), code=3)
    assert "no usable device" in done.stderr
    assert cause in done.stderr


def test_a_misreported_subgroup_size_is_noticed(tilesweep, tmp_path):
    which = ("compact", "--kernels", KERNELS, "-m", "parts,subgroup", *axes(n=1000))
    done = tilesweep(
        "run", *which, *BRIEF, "-o", tmp_path, **with_fault(tmp_path, "subgroup"), code=0
    )
    warning = json.loads((tmp_path / "run.json").read_text())["device"]["warning"]
    assert "reports subgroups of 16, but a ballot finds 8" in warning
    assert warning in done.stderr
    by_method = {row["method"]: row for row in tilesweep.rows(tmp_path)}
    assert by_method["parts"]["status"] in TIMED
    assert by_method["subgroup"]["status"] == "unsupported"
    assert "subgroup" in by_method["subgroup"]["detail"]
