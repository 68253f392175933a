"""What is asked, and what is answered. Times are in microseconds."""

from dataclasses import dataclass, field
from functools import cached_property

from tilesweep.recommend.workloads import oddness
from tilesweep.results import Candidate, Device, Job

# A row moves this much from run to run, which its own interval does not show.
NOISE = 0.02
NOT_FOR_BROWSERS = "not for a browser"


@dataclass(frozen=True)
class Timing:
    """One verified row."""

    id: int  # its index in Results.rows
    run: int  # its index in Results.runs
    candidate: Candidate
    median_us: float
    ci_low_us: float
    ci_high_us: float
    worst_us: float | None  # its slowest frame, where the input moves
    unstable: bool
    ordered: bool
    webgpu: bool
    scratch_bytes: int
    sanitized: str  # as in results.csv
    wrong_elsewhere: bool  # see `trust`

    def ties_with(self, best: "Timing") -> bool:
        return self.ci_low_us <= best.ci_high_us or self.median_us <= best.median_us * (1 + NOISE)

    def blurs_with(self, other: "Timing") -> bool:
        """Whether one of the two is too noisy to tell which is faster."""
        overlap = self.ci_low_us <= other.ci_high_us and other.ci_low_us <= self.ci_high_us
        return overlap and (self.unstable or other.unstable)


@dataclass(frozen=True)
class Constraints:
    ordered: bool = False
    webgpu: bool = False
    scratch_bytes: int | None = None
    frame_us: float | None = None

    def broken_by(self, timing: Timing) -> list[str]:
        """Why `timing` may not be advised; empty if it may."""
        usual_us = timing.ci_high_us if timing.unstable else timing.median_us
        frame_us = max(usual_us, timing.worst_us or 0)
        faults = {
            "wrong elsewhere": timing.wrong_elsewhere,
            "not ordered": self.ordered and not timing.ordered,
            NOT_FOR_BROWSERS: self.webgpu and not timing.webgpu,
            "over the scratch budget": self.scratch_bytes is not None
            and timing.scratch_bytes > self.scratch_bytes,
            "over the frame budget": self.frame_us is not None and frame_us > self.frame_us,
        }
        return [fault for fault, found in faults.items() if found]

    def besides(self, others: "Constraints") -> "Constraints":
        """These, and any of `others` that these leave open."""
        return Constraints(
            self.ordered or others.ordered,
            self.webgpu or others.webgpu,
            others.scratch_bytes if self.scratch_bytes is None else self.scratch_bytes,
            others.frame_us if self.frame_us is None else self.frame_us,
        )


@dataclass(frozen=True)
class Question:
    """Narrows the advice. `axes` holds comma-separated values by name, as `run -a` takes them."""

    problem: str | None = None
    device: str | None = None  # a part of its name
    axes: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Choice:
    """One case: a workload on a device."""

    device: Device
    workload: Job
    ranking: tuple[Timing, ...]  # all that may be advised, by median
    why_none: str  # if there are none
    refused: frozenset[str]  # methods that were tried here, and may not be advised
    baseline: Timing | None  # the textbook kernel
    best_ordered: Timing | None
    best_any_order: Timing | None
    comparisons: tuple[Timing, ...]  # the best of each peer, host loop and distrusted method

    @cached_property
    def by_method(self) -> dict[str, list[Timing]]:
        methods: dict[str, list[Timing]] = {}
        for timing in self.ranking:
            methods.setdefault(timing.candidate.method, []).append(timing)
        return methods

    @property
    def best(self) -> Timing | None:
        return self.ranking[0] if self.ranking else None

    @property
    def ties(self) -> tuple[Timing, ...]:
        return tuple(other for other in self.ranking[1:] if other.ties_with(self.ranking[0]))

    @property
    def gain(self) -> float | None:
        """The baseline's time over the best's."""
        return Pick(self, self.best).gain if self.best else None

    @property
    def ordered_price(self) -> float | None:
        """The best ordered time over the best time in any order."""
        if not self.best_ordered or not self.best_any_order:
            return None
        return self.best_ordered.median_us / self.best_any_order.median_us


@dataclass(frozen=True)
class Pick:
    """The row that is advised in one case."""

    choice: Choice
    timing: Timing

    @property
    def slowdown(self) -> float:
        return self.timing.median_us / self.choice.ranking[0].median_us

    @property
    def gain(self) -> float | None:
        baseline = self.choice.baseline
        return baseline.median_us / self.timing.median_us if baseline else None

    @property
    def blurred(self) -> list[str]:
        """The other methods that noise keeps from being told apart from this one."""
        rivals = self.choice.by_method.items()
        own = self.timing.candidate.method
        return [name for name, rows in rivals if name != own and self.timing.blurs_with(rows[0])]

    @property
    def oddness(self) -> tuple[bool, float]:
        """The least odd pick stands for the others."""
        return self.choice.baseline is None, oddness(self.choice.workload)


@dataclass(frozen=True)
class Step:
    """One method, for a range of a rule's axis. None is an open end."""

    above: float | None
    up_to: float | None
    picks: tuple[Pick, ...]
    unmeasured: tuple[Choice, ...]  # the cases in that range which the method did not run in

    @property
    def method(self) -> str:
        return self.picks[0].timing.candidate.method

    @property
    def usual(self) -> Pick:
        return min(self.picks, key=lambda pick: pick.oddness)

    @property
    def fixed(self) -> bool:
        """Whether the tunables are the same throughout."""
        return len({pick.timing.candidate for pick in self.picks}) == 1


@dataclass(frozen=True)
class Rule:
    """What to ship: one step, or several along a numeric axis, smallest first."""

    axis: str | None
    steps: tuple[Step, ...]

    @property
    def picks(self) -> list[Pick]:
        return [pick for step in self.steps for pick in step.picks]

    @property
    def unmeasured(self) -> list[Choice]:
        return [choice for step in self.steps for choice in step.unmeasured]

    @property
    def worst(self) -> Pick:
        return max(self.picks, key=lambda pick: pick.slowdown)

    @property
    def main_step(self) -> Step:
        return min(self.steps, key=lambda step: step.usual.oddness)

    @property
    def usual(self) -> Pick:
        return self.main_step.usual

    @property
    def unstable(self) -> bool:
        return any(pick.timing.unstable or pick.choice.ranking[0].unstable for pick in self.picks)

    def step_at(self, size: float) -> Step:
        return next(step for step in self.steps if step.up_to is None or size <= step.up_to)


@dataclass(frozen=True)
class Advice:
    """The answer for one problem."""

    problem: str
    choices: tuple[Choice, ...]
    counted: tuple[Choice, ...]  # those that the rule is taken over, all on one kind of device
    rule: Rule | None
    distrusted: tuple[str, ...]  # methods of which every row is ruled out by wrong output
    outside: tuple[str, ...]  # how the question differs from what was measured
    kernels: tuple[str, ...]  # the `--kernels` folders of the runs that the rule rests on

    @property
    def cpu(self) -> bool:
        return self.counted[0].device.cpu


@dataclass(frozen=True)
class Recommendation:
    advice: tuple[Advice, ...]  # the main problems first
    devices: tuple[Device, ...]
    constraints: Constraints
    notes: tuple[str, ...]
    narrowed: bool  # whether `export --from`, which asks no question, might advise otherwise

    @property
    def cpu(self) -> bool:
        """Whether all of it is from CPU drivers."""
        return all(each.cpu for each in self.advice)
