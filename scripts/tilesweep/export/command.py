"""The `tilesweep export` command."""

import argparse
import re
import shlex
from pathlib import Path

from tilesweep import console
from tilesweep.errors import UsageError
from tilesweep.export import folder, header, library, module, plan
from tilesweep.export.needs import Entry
from tilesweep.export.request import for_browsers, requests_of
from tilesweep.export.variants import preferred, variants_of

_ENDINGS = {"c": (".h",), "js": (".js", ".d.ts")}
_EXAMPLES = """\
examples:
  tilesweep export bin --from out --as c --name binner -a max_n=256K,4M -a max_tiles=8160 -o src
  tilesweep export sort -m radix --as js --name sorter -a max_n=6M -o src
  tilesweep export filter -m mask -a n=16M -a workgroup=128 -o filtering"""


def _parse(argv: list[str]) -> argparse.Namespace:
    summary = "Write a kernel as a C header, a JavaScript module, or shaders. Needs no device."
    parser = console.Parser("export", summary, _EXAMPLES)
    add, which = parser.add_argument, parser.add_mutually_exclusive_group(required=True)
    add("problem", metavar="PROBLEM")
    which.add_argument("-m", "--method", "--methods", metavar="METHOD")
    which.add_argument(
        "--from", dest="results", type=Path, metavar="DIR", help="what these results advise"
    )
    add("--as", dest="form", choices=["plan", *_ENDINGS], default="plan", help="by default plan")
    add("--name", help="of the header or module, and its prefix in C; by default the problem's")
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="for a plan, an empty one")
    add("-a", "--axis", action="append", metavar="AXIS=V", help="an axis or a tunable")
    add("--data", action="append", metavar="PATH", help="plan for this dataset")
    add("--kernels", action="append", metavar="DIR", help="more methods, as DIR/PROBLEM/METHOD")
    add("--language", choices=["wgsl"], help="translate a plan; implies --limits webgpu")
    add("--limits", help="stay within webgpu, webgpu-subgroups, vulkan-min, or NAME=VALUE,...")
    add("--device", metavar="INDEX|NAME", help="plan for this device, not a typical desktop GPU")
    add("--no-sanitize", action="store_true", help="skip the simulator")
    options = parser.parse_args(argv)
    if options.form == "c" and options.language:
        parser.error("a C header holds SPIR-V; --as js gives WGSL")
    if options.form == "plan" and options.name is not None:
        parser.error("--name goes with --as c or --as js")
    return options


def _baked(entry: Entry) -> str:
    return f"{entry['method']} bakes {' and '.join(entry['bakes'])}: its plan fits one frame alone"


def _remark_on(entries: list[Entry]) -> None:
    remarks = [entry["detail"] for entry in entries if entry["sanitized"] == "no"]
    remarks += [_baked(entry) for entry in entries if entry["bakes"]]
    if cpu := next((entry["device"] for entry in entries if entry["device_type"] == "cpu"), ""):
        remarks.append(f"this plan is made for {cpu}, a CPU driver, and its limits")
    for remark in dict.fromkeys(remarks):
        console.note(remark)


def _export_plan(options: argparse.Namespace) -> list[str]:
    folder.check_free(options.output)
    request, *more = requests_of(options, webgpu=bool(options.language))
    if more:
        raise UsageError("a plan has one max_n; --as c and --as js take several")
    entry = preferred(request)
    files = plan.files_of(entry)
    folder.write_new(options.output, files)
    _remark_on([entry])
    languages = {each["language"] for each in entry["plan"]["modules"]}
    if for_browsers(entry["limits"]) and languages - {"wgsl"}:
        console.note("under these limits, what is timed is the WGSL that --language wgsl writes")
    return [entry["config"], f"Wrote {', '.join(files)} in {options.output}"]


def _export_library(options: argparse.Namespace, argv: list[str]) -> list[str]:
    name = options.problem.replace("-", "_") if options.name is None else options.name
    if not re.fullmatch(r"[A-Za-z]\w{0,63}", name, re.ASCII):
        raise UsageError(f"'{name}' cannot be a prefix: --name takes a letter, then also 0-9 and _")
    paths = [options.output / (name + ending) for ending in _ENDINGS[options.form]]
    folder.check_replaceable(paths, library.MARK)
    webgpu = options.form == "js"
    entries = variants_of(requests_of(options, webgpu), webgpu)
    for entry in filter(lambda each: each["bakes"], entries):
        raise UsageError(f"{_baked(entry)}; bind that instead, or export it --as plan")
    made = library.Library(name, shlex.join(["tilesweep", "export", *argv]), entries, webgpu)
    folder.replace(options.output, (module if webgpu else header).files_of(made))
    _remark_on(entries)
    variants = [f"  {library.describe(entry, webgpu)}" for entry in entries]
    return [f"Wrote {' and '.join(map(str, paths))}, with:", *variants]


def main(argv: list[str]) -> int:
    options = _parse(argv)
    is_plan = options.form == "plan"
    console.show(_export_plan(options) if is_plan else _export_library(options, argv))
    return 0
