"""Keeps imported datasets, keyed by everything that went into them."""

import fcntl
import hashlib
import json
import os
import shutil
from dataclasses import asdict
from pathlib import Path

from tilesweep.errors import UsageError
from tilesweep.importer import dataset, formats, pipeline
from tilesweep.importer.model import Options

_BLOCK_BYTES = 1 << 20
_KEY_DIGITS = 32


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
        "files": [(file.suffix.lower(), _digest(file)) for file in formats.files_read(path)],
        "options": asdict(options),
        # So that a corrected importer never serves what a faulty one made.
        "importer": [_digest(file) for file in sorted(Path(__file__).parent.glob("*.py"))],
    }
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:_KEY_DIGITS]


def _stamps(path: Path) -> list[tuple[int, int]]:
    return [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, formats.files_read(path))]


def import_cached(path: Path, options: Options) -> tuple[Path, dataset.Manifest]:
    """The cache's dataset folder for a file, imported now if need be, and its manifest."""
    formats.format_of(path)
    options = pipeline.with_name(path, options)
    stamps = _stamps(path)
    entry = cache_folder() / _key(path, options)
    if manifest := dataset.read_if_whole(entry):
        return entry, manifest
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with entry.with_suffix(".lock").open("w") as lock:
        # One process imports while the others wait. The lock goes with a process that dies.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if manifest := dataset.read_if_whole(entry):
            return entry, manifest
        # What a killed import left is cleared here, by the next one.
        work = entry.with_suffix(".partial")
        for stale in (entry, work):
            shutil.rmtree(stale, ignore_errors=True)
        work.mkdir()
        try:
            manifest = pipeline.import_file(path, work, options)
            if _stamps(path) != stamps:
                raise UsageError(f"{path}: it changed while it was being read")
            work.rename(entry)
        finally:
            shutil.rmtree(work, ignore_errors=True)
    return entry, manifest
