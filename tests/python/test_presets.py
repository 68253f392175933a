"""The presets name only what exists, and feed the whole report."""

import json

import pytest

import made_up_claims
from made_up_results import row
from tilesweep.report.sections import compose
from tilesweep.results import load
from tilesweep.verdicts import RULES, gather

# No plan fits these limits, which cuts the compiling short.
ONLY_NAMED = ("--dry-run", "--limits", "max_binding_bytes=16,max_shared_bytes=512")
NAMING = (
    *("config", "problem", "dataset", "order", "n", "cols", "rows", "survival", "workload"),
    *("cache", "repeats", "tiles", "workgroup", "items", "tuning", "ordered", "device_type"),
)


def rehearse(tilesweep, preset, path):
    """The preset's own configurations, with made-up figures."""
    planned = json.loads(tilesweep("run", preset, *ONLY_NAMED, "--json", code=0).stdout)
    rows = [
        row(
            each["method"],
            1000 if each.get("tiles") == 16 else 100,
            **{name: each.get(name) for name in NAMING},
            passes={"count": 1, "scan": 1, "scatter": 1},
            language="c" if each["method"] == "cpu" else "glsl",
            stream_us=10,
            buffer_bytes=24 * each["n"],
            entries=each["n"],
            distinct_outputs=2,
            sum_spread_ulp=1,
        )
        for each in planned
    ]
    return planned, load([made_up_claims.write(path, rows, made_up_claims.HYPERFINE)])


@pytest.mark.parametrize("preset", ["demo", "survey"])
def test_a_first_look_feeds_its_charts_on_real_and_generated_points(tilesweep, tmp_path, preset):
    _, results = rehearse(tilesweep, preset, tmp_path)
    charts = {chart.name: chart for chart in compose(results).charts}
    assert {"tiles-bin", "survival-filter", "workgroup-filter"} <= set(charts)
    for name, dataset in (("cost", "uniform"), ("cost-data1", "cities")):
        assert dataset in charts[name].subtitle
        shown = {stack.method for group in charts[name].content.groups for stack in group.stacks}
        assert {"global", "private", "scan"} <= shown
        assert shown & {"radix", "radix32"}


def test_standard_has_the_fastest_sort(tilesweep):
    options = ("-m", "buckets", *ONLY_NAMED)
    assert "sort/buckets" in tilesweep("run", "standard", *options, code=0).stdout


def test_claims_covers_every_problem_and_gives_every_rule_its_figures(tilesweep, tmp_path):
    planned, results = rehearse(tilesweep, "claims", tmp_path)
    listed = json.loads(tilesweep("list", "--json", code=0).stdout)["problems"]
    assert {each["problem"] for each in planned} == {problem["name"] for problem in listed}
    evidence = gather(results)[0]
    for rule in RULES:
        finding = rule.judge(evidence)
        assert finding.checks, rule.number
        assert all(check.figure for check in finding.checks), rule.number


def test_sizes_has_a_dynamic_method_for_each_kernel_problem(tilesweep):
    options = ("--device", "typical", "-a", "n=1K", "-a", "dataset=uniform")
    planned = json.loads(tilesweep("run", "sizes", *ONLY_NAMED, *options, "--json", code=0).stdout)
    listed = json.loads(tilesweep("list", "--json", code=0).stdout)["problems"]
    dynamic = {(p["name"], m["name"]) for p in listed for m in p["methods"] if m["dynamic"]}
    assert {(each["problem"], each["method"]) for each in planned} <= dynamic
    left_out = {problem for problem, _ in dynamic} - {each["problem"] for each in planned}
    assert left_out == {"filter-paged", "filter-records"}
