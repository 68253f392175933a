"""What to plan, from the command's options or from results, and the dry run that plans it."""

import argparse
import json
import math
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tilesweep import console, program
from tilesweep.counts import parse_count
from tilesweep.errors import UsageError
from tilesweep.export.needs import Entry

TYPICAL = "typical"
_BROWSERS = ("chromium", "dawn", "browser")
_SIZES = (("max_n", "n"), ("max_tiles", "tiles"))


@dataclass(frozen=True)
class Request:
    problem: str
    method: str
    axes: dict[str, str]  # the problem's
    tunables: dict[str, str]
    device: str  # as `--device` takes it
    limits: str | None
    emit: str
    kernels: tuple[str, ...]
    passed_on: tuple[str, ...]  # further options of `run`
    methods: dict[str, Any]  # the problem's, as `list --json` describes them
    advised: bool = False  # so another method may take its place
    ordered: bool = False  # as the advised row says, whose method may be no longer there


def for_browsers(limits: str | None) -> bool:
    return any(item.strip().startswith("webgpu") for item in (limits or "").split(","))


def typical(changes: dict[str, Any]) -> str:
    return f"{TYPICAL}:{json.dumps(changes)}"


def plan(request: Request) -> Entry:
    """The entry's status is ok or unsupported. A broken method is a ProgramError."""
    options = [
        f"--methods={request.method}",
        f"--device={request.device}",
        f"--emit={request.emit}",
        *[f"--limits={request.limits}"] * (request.limits is not None),
        *(f"--axis={name}={value}" for name, value in (request.axes | request.tunables).items()),
        *(f"--kernels={folder}" for folder in request.kernels),
        *request.passed_on,
    ]
    printed = program.ask("run", "--dry-run", "--json", *options, "--", request.problem)
    entries: list[Entry] = json.loads(printed)
    if len(entries) != 1:
        raise UsageError(
            f"export takes one configuration, and these options give {len(entries)}; "
            "name one method, and one value for each axis but max_n"
        )
    entry = entries[0]
    if entry["status"] == "ok" and "plan" not in entry:
        raise UsageError(f"{entry['problem']}/{entry['method']} has no shaders to export")
    return entry


def _settings(typed: list[str]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for each in typed:
        name, equals, value = (part.strip() for part in each.partition("="))
        if not equals:
            raise UsageError(f"-a {each}: expected AXIS=VALUE")
        if name in settings:
            raise UsageError(f"-a {name} is given twice")
        settings[name] = value
    return settings


def _size(settings: dict[str, str], names: tuple[str, str]) -> int | None:
    """A count, or the tiles of a grid. What this cannot read, the dry run judges."""
    text = next((settings[name] for name in names if name in settings), "")
    return math.prod(parse_count(side) or 0 for side in text.lower().split("x")) or None


def _with_advice(request: Request, options: argparse.Namespace, webgpu: bool) -> Request:
    # These load pandas, which an export of a named method does without.
    from tilesweep.recommend import advised
    from tilesweep.recommend.workloads import UNPLANNED_AXES

    asked = request.axes
    max_n, max_tiles = (_size(asked, names) for names in _SIZES)
    advice = advised(
        options.results, request.problem, webgpu=webgpu, max_n=max_n, max_tiles=max_tiles
    )
    for note in advice.notes:
        console.note(note)
    definitions = (Path(folder, request.problem, "problem.py") for folder in advice.kernels)
    if not request.kernels and any(map(Path.exists, definitions)):
        named = shlex.join(f"--kernels={folder}" for folder in advice.kernels)
        raise UsageError(f"export would run a problem.py that only the results name; add {named}")
    replaced = [name for names in _SIZES if asked.keys() & names for name in names]
    measured = advice.workload.axes.items()
    unplanned = set(UNPLANNED_AXES) - dict(advice.workload.extra).keys()  # which may be a user's
    kept = {name: value for name, value in measured if name not in (*unplanned, *replaced)}
    request = replace(
        request,
        method=advice.method,
        axes=kept | asked,
        tunables=advice.tunables,
        limits=advice.limits if options.limits is None else options.limits,
        kernels=request.kernels or advice.kernels,
        advised=True,
        ordered=advice.ordered,
    )
    if options.device is not None or not isinstance(advice.device.get("limits"), dict):
        return request
    return replace(request, device=typical(advice.device["limits"]))


def _is_browser(device: str) -> bool:
    kind, _, changes = device.partition(":")
    return kind.lower() in _BROWSERS or (kind == TYPICAL and '"browser": true' in changes)


def _completed(request: Request, settings: dict[str, str], webgpu: bool) -> Request:
    """Tells axes from tunables, and keeps within a browser's limits where it must."""
    known = program.problems(*(f"--kernels={k}" for k in request.kernels), only=[request.problem])
    problem = known.get(request.problem, {"axes": (), "methods": ()})
    axes = {name: value for name, value in request.axes.items() if name in problem["axes"]}
    tunables = {name: value for name, value in settings.items() if name not in axes}
    limits = request.limits
    if webgpu and not for_browsers(limits) and not _is_browser(request.device):
        limits = "webgpu" if limits in (None, "", "native") else f"webgpu,{limits}"
    return replace(
        request,
        axes=axes,
        tunables=request.tunables | tunables,
        limits=limits,
        methods={method["name"]: method for method in problem["methods"]},
    )


def requests_of(options: argparse.Namespace, webgpu: bool) -> list[Request]:
    """One for each `max_n`."""
    typed = _settings(options.axis or [])
    counts = dict.fromkeys(count.strip() for count in typed.get("max_n", "").split(","))
    requests = []
    for count in counts:
        settings = typed | ({"max_n": count} if "max_n" in typed else {})
        # A method that is not dynamic takes only its own count.
        if parse_count(count) is not None and not options.data:
            settings.setdefault("n", count)
        request = Request(
            problem=options.problem,
            method=options.method,
            axes=settings,
            tunables={},
            device=TYPICAL if options.device is None else options.device,
            limits=options.limits,
            emit="source" if options.form == "plan" and not webgpu else "timed",
            kernels=tuple(options.kernels or ()),
            passed_on=(
                *(f"--data={path}" for path in options.data or ()),
                *["--no-sanitize"] * options.no_sanitize,
            ),
            methods={},
        )
        if options.results:
            request = _with_advice(request, options, webgpu)
        requests.append(_completed(request, settings, webgpu))
    return requests
