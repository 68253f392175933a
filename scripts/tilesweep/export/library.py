"""What the C header and the JavaScript module share: their variants, and their opening comment."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from tilesweep import __version__, launcher
from tilesweep.export import block, needs
from tilesweep.export.needs import Entry

MARK = "// Written by tilesweep"
_IN_WHEEL = launcher.PACKAGE / "prefix" / "share" / "tilesweep" / "runtime"
RUNTIME = _IN_WHEEL if _IN_WHEEL.is_dir() else launcher.PACKAGE.parents[1] / "runtime"
_COMMENT_WIDTH = 97


@dataclass(frozen=True)
class Library:
    name: str
    command: str
    variants: list[Entry]  # by rising count, and for each, the fastest first
    webgpu: bool

    @property
    def buffers(self) -> list[dict[str, Any]]:
        """The caller's, as large as the largest variant has them. The block is the first."""
        declared = self.variants[-1]["plan"]["buffers"]
        return [buffer for buffer in declared if buffer["role"] in ("input", "output")]

    @property
    def fields(self) -> list[block.Field]:
        return block.fields_of(self.variants[-1])


def _has_grid(entry: Entry) -> bool:
    """A user's axis called `tiles` is in the job, but has no column."""
    return "tiles" in entry


def capacity(entry: Entry) -> tuple[int, int]:
    """The most features and tiles; 0 where the problem has none."""
    return int(entry["job"].get("n", 0)), int(entry["job"]["tiles"]) if _has_grid(entry) else 0


def fixed_dims(entry: Entry) -> list[int]:
    is_fixed = _has_grid(entry) and not entry["dynamic"]
    return [int(entry["job"][side]) for side in ("cols", "rows")] if is_fixed else []


def describe(entry: Entry, webgpu: bool) -> str:
    n, tiles = capacity(entry)
    tunables = "".join(f" {name}={value}" for name, value in entry["tune"].items())
    if entry["dynamic"]:
        entries = entry["job"].get("capacity") if tiles else 0
        size = f"up to {n:,} features" + f" on {tiles:,} tiles" * bool(tiles)
        size += f", with {entries:,} entries" if entries else ""
    else:
        job = " ".join(f"{name}={value}" for name, value in entry["job"].items())
        size = f"exactly {job}, since the method is not dynamic"
    wanted = ", ".join(needs.summary(entry, webgpu)) or "nothing special"
    return f"{entry['problem']}/{entry['method']}{tunables}, for {size}. Needs {wanted}."


def one_line(text: str) -> str:
    """Safe within a `//` or `/* */` comment of either language."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", " ", text)
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", text).rstrip("\\ ")


def _variant_lines(library: Library) -> Iterator[str]:
    for entry in library.variants:
        text = describe(entry, library.webgpu)
        yield from textwrap.wrap(text, _COMMENT_WIDTH, initial_indent="- ", subsequent_indent="  ")
    verdicts = {entry["sanitized"] for entry in library.variants}
    if verdicts == {"yes"}:
        yield "The simulator ran each, and found no race and no stray access."
    else:
        yield "The simulator " + ("was skipped." if "skipped" in verdicts else "could not run all.")


def render(template: str, library: Library, **more: object) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["one_line"] = one_line
    last = library.variants[-1]
    text = environment.get_template(template).render(
        mark=f"{MARK} {__version__}",
        name=library.name,
        command=library.command,
        problem=last["problem"],
        ordered=all(entry["ordered"] for entry in library.variants),
        fixed=not all(entry["dynamic"] for entry in library.variants),
        variant_lines=_variant_lines(library),
        axes=" ".join(word for word in last["workload"].split() if not word.startswith("max_")),
        block=last.get("block"),
        fields=library.fields,
        settable=[field for field in library.fields if field.value is None],
        **more,
    )
    return text.encode()
