"""What recommend advises on made-up results, and that its constants compile."""

import json
import os
import re
import shutil
import subprocess

import pytest

from harness import BUILD, ROOT, lacks
from made_up_results import row, write
from tilesweep.__main__ import main
from tilesweep.errors import UsageError
from tilesweep.recommend import Constraints, Question, advised, recommend
from tilesweep.recommend.text import rule_text
from tilesweep.results import load

M = 1 << 20
H100 = str(ROOT / "reports/h100")
HOSTILE = 'a"b\\ */ ??/ </script> é\u2028alert(1) `${x}` \\'


@pytest.fixture
def advise(tmp_path):
    def advise(rows, axes=None, **constraints):
        results = load([write(tmp_path, rows)])
        return recommend(results, Constraints(**constraints), Question(axes=axes or {})).advice[0]

    return advise


@pytest.fixture
def command(tmp_path, capsys):
    def command(rows, *arguments, code=0):
        assert main(["recommend", str(write(tmp_path / "results", rows)), *arguments]) == code
        captured = capsys.readouterr()
        return captured.err if code else captured.out

    return command


def methods(timings):
    return [timing.candidate.method for timing in timings]


def answer(advice):
    return rule_text(advice.rule), advice.rule.worst.slowdown


def test_best_ties_gain_and_price(advise):
    rows = [row("global", 800), row("global", 700, workgroup=64), row("staged", 40)]
    rows += [row("close", 40.5), row("far", 42), row("stable", 60, ordered=True)]
    rows += [row("cub", 10, language="peer", ordered=True), row("cpu", 20, language="c")]
    advice = advise([*rows, row("broken", status="wrong")])
    (choice,) = advice.choices
    assert methods([choice.best, *choice.ties]) == ["staged", "close"]
    assert (choice.gain, choice.ordered_price) == (20, 1.5)
    assert methods(choice.comparisons) == ["cub", "cpu"]
    assert answer(advice) == ("staged", 1)


def test_the_textbook_sort_is_a_baseline_too(advise):
    rows = [row(name, us, problem="sort") for name, us in (("plain", 300), ("radix", 200))]
    assert advise(rows).rule.usual.gain == 1.5


@pytest.mark.parametrize(("spread", "noisy"), [(0.5, True), (0.1, False)])
def test_noise_is_told_and_never_makes_the_slower_win(advise, command, spread, noisy):
    rows = [row("global", 100), row("shaky", 80, spread=spread, status="unstable")]
    assert answer(advise(rows)) == ("shaky", 1)
    out = command(rows)
    assert ("too noisy to tell from global" in out) == noisy
    assert ("1.25x as fast" in out) != noisy


def test_the_answer_has_the_least_worst_slowdown_over_gpus(advise):
    rows = [row("a", 10), row("b", 13), row("c", 30), row("only-here", 11)]
    rows += [row(name, us, device="Other") for name, us in (("a", 50), ("b", 24), ("c", 20))]
    rows += [row(name, us, device="CPU", device_type="cpu") for name, us in (("a", 1), ("b", 99))]
    advice = advise(rows)
    assert answer(advice) == ("b", 1.3)
    assert advice.rule.worst.choice.device.name == "Test GPU"


@pytest.mark.parametrize(("webgpu", "winner"), [(False, "a"), (True, "b")])
def test_each_api_answers_for_itself(advise, webgpu, winner):
    rows = [row("a", 10), row("b", 30), row("a", 50, api="webgpu"), row("b", 40, api="webgpu")]
    assert answer(advise(rows, webgpu=webgpu)) == (winner, 1)


@pytest.mark.parametrize(
    "where",
    [
        {"device": "CPU", "device_type": "cpu"},
        {"dataset_hash": "other", "data_hash": "other"},
        {"tiles": 16, "items": 4},
    ],
)
def test_wrong_output_anywhere_rules_a_method_out(advise, command, where):
    data = {"dataset": "points", "dataset_hash": "points"}
    rows = [row("a", status="wrong", **data | where), row("a", 10, **data), row("b", 20, **data)]
    assert answer(advise(rows, {"dataset": "points"})) == ("b", 1)
    assert "Ruled out for wrong output: a." in command(rows)
    assert "WRONG elsewhere" in command(rows)
    assert '"a"' not in command(rows, "--format", "c")


