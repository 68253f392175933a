"""Finished rows outlive any interruption, and are never overwritten, mixed or repeated."""

import gzip
import json
import os
import re
import resource
import shutil
import signal
import subprocess

import pytest

from harness import BINARY, ROOT, needs
from spreadsheet import save
from sweeps import TIMED, assert_whole, copy_kernels, parts, setting, wait_until, with_fault
from tilesweep.results import load


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_resumes(tilesweep, folder, kept, *more):
    assert_whole(folder, kept)
    before = (folder / "results.csv").read_bytes()
    done = tilesweep(*parts(folder, "--resume", *more), code=0)
    assert f"({kept} kept from before)" in done.stdout
    assert (folder / "results.csv").read_bytes().startswith(before)
    assert_whole(folder, 4)
    assert {row["status"] for row in tilesweep.rows(folder)} <= TIMED


@pytest.fixture
def stalled(tilesweep, finished, tmp_path):
    """A run into tmp_path that has written two rows and stands still in its third."""
    settings = with_fault(tmp_path, "freeze", finished.order[2])
    process = tilesweep.start(*parts(tmp_path), start_new_session=True, **settings)
    wait_until(
        lambda: (tmp_path / "struck").exists() and len(tilesweep.rows(tmp_path)) == 2, process
    )
    yield process
    process.kill()
    process.communicate()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_or_a_scheduler_keeps_finished_rows(tilesweep, stalled, tmp_path, number):
    os.killpg(stalled.pid, number)
    done = tilesweep.finish(stalled, code=130)
    assert "interrupted. Finished rows are kept; --resume" in done.stderr
    assert_resumes(tilesweep, tmp_path, 2)


def test_kill_9_keeps_finished_rows_and_leaves_no_worker(tilesweep, stalled, tmp_path):
    stalled.kill()
    tilesweep.finish(stalled, code=-signal.SIGKILL)  # a worker would hold its pipes open
    assert_resumes(tilesweep, tmp_path, 2)


def test_two_runs_cannot_share_a_folder(tilesweep, stalled, tmp_path):
    before = contents(tmp_path)
    assert "another run is using it" in tilesweep(*parts(tmp_path, "--resume"), code=2).stderr
    assert contents(tmp_path) == before


def test_a_full_disk_keeps_finished_rows(tilesweep, tmp_path):
    def shrink_disk():
        room = 24 * 1024  # for the samples of two rows
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = tilesweep(*parts(tmp_path, "--samples", 300), preexec_fn=shrink_disk, code=1)
    assert re.search(r"cannot write .*samples.csv: .*--resume", done.stderr)
    assert_resumes(tilesweep, tmp_path, 2)


def test_results_are_not_overwritten(tilesweep, finished):
    before = contents(finished.folder)
    assert "--resume" in tilesweep(*parts(finished.folder), code=2).stderr
    assert contents(finished.folder) == before


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished.folder, tmp_path / "out")


def test_moving_or_commenting_a_method_repeats_nothing(tilesweep, copy, tmp_path):
    kernels = copy_kernels(tmp_path)
    with (kernels / "compact/parts/part.comp").open("a") as shader:
        shader.write("// A remark.\n")
    done = tilesweep(*parts(copy, "--resume", kernels=kernels), sanitized=True, code=0)
    assert "(4 kept from before)" in done.stdout
    assert "1. parts" in done.stdout
    assert_whole(copy, 4)
    assert len(json.loads((copy / "run.json").read_text())["earlier"]) == 1


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("common/compact.glsl", "(total, 1u)", "(total, 2u)"),
        ("compact/parts/method.lua", "job.n + 63", "job.n // 2"),
    ],
)
def test_a_changed_method_is_measured_again_and_its_old_rows_not_ranked(
    tilesweep, copy, tmp_path, file, old, new
):
    kernels = copy_kernels(tmp_path)
    replace_in(kernels / file, old, new)
    done = tilesweep(*parts(copy, "--resume", kernels=kernels), code=1)
    assert [row["status"] for row in tilesweep.rows(copy)[4:]] == ["wrong"] * 4
    assert "1. parts" not in done.stdout


def assert_measured_twice(results):
    assert [row["config"] for row in results[:4]] == [row["config"] for row in results[4:]]
    assert len({row["key"] for row in results}) == 8


def test_a_changed_driver_is_measured_again(tilesweep, copy, tmp_path):
    done = tilesweep(*parts(copy, "--resume"), **with_fault(tmp_path, "new-driver"), code=0)
    results = tilesweep.rows(copy)
    assert_measured_twice(results)
    part, time = re.search(r"1\. parts +([\d.]+) us.* part=(\d)", done.stdout).group(2, 1)
    (best,) = [row for row in results[4:] if setting(row, "part") == part]
    assert float(time) == pytest.approx(float(best["median_us"]), abs=0.06)


