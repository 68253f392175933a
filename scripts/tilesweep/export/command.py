"""The `tilesweep export` command."""

import argparse
import itertools
import json
from pathlib import Path
from typing import Any

from tilesweep import __version__, console, program
from tilesweep.errors import UsageError
from tilesweep.export import folder, glsl, wgsl

_PLAN, _FORMAT = "plan.json", 1
_STANDALONE = {"glsl": glsl.standalone, "wgsl": wgsl.standalone}
_PASSED_ON = ("axis", "data", "kernels", "limits", "device")
_EXAMPLES = """\
examples:
  tilesweep export bin -m wgsl-staged -a n=4M -a tiles=1024 --limits webgpu -o binning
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
    add("--limits", action="append", help="stay within webgpu, vulkan-min, or NAME=VALUE,...")
    add("--device", action="append", metavar="INDEX|NAME", help="plan for this device")
    return parser.parse_args(argv)


def _configuration(options: argparse.Namespace) -> dict[str, Any]:
    given = [f"--{name}={value}" for name in _PASSED_ON for value in getattr(options, name) or ()]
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


def _shader_bytes(step: dict[str, Any], folders: list[Path]) -> bytes:
    path = Path(step["shader"])
    if step["language"] not in _STANDALONE:
        return path.read_bytes()
    text = _STANDALONE[step["language"]](path, step["defines"], folders)
    return text.encode(errors="surrogateescape")


def _add_file(files: dict[str, bytes], original: Path, content: bytes) -> str:
    """Passes share a file where its text is the same; other variants get a number."""
    numbered = (f"{original.stem}-{count}{original.suffix}" for count in itertools.count(2))
    names = itertools.chain([original.name], numbered)
    return next(name for name in names if files.setdefault(name, content) == content)


def _files(entry: dict[str, Any]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    folders = [Path(name) for name in entry["folders"]]
    for step in entry["plan"]["passes"]:
        if "shader" in step:
            step["shader"] = _add_file(files, Path(step["shader"]), _shader_bytes(step, folders))
            step["bind"].sort(key=lambda binding: (binding["group"], binding["binding"]))
            del step["defines"]
        del step["cost"]
    described = ("problem", "method", "ordered", "device", "limits", "job", "tune")
    plan = {
        "format": _FORMAT,
        "version": __version__,
        **{name: entry[name] for name in described},
        **entry["plan"],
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
    console.show([entry["config"], f"Wrote {', '.join(files)} in {options.output}"])
    return 0
