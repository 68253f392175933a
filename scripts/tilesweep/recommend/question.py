"""Finds the measured devices, problems and workloads that answer a question."""

from collections.abc import Iterable

from tilesweep.errors import UsageError
from tilesweep.recommend.model import Question
from tilesweep.recommend.workloads import NAMED_AXES, all_axes, main_first, size_of
from tilesweep.results import Device, Job


def _unknown(what: str, name: str, known: Iterable[str]) -> UsageError:
    return UsageError(f"the results have no {what} '{name}'; they have {', '.join(sorted(known))}")


def select_devices(devices: tuple[Device, ...], question: Question) -> tuple[Device, ...]:
    part = (question.device or "").casefold()
    exact = tuple(device for device in devices if device.name.casefold() == part)
    if found := exact or tuple(device for device in devices if part in device.name.casefold()):
        return found
    raise _unknown("device", question.device or "", (device.name for device in devices))


def select_problems(problems: set[str], question: Question) -> list[str]:
    if question.problem is None:
        return main_first(problems)
    if question.problem not in problems:
        raise _unknown("problem", question.problem, problems)
    return [question.problem]


def check_axes(workloads: set[Job], question: Question) -> None:
    known = {axis for workload in workloads for axis in all_axes(workload)}
    for axis in question.axes:
        if axis not in known:
            raise _unknown("workload axis", axis, known)


def _asked_size(axis: str, text: str) -> float:
    size = size_of(text)
    if size is None:
        raise UsageError(f"{axis}={text}: expected a number such as 5000, 64K or 4M")
    if axis == "survival" and size > 1:
        raise UsageError(f"survival={text}: expected a share from 0 to 1")
    return size


def _nearest_values(axis: str, asked: str, measured: set[str]) -> tuple[set[str], str]:
    """The measured values that stand in for `asked`, and a remark unless they are it."""
    if asked in measured:
        return {asked}, ""
    if versions := {value for value in measured if value.rpartition("#")[0] == asked}:
        return versions, ""
    outside = f"{axis}={asked} lies outside what was measured"
    sizes = {value: size for value in sorted(measured) if (size := size_of(value)) is not None}
    if axis in NAMED_AXES or not sizes:
        return measured, f"{outside}; the advice is for {', '.join(sorted(measured))}"
    size = _asked_size(axis, asked)
    below = max((each for each in sizes.values() if each <= size), default=None)
    above = min((each for each in sizes.values() if each >= size), default=None)
    found = sorted((v for v in sizes if sizes[v] in (below, above)), key=sizes.__getitem__)
    if below == above and "x" not in asked.lower():
        return set(found), ""
    if below is None or above is None:
        return set(found), f"{outside}; the advice is for the nearest, {' and '.join(found)}"
    return set(found), f"{axis}={asked} was not measured; the advice is for {' and '.join(found)}"


def nearest(workloads: list[Job], question: Question) -> tuple[list[Job], list[str]]:
    """Narrows one problem's workloads axis by axis, with remarks on what was not measured."""
    remarks = []
    axes = {workload: all_axes(workload) for workload in workloads}
    for axis in sorted(question.axes, key=lambda axis: (axis not in NAMED_AXES, axis)):
        measured = {axes[workload][axis] for workload in workloads if axis in axes[workload]}
        if not measured:
            continue
        typed = question.axes[axis]
        kept: set[str] = set()
        for asked in [typed] if typed in measured else typed.split(","):
            values, remark = _nearest_values(axis, asked.strip(), measured)
            kept |= values
            remarks += [remark] if remark else []
        workloads = [workload for workload in workloads if axes[workload].get(axis) in kept]
    return workloads, remarks