def test_wrong_tunables_rule_out_only_themselves(advise):
    rows = [row("a", status="wrong", workgroup=32), row("a", 10), row("b", 20)]
    assert answer(advise(rows)) == ("a", 1)
    assert advise([row("a", status="wrong", repeats=9), row("a", 1)]).choices[0].best is None


def ladder():
    """`staged` plans its tunables, and declines many tiles."""
    rows = [row("global", 100, tiles=tiles) for tiles in (16, 1024, 4096, 65536)]
    rows += [row("split", 20, tiles=tiles) for tiles in (16, 1024, 4096, 65536)]
    rows += [
        row("staged", 10, tiles=tiles, items=tiles, webgpu=False) for tiles in (16, 1024, 4096)
    ]
    return [*rows, row("staged", status="unsupported", tiles=65536)]


@pytest.mark.parametrize("rows", [ladder(), ladder()[:-1]], ids=["declined", "not measured"])
def test_every_format_gives_the_same_rule(command, rows):
    for form in ("text", "json", "c", "glsl", "wgsl", "ts"):
        assert "staged up to 4,096 tiles, split above" in command(rows, "--format", form)
    default = json.loads(command(rows, "--format", "json"))["problems"][0]["default"]
    steps = [(step["method"], step["above"], step["up_to"]) for step in default["steps"]]
    assert steps == [("staged", None, 4096), ("split", 4096, None)]
    assert (default["method"], default["tunables"]["items"]) == ("staged", 1024)
    defined = {
        line.removeprefix("#define TILESWEEP_BIN_")
        for line in command(rows, "--format", "c").splitlines()
    }
    assert {'METHOD "staged"', "ITEMS 1024", "UP_TO_TILES 4096", 'STEP2_METHOD "split"'} <= defined


@pytest.mark.parametrize(("us", "rule"), [(11, "a"), (13, "a up to 1M features, b above")])
def test_a_further_step_must_pay(advise, us, rule):
    rows = [row("a", 10, n=M), row("b", 20, n=M), row("a", us), row("b", 10)]
    assert rule_text(advise(rows).rule) == rule


def test_a_difference_of_data_makes_no_rule_about_size(advise):
    rows = [row("a", 10, n=M, dataset="roads"), row("b", 20, n=M, dataset="roads")]
    assert rule_text(advise([*rows, row("a", 15), row("b", 10)]).rule) == "a"


def test_a_rule_goes_by_the_size_that_was_planned_for(advise):
    rows = [row("a", 10), row("b", 20), row("b", 20, workload="max_tiles=65536")]
    rows.append(row("a", status="unsupported", workload="max_tiles=65536"))
    assert rule_text(advise(rows).rule) == "a up to 1,024 tiles, b above"
    assert answer(advise(rows, {"max_tiles": "1024"})) == ("a", 1)


def test_the_textbook_does_not_win_for_having_run_everywhere(advise, command):
    rows = [*(row("global", 100, dataset=name) for name in "abcde"), row("staged", 10, dataset="a")]
    assert answer(advise(rows)) == ("staged", 1)
    assert "not measured in 4 more" in command(rows)
    assert answer(advise([*rows, row("staged", status="failed", dataset="b")])) == ("global", 10)


def test_tunables_do_not_follow_what_an_engine_cannot_know(advise):
    times = {("x", 1): 10, ("x", 2): 12, ("y", 1): 20, ("y", 2): 10}
    advice = advise([row("a", us, dataset=name, items=k) for (name, k), us in times.items()])
    assert answer(advice) == ("a", 1.2)
    assert advice.rule.steps[0].fixed


def test_a_survival_that_was_missed_is_no_answer_for_it(advise):
    cells = {"problem": "filter", "tiles": None, "survival": 0.9}
    rows = [row("few", 10, dataset="roads", survival_actual=0.05, **cells)]
    assert "outside" in advise(rows, {"survival": "0.9"}).outside[0]
    rows.append(row("many", 50, survival_actual=0.9, **cells))
    assert answer(advise(rows, {"survival": "0.9"})) == ("many", 1)


