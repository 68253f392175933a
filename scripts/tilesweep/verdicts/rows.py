"""Timed rows, and the ways to pick comparable ones."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from tilesweep.recommend.workloads import oddness
from tilesweep.results import Candidate, Job
from tilesweep.verdicts import wording
from tilesweep.verdicts.estimate import HOST_TIMED, UNSTABLE, Estimate

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Row:
    job: Job
    candidate: Candidate
    cells: Mapping[Hashable, Any]  # by column of results.csv
    passes: tuple[tuple[str, float], ...]
    distrusted: bool  # for wrong output elsewhere

    @property
    def method(self) -> str:
        return self.candidate.method

    @property
    def ordered(self) -> bool:
        return bool(self.cells["ordered"])

    @property
    def name(self) -> str:
        """The method. An ordered peer says so, since it does more than its any-order rivals."""
        if self.distrusted:
            return f"{self.method} (wrong elsewhere)"
        peer = self.cells["language"] == "peer"
        return f"{self.method} (ordered)" if peer and self.ordered else self.method

    @cached_property
    def time(self) -> Estimate:
        cells = self.cells
        marks = {UNSTABLE: cells["status"] == "unstable", HOST_TIMED: cells["clock"] == "host"}
        return Estimate(
            cells["median_us"],
            min(cells["ci_low_us"], cells["median_us"]),
            max(cells["ci_high_us"], cells["median_us"]),
            frozenset(mark for mark, applies in marks.items() if applies),
        )

    def number(self, column: str) -> float | None:
        value = float(self.cells[column])
        return None if math.isnan(value) else value

    @cached_property
    def pass_shares(self) -> dict[str, float]:
        """By name, in order. Passes are timed apart from the total, so only their shares count."""
        total = sum(us for _, us in self.passes)
        shares: dict[str, float] = {}
        for name, us in self.passes if total > 0 else ():
            shares[name] = shares.get(name, 0) + us / total
        return shares

    def pass_share(self, prefix: str) -> float | None:
        found = [share for name, share in self.pass_shares.items() if name.startswith(prefix)]
        return sum(found) if found else None

    @cached_property
    def _settings(self) -> dict[str, str]:
        return self.job.axes

    def axis(self, name: str) -> float:
        """A numeric axis or tunable; NaN where the row has none."""
        if name in ("n", "tiles", "survival", "workgroup", "items"):
            return float(self.cells[name])
        return float(self._settings.get(name, "nan"))

    def apart_from(self, *axes: str) -> tuple[tuple[str, str], ...]:
        """The workload without its problem and `axes`."""
        return tuple(pair for pair in self._settings.items() if pair[0] not in axes)

    @cached_property
    def oddness(self) -> float:
        return oddness(self.job)

    def describe(self, *without: str) -> str:
        """The workload in words."""
        job = self.job
        words = {
            "n": f"{wording.count(job.n)} features",
            "dataset": job.dataset,
            "tiles": job.tiles and f"{wording.count(job.tiles)} tile{'s' * (job.tiles > 1)}",
            "survival": job.survival is not None and f"{wording.share(job.survival)} survive",
            **{name: f"{name} {value}" for name, value in job.extra},
            "order": job.order != "given" and f"{job.order} order",
            "cache": f"{job.cache} cache",
        }
        return ", ".join(str(text) for name, text in words.items() if text and name not in without)


@dataclass(frozen=True)
class Rows:
    """Some of one device's timed rows. Every selection may be empty."""

    rows: tuple[Row, ...] = ()

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __add__(self, other: "Rows") -> "Rows":
        return Rows(self.rows + other.rows)

    def where(self, test: Callable[[Row], object]) -> "Rows":
        return Rows(tuple(filter(test, self.rows)))

    def of(self, problem: str) -> "Rows":
        return self.where(lambda row: row.job.problem == problem)

    def using(self, *methods: str) -> "Rows":
        return self.where(lambda row: row.method in methods)

    @property
    def kernels(self) -> "Rows":
        """Without peers and host loops."""
        return self.where(lambda row: not row.cells["comparison"])

    def like(self, model: Row | None, *apart_from: str) -> "Rows":
        """The rows whose workload is `model`'s, but for the problem and the axes named."""
        if model is None:
            return Rows()
        wanted = model.apart_from(*apart_from)
        return self.where(lambda row: row.apart_from(*apart_from) == wanted)

    def grouped(self, key: Callable[[Row], Key]) -> dict[Key, "Rows"]:
        groups: dict[Key, list[Row]] = {}
        for row in self.rows:
            groups.setdefault(key(row), []).append(row)
        return {name: Rows(tuple(rows)) for name, rows in groups.items()}

    def by_method(self) -> dict[str, "Rows"]:
        return dict(sorted(self.grouped(lambda row: row.method).items()))

    def along(self, axis: str) -> dict[float, "Rows"]:
        known = self.where(lambda row: not math.isnan(row.axis(axis)))
        return dict(sorted(known.grouped(lambda row: row.axis(axis)).items()))

    @property
    def best(self) -> Row | None:
        """The lowest median. A distrusted row wins only where there is no other."""

        def rank(row: Row) -> tuple[bool, float, Candidate]:
            return row.distrusted, row.time.value, row.candidate

        return min(self.rows, key=rank, default=None)

    @property
    def time(self) -> Estimate | None:
        best = self.best
        return best.time if best else None

    def times(self, axis: str) -> dict[float, Estimate]:
        return {x: time for x, rows in self.along(axis).items() if (time := rows.time)}

    def sweep(self, *axes: str) -> "Rows":
        """Rows that differ in `axes` alone: the set with the most combinations of them and of
        methods, and of such sets the one nearest the default workload."""

        def rank(rows: Rows) -> tuple[int, int, float, Job]:
            points = {(row.method, row.job) for row in rows}
            varied = len({row.job for row in rows}) > 1
            oddness = min(row.oddness for row in rows)
            return -varied, -len(points), oddness, min(row.job for row in rows)

        groups = self.grouped(lambda row: row.apart_from(*axes)).values()
        return min(groups, key=rank, default=Rows())

    def usual(self, *having: "Rows") -> "Rows":
        """The rows of one workload: of those that the most of `having` share, the most usual."""
        jobs = [{row.job for row in rows} for rows in having]

        def rank(row: Row) -> tuple[int, float, Job]:
            return -sum(row.job in each for each in jobs), row.oddness, row.job

        model = min(self.rows, key=rank, default=None)
        return self.where(lambda row: model and row.job == model.job)

    def describe(self, *without: str) -> str:
        return self.rows[0].describe(*without) if self.rows else ""


def ratios(
    above: Mapping[float, Estimate], below: Mapping[float, Estimate]
) -> dict[float, Estimate]:
    return {x: above[x] / below[x] for x in above if x in below}
