"""Plans the variants of an export: the one that was asked for, and those for lesser devices."""

from collections.abc import Iterator
from dataclasses import replace

from tilesweep import console
from tilesweep.errors import UsageError
from tilesweep.export import needs
from tilesweep.export.needs import Entry
from tilesweep.export.request import TYPICAL, Request, plan, typical

# The order in which methods stand in for one that declines. Any others follow.
FASTEST_FIRST = (
    "staged",
    "split",
    "mask",
    "buckets",
    "radix",
    "anchored",
    "regions",
    "adaptive",
    "balanced",
    "cells",
)
# Vulkan's least limits hold only four storage buffers. These are a browser's, which nearly every
# Vulkan device has too.
_MODEST = "max_workgroup=256,max_shared_bytes=16K,max_storage_buffers=8"
_NO_FEATURES = typical({"features": {}})


def _stand_ins(request: Request) -> list[str]:
    """The problem's other methods that promise all that this one does."""
    ordered = request.methods.get(request.method, {}).get("ordered", request.ordered)
    names = [
        name
        for name, method in request.methods.items()
        if method["kind"] == "plan" and method["dynamic"] and method["ordered"] >= ordered
        if name != request.method
    ]
    places = {name: place for place, name in enumerate(FASTEST_FIRST)}
    return sorted(names, key=lambda name: (places.get(name, len(places)), name != "private"))


def _attempts(request: Request) -> Iterator[Request]:
    if request.method in request.methods:
        yield request
        if request.tunables:
            yield replace(request, tunables={})
    for name in _stand_ins(request):
        yield replace(request, method=name, tunables={})


def _first_planned(*requests: Request) -> Entry | None:
    """Each method is tried with every request before the next method is."""
    for attempts in zip(*map(_attempts, requests), strict=True):
        for entry in map(plan, attempts):
            if entry["status"] == "ok":
                return entry
    return None


def preferred(request: Request) -> Entry:
    """The named method or an error; for advice, another where that one declines or is gone."""
    if request.advised and request.method not in request.methods:
        refusal = f"the results advise {request.problem}/{request.method}, which is not installed"
    elif (entry := plan(request))["status"] == "ok":
        return entry
    else:
        refusal = f"{entry['config']}: {entry['detail']}"
    if not request.advised or not (other := _first_planned(request)):
        raise UsageError(refusal)
    console.note(refusal)
    console.note(f"{other['config']} takes its place; measure at this size for the best choice")
    return other


def _lesser(request: Request, entry: Entry, webgpu: bool) -> Iterator[Entry]:
    """One without subgroups or features, and then one within the limits of every device."""
    if request.advised:  # its tunables were measured on the kind of device that these are not for
        request = replace(request, tunables={})
    if webgpu:
        rungs = [[replace(request, device=TYPICAL, limits="webgpu")]]
    else:
        plain = replace(request, device=_NO_FEATURES)
        least = [replace(plain, limits=limits) for limits in ("vulkan-min", _MODEST)]
        rungs = [[plain], least] if needs.features(entry) or needs.subgroups(entry) else [least]
    for rung in rungs:
        if not (wanted := needs.summary(entry, webgpu)):
            return
        found = _first_planned(*rung)
        if not found:
            console.note(f"no method can do without {', '.join(wanted)} at this size")
        elif needs.summary(found, webgpu) != wanted:
            yield (entry := found)


def variants_of(requests: list[Request], webgpu: bool) -> list[Entry]:
    """By rising count, and for each, the fastest first."""
    entries = []
    for request in requests:
        entry = preferred(request)
        entries += [entry, *_lesser(request, entry, webgpu)]
    return sorted(entries, key=lambda entry: entry["job"].get("n", 0))
