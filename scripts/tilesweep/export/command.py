"""The `tilesweep export` command."""

import argparse
import itertools
import json
import struct
from pathlib import Path
from typing import Any

from tilesweep import __version__, console, program
from tilesweep.errors import UsageError
from tilesweep.export import folder

_PLAN, _FORMAT = "plan.json", 1
_PASSED_ON = ("axis", "data", "kernels")
_ENDINGS = {"glsl": ".comp", "wgsl": ".wgsl", "spirv": ".spv"}
_DESCRIBED = (
    "problem",
    "method",
    "ordered",
    "dynamic",
    "device",
    "limits",
    "job",
    "tune",
    "block",
    "sanitized",
)
_EXAMPLES = """\
examples:
  tilesweep export bin -m staged -a max_n=4M -a tiles=1024 --language wgsl -o binning
  tilesweep export filter -m mask -a n=16M -a workgroup=128 -o filtering"""


def _parse(argv: list[str]) -> argparse.Namespace:
    summary = f"Write one configuration as standalone shaders and {_PLAN}. Needs no device."
    parser = console.Parser("export", summary, _EXAMPLES)
    add = parser.add_argument
    add("problem", metavar="PROBLEM")
    add("-m", "--method", "--methods", required=True, metavar="METHOD")
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="a new or empty folder")
    add("-a", "--axis", action="append", metavar="AXIS=V", help="an axis or a tunable")
    add("--data", action="append", metavar="PATH", help="plan for this dataset")
    add("--kernels", action="append", metavar="DIR", help="more methods, as DIR/PROBLEM/METHOD")
    add("--language", choices=["wgsl"], help="translate, for WebGPU; implies --limits webgpu")
    add("--limits", help="stay within webgpu, webgpu-subgroups, vulkan-min, or NAME=VALUE,...")
    add("--device", metavar="INDEX|NAME", help="plan for this device, not a typical desktop GPU")
    add("--no-sanitize", action="store_true", help="skip the simulator")
    return parser.parse_args(argv)


def _for_browsers(limits: str) -> bool:
    return any(item.strip().startswith("webgpu") for item in limits.split(","))


def _configuration(options: argparse.Namespace) -> dict[str, Any]:
    given = [f"--{name}={value}" for name in _PASSED_ON for value in getattr(options, name) or ()]
    limits = options.limits
    if options.language and not _for_browsers(limits or ""):
        limits = f"webgpu,{limits}" if limits else "webgpu"
    if limits is not None:
        given.append(f"--limits={limits}")
    given.append(f"--device={'typical' if options.device is None else options.device}")
    given.append(f"--emit={'timed' if options.language else 'source'}")
    given += ["--no-sanitize"] * options.no_sanitize
    which = (f"--methods={options.method}", *given, "--", options.problem)
    entries: list[dict[str, Any]] = json.loads(program.ask("run", "--dry-run", "--json", *which))
    if len(entries) != 1:
        raise UsageError(
            f"export takes one configuration, and these options give {len(entries)}; "
            "name one method, and one value for each axis"
        )
    entry = entries[0]
    if entry["status"] != "ok":
        raise UsageError(f"{entry['config']}: {entry['detail']}")
    if "plan" not in entry:
        raise UsageError(f"{entry['problem']}/{entry['method']} has no shaders to export")
    return entry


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


def _files(entry: dict[str, Any]) -> dict[str, bytes]:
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
        "buffers": bundle["buffers"],
        "passes": bundle["passes"],
    }
    files[_PLAN] = f"{json.dumps(plan, indent=2)}\n".encode()
    return files


def main(argv: list[str]) -> int:
    options = _parse(argv)
    folder.check_free(options.output)
    entry = _configuration(options)
    files = _files(entry)
    folder.write_new(options.output, files)
    if entry["device_type"] == "cpu":
        console.note(f"this plan is made for {entry['device']}, a CPU driver, and its limits")
    if entry["sanitized"] == "no":
        console.note(entry["detail"])
    languages = {module["language"] for module in entry["plan"]["modules"]}
    if _for_browsers(entry["limits"]) and languages - {"wgsl"}:
        console.note("under these limits, what is timed is the WGSL that --language wgsl writes")
    console.show([entry["config"], f"Wrote {', '.join(files)} in {options.output}"])
    return 0