def test_each_dataset_of_one_name_keeps_its_rows_and_picture(tilesweep, tmp_path):
    out = tmp_path / "out"
    for last in "@A@":
        facts = {"format": 1, "name": "mine", "count": 1000, "credit": last}
        (tmp_path / "dataset.json").write_text(json.dumps(facts))
        (tmp_path / "points.f32").write_text("@" * 7999 + last)
        tilesweep(*parts(out, "--resume", "--data", tmp_path), code=0)
    assert_measured_twice(tilesweep.rows(out))
    results = load([out])
    assert results.rows["dataset"].value_counts().tolist() == [4, 4]
    tops = {each.facts["credit"]: each.picture["bounds"][3] for each in results.datasets.values()}
    assert tops["A"] == pytest.approx(12.0157, abs=0.001)
    assert tops["@"] < 5


def test_tables_saved_by_a_spreadsheet_resume_whole(tilesweep, finished, copy):
    for way in ("sorted", "a column added", "columns moved", "TRUE", "decimal commas"):
        for path in copy.glob("*.csv"):
            save(path, way)
    for path in copy.glob("*.csv"):
        path.write_text(path.read_text().rstrip(), "utf-8-sig", newline="\r\n")
    done = tilesweep(*parts(copy, "--resume", "-a", "n=2000"), sanitized=True, code=0)
    assert "(4 kept from before)" in done.stdout
    before, after = load([finished.folder]), load([copy])
    assert after.rows["mine"].tolist() == ["mine"] * 4 + [""] * 4
    assert_begins_with(after, before)


def assert_begins_with(after, before):
    for name in ("rows", "samples", "passes"):
        old, new = (
            getattr(each, name).drop(columns="device", errors="ignore") for each in (before, after)
        )
        assert new[old.columns][: len(old)].equals(old)


def test_sorting_revives_no_replaced_row(tilesweep, copy, tmp_path):
    tilesweep(*parts(copy, "--resume", "--robust"), code=0)
    save(copy / "results.csv", "sorted")
    assert "(4 kept from before)" in tilesweep(*parts(copy, "--resume", "--robust")).stdout
    assert load([copy]).rows["row"].tolist() == [5, 6, 7, 8]


def test_results_of_the_first_release_open_and_resume_whole(tilesweep, tmp_path):
    stored = ROOT / "tests" / "stored" / "results-1"
    before = load([stored])
    assert (len(before.rows), len(before.samples), len(before.passes)) == (4, 24, 8)
    assert (set(before.rows["api"]), set(before.rows["sanitized"])) == ({"vulkan"}, {""})
    out = shutil.copytree(stored, tmp_path / "out")
    (out / "samples.csv.gz").write_bytes(gzip.compress((out / "samples.csv").read_bytes()))
    (out / "samples.csv").unlink()
    tilesweep(*("n=2000" if word == "n=1000" else word for word in parts(out, "--resume")), code=0)
    after = load([out])
    assert after.samples["id"].nunique() == 8
    assert_begins_with(after, before)
    assert {row["api"] for row in tilesweep.rows(out)} == {"vulkan"}
    assert not (out / ".lock").exists()


def test_a_compilers_error_is_printed_once(tilesweep, tmp_path):
    kernels = copy_kernels(tmp_path)
    replace_in(kernels / "common/compact.glsl", "(total, 1u)", "(totla, 1u)")
    done = tilesweep(*parts(tmp_path / "out", kernels=kernels), code=1)
    assert done.stderr.count("failed: as above") == 3
    assert sum("totla" in line for line in done.stderr.splitlines()) == 1
    assert all("totla" in row["detail"] for row in tilesweep.rows(tmp_path / "out"))


@needs(shutil.which("parallel"), "GNU parallel is not installed")
def test_shards_under_gnu_parallel_make_up_the_sweep(tilesweep, finished, tmp_path):
    command = map(str, (BINARY, *parts("shard-{}", "--shard", "{}/3")))
    subprocess.run(
        ["parallel", "--will-cite", "--quote", "--jobs", "3", *command, ":::", "1", "2", "3"],
        cwd=tmp_path,
        env=tilesweep.environment(env={"PARALLEL_HOME": tmp_path}),
        check=True,
    )
    shards = [tilesweep.rows(tmp_path / f"shard-{number}") for number in (1, 2, 3)]
    assert [len(shard) for shard in shards] == [2, 1, 1]
    whole = {row["key"] for row in tilesweep.rows(finished.folder)}
    assert {row["key"] for shard in shards for row in shard} == whole
