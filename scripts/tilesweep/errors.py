"""Errors that end a command with a message in place of a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class UsageError(Exception):
    """Bad usage or input. The message names the cause; the command exits with code 2."""


class ProgramError(Exception):
    """The C program gave up. `said` is its messages, or None if it has shown them itself."""

    def __init__(self, status: int, said: str | None) -> None:
        super().__init__(status, said)
        self.status = status
        self.said = said


class WriteError(Exception):
    """A file could not be written. The message names it; the command exits with code 1."""


@contextmanager
def writing(target: Path | str) -> Iterator[None]:
    """Turns an OSError into a WriteError about `target`: a full disk's own error names no file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WriteError(f"cannot write {target}: {error.strerror or error}") from error
