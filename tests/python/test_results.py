"""Reading results folders: which rows are current, and what a damaged folder gives."""

import csv
import gzip
import re
from pathlib import Path

import pytest

from made_up_results import COLUMNS, row, write
from spreadsheet import SAVINGS, save
from tilesweep.errors import UsageError
from tilesweep.results import Candidate, load

LATER = "2026-02-01T00:00:00Z"


def times(results):
    return dict(zip(results.rows["method"], results.rows["median_us"], strict=True))


def test_the_reader_knows_every_column_that_the_harness_writes():
    source = (Path(__file__).parents[2] / "bench/results/columns.c").read_text()
    table = source.partition("RESULTS[] = {")[2].partition("};")[0]
    assert set(re.findall(r"[A-Z]+\((\w+)", table)) == set(COLUMNS)


PUBLISHED = sorted(Path(__file__).parents[2].glob("reports/*/results"))


@pytest.mark.parametrize("folder", PUBLISHED, ids=lambda folder: folder.parent.name)
def test_published_results_open_whole(folder):
    with (folder / "results.csv").open(newline="") as file:
        written = list(csv.DictReader(file))
    results = load([folder])
    assert (len(results.rows), results.notes) == (len(written), ())
    assert len(results.samples) == sum(int(each["samples"] or 0) for each in written)
    assert not {"wrong", "failed"} & set(results.rows["status"])


def test_a_row_has_a_workload_and_a_candidate(tmp_path):
    cells = row("staged", items=8, tuning="a=1 b=x y", workload="box=0.5", limits="webgpu")
    (found,) = load([write(tmp_path, [cells])]).rows.to_dict("records")
    tunables = (("workgroup", "256"), ("items", "8"), ("a", "1"), ("b", "x y"))
    assert found["candidate"] == Candidate("staged", tunables, "webgpu")
    assert str(found["job"]) == (
        "bin n=4M tiles=32x32 box=0.5 dataset=uniform order=given cache=cold"
    )


def test_the_last_row_is_current_with_its_own_samples_and_passes(tmp_path):
    results = load([write(tmp_path, [row(us=10), row("private", 50), row(us=30)])])
    assert times(results) == {"private": 50, "global": 30}
    assert results.samples.groupby("id")["us"].median().tolist() == [50, 30]
    assert results.passes["median_us"].tolist() == [50, 30]


def test_a_later_failure_replaces_a_time(tmp_path):
    results = load([write(tmp_path, [row(), row(status="wrong")])])
    assert results.rows["timed"].tolist() == [False]
    assert results.samples.empty


def test_folders_count_by_date_and_devices_stay_apart(tmp_path):
    new = write(tmp_path / "a", [row(us=20)], date=LATER)
    old = write(tmp_path / "b", [row(us=10), row(us=5, device="CPU", device_type="cpu")])
    for paths in ([new, old], [old, new], [tmp_path], [tmp_path, new / "results.csv"]):
        results = load(paths)
        assert results.rows["median_us"].tolist() == [5, 20]
        assert [device.cpu for device in results.devices] == [False, True]


def test_shards_are_one_run_and_a_missing_one_is_noted(tmp_path):
    write(tmp_path / "1", [row(us=10)], shard="1/3")
    write(tmp_path / "2", [row("private", 20)], shard="2/3")
    assert load([tmp_path]).notes == ("only 2 of 3 shards are here",)
    write(tmp_path / "3", [], shard="3/3")
    results = load([tmp_path])
    assert results.samples.groupby("id")["us"].median().tolist() == [10, 20]
    assert not results.notes