def test_measured_rows_give_the_rule_that_they_show(capsys):
    def printed(*arguments):
        assert main(["recommend", str(ROOT / "tests/stored/h100-bin"), *arguments]) == 0
        return capsys.readouterr().out

    assert "bin: staged up to 4,096 tiles, split above." in printed()
    assert '#define TILESWEEP_BIN_METHOD "staged"' in printed("-pbin", "-atiles=1024", "--format=c")


def test_the_published_rows_give_a_short_answer(capsys):
    def printed(*arguments):
        assert main(["recommend", H100, *arguments]) == 0
        return capsys.readouterr().out.splitlines()

    short = printed()
    assert len(short) <= 60 < len(printed("--all"))
    problems = [line.partition(":")[0] for line in short if re.match(r"[\w-]+: ", line)]
    assert problems[:3] == ["bin", "filter", "sort"]
    assert set(problems) == set(load([H100]).rows["problem"])


def test_many_problems_still_fit_a_screen(command):
    assert len(command([row(problem=f"p{k}") for k in range(70)]).splitlines()) == 60


@pytest.mark.parametrize(
    ("arguments", "which"),
    [
        ([], "--from {} --kernels mine --as c"),
        (["--webgpu"], "--from {} --kernels mine --as js"),
        (
            ["-a", "tiles=64K"],
            "-m split -a n=4M -a tiles=256x256 -a workgroup=256 --kernels mine --as c",
        ),
    ],
)
def test_the_export_command_gives_what_was_advised(tmp_path, capsys, arguments, which):
    write(tmp_path, ladder(), command=["tilesweep", "run", "bin", "--kernels=mine"])
    assert main(["recommend", str(tmp_path), *arguments]) == 0
    assert f"tilesweep export bin {which.format(tmp_path)} -o src\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("asked", "method", "tunables"),
    [
        ({}, "staged", {"workgroup": "256", "items": "1024"}),
        ({"max_tiles": 3000, "max_n": 6 * M}, "staged", {"workgroup": "256", "items": "4096"}),
        ({"max_n": 1000}, "staged", {}),
        ({"max_tiles": 4097}, "split", {}),
        ({"webgpu": True}, "split", {"workgroup": "256"}),
    ],
)
def test_what_is_exported_follows_the_rule(tmp_path, asked, method, tunables):
    device = {"name": "Test GPU", "limits": {"max_workgroup": 512}}
    found = advised(write(tmp_path, ladder(), device=device), "bin", **asked)
    assert (found.method, found.tunables, found.device) == (method, tunables, device)
    assert bool(found.notes) == (not tunables)


def test_nothing_to_export_is_refused_with_the_cause(tmp_path):
    with pytest.raises(UsageError, match="1 not for a browser"):
        advised(write(tmp_path, [row(webgpu=False)]), "bin", webgpu=True)


@pytest.mark.parametrize(("finalists", "winner"), [(2, "b"), (3, "lucky")], ids=["whole", "cut"])
def test_a_tune_folder_gives_tunes_own_answer(tmp_path, finalists, winner):
    write(tmp_path / "1-search", [row("lucky", 9, ordered=True), row("b", 8, ordered=True)])
    final = [row("b", 10, ordered=True), row("unordered", 5)]
    write(tmp_path / "2-final", final, configurations=finalists)
    (tmp_path / "recommendation.json").write_text('{"constraints": {"ordered": true}}')
    assert advised(tmp_path, "bin").method == winner


@pytest.mark.parametrize(
    ("arguments", "winner"),
    [
        ([], "big"),
        (["--webgpu"], "web"),
        (["--scratch-budget", "1M"], "web"),
        (["--scratch-budget", "1 MB"], "small"),
        (["--ordered"], "ordered"),
        (["--frame-budget", "0.05ms"], "web"),
        (["--ordered", "--frame-budget", "39us"], None),
    ],
)
def test_constraints(command, arguments, winner):
    rows = [row("big", 10, scratch_bytes=1 << 30, webgpu=False, worst_us=60), row("small", 30)]
    rows += [row("web", 20, scratch_bytes=1 << 20), row("ordered", 40, ordered=True)]
    (advice,) = json.loads(command(rows, "--format", "json", *arguments))["problems"]
    assert (advice["default"] or {}).get("method") == winner


