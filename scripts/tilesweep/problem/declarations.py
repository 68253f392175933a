"""Reads what a problem.py declares: its summary, its axes and its block."""

import math
import numbers
import re
from typing import Any

import numpy as np

from tilesweep.problem import buffers
from tilesweep.problem.source import ContractError, Source

MOST_FEATURES = 1 << 30
MOST_COUNT = (1 << 32) - 2
MOST_BLOCK_BYTES = 1 << 14
# These mean something else in `job`, or in a configuration's name.
RESERVED = {"cache", "repeats", "max_n", "max_tiles", "seed", "limits", "data", "ordered", "inputs"}
SHIPPED_DEFAULTS = {"dataset": "uniform", "order": "given"}


def _kind(name: str, values: list[Any]) -> str:
    if all(isinstance(value, str) and re.fullmatch(r"[\w.+-]+", value) for value in values):
        return "choice"
    if not any(isinstance(value, bool) for value in values):
        if all(isinstance(value, numbers.Integral) for value in values):
            if all(0 <= value <= MOST_COUNT for value in values):
                return "count"
            raise ContractError(f"axis '{name}': integers go from 0 to {MOST_COUNT}; use a float")
        if all(isinstance(value, numbers.Real) and math.isfinite(value) for value in values):
            return "number"
    raise ContractError(f"axis '{name}' must be an integer, a float, a word or a list of one kind")


def _axis(name: Any, default: Any) -> dict[str, Any]:
    buffers.check_name("an axis", name)
    if name in RESERVED:
        raise ContractError(f"an axis cannot be called '{name}': the harness has that name")
    if name in SHIPPED_DEFAULTS:
        if default != SHIPPED_DEFAULTS[name]:
            raise ContractError(
                f"'{name}' is the shipped axis, with the default '{SHIPPED_DEFAULTS[name]}'; "
                "give that, or choose another name"
            )
        return {"name": name, "kind": "shipped"}
    values = list(default) if isinstance(default, list | tuple) and default else [default]
    kind = _kind(name, values)
    if name == "n" and (kind != "count" or max(values) > MOST_FEATURES):
        raise ContractError(f"axis 'n' must be an integer up to {MOST_FEATURES}")
    return {"name": name, "kind": kind, "values": [str(value) for value in values]}


def block_of(source: Source) -> tuple[str, np.dtype[Any]] | None:
    match getattr(source.module, "block", None):
        case None:
            return None
        case (str(name), np.dtype() as dtype) if dtype.names and "n" in dtype.names:
            for each in (name, *dtype.names):
                buffers.check_name("a block or its field", each)
            in_words = all(
                field.base.str in buffers.WORD_TYPES and offset % buffers.WORD == 0
                for field, offset, *_ in (dtype.fields or {}).values()
            )
            if in_words and dtype["n"] == np.uint32 and dtype.itemsize <= MOST_BLOCK_BYTES:
                return name, dtype
    raise ContractError(
        f"block must be (name, dtype): a record of up to {MOST_BLOCK_BYTES} bytes, whose fields "
        "are of 'f4', 'i4' or 'u4', with a 'u4' called n"
    )


def _describe_block(name: str, dtype: np.dtype[Any]) -> dict[str, Any]:
    places = {field: place[1] for field, place in (dtype.fields or {}).items()}
    fields = [
        {
            "name": field,
            "type": f"{dtype[field].base.kind}32",
            "count": math.prod(dtype[field].shape),
            "offset": offset,
        }
        for field, offset in places.items()
        if field != "n"
    ]
    size = buffers.round_up(dtype.itemsize, buffers.VECTOR)
    return {"name": name, "bytes": size, "n": places["n"], "fields": fields}


def describe(source: Source) -> dict[str, Any]:
    with source.blaming("axes"):
        declared = getattr(source.module, "axes", None)
        if not isinstance(declared, dict):
            raise ContractError('it needs axes, a dict of defaults such as {"n": 1 << 20}')
        axes = [_axis(name, default) for name, default in declared.items()]
        if "n" not in declared and (needy := declared.keys() & SHIPPED_DEFAULTS):
            raise ContractError(f"axis '{min(needy)}' needs an axis n")
    with source.blaming("block"):
        block = block_of(source)
        if block and "n" not in declared:
            raise ContractError("a block needs an axis n")
    summary = " ".join(str(getattr(source.module, "summary", source.path)).split())
    return {"summary": summary, "axes": axes, "block": block and _describe_block(*block)}
