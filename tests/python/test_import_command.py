"""The command as a user meets it: messages, exit codes, the output folder and the cache."""

import fcntl
import os
import pty
import resource
import signal
import struct
import sys
import termios
import time
from functools import partial
from pathlib import Path
from signal import signal as restore_handler

import pytest

from import_helpers import command, finish, load, start, write
from tilesweep.__main__ import main
from tilesweep.importer import cache, formats, pipeline
from tilesweep.importer.model import Options


@pytest.fixture
def points(tmp_path):
    return write(tmp_path / "points.csv", "id,lon,lat\n1,1,2\n2,,\n3,3,4\n")


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    monkeypatch.setenv("TILESWEEP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(signal, "signal", lambda *_: None)


def test_import(tmp_path, points):
    folder = tmp_path / "a" / "b"
    done = command("import", points, "-o", folder, "--name", 'My "set"', "--credit", "Me")
    assert done.code == 0
    assert "dropped 1: 1 empty or null" in done.err
    assert "Importing" not in done.err
    data = load(folder)
    assert (data.format, data.name, data.count, data.credit) == (1, 'My "set"', 2, "Me")
    assert sorted(file.name for file in folder.iterdir()) == ["dataset.json", "points.f32"]


def test_a_terminal_gets_a_progress_bar_without_colour(tmp_path, points):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    done = command("import", points, "-o", tmp_path / "out", stderr=theirs, env={"NO_COLOR": "1"})
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert done.code == 0
    assert b"Importing" in shown
    assert b"\x1b" not in shown


def test_help_has_an_example(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["import", "--help"])
    assert "tilesweep import trips.csv -o" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("improt", "did you mean 'import'"),
        ("import points.csv", "-o/--output --cache is required"),
        ("import nothing.csv -o out", "nothing.csv: no such file"),
        ("import . -o out", "no Parquet files"),
        ("import points.xlsx -o out", "unknown format"),
        ("import points.csv -o out --sample 0", "not a count"),
        ("import points.csv -o out --seed -1", "not a whole number"),
        ("import points.csv -o out --columns a,b,c,d,e", "X,Y"),
        ("import points.csv -o out --columns lon,lta", "no column 'lta'"),
        ("import points.csv -o out --attribute-as class", "needs --attribute"),
        ("import points.csv -o out --crs nonsense", "unknown coordinate system"),
        ("import points.csv -o points.csv", "already exists"),
        ("import points.csv -o .", "already exists"),
    ],
)
def test_bad_usage_changes_nothing(tmp_path, points, monkeypatch, capsys, line, cause):
    write(tmp_path / "points.xlsx", "PK")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    monkeypatch.chdir(tmp_path)
    assert main(line.split()) == 2
    out, err = capsys.readouterr()
    assert (out, err[:11]) == ("", "tilesweep: ")
    assert cause in err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_missing_library_says_how_to_install_it(tmp_path, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "tilesweep.importer.las", raising=False)
    monkeypatch.setitem(sys.modules, "laspy", None)
    assert main(["import", str(write(tmp_path / "a.las", "")), "-o", str(tmp_path / "out")]) == 2
    assert "pip install laspy" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rows", "more"), [(200, ["-o", "out"]), (20000, ["-o", "out"]), (200, ["--cache"])]
)
def test_a_failed_write_is_named_and_leaves_nothing(tmp_path, rows, more):
    path = write(tmp_path / "a.csv", "x,y\n" + "1,2\n" * rows)
    small_files = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1000, 1000))
    done = command("import", path, *more, preexec_fn=small_files, cwd=tmp_path)
    assert done.code == 1
    assert done.err.startswith(f"tilesweep: cannot write {'out' if '-o' in more else tmp_path}")
    assert [f for f in tmp_path.rglob("*") if f.is_file() and f.suffix != ".lock"] == [path]


def test_a_folder_that_cannot_be_made(points, capsys):
    assert main(["import", str(points), "-o", str(points / "out")]) == 1
    assert f"cannot write {points / 'out'}" in capsys.readouterr().err


def test_an_empty_folder_is_filled_in_place(tmp_path, points):
    folder = tmp_path / "out"
    folder.mkdir()
    inode = folder.stat().st_ino
    pipeline.import_file(points, folder, Options())
    assert (load(folder).count, folder.stat().st_ino, len(list(folder.iterdir()))) == (2, inode, 2)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_import_leaves_nothing(tmp_path, number):
    path = write(tmp_path / "long.csv", "x,y\n" + "1,2\n" * 5_000_000)
    # A shell's background job inherits an ignored SIGINT.
    reset = partial(restore_handler, number, signal.SIG_DFL)
    process = start("import", path, "-o", tmp_path / "out", preexec_fn=reset)
    while process.poll() is None and not list(tmp_path.glob(".*")):
        time.sleep(0.01)
    process.send_signal(number)
    done = finish(process)
    assert (done.code, done.err) == (128 + number, "")
    assert list(tmp_path.iterdir()) == [path]


def test_processes_share_one_cache_entry(tmp_path, points):
    runs = [finish(process) for process in [start("import", points, "--cache") for _ in range(3)]]
    [line] = {run.out for run in runs}
    folder = Path(line.removesuffix("\n"))
    assert [path for path in (tmp_path / "cache/datasets").iterdir() if path.is_dir()] == [folder]
    assert (load(folder).name, load(folder).count) == ("points", 2)
    assert all(run.code == 0 and "dropped 1" in run.err for run in runs)


def test_the_cache_follows_content_and_options(points, monkeypatch):
    def entry(**options):
        return cache.import_cached(points, Options(**options))[0]

    first = entry()
    assert entry(mercator=True) != first
    with monkeypatch.context() as patch:
        patch.delattr(pipeline, "import_file")
        points.touch()
        assert entry() == first
    write(first / "points.f32", b"cut")
    assert load(entry()).points.tolist() == [[1, 2], [3, 4]]
    stat = points.stat()
    write(points, points.read_text().replace("3,4", "5,6"))
    os.utime(points, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert load(entry()).points.tolist() == [[1, 2], [5, 6]]


@pytest.mark.parametrize("name", ["points.f32", "attrs.u32", "dataset.json", "checksums.json"])
def test_a_zeroed_file_in_the_cache_is_made_again(points, name):
    entry, manifest = cache.import_cached(points, Options(attribute="id"))
    whole = (entry / name).read_bytes()
    write(entry / name, bytes(len(whole)))
    assert cache.import_cached(points, Options(attribute="id")) == (entry, manifest)
    assert (entry / name).read_bytes() == whole


def test_the_cache_key_covers_sidecars(tmp_path):
    files = [write(tmp_path / f"a.{ending}", "one") for ending in ("shp", "shx", "DBF", "prj")]
    assert set(files) <= set(formats.files_read(files[0]))
    keys = {cache._key(files[0], Options())}
    for file in files:
        write(file, "two")
        keys.add(cache._key(files[0], Options()))
    assert len(keys) == 5


def test_where_the_cache_is(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg"))
    assert cache.cache_folder() == tmp_path / "cache/datasets"
    monkeypatch.delenv("TILESWEEP_CACHE")
    assert cache.cache_folder() == tmp_path / "xdg/tilesweep/datasets"
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    assert cache.cache_folder() == tmp_path / "home/.cache/tilesweep/datasets"