def test_rows_from_before_a_change_of_driver_are_left_out(tmp_path):
    rows = [row("old", 1), row("elsewhere", 2, tiles=16), row("new", 3, driver="driver 2")]
    results = load([write(tmp_path, rows)])
    assert results.rows["method"].tolist() == ["elsewhere", "new"]
    assert "left out 1 row" in results.notes[0]
    assert [device.driver for device in results.devices] == ["driver 2"]


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize(
    ("other", "mark"),
    [
        ({"dataset_hash": "b", "data_hash": "d2"}, "dataset=points#b"),
        ({"dataset_hash": "b", "data_hash": "d2", "n": 5}, "dataset=points#b"),
        ({"seed": 2, "data_hash": "d2"}, "seed=2"),
        ({"data_hash": "d2"}, "data=d2"),
    ],
)
def test_other_data_of_the_same_name_is_another_case(tmp_path, other, mark, apart):
    first = {"dataset": "points", "dataset_hash": "a", "seed": 1}
    rows = [row(status="wrong", **first), row(**first | other)]
    for name, some in {"a": rows[:1], "b": rows[1:]}.items() if apart else [("a", rows)]:
        write(tmp_path / name, some)
    found = load([tmp_path]).rows
    assert found["status"].tolist() == ["wrong", "ok"]
    assert [mark in str(job) for job in found["job"]] == [False, True]


def test_a_crash_replaces_the_row_on_the_data_that_ran_last(tmp_path):
    rows = [row(us=1), row(us=2, data_hash="d2"), row(status="failed", data_hash="")]
    assert load([write(tmp_path, rows)]).rows["data_hash"].tolist() == ["d1", ""]


def test_a_row_counts_as_the_survival_that_it_reached(tmp_path):
    rows = [
        row(survival=0.9, survival_actual=0.05012),
        row("declined", survival=0.9, status="unsupported"),
        row(survival=0.5, survival_actual=0.51),
    ]
    results = load([write(tmp_path, rows)])
    assert [job.survival for job in results.rows["job"]] == [0.0501, 0.0501, 0.5]
    assert ["0.9 cannot be reached" in note for note in results.notes] == [True]


def card(uuid):
    return {"device": {"name": "Test GPU", "uuid": uuid}}


@pytest.mark.parametrize(
    ("cells", "uuid", "names"),
    [
        ({}, "b", ["Test GPU #1", "Test GPU #2"]),
        ({"driver": "driver 2"}, "a", ["Test GPU #1", "Test GPU #2"]),
        ({"api": "webgpu"}, "a", ["Test GPU (vulkan)", "Test GPU (webgpu)"]),
        ({}, "a", ["Test GPU"]),
    ],
)
def test_another_machine_of_the_same_name_is_another_device(tmp_path, cells, uuid, names):
    write(tmp_path / "laptop", [row(status="wrong")], **card("a"))
    write(tmp_path / "desktop", [row(**cells)], date=LATER, **card(uuid))
    results = load([tmp_path])
    assert results.rows["device"].tolist() == [each.name for each in results.devices] == names


def test_a_folder_resumed_on_another_card_holds_two_devices(tmp_path):
    rows = [row(us=1), row(us=2), row(us=3)]
    results = load([write(tmp_path, rows, earlier=[card("a")], first_row=3, **card("b"))])
    assert results.rows[["card", "median_us"]].to_numpy().tolist() == [["a", 2], ["b", 3]]


def test_the_cards_of_one_sweeps_shards_are_one_device(tmp_path):
    for uuid, shard in ("a1", "b2", "c1", "d2"):
        write(tmp_path / uuid, [row(f"m{shard}")], shard=f"{shard}/2", **card(uuid))
    assert len(load([tmp_path / "a", tmp_path / "b"]).devices) == 1
    assert load([tmp_path]).rows["device"].str[-1].tolist() == ["1", "1", "2", "2"]


@pytest.mark.parametrize("name", ["NA", "007", "1e3", "nan", "=1+1", "'a", 'a,"b', "Zürich\u2028"])
def test_text_stays_text(tmp_path, name):
    results = load([write(tmp_path, [row(name, dataset=name, key="0123456789012e45")])])
    assert results.rows["dataset"][0] == results.rows["candidate"][0].method == name
    assert len(results.samples) == 11


