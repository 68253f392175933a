"""Each rule holds on made-up rows, and falls when the rows that it rests on change."""

import math
from dataclasses import replace

import pytest

import made_up_claims
from made_up_claims import HYPERFINE, M, binning
from tilesweep.results import load
from tilesweep.verdicts import RULES, Check, Outcome, gather
from tilesweep.verdicts.estimate import Estimate
from tilesweep.verdicts.hyperfine import Hyperfine
from tilesweep.verdicts.rows import Rows

TIMES = ("median_us", "ci_low_us", "ci_high_us")


def gathered(path, rows, hyperfine=None):
    return gather(load([made_up_claims.write(path, rows, hyperfine)]))


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    return gathered(tmp_path_factory.mktemp("claims"), made_up_claims.rows(), HYPERFINE)[0]


def judge(number, evidence):
    return RULES[number - 1].judge(evidence)


def changed(evidence, name, where, change):
    """`change` is a factor on the time, or new cells; `passes` counts as a cell."""
    problem, _, method = name.partition("/")
    where = where | {"problem": problem, "method": method}
    hit = evidence.rows.where(lambda row: all(row.cells[k] == v for k, v in where.items()))
    assert hit, "the change must apply to some row"

    def anew(row):
        cells = change if isinstance(change, dict) else {t: row.cells[t] * change for t in TIMES}
        return replace(row, cells=row.cells | cells, passes=cells.get("passes", row.passes))

    rows = tuple(anew(row) if row in hit.rows else row for row in evidence.rows)
    return replace(evidence, rows=Rows(rows))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.number)
def test_each_rule_holds_with_figures_and_a_chart(rule, evidence):
    finding = rule.judge(evidence)
    assert finding.outcome is Outcome.HOLDS
    assert finding.plot


REFUTATIONS = [
    # rule, the check that fails, the rows, and what happens to them
    (1, 0, "bin/staged", {}, 0.5),
    (1, 1, "compact/mask", {}, 1.5),
    (1, 2, "bin/radix32", {}, 2),
    (2, 0, "bin/radix32", {}, 0.5),
    (2, 1, "bin/radix", {}, 0.5),
    (2, 1, "bin/cub", {}, 0.5),
    (3, 0, "bin/global", {"tiles": 65536}, 0.5),
    (3, 1, "bin/global", {"tiles": 65536}, 0.2),
    (4, 0, "bin/global", {"tiles": 16, "dataset": "uniform"}, 0.15),
    (4, 1, "bin/global", {"dataset": "clustered"}, 0.8),
    (4, 2, "bin/global", {"dataset": "hotspot"}, 0.6),
    (5, 0, "bin/private", {"tiles": 16}, 20),
    (5, 1, "bin/private", {"tiles": 16}, 5),
    (6, 0, "bin/staged", {"tiles": 4096}, {"passes": (("count", 8), ("scan", 2), ("scatter", 9))}),
    (7, 0, "bin/global", {"repeats": 100}, {"distinct_outputs": 1}),
    (7, 1, "bin/stable", {"repeats": 100}, {"distinct_outputs": 2}),
    (8, 0, "bin/radix32", {}, 0.4),
    (8, 1, "bin/stable", {}, 2.2),
    (9, 0, "filter/private", {"workgroup": 256}, 0.8),
    (9, 1, "filter/private", {"workgroup": 64}, 0.5),
    (10, 0, "filter/global", {"survival": 1}, 0.2),
    (10, 1, "filter/private", {"survival": 1}, 2),
    (11, 0, "cull/private", {"survival": 0.5}, 2),
    (12, 0, "bin/staged", {"order": "tiled"}, 1.5),
    (12, 1, "filter/private", {"order": "tiled"}, 1.5),
    (12, 2, "filter-records/private", {}, 0.5),
    (13, 0, "filter/two-pass", {"survival": 0.01}, 0.3),
    (14, 0, "filter-polygon/two-stage", {}, 20),
    (15, 0, "read-survivors/copy", {"survival": 0.01}, 0.3),
    (15, 1, "append/copy", {"workload": f"chunk={M}"}, 0.3),
    (16, 0, "filter/private", {}, {"buffer_bytes": 32 * 4 * M}),
    (17, 0, "bin/cpu", {}, 0.5),
    (18, 0, "bin-boxes/global", {}, {"entries": 4 * M}),
    (18, 1, "bin-boxes/global", {}, 0.2),
    (19, 0, "bin/global", {"repeats": 100}, {"sum_spread_ulp": 5}),
]


