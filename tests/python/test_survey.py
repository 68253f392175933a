"""`tilesweep survey` on a real driver. test_presets.py checks what its preset measures."""

import json
import re
import shutil
import signal

import pytest

from harness import BINARY, ROOT
from tilesweep import program
from tilesweep.__main__ import main


@pytest.fixture
def survey(tilesweep, tmp_path, monkeypatch, capfd):
    """Surveys 300 points into `out`. To keep it short, `global` is the one shipped method."""
    for name, value in tilesweep.environment(env={"TILESWEEP_BINARY": BINARY}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    listing = program.problems

    def problems(*options, **settings):
        listed = listing(*options, **settings)
        for each in listed.values():
            each["methods"] = [m for m in each["methods"] if m["name"] in ("global", "mine")]
        return listed

    monkeypatch.setattr(program, "problems", problems)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    points = "".join(f"{k * 37 % 101},{k * 11 % 53}\n" for k in range(300))
    (tmp_path / "points.csv").write_text(f"x,y\n{points}")

    def survey(*options, code=0):
        assert (
            main(["survey", "--data", "points.csv", "--no-sanitize", "-o", "out", *options]) == code
        )
        return capfd.readouterr()

    return survey


def test_it_measures_reports_advises_and_resumes(survey, tilesweep, tmp_path):
    out = tmp_path / "out"
    shutil.copytree(ROOT / "kernels/bin/global", tmp_path / "own/bin/mine")
    first = survey("--kernels", "own")
    measured = tilesweep.rows(out / "results")
    assert {row["dataset"] for row in measured} == {"points"}
    mine = {(row["tiles"], row["limits"]) for row in measured if row["method"] == "mine"}
    assert {("16", "native"), ("16384", "webgpu")} <= mine
    assert f"[{len(measured)}/{len(measured)}]" in first.err
    assert first.out == (out / "advice.txt").read_text() + "Charts: out/report/index.html\n"
    assert "does not apply to GPUs" in first.out
    for problem in ("bin", "filter"):
        command = f"tilesweep export {problem} --from out --kernels own --as c -o src"
        assert f"\n{problem}: " in first.out
        assert command in first.out
        assert command in (out / "report/index.html").read_text()

    export = re.search(r"^tilesweep (export .*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    words = export[1].replace("places", "out").split()
    assert "up to 4,194,304 features" in tilesweep(*words, cwd=tmp_path, code=0).stdout

    (out / "run.json").write_text(json.dumps({"format": 1}))  # of some other run
    assert survey("--kernels", "own").out == first.out.replace("--from out ", "--from out/results ")
    assert tilesweep.rows(out / "results") == measured


def test_the_device_is_the_runs_to_judge(survey, tmp_path):
    assert "nowhere" in survey("--device", "nowhere", code=2).err
    assert not (tmp_path / "out/report").exists()


@pytest.mark.parametrize("name", ["advice.txt", "report/index.html"])
def test_a_users_file_is_refused_before_measuring(tilesweep, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert name in tilesweep("survey", "-o", tmp_path, code=2).stderr
    assert (tmp_path / name).read_text() == "mine"
    assert not (tmp_path / "results").exists()
