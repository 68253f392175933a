"""Bad options, names, methods and sweeps get a message that names the cause, and its exit code."""

import json
import re
from pathlib import Path

import pytest

from harness import ROOT
from sweeps import BRIEF, KERNELS, TIMED, axes, write_method

COMMANDS = ["devices", "list", "run", "verify", "profile", "inspect"]
NO_DRIVER = {"VK_ICD_FILENAMES": "/no/driver.json", "VK_DRIVER_FILES": "/no/driver.json"}
MANY = ",".join(map(str, range(1, 401)))


def without_device(tilesweep, *arguments, **settings):
    """Opening no device saves time, and shows that the mistake is reported before its absence."""
    return tilesweep(*arguments, env=NO_DRIVER, **settings)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no command given"),
        ("rnu", "did you mean 'run'?"),
        ("run", "usage: tilesweep run"),
        ("run bin", "-o DIR"),
        ("run bin -o", "-o needs a value"),
        ("run bin -o out --resum=1", "--resume takes no value"),
        ("run bin -o out --dryrun", "did you mean '--dry-run'?"),
        ("run bin -o out --json", "--json goes with --dry-run"),
        ("run bim -o out", "did you mean 'bin'?"),
        ("run sweep.lua -o out", "no sweep file sweep.lua"),
        ("run bin -o out -m globl", "did you mean 'global'?"),
        ("run bin -o out -m ,", "--methods: its value is empty"),
        ("run bin -o out -m global private", "lists take commas"),
        ("run bin -o out -a n", "AXIS=VALUE"),
        ("run bin -o out -a tile=4", "did you mean 'tiles'?"),
        ("run bin -o out -a survival=0.5", "unknown axis 'survival'"),
        ("run bin -o out -a n=many", "axis n: 'many' is not a whole number"),
        ("run bin -o out -a n=4,000,000", "commas separate values"),
        ("run bin -o out -a workgroup=0", "at least 1"),
        ("run bin -o out -a order=Shuffled", "did you mean 'shuffled'?"),
        ("run bin -o out -a dataset=citys", "did you mean 'cities'?"),
        ("run filter -o out -a survival=50", "not a number from 0 to 1"),
        ("run bin -o out --limits webgl", "did you mean 'webgpu'?"),
        ("run bin -o out --shard 0/2", "I from 1 to N"),
        ("run bin -o out --shard 3/2", "I from 1 to N"),
        ("run bin -o out --samples 2", "at least 6"),
        ("run bin -o out --data nowhere", "no such file or folder"),
        ("run bin -o out --data .", "no dataset.json"),
        ("run bin -o out --kernels nowhere", "no such folder"),
        ("run bin -o out --kernels .", "no PROBLEM/METHOD/method.lua"),
        ("verify bim", "did you mean 'bin'?"),
        ("verify bin -m globl", "did you mean 'global'?"),
        ("profile bin -m global", "-o DIR"),
        ("run bin -o out -a n=1025M", "past the limit of 1073741824"),
        ("run bin -o out -a tiles=17M", "past the limit of 16777216"),
        ("run bin -o out -a tiles=4097x4096", "past the limit of 16777216"),
        pytest.param(f"run bin -o out -a n={MANY} -a tiles={MANY}", "limit of 100000", id="many"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(tilesweep, tmp_path, line, message):
    done = without_device(tilesweep, *line.split(), cwd=tmp_path, sanitized=True, code=2)
    assert message in done.stderr
    assert not done.stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run bin -o out --device 9", "no device matches '9'. Devices: 0 (llvmpipe"),
        ("run bin -m global -a n=1,2 --dump out", "--dump takes one configuration"),
        ("profile bin -m global -a n=1,2 -o out", "profile takes one configuration"),
        ("run bin -m global -o file/out", "cannot create the folder file"),
    ],
)
def test_bad_usage_that_needs_a_device_is_refused(tilesweep, tmp_path, line, message):
    (tmp_path / "file").touch()
    assert message in tilesweep(*line.split(), cwd=tmp_path, code=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("line", ["devices", "run bin -o out", "verify", "profile bin -o out"])
def test_a_missing_driver_is_exit_3_with_advice(tilesweep, tmp_path, line):
    done = without_device(tilesweep, *line.split(), cwd=tmp_path, code=3)
    assert "no usable device" in done.stderr
    assert "mesa-vulkan-drivers" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_an_example(tilesweep, command):
    assert f"\n  {command} " in tilesweep("--help", code=0).stdout
    text = tilesweep(command, "--help", code=0).stdout
    assert f"Example:\n  tilesweep {command} " in text


def test_output_that_cannot_be_written_is_a_failure(tilesweep):
    with Path("/dev/full").open("w") as full:
        assert "cannot write" in tilesweep("list", stdout=full, code=1).stderr


def test_devices_and_list_work_from_any_folder(tilesweep, tmp_path):
    (device,) = json.loads(tilesweep("devices", "--json", cwd=tmp_path, code=0).stdout)
    assert device["type"] == "cpu"
    assert (
        f"0: {device['name']} (CPU driver)" in tilesweep("devices", sanitized=True, code=0).stdout
    )
    text = without_device(tilesweep, "list", "--kernels", KERNELS, cwd=tmp_path, code=0).stdout
    assert re.search(r"\n  parts +One global atomic per survivor\n +part=1,2,3,4", text)
    listing = json.loads(tilesweep("list", "--json", sanitized=True, code=0).stdout)
    assert listing["axes"][0]["name"] == "n"


def planned(tilesweep, *arguments, **settings):
    done = without_device(tilesweep, "run", *arguments, "--dry-run", "--json", code=0, **settings)
    return json.loads(done.stdout)


def test_axes_multiply_and_skip_methods_that_lack_them(tilesweep):
    which = ("bin", "--kernels", KERNELS, "-m", "example, cpu", "--limits", "webgpu, max_sets=2")
    entries = planned(tilesweep, *which, *axes(n="1K,1024,5", workgroup="all"))
    assert [entry["method"] for entry in entries] == ["example"] * 12 + ["cpu"] * 2
    assert {entry["limits"] for entry in entries} == {"webgpu,max_sets=2"}
    refused = {entry["workgroup"] for entry in entries if entry["status"] == "unsupported"}
    assert refused == {512, 1024}


def test_a_workgroup_past_any_device_is_unsupported(tilesweep):
    (entry,) = planned(
        tilesweep, "bin", "--kernels", KERNELS, "-m", "example", *axes(workgroup=2048)
    )
    assert entry["status"] == "unsupported"


def test_the_command_line_overrides_a_sweep_file(tilesweep, tmp_path):
    (tmp_path / "sizes.lua").write_text("return { 2^10, '2K' }")
    (tmp_path / "it.lua").write_text(
        "return { { problem = 'bin', methods = { 'cpu', 'global' },"
        " axes = { n = use('sizes'), tiles = 4, workgroup = 64 } } }"
    )
    entries = planned(tilesweep, tmp_path / "it.lua", "-m", "cpu", *axes(tiles="3x5"))
    assert [(entry["n"], entry["tiles"]) for entry in entries] == [(1024, 15), (2048, 15)]


def test_a_folder_of_the_same_name_does_not_hide_a_sample(tilesweep, tmp_path):
    (tmp_path / "cities").mkdir()
    (entry,) = planned(tilesweep, "bin", "-m", "cpu", *axes(dataset="cities"), cwd=tmp_path)
    assert entry["n"] == json.loads((ROOT / "datasets/cities/dataset.json").read_text())["count"]


def test_a_users_common_folder_leaves_shipped_methods_alone(tilesweep, tmp_path):
    write_method(tmp_path, "bin/mine", "return use('dispatch')")
    (tmp_path / "common").mkdir()
    (tmp_path / "common" / "dispatch.lua").write_text(
        "return { tunables = { workgroup = { 2^6 } }, plan = function() return nil, 'mine' end }"
    )
    shipped, own = planned(tilesweep, "bin", "--kernels", tmp_path, "-m", "global,mine")
    assert shipped["status"] == "ok"
    assert (own["status"], own["detail"], own["workgroup"]) == ("unsupported", "mine", 64)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("return {\n{", "it.lua:2:"),
        ("return { problem = 'bin' }", "must return a list"),
        ("return { { problem = 'bin', axis = {} } }", "did you mean 'axes'?"),
        ("return { { problem = 'bin' }, { problem = 'bim' } }", "entry 2: unknown problem"),
        ("return { { problem = 'bin', axes = { tile = 4 } } }", "did you mean 'tiles'?"),
        ("return { { problem = 'bin', axes = { n = {} } } }", "n must be a value or a list"),
        ("return { { problem = 'bin', limits = { 'webgpu' } } }", "limits must be a string"),
        ("return { io.open('x') }", "global 'io'"),
        ("while true do pcall(function() while true do end end) end", "ran past the limit"),
        ("return { ('a'):rep(200):find(('a-'):rep(30) .. 'b') }", "limit of 5 seconds"),
        ("local t = {} for i = 1, 1e8 do t[i] = i end", "memory limit of 64 MiB"),
    ],
)
def test_a_bad_sweep_file_is_refused(tilesweep, tmp_path, source, message):
    (tmp_path / "it.lua").write_text(source)
    done = without_device(
        tilesweep, "run", "it.lua", "-m", "cpu", "-o", "out", cwd=tmp_path, code=2
    )
    assert message in done.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("return {\n\nplan = ", "method.lua:3:"),
        ("return { summary = 'x' }", "needs a plan function"),
        ("return { plan = print, orderd = true }", "did you mean 'ordered'?"),
        ("return { plan = print, atomics = 'globl' }", "did you mean 'global'?"),
        ("return { plan = print, tunables = { items = 4 } }", "'items' must be a list"),
        ("return { plan = print, tunables = { n = { 4 } } }", "cannot be called 'n'"),
    ],
)
def test_a_bad_description_is_bad_input(tilesweep, tmp_path, source, message):
    write_method(tmp_path, "bin/mine", source)
    done = without_device(tilesweep, "list", "--kernels", tmp_path, sanitized=True, code=2)
    assert message in done.stderr
    assert "bin/mine/method.lua" in done.stderr


