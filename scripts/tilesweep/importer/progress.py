"""A progress bar, drawn without colour and only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(total: int | None) -> Iterator[Callable[[int], object]]:
    """Yield a function that takes the number of features just read."""
    if not sys.stderr.isatty():
        yield lambda _count: None
        return

    from tqdm import tqdm

    with tqdm(total=total, desc="Importing", unit=" features", unit_scale=True, leave=False) as bar:
        yield bar.update