def test_a_line_torn_anywhere_loses_no_finished_row(tmp_path):
    write(tmp_path, [row(us=10), row("private", 20, device="GPU, é")])
    whole = {path: path.read_bytes() for path in tmp_path.glob("*.csv")}
    for cut in range(17, 250, 11):
        for path, data in whole.items():
            path.write_bytes(data[: -cut if path.name == "results.csv" else -(cut % 9 + 1)])
        results = load([tmp_path])
        assert times(results) == {"global": 10}
        assert (len(results.samples), len(results.passes)) == (11, 1)


@pytest.mark.parametrize("way", SAVINGS)
def test_tables_saved_by_a_spreadsheet_read_the_same(tmp_path, way):
    rows = [
        row(us=10),
        row("private", 20.5, detail='a; "b", c'),
        row(raw=[3.5, 1.5, 2.5], ordered=True),
    ]
    clean = load([write(tmp_path / "clean", rows)])
    for path in write(tmp_path / "saved", rows).glob("*.csv"):
        save(path, way)
    saved = load([tmp_path / "saved"])
    assert times(saved) == {"private": 20.5, "global": 2.5}
    assert saved.rows[clean.rows.columns].equals(clean.rows)
    assert saved.samples.equals(clean.samples)
    assert saved.passes.equals(clean.passes)


def test_grouped_thousands_are_not_taken_for_a_fraction(tmp_path):
    path = write(tmp_path, [row()]) / "results.csv"
    save(path, "decimal commas")
    path.write_text(path.read_text().replace(";1024;", ";1.024;"))
    with pytest.raises(UsageError, match=r"tiles is '1\.024'"):
        load([tmp_path])


def test_a_row_cut_in_its_last_cell_is_dropped(tmp_path):
    path = write(tmp_path, [row(us=10), row("private", 20)]) / "results.csv"
    header, *lines = path.read_text().replace(",api,", ",spare,").splitlines()
    text = "\n".join([f"{header},api", *(f"{line},vulkan" for line in lines)])
    for cut, count in ((0, 2), (1, 1), (6, 1), (7, 1)):
        path.write_text(text[: len(text) - cut])
        assert len(load([tmp_path]).rows) == count


def test_samples_may_be_gzipped_or_absent(tmp_path):
    plain = write(tmp_path, [row()]) / "samples.csv"
    packed = gzip.compress(plain.read_bytes())
    plain.unlink()
    assert load([tmp_path]).samples.empty
    (tmp_path / "samples.csv.gz").write_bytes(packed)
    assert len(load([tmp_path]).samples) == 11
    plain.write_bytes(gzip.decompress(packed))
    assert len(load([tmp_path]).samples) == 11
    (tmp_path / "samples.csv.gz").write_bytes(packed[:-20])
    with pytest.raises(UsageError, match="damaged"):
        _ = load([tmp_path]).samples


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("run.json", '"format": 1', '"format": 2', "of format 2"),
        ("run.json", "{", "", "not JSON"),
        ("results.csv", ",", "|", "no header with the columns"),
        ("results.csv", ",100.0,", ",fast,", "line 2: median_us is 'fast'"),
        ("results.csv", ",100.0,", ",,", "not a time above zero"),
        ("results.csv", ",100.0,", ",inf,", "not a number"),
        ("results.csv", ",100.0,", ",", r"line 2: \d+ cells"),
        ("results.csv", ",ok,", ",fine,", "status is 'fine'"),
        ("samples.csv", ",100.0", ",x", "samples.csv"),
    ],
)
def test_damage_is_named(tmp_path, name, old, new, message):
    path = write(tmp_path, [row()]) / name
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(UsageError, match=message):
        _ = load([tmp_path]).samples


def test_a_folder_without_rows_is_refused(tmp_path):
    with pytest.raises(UsageError, match="no such folder"):
        load([tmp_path / "absent"])
    with pytest.raises(UsageError, match="holds no results"):
        load([tmp_path])
    with pytest.raises(UsageError, match="no finished row"):
        load([write(tmp_path, [])])
    (tmp_path / "results.csv").write_text("row,con")
    with pytest.raises(UsageError, match="no finished row"):
        load([tmp_path])