SHADER = "#version 450\nlayout(local_size_x = 1) in;\n{}\nvoid main() {{ {} }}"
USES_TWO = SHADER.format("layout(binding = 1) buffer B { uint b[]; };", "b[0] = 1u;")
DISPATCH = (
    "return { passes = { { name = 'it', shader = 'a.comp', groups = 1, bind = {'counts'} } } }"
)
BROKEN = {
    "typo": (DISPATCH, SHADER.format("", "nothing = 1;"), r"pass 'it': .*a\.comp:4: .*'nothing'"),
    "unbound": (DISPATCH, USES_TWO, "binding 1, but bind puts no buffer there"),
    "raises": ("\nreturn job.size.x", "", r"method\.lua:2: attempt to index"),
    "misnamed": ("return { passes = { { fill = 'count' } } }", "", "did you mean 'counts'"),
    "endless": ("while true do end", "", "ran past the limit"),
    "passes": (
        "local p = {} for i = 1, 1025 do p[i] = { fill = 'counts' } end return { passes = p }",
        "",
        "past the limit of 1024 passes",
    ),
    "buffers": (
        "local s = {} for i = 1, 1024 do s['b' .. i] = 4 end return { scratch = s, passes = {} }",
        "",
        "past the limit of 1024 buffers",
    ),
    "huge": ("return { scratch = { s = 65 << 30 }, passes = {} }", "", "limit of 64 GiB"),
}


def test_a_broken_shader_or_plan_costs_its_own_row(tilesweep, tmp_path):
    for name, (plan, shader, _) in BROKEN.items():
        write_method(
            tmp_path, f"bin/{name}", f"return {{ plan = function(job) {plan} end }}", a=shader
        )
    which = ("bin", "--kernels", tmp_path, "-m", ",".join([*BROKEN, "cpu"]), *axes(n=10))
    done = tilesweep("run", *which, *BRIEF, "-o", tmp_path / "out", code=1)
    dry = without_device(tilesweep, "run", *which, "--dry-run", code=1)
    results = {row["method"]: row for row in tilesweep.rows(tmp_path / "out")}
    assert results["cpu"]["status"] in TIMED
    for name, (_, _, message) in BROKEN.items():
        assert results[name]["status"] == "failed"
        for text in (results[name]["detail"], done.stderr, dry.stderr):
            assert re.search(message, text)
