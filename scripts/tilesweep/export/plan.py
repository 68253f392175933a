"""`--as plan`: standalone shaders, and plan.json."""

import itertools
import json
import struct
from pathlib import Path
from typing import Any

from tilesweep import __version__

_PLAN, _FORMAT = "plan.json", 1
_ENDINGS = {"glsl": ".comp", "wgsl": ".wgsl", "spirv": ".spv"}
_DESCRIBED = (
    "problem",
    "method",
    "ordered",
    "dynamic",
    "device",
    "limits",
    "tune",
    "block",
    "sanitized",
)


def _add_file(files: dict[str, bytes], module: dict[str, Any]) -> str:
    """Modules of one name, which differ by their defines, get a number."""
    words = module["spirv"]
    content = (
        module["text"].encode() if "text" in module else struct.pack(f"<{len(words)}I", *words)
    )
    stem, ending = Path(module["file"]).stem, _ENDINGS[module["language"]]
    numbered = (f"{stem}-{count}{ending}" for count in itertools.count(2))
    names = itertools.chain([stem + ending], numbered)
    return next(name for name in names if files.setdefault(name, content) == content)


def _job(entry: dict[str, Any]) -> dict[str, Any]:
    """A dynamic plan never sees its grid. Where that is as large as it takes, readers get it."""
    is_full = "tiles" in entry and entry["tiles"] == entry["job"]["tiles"]
    return {**entry["job"], **{side: entry[side] for side in ("cols", "rows") if is_full}}


def files_of(entry: dict[str, Any]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    bundle = entry["plan"]
    for step in bundle["passes"]:
        if "module" in step:
            module = bundle["modules"][step.pop("module")]
            step |= {"shader": _add_file(files, module), "requires": module["requires"]}
            step["bind"].sort(key=lambda binding: (binding["group"], binding["binding"]))
    plan = {
        "format": _FORMAT,
        "version": __version__,
        **{name: entry[name] for name in _DESCRIBED if name in entry},
        "job": _job(entry),
        "buffers": bundle["buffers"],
        "passes": bundle["passes"],
    }
    files[_PLAN] = f"{json.dumps(plan, indent=2)}\n".encode()
    return files
