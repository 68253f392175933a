"""`--as js`: runtime/js and the variants' data, as one module."""

import json
import re
from dataclasses import asdict
from typing import Any

from tilesweep.errors import UsageError
from tilesweep.export import needs
from tilesweep.export.library import RUNTIME, Library, capacity, fixed_dims, render
from tilesweep.export.needs import Entry

_SOURCES = ("bundle.js", "kernel.js")
_SUBGROUP_ID = re.compile(r"@builtin\s*\(\s*(subgroup_id|num_subgroups)\b")
_FOR_THE_DEVICE_CHECK = ("language", "workgroup", "shared_bytes", "subgroup")


def _runtime() -> str:
    text = "\n".join((RUNTIME / "js" / name).read_text("utf-8") for name in _SOURCES)
    return re.sub(r"^import .*\n\n|^export ", "", text, flags=re.MULTILINE).strip()


def _needs(entry: Entry) -> dict[str, Any]:
    sizes = needs.subgroups(entry)
    if len(sizes) > 1:
        raise UsageError(f"{entry['config']}: WebGPU cannot run subgroups of several sizes")
    required = needs.features(entry)
    features = ["subgroups"] * any(name.startswith("subgroup_") for name in required)
    texts = (module["text"] for module in entry["plan"]["modules"])
    return {
        "language": ["subgroup_id"] * any(map(_SUBGROUP_ID.search, texts)),
        "features": features + ["shader-f16"] * bool(required & {"float16", "storage16"}),
        "limits": {name: need for name, (need, _) in needs.limits(entry, True).items()},
        "subgroup": max(sizes, default=0),
    }


def _variant(entry: Entry, modules: dict[tuple[str, str], int]) -> str:
    bundle = entry["plan"]
    places = [
        modules.setdefault((module["file"], module["text"]), len(modules))
        for module in bundle["modules"]
    ]
    passes = [
        {
            key: places[value] if key == "module" else value
            for key, value in step.items()
            if key not in _FOR_THE_DEVICE_CHECK
        }
        for step in bundle["passes"]
    ]
    max_n, max_tiles = capacity(entry)
    variant = {"config": entry["config"], "maxN": max_n, "maxTiles": max_tiles}
    if not entry["dynamic"]:
        variant["fixed"] = {"dims": dims} if (dims := fixed_dims(entry)) else {}
    variant |= {"needs": _needs(entry), "buffers": bundle["buffers"], "passes": passes}
    return json.dumps(variant)


def files_of(library: Library) -> dict[str, bytes]:
    modules: dict[tuple[str, str], int] = {}
    variants = [_variant(entry, modules) for entry in library.variants]
    fields = [
        {key: value for key, value in asdict(field).items() if value is not None}
        for field in library.fields
    ]
    block = library.variants[-1].get("block")
    layout = block and {"buffer": block["buffer"], "bytes": block["bytes"], "fields": fields}
    code = render(
        "module.js.jinja",
        library,
        runtime=_runtime(),
        modules=[(file, re.sub(r"[\\`$]", r"\\\g<0>", text)) for file, text in modules],
        block_data=json.dumps(layout),
        variants=variants,
    )
    types = render("module.d.ts.jinja", library, buffers=library.buffers)
    return {f"{library.name}.js": code, f"{library.name}.d.ts": types}
