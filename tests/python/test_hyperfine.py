"""scripts/hyperfine.sh: that it works and checks its peer, not how fast anything is."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from agreement import disagreement
from duckdb_job import Job, count_query, open_points
from harness import BINARY, ROOT, needs
from steps import repeats, sizes

needs_hyperfine = needs(shutil.which("hyperfine"), "hyperfine is not installed")


@pytest.fixture
def script(tilesweep):
    programs = {"TILESWEEP": BINARY, "TILESWEEP_PYTHON": sys.executable}
    return lambda *arguments, **variables: subprocess.run(
        [ROOT / "scripts/hyperfine.sh", *arguments],
        env=tilesweep.environment(env=programs | variables),
        capture_output=True,
        text=True,
        check=False,
    )


@needs_hyperfine
def test_writes_every_figure(script, tmp_path):
    results = tmp_path / "it's $HOME"
    done = script(results, METHOD="global", POINTS=5000, RUNS=2, SPAN_S=0)
    assert done.returncode == 0, done.stderr
    figures = json.loads((results / "hyperfine.json").read_text())
    assert figures["format"] == 1
    assert "llvmpipe" in figures["device"]
    assert set(figures["startup"]) == {"cold_s", "warm_s", "cold_sd_s", "warm_sd_s"}
    job, line = figures["whole_job"], figures["repeats"]
    assert (job["features"], job["tiles"]) == (5000, 1024)
    assert min(job["tilesweep_s"], job["duckdb_s"], job["duckdb_query_s"]) > 0
    slope_s = np.polyfit(line["counts"], line["wall_s"], 1)[0]
    assert line["slope_us"] == pytest.approx(slope_s * 1e6)
    assert line["ratio"] == pytest.approx(line["slope_us"] / line["timestamp_us"])


def test_wall_time_is_held_against_the_same_runs_timestamps(tmp_path):
    """The device is twice as slow in the second turn, and wall time has 5% on top in both."""
    runs = []
    for turn, sample_us in (("1", 1000), ("2", 2000)):
        for count in (20, 60, 100):
            folder = tmp_path / f"repeats-{count}-{turn}"
            folder.mkdir()
            (folder / "samples.csv").write_text("us\n" + f"{sample_us}\n" * count)
            (folder / "results.csv").write_text(f"config,median_us\nany,{sample_us}\n")
            parameters = {"count": str(count), "turn": turn}
            runs.append({"parameters": parameters, "min": 1 + 1.05e-6 * count * sample_us})
    (tmp_path / "repeats.json").write_text(json.dumps({"results": runs}))
    line = repeats(tmp_path)
    assert (line["timestamp_us"], line["ratio"]) == pytest.approx((1000, 1.05))


@pytest.mark.parametrize(
    ("sample_us", "printed"), [(500, "80000 20,1010,2000\n"), (16000, "10000 20,260,500\n")]
)
def test_a_slow_device_repeats_fewer_points(tmp_path, capsys, sample_us, printed):
    (tmp_path / "pilot").mkdir()
    (tmp_path / "pilot/results.csv").write_text(f"n,median_us\n80000,{sample_us}\n")
    sizes(tmp_path, "1")
    assert capsys.readouterr().out == printed


@needs_hyperfine
@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["points.laz"], {}, ".parquet or .csv"),
        (["absent.csv"], {}, "no such file"),
        ([], {"RUNS": "1"}, "at least 2"),
        ([], {"HYPERFINE": "absent"}, "cannot find absent"),
    ],
)
def test_names_bad_input(script, tmp_path, arguments, variables, cause):
    done = script(tmp_path / "results", *arguments, **variables)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not (tmp_path / "results").exists()


@pytest.fixture
def three_tiles(tmp_path):
    """Tiles of width 1 with 2, 2 and 1 points. Only x = 1 lies on an edge between two."""
    file = tmp_path / "it's.csv"
    file.write_text("east ing,y\n0,7\n0.5,7\n1,7\n1.5,7\n3,7\n,7\n")
    job = Job(str(file), ["east ing", "y"], cols=3, rows=1, has_gaps=True)
    return open_points(job, load=True), job


def test_duckdb_counts_by_tile(three_tiles):
    database, job = three_tiles
    assert dict(database.execute(count_query(database, job)).fetchall()) == {0: 2, 1: 2, 2: 1}


@pytest.mark.parametrize(
    ("ours", "fault"),
    [
        ([2, 2, 1], None),
        ([3, 1, 1], None),
        ([4, 0, 1], "tile 0 has 4 points by tilesweep, and 2 by DuckDB"),
        ([2, 1, 2], "tile 2 has 2 points by tilesweep, and 1 by DuckDB"),
        ([3, 2, 1], "tilesweep counted 6 points, and DuckDB 5"),
    ],
)
def test_counts_may_differ_only_by_points_on_an_edge(three_tiles, ours, fault):
    assert disagreement(*three_tiles, np.array(ours), np.array([2, 2, 1])) == fault