@pytest.mark.parametrize(
    ("axes", "tiles", "remark"),
    [
        ({"tiles": "1K", "n": "4m"}, [1024], ""),
        ({"tiles": "4x4,4096"}, [16, 4096], ""),
        ({"tiles": "100"}, [16, 1024], "not measured"),
        ({"tiles": "1024x1"}, [1024], "not measured"),
        ({"tiles": "1M"}, [4096], "outside"),
        ({"tiles": "16", "n": "64M"}, [16], "outside"),
        ({"tiles": "16", "dataset": "mine"}, [16], "outside"),
    ],
)
def test_a_question_gets_the_nearest_workloads(advise, axes, tiles, remark):
    advice = advise([row(tiles=count) for count in (16, 1024, 4096)], axes)
    assert [choice.workload.tiles for choice in advice.choices] == tiles
    assert [remark in each for each in advice.outside] == [True] * bool(remark)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "bim"], "no problem 'bim'"),
        (["--device", "other"], "no device 'other'"),
        (["-a", "survival=1"], "no workload axis 'survival'"),
        (["-a", "n=many"], "expected a number"),
        (["--frame-budget", "2"], "with its unit"),
        (["--ordered", "--format", "c"], "1 not ordered"),
    ],
)
def test_bad_questions_are_refused(command, arguments, message):
    assert message in command([row()], *arguments, code=2)


@pytest.mark.parametrize("form", ["text", "json", "c", "glsl", "wgsl", "ts"])
def test_advice_from_a_cpu_driver_is_labelled(command, form):
    rows = [row(device_type="cpu", tiles=tiles) for tiles in range(1, 7)]
    assert "does not apply to GPUs" in command(rows, "--format", form)


@pytest.mark.parametrize(("sanitized", "said"), [("yes", False), ("", False), ("skipped", True)])
def test_advice_that_the_simulator_has_not_checked_says_so(command, sanitized, said):
    rows = [row("a", 10, sanitized=sanitized), row("b", 20, sanitized="no")]
    assert ("Not checked by the simulator: a." in command(rows)) == said


def test_rows_without_times_give_no_advice(command):
    out = command([row(status="failed"), row("cub", language="peer")])
    assert "Nothing can be advised" in out
    assert "1 failed" in out


@pytest.fixture
def constants(command, tmp_path):
    tuning = "a-b=1 a_b=-2 share=0.5 wide=true code=007 huge=99999999999 method=3"
    names = {"tuning": tuning, "device": HOSTILE}
    rows = [row(HOSTILE, dataset=name, **names) for name in (HOSTILE, "__", "é", "x" * 2000)]

    def constants(form, name, ending):
        path = tmp_path / name
        path.write_text(command(rows, "--format", form) + ending, encoding="ascii")
        return path

    return constants


def run(program, *arguments):
    path = os.pathsep.join([os.environ["PATH"], str(BUILD)])
    found = shutil.which(program, path=path) or lacks(program)
    done = subprocess.run([found, *arguments], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def test_c_constants_compile_and_keep_names(constants, tmp_path):
    body = 'printf("%s %d %s", TILESWEEP_BIN_METHOD, TILESWEEP_BIN_WORKGROUP, TILESWEEP_BIN_CODE);'
    source = constants("c", "a.c", f"#include <stdio.h>\nint main(void) {{ {body} }}\n")
    run("cc", "-std=c11", "-Wall", "-Wpedantic", "-Werror", source, "-o", tmp_path / "a")
    assert run(str(tmp_path / "a")) == f"{HOSTILE} 256 007"


def test_glsl_constants_compile(constants, tmp_path):
    body = "layout(local_size_x = TILESWEEP_BIN_WORKGROUP) in;\nvoid main() {}\n"
    source = constants("glsl", "a.comp", body)
    assert "LocalSize 256 1 1" in run("glslc", "-std=450", "-Werror", "-S", source, "-o", "-")


def test_wgsl_constants_compile(constants):
    body = "@compute @workgroup_size(TILESWEEP_BIN_WORKGROUP) fn main() {}\n"
    assert "successful" in run("naga", constants("wgsl", "a.wgsl", body))


def test_typescript_constants_run_and_keep_names(constants):
    source = constants("ts", "a.mjs", "console.log(TILESWEEP_BIN_METHOD, TILESWEEP_BIN_A_B_2);")
    assert "</script" not in source.read_text()
    assert run("node", source) == f"{HOSTILE} -2\n"