@pytest.mark.parametrize(("number", "check", "name", "where", "change"), REFUTATIONS)
def test_a_rule_falls_with_its_figure(number, check, name, where, change, evidence):
    finding = judge(number, changed(evidence, name, where, change))
    assert finding.checks[check].outcome is Outcome.FAILS
    assert finding.outcome is Outcome.FAILS


def test_every_rule_is_refuted_and_documented(request):
    assert {case[0] for case in REFUTATIONS} == set(range(1, 20))
    manual = (request.config.rootpath / "docs/reference/report.md").read_text("utf-8")
    assert all(f"| {rule.number} | {rule.text} |" in manual for rule in RULES)


def test_figures_are_the_rows_own(evidence):
    values = [check.figure.value for check in judge(1, evidence).checks]
    # Compaction's own streaming pass is 20 µs. All three are divided by bin's 10.
    assert values == pytest.approx([2.4, 2.1, 9.2])
    assert judge(5, evidence).checks[0].figure.value == 0
    assert judge(6, evidence).checks[0].figure.value == pytest.approx(0.5 / 24)
    assert judge(17, evidence).checks[0].figure.value == pytest.approx(20_000)


def test_duckdb_decides_the_second_half_of_rule_17(evidence):
    slow = HYPERFINE | {"whole_job": HYPERFINE["whole_job"] | {"duckdb_s": 2}}
    assert judge(17, replace(evidence, hyperfine=Hyperfine(slow))).outcome is Outcome.FAILS
    assert judge(17, replace(evidence, hyperfine=Hyperfine({}))).outcome is Outcome.UNMEASURED


def test_an_interval_across_the_threshold_is_too_close(evidence):
    noisy = {"status": "unstable", "ci_low_us": 50, "ci_high_us": 95}
    finding = judge(2, changed(evidence, "bin/radix32", {}, noisy))
    assert finding.outcome is Outcome.CLOSE
    assert finding.checks[0].figure.mark == "†"


def test_a_tight_interval_within_the_noise_floor_is_too_close():
    def outcome(value):
        return Check("", Estimate(value, value - 1e-4, value + 1e-4), at_least=1).outcome

    assert [outcome(value) for value in (0.97, 0.99, 1.01, 1.03)] == [
        Outcome.FAILS,
        Outcome.CLOSE,
        Outcome.CLOSE,
        Outcome.HOLDS,
    ]


def test_a_ratio_over_what_may_be_zero_has_no_upper_bound():
    assert (Estimate(1, 1, 1) / Estimate(1, 0, 2)).high == math.inf


def test_the_best_row_is_never_one_that_measured_slower(tmp_path):
    rows = [binning("staged", 50), binning("split", 45, spread=0.2, status="unstable")]
    assert gathered(tmp_path, rows)[0].rows.best.method == "split"


def test_nothing_is_judged_from_one_row(evidence):
    for row in evidence.rows:
        alone = replace(evidence, rows=Rows((row,)), hyperfine=Hyperfine({}))
        judged = {
            rule.number for rule in RULES if rule.judge(alone).outcome is not Outcome.UNMEASURED
        }
        # These need no comparison: a multiple of the streaming pass, bytes, entries and a spread.
        assert judged <= {1, 16, 18, 19}, row.cells["config"]


def test_rows_of_other_workloads_devices_or_status_are_not_compared(tmp_path):
    rows = [
        binning("staged", 24),
        binning("radix32", 92, n=M),
        binning("radix32", 92, cache="hot"),
        binning("radix32", 92, status="wrong"),
        binning("radix32", 92, device="Other GPU"),
    ]
    for each in gathered(tmp_path, rows):
        assert judge(2, each).checks[0].figure is None


def test_a_small_input_on_a_gpu_does_not_judge_a_rule_about_4m(tmp_path):
    rows = [binning("staged", 90, n=1 << 16)]
    assert judge(1, gathered(tmp_path, rows)[0]).outcome is Outcome.UNMEASURED


def test_the_full_sort_is_not_count_and_scatter(tmp_path):
    rows = [binning("global", 700), binning("radix32", 200, ordered=False)]
    assert judge(1, gathered(tmp_path, rows)[0]).checks[0].figure.value == pytest.approx(70)
