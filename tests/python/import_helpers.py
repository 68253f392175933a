"""Runs imports for the tests, and reads the result back as the C program would."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tilesweep.errors import UsageError
from tilesweep.importer.model import Options
from tilesweep.importer.pipeline import import_file

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared" / "data"


def load(folder):
    """The manifest's fields, and the arrays in source units (None where there is no file)."""
    data = SimpleNamespace(**json.loads((folder / "dataset.json").read_bytes()))

    def coordinates(name, width):
        if not (folder / name).exists():
            return None
        stored = np.fromfile(folder / name, "<f4").reshape(data.count, width)
        return stored + np.tile(data.origin, width // 2)

    data.points = coordinates("points.f32", 2)
    data.boxes = coordinates("boxes.f32", 4)
    attrs = folder / "attrs.u32"
    data.attrs = np.fromfile(attrs, "<u4").reshape(data.count).tolist() if attrs.exists() else None
    heights = folder / "heights.f32"
    data.z = np.fromfile(heights, "<f4").reshape(data.count).tolist() if heights.exists() else None
    return data


def imported(path, **options):
    with tempfile.TemporaryDirectory() as folder:
        import_file(path, Path(folder, "out"), Options(**options))
        return load(Path(folder, "out"))


def refusal(path, **options):
    """The message of an import that must fail and leave nothing behind."""
    with tempfile.TemporaryDirectory() as folder:
        with pytest.raises(UsageError) as caught:
            import_file(path, Path(folder, "new", "out"), Options(**options))
        assert not list(Path(folder).iterdir())
    return str(caught.value)


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def start(*arguments, env=None, **streams):
    return subprocess.Popen(
        [sys.executable, "-m", "tilesweep", *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": str(ROOT / "scripts"), **(env or {})},
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
    )


def finish(process):
    out, err = process.communicate(timeout=60)
    return SimpleNamespace(code=process.returncode, out=out, err=err)


def command(*arguments, **settings):
    return finish(start(*arguments, **settings))
