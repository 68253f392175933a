"""What a planned bundle asks of a device."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

# An entry of `run --dry-run --json --emit`, and a pass of its bundle.
Entry = dict[str, Any]
Pass = dict[str, Any]


class Limit(NamedTuple):
    vulkan: str  # in VkPhysicalDeviceLimits; empty where it has none
    vulkan_least: int  # what every device has
    webgpu: str
    webgpu_least: int


_MIB = 1 << 20
INVOCATIONS = Limit("maxComputeWorkGroupInvocations", 128, "maxComputeInvocationsPerWorkgroup", 256)
SIDES = (
    Limit("maxComputeWorkGroupSize[0]", 128, "maxComputeWorkgroupSizeX", 256),
    Limit("maxComputeWorkGroupSize[1]", 128, "maxComputeWorkgroupSizeY", 256),
    Limit("maxComputeWorkGroupSize[2]", 64, "maxComputeWorkgroupSizeZ", 64),
)
GROUPS = tuple(
    Limit(f"maxComputeWorkGroupCount[{axis}]", 65535, "maxComputeWorkgroupsPerDimension", 65535)
    for axis in range(3)
)
SHARED = Limit("maxComputeSharedMemorySize", 16384, "maxComputeWorkgroupStorageSize", 16384)
PUSH = Limit("maxPushConstantsSize", 128, "", 0)
SETS = Limit("maxBoundDescriptorSets", 4, "maxBindGroups", 4)
BUFFER = Limit("", 0, "maxBufferSize", 256 * _MIB)
BINDINGS = {
    "storage": Limit(
        "maxPerStageDescriptorStorageBuffers", 4, "maxStorageBuffersPerShaderStage", 8
    ),
    "uniform": Limit(
        "maxPerStageDescriptorUniformBuffers", 12, "maxUniformBuffersPerShaderStage", 12
    ),
}
RANGES = {
    "storage": Limit(
        "maxStorageBufferRange", 128 * _MIB, "maxStorageBufferBindingSize", 128 * _MIB
    ),
    "uniform": Limit("maxUniformBufferRange", 16384, "maxUniformBufferBindingSize", 65536),
}
LARGEST_ALIGNMENT = 256
_WORDS = {
    INVOCATIONS: "workgroups of {}",
    SIDES[0]: "",
    SHARED: "{:,} bytes of shared memory",
    BINDINGS["storage"]: "{} storage buffers",
    RANGES["storage"]: "bindings of {:,} bytes",
}


def dispatches(entry: Entry) -> list[Pass]:
    return [step for step in entry["plan"]["passes"] if "module" in step]


def features(entry: Entry) -> set[str]:
    return {name for module in entry["plan"]["modules"] for name in module["requires"]}


def subgroup(entry: Entry, step: Pass) -> int:
    """The size that a pass was planned for, or 0 where it cannot depend on one.

    A pass that does not pin its size may still have had the device's in its defines.
    """
    required = entry["plan"]["modules"][step["module"]]["requires"]
    uses = any(name.startswith("subgroup_") for name in required)
    return int(step.get("subgroup") or uses * entry["subgroup_size"])


def _demands(step: Pass) -> Iterator[tuple[Limit, int]]:
    yield INVOCATIONS, math.prod(step["workgroup"])
    yield from zip(SIDES, step["workgroup"], strict=True)
    yield from zip(GROUPS, step.get("groups", ()), strict=False)
    yield SHARED, step["shared_bytes"]
    yield PUSH, 4 * len(step.get("push", ()))
    for kind, count in Counter(slot["type"] for slot in step["bind"]).items():
        yield BINDINGS[kind], count
    for slot in step["bind"]:
        yield SETS, slot["group"] + 1
        yield RANGES[slot["type"]], slot["size"]


def limits(entry: Entry, webgpu: bool) -> dict[str, tuple[int, int]]:
    """By the API's name for each limit: what the bundle needs, and what every device has."""
    demands = [(BUFFER, buffer["bytes"]) for buffer in entry["plan"]["buffers"]]
    demands += [demand for step in dispatches(entry) for demand in _demands(step)]
    found: dict[str, tuple[int, int]] = {}
    for limit, need in sorted(demands):
        name, least = (limit.webgpu, limit.webgpu_least) if webgpu else limit[:2]
        if name:
            found[name] = (max(need, found.get(name, (0, 0))[0]), least)
    return found


def subgroups(entry: Entry) -> list[int]:
    return sorted({subgroup(entry, step) for step in dispatches(entry)} - {0})


def summary(entry: Entry, webgpu: bool) -> list[str]:
    """What it needs that some device lacks, for people."""
    offsets = (slot["offset"] for step in dispatches(entry) for slot in step["bind"])
    alignment = math.gcd(LARGEST_ALIGNMENT, *offsets)
    raised = {name: need for name, (need, least) in limits(entry, webgpu).items() if need > least}
    said = [f"subgroups of {size}" for size in subgroups(entry)]
    said += sorted(name for name in features(entry) if not name.startswith("subgroup_"))
    for limit, words in _WORDS.items():
        if need := raised.pop(limit.webgpu if webgpu else limit.vulkan, 0):
            said += [words.format(need)] * bool(words)
    said += [f"{name} {need}" for name, need in raised.items()]
    return said + [f"offsets aligned to {alignment}"] * (alignment < LARGEST_ALIGNMENT)
