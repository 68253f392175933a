"""The fields of a problem's block, to fill it by name. See docs/reference/problems.md."""

from dataclasses import dataclass, replace
from typing import Any

from tilesweep.export.needs import Entry


@dataclass(frozen=True)
class Field:
    name: str
    type: str  # "f32", "u32" or "i32"
    length: int
    offsets: tuple[int, ...]
    meaning: str
    value: int | None = None  # where the caller has no say in it


_ORIGIN = Field("origin", "f32", 2, (0,), "the grid's least corner")
_INV_SIZE = Field("inv_size", "f32", 2, (8,), "1 / a tile's width, and 1 / its height")
_VIEWPORT = Field("viewport", "f32", 4, (0,), "min x, min y, max x, max y")
_MASK = Field("class_mask", "u32", 1, (16,), "a feature passes if its attribute has one of these")
_VERTICES = Field("vertices", "u32", 1, (24,), "the polygon's corners")

# Besides `n` and `dims`, whose places the program tells.
_LAYOUTS = {
    "grid": (_ORIGIN, _INV_SIZE),
    "query": (_VIEWPORT, _MASK, _VERTICES),
    "view": (replace(_VIEWPORT, offsets=(16,)),),
    "camera": (
        _ORIGIN,
        _INV_SIZE,
        replace(_VIEWPORT, offsets=(256,)),
        replace(_MASK, offsets=(272,)),
    ),
}
_WITH_ATTRIBUTES = {"attrs", "records"}


def _declared(field: dict[str, Any]) -> Field:
    offsets = (field["offset"],)
    return Field(field["name"], field["type"], field["count"], offsets, "as problem.py has it")


def fields_of(entry: Entry) -> list[Field]:
    """Empty where the problem has no block."""
    if not (block := entry.get("block")):
        return []
    names = {buffer["name"] for buffer in entry["plan"]["buffers"] if buffer["role"] == "input"}
    given = {"vertices": entry["job"].get("vertices", 0)}
    if not names & _WITH_ATTRIBUTES:
        given["class_mask"] = 0xFFFFFFFF
    own: tuple[Field, ...] = _LAYOUTS.get(block["buffer"], ())
    if "fields" in block:
        own, given = tuple(map(_declared, block["fields"])), {}
    fields = [replace(field, value=given.get(field.name)) for field in own]
    if "dims" in block:
        fields.append(Field("dims", "u32", 2, (block["dims"],), "columns and rows"))
    return [*fields, Field("n", "u32", 1, tuple(block["n"]), "the count")]
