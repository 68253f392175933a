"""Makes an output folder appear whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tilesweep.errors import UsageError, writing
from tilesweep.importer.dataset import MANIFEST


def _check_free(target: Path, ours: Path | None = None) -> None:
    if target.exists() and (not target.is_dir() or any(p != ours for p in target.iterdir())):
        raise UsageError(f"{target} already exists; import writes only to a new or empty folder")


def _publish(stage: Path, target: Path) -> None:
    if stage.parent == target:
        # The user's own folder keeps its permissions, and may be a shell's working folder.
        for file in sorted(stage.iterdir(), key=lambda file: file.name == MANIFEST):
            file.rename(target / file.name)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        stage.rename(target)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a hidden folder to fill, whose files become `target`'s if the block succeeds."""
    _check_free(target)
    target = target.resolve()
    # On the target's file system, yet without making folders that a failure would leave behind.
    home = next(folder for folder in (target, *target.parents) if folder.exists())
    stage = home / f".tilesweep-import-{secrets.token_hex(8)}"
    try:
        with writing(target):
            stage.mkdir()
        yield stage
        _check_free(target, stage)
        with writing(target):
            _publish(stage, target)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
