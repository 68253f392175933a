"""What recommend advises on made-up results, and that its constants compile."""

import json
import os
import shutil
import subprocess

import pytest

from harness import BUILD
from made_up_results import row, write
from tilesweep.__main__ import main
from tilesweep.recommend import Constraints, Question, recommend
from tilesweep.results import load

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


def test_best_ties_gain_and_price(advise):
    rows = [row("global", 800), row("global", 700, workgroup=64), row("staged", 40)]
    rows += [row("close", 40.5), row("far", 42), row("stable", 60, ordered=True)]
    rows += [row("cub", 10, language="peer", ordered=True), row("cpu", 20, language="c")]
    advice = advise([*rows, row("broken", status="wrong")])
    (choice,) = advice.choices
    assert methods([choice.best, *choice.ties]) == ["staged", "close"]
    assert (choice.gain, choice.ordered_price) == (20, 1.5)
    assert methods(choice.comparisons) == ["cub", "cpu"]
    assert (advice.default.method, advice.default.worst_slowdown) == ("staged", 1)


@pytest.mark.parametrize(("us", "winner"), [(90, "steady"), (80, "shaky")])
def test_an_unstable_row_wins_only_beyond_its_interval(advise, command, us, winner):
    rows = [row("steady", 100), row("shaky", us, spread=0.2, status="unstable")]
    assert advise(rows).default.method == winner
    assert f"shaky workgroup=256: {us}.0 us (unstable)" in command(rows)


def test_the_default_has_the_least_worst_slowdown_over_gpus(advise):
    rows = [row("a", 10), row("b", 13), row("c", 30), row("only-here", 11)]
    rows += [row(name, us, device="Other") for name, us in (("a", 50), ("b", 24), ("c", 20))]
    rows += [row(name, us, device="CPU", device_type="cpu") for name, us in (("a", 1), ("b", 99))]
    default = advise(rows).default
    assert (default.method, default.worst_slowdown) == ("b", 1.3)
    assert default.worst_at.device.name == "Test GPU"


def test_wrong_output_anywhere_rules_a_default_out(advise, command):
    rows = [row("a", 10), row("b", 20), row("a", status="wrong", device="CPU", device_type="cpu")]
    assert advise(rows).default.method == "b"
    assert "WRONG elsewhere" in command(rows)
    assert advise([row("a", status="wrong", repeats=9), row("a", 1)]).choices[0].best is None


def test_methods_that_retune_or_decline_are_still_named(advise):
    rows = [row("global", 100, tiles=tiles) for tiles in (4, 16, 64)]
    rows += [row("split", 20, tiles=tiles, items=tiles) for tiles in (4, 16, 64)]
    rows += [row("staged", 10, tiles=4), row("staged", 10, tiles=16)]
    advice = advise([*rows, row("staged", status="unsupported", tiles=64)])
    found = [(d.method, d.worst_slowdown) for d in (advice.default, advice.retuned, advice.partial)]
    assert found == [("global", 10), ("split", 2), ("staged", 1)]
    assert [choice.workload.tiles for choice in advice.partial.missing] == [64]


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
    found = shutil.which(program, path=path) or pytest.skip(f"{program} is not installed")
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
