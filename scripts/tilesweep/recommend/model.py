"""What is asked, and what is answered. Times are in microseconds."""

from dataclasses import dataclass, field

from tilesweep.results import Candidate, Device, Workload

# A row moves this much from run to run, which its own interval does not show.
NOISE = 0.02


@dataclass(frozen=True)
class Timing:
    """One verified row."""

    id: int  # its index in Results.rows
    candidate: Candidate
    median_us: float
    ci_low_us: float
    ci_high_us: float
    worst_us: float | None  # its slowest frame, where the input moves
    unstable: bool
    ordered: bool
    webgpu: bool
    scratch_bytes: int
    wrong_elsewhere: bool  # the same candidate gave wrong output on another workload or device

    @property
    def ranked_us(self) -> float:
        """An unstable row counts as its interval's slow end, so it never wins by less."""
        return self.ci_high_us if self.unstable else self.median_us

    def ties_with(self, best: "Timing") -> bool:
        return self.ci_low_us <= best.ci_high_us or self.median_us <= best.median_us * (1 + NOISE)


@dataclass(frozen=True)
class Constraints:
    ordered: bool = False
    webgpu: bool = False
    scratch_bytes: int | None = None
    frame_us: float | None = None

    def broken_by(self, timing: Timing) -> list[str]:
        """Why `timing` may not be advised; empty if it may."""
        frame_us = max(timing.ranked_us, timing.worst_us or 0)
        faults = {
            "not ordered": self.ordered and not timing.ordered,
            "beyond WebGPU's limits": self.webgpu and not timing.webgpu,
            "over the scratch budget": self.scratch_bytes is not None
            and timing.scratch_bytes > self.scratch_bytes,
            "over the frame budget": self.frame_us is not None and frame_us > self.frame_us,
        }
        return [fault for fault, found in faults.items() if found]


@dataclass(frozen=True)
class Question:
    """Narrows the advice. `axes` holds comma-separated values by name, as `run -a` takes them."""

    problem: str | None = None
    device: str | None = None  # a part of its name
    axes: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Choice:
    """The answer for one workload on one device."""

    device: Device
    workload: Workload
    ranking: tuple[Timing, ...]  # all that meet the constraints, best first
    why_none: str  # if there are none
    baseline: Timing | None  # the usual default: global atomics, workgroup 256
    best_ordered: Timing | None
    best_any_order: Timing | None
    comparisons: tuple[Timing, ...]  # each peer's and host loop's best

    @property
    def best(self) -> Timing | None:
        return self.ranking[0] if self.ranking else None

    @property
    def ties(self) -> tuple[Timing, ...]:
        return tuple(other for other in self.ranking[1:] if other.ties_with(self.ranking[0]))

    @property
    def gain(self) -> float | None:
        """The baseline's time over the best's."""
        if not self.best or not self.baseline:
            return None
        return self.baseline.median_us / self.best.median_us

    @property
    def ordered_price(self) -> float | None:
        """The best ordered time over the best time in any order."""
        if not self.best_ordered or not self.best_any_order:
            return None
        return max(1.0, self.best_ordered.median_us / self.best_any_order.median_us)


@dataclass(frozen=True)
class Default:
    """One method for many workloads. `picks` has its row in each choice that it covers."""

    method: str
    picks: tuple[tuple[Choice, Timing], ...]
    missing: tuple[Choice, ...]  # where something else can be advised, but this cannot

    @property
    def candidate(self) -> Candidate | None:
        """Its tunables, if they are the same throughout."""
        candidates = {timing.candidate for _, timing in self.picks}
        return candidates.pop() if len(candidates) == 1 else None

    @property
    def slowdowns(self) -> list[float]:
        return [timing.ranked_us / choice.ranking[0].ranked_us for choice, timing in self.picks]

    @property
    def worst_slowdown(self) -> float:
        return max(self.slowdowns)

    @property
    def worst_at(self) -> Choice:
        return self.picks[self.slowdowns.index(self.worst_slowdown)][0]

    @property
    def unstable(self) -> bool:
        return any(timing.unstable or choice.ranking[0].unstable for choice, timing in self.picks)


@dataclass(frozen=True)
class Advice:
    """The answer for one problem.

    The defaults are taken over the GPUs, or over the CPU drivers if there is no GPU (`cpu`).
    """

    problem: str
    choices: tuple[Choice, ...]
    cpu: bool
    default: Default | None  # one configuration, verified throughout
    retuned: Default | None  # one method, with tunables by workload, if that does clearly better
    partial: Default | None  # a method that does clearly better still, but has gaps
    unanswered: tuple[Choice, ...]  # where nothing can be advised, so no default applies
    outside: tuple[str, ...]  # how the question differs from what was measured


@dataclass(frozen=True)
class Recommendation:
    advice: tuple[Advice, ...]  # by problem
    devices: tuple[Device, ...]
    constraints: Constraints
    notes: tuple[str, ...]
