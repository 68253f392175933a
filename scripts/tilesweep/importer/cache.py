"""Keeps imported datasets, keyed by everything that went into them."""

import fcntl
import hashlib
import json
import os
import shutil
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from tilesweep.errors import UsageError, writing
from tilesweep.importer import dataset, formats, pipeline
from tilesweep.importer.model import Options

_BLOCK_BYTES = 1 << 20
_KEY_DIGITS = 32
_CHECKSUMS = "checksums.json"


def cache_folder() -> Path:
    if chosen := os.environ.get("TILESWEEP_CACHE"):
        return Path(chosen).absolute() / "datasets"
    # The XDG specification says to ignore a relative path.
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "tilesweep" / "datasets"


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()


def _key(path: Path, options: Options) -> str:
    inputs = {
        "files": [
            # A part's path can hold a column's value.
            (str(file.relative_to(path)) if path.is_dir() else file.suffix.lower(), _digest(file))
            for file in formats.files_read(path)
        ],
        "options": asdict(options),
        # So that a corrected importer never serves what a faulty one made.
        "importer": [_digest(file) for file in sorted(Path(__file__).parent.glob("*.py"))],
    }
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:_KEY_DIGITS]


def _stamps(path: Path) -> list[tuple[int, int]]:
    return [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, formats.files_read(path))]


def _checksums(entry: Path) -> dict[str, str]:
    files = (file for file in entry.glob("[!.]*") if file.name != _CHECKSUMS)
    return {file.name: _digest(file) for file in files if file.is_file()}


def _read_if_intact(entry: Path) -> dataset.Manifest | None:
    """A crash can leave files of the right size with blocks of zeros, so every byte is checked."""
    manifest = None
    with suppress(OSError, ValueError):
        if json.loads((entry / _CHECKSUMS).read_bytes()) == _checksums(entry):
            manifest = json.loads((entry / dataset.MANIFEST).read_bytes())
    return manifest


def import_cached(path: Path, options: Options) -> tuple[Path, dataset.Manifest]:
    """The cache's dataset folder for a file, imported now if need be, and its manifest."""
    formats.format_of(path)
    options = pipeline.with_name(path, options)
    stamps = _stamps(path)
    entry = cache_folder() / _key(path, options)
    if manifest := _read_if_intact(entry):
        return entry, manifest
    with writing(entry.parent):
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = entry.with_suffix(".lock").open("w")
    with lock:
        # One process imports while the others wait. The lock goes with a process that dies.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if manifest := _read_if_intact(entry):
            return entry, manifest
        # What a killed import left is cleared here, by the next one.
        work = entry.with_suffix(".partial")
        for stale in (entry, work):
            shutil.rmtree(stale, ignore_errors=True)
        with writing(work):
            work.mkdir()
        try:
            manifest = pipeline.import_file(path, work, options)
            if _stamps(path) != stamps:
                raise UsageError(f"{path}: it changed while it was being read")
            with writing(entry):
                (work / _CHECKSUMS).write_text(json.dumps(_checksums(work)), encoding="utf-8")
                work.rename(entry)
        finally:
            shutil.rmtree(work, ignore_errors=True)
    return entry, manifest
