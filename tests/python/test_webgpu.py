"""The WebGPU devices, on real Chromium and Dawn over SwiftShader."""

import json
import re
import shutil
from pathlib import Path

import pytest

from harness import ROOT
from webgpu_helpers import QUICK, Browser, Tab, line_with, needs_packages, served, write_peer
from wgsl_helpers import needs_chromium, needs_naga

pytestmark = [needs_chromium, needs_naga, needs_packages]

SMALL = ("-a", "n=500", "-a", "cache=hot")
DAWN = {"driver": "swiftshader"}
DISPATCH_US = 1730
NEVER = "new Promise(() => {})"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


def by_method(tilesweep, folder):
    return {row["method"]: row for row in tilesweep.rows(folder)}


def faulty_peer(encode):
    return f"export const create = ({{ device }}) => ({{ encode() {{ {encode} }} }});"


def test_chromium_gives_the_usual_rows_to_export_from(tilesweep, tmp_path):
    methods = ("-m", "global,luma", "--device", "chromium:swiftshader")
    tilesweep("run", "bin", *methods, "-a", "n=500", *QUICK, "-o", tmp_path, code=0)
    rows = by_method(tilesweep, tmp_path)
    for row in rows.values():
        assert (row["api"], row["clock"], row["device_type"]) == ("webgpu", "device", "cpu")
        assert re.match(r"(Chromium|Google Chrome) \d+\.\d+\.\d+", row["driver"])
        assert float(row["median_us"]) > 0
        assert float(row["stream_us"]) > 0
    assert (rows["global"]["readback_us"], rows["global"]["robust"]) == ("", "true")
    assert rows["luma"]["language"] == "peer"
    assert int(rows["luma"]["scratch_bytes"]) > 4 * 1024
    assert {"count", "scatter"} <= {each["pass"] for each in tilesweep.rows(tmp_path, "passes")}
    tilesweep("export", "bin", "--from", tmp_path, "--as", "js", "-o", tmp_path / "src", code=0)
    assert "global" in (tmp_path / "src/bin.js").read_text()


def test_limits_come_from_the_adapter_and_webgpu_still_means_the_defaults(tilesweep):
    (device,) = json.loads(tilesweep("devices", "--json", "--device", "dawn", **DAWN).stdout)
    limits = device["limits"]
    assert (limits["max_shared_bytes"], limits["subgroup_size"]) == (32768, 4)
    assert limits["subgroup_ops"]
    planning = ("run", "compact", "-m", "subgroup", "--dry-run", "--json", "--device", "dawn")
    for chosen, status in (("native", "ok"), ("webgpu", "unsupported")):
        (row,) = json.loads(tilesweep(*planning, "--limits", chosen, **DAWN).stdout)
        assert row["status"] == status


def test_the_proof_finds_each_kind_of_fault(tilesweep, tmp_path):
    faults = "none,counts-not-reset,cursor-reset-late,changes-input,tires"
    broken = ("--kernels", ROOT / "tests/kernels", "-m", "broken", "-a", f"fault={faults}")
    tilesweep("run", "bin", *broken, *SMALL, *QUICK, "--device", "dawn", "-o", tmp_path, **DAWN)
    rows = {row["tuning"].removeprefix("fault="): row for row in tilesweep.rows(tmp_path)}
    assert rows.pop("none")["median_us"]
    assert [row["status"] for row in rows.values()] == ["wrong"] * 4
    assert "'points' changed" in rows["changes-input"]["detail"]
    assert "last timed run" in rows["tires"]["detail"]


def test_profile_times_each_pass_under_a_moving_camera(tilesweep, tmp_path):
    job = ("frame", "-m", "global", *SMALL, "-a", "tiles=16", "-a", "max_n=600")
    job += (*QUICK, "--device", "dawn", "-o", tmp_path)
    tilesweep("profile", *job, code=0, sanitized=True, **DAWN)
    passes = json.loads((tmp_path / "profile.json").read_text())["passes"]
    assert len(passes) > 1
    assert all(each["median_us"] > 0 for each in passes)


def test_buffers_larger_than_a_message_arrive_whole(tilesweep, tmp_path):
    job = ("bin", "-m", "global", "-a", "n=2200000", "--dump", tmp_path)
    assert "1 ok" in tilesweep("run", *job, "--device", "chromium:swiftshader", code=0).stdout


@pytest.mark.parametrize("method", ["bin/staged", "bin/stable", "sort/radix"])
def test_swiftshader_gets_scatters_that_it_can_compile(tilesweep, tmp_path, method):
    problem, name = method.split("/")
    job = (problem, "-m", name, "-a", "n=5003", "--no-sanitize", "--dump", tmp_path)
    assert "1 ok" in tilesweep("run", *job, "--device", "dawn", code=0, **DAWN).stdout


@pytest.mark.parametrize("method", ["luma", "playcanvas"])
def test_the_sorting_peers_are_right(tilesweep, tmp_path, method):
    job = ("sort", "-m", method, "-a", "n=100", "--dump", tmp_path)
    assert "1 ok" in tilesweep("run", *job, "--device", "dawn", code=0, **DAWN).stdout


def write_guides_peer(folder):
    guide = (ROOT / "docs/guides/browsers.md").read_text()
    method = folder / "compact/mine"
    method.mkdir(parents=True)
    for name, language in (("method.lua", "lua"), ("peer.js", "js")):
        (method / name).write_text(re.search(rf"```{language}\n(.*?)```", guide, re.DOTALL)[1])
    return method


def test_the_guides_peer_is_right(tilesweep, tmp_path):
    write_guides_peer(tmp_path)
    job = ("compact", "-m", "mine", "--kernels", tmp_path, "--quick")
    said = tilesweep("verify", *job, "--device", "dawn", code=0, **DAWN).stdout
    assert re.search(r"compact/mine: \d+ right, 0 wrong or failed, 0 unsupported", said)


@pytest.mark.parametrize("device", ["dawn", "chromium:swiftshader"])
def test_a_bad_peer_costs_one_row(tilesweep, tmp_path, device):
    peers = {
        "absent": ('import "left-out"; import "@some/where/deep";', "install left-out @some/where"),
        "compiles": (faulty_peer('device.createShaderModule({ code: "fn" });'), "parsing WGSL"),
        "declines": (
            'export const create = () => ({ unsupported: "\\x1b[2Jnot me" });',
            "[2Jnot me",
        ),
        "hangs": (faulty_peer(f"device.queue.onSubmittedWorkDone = () => {NEVER};"), "no answer"),
        "idles": (faulty_peer(""), "likely cause"),
        "loses": (faulty_peer("device.destroy();"), "lost its device"),
    }
    for name, (code, _) in peers.items():
        write_peer(tmp_path, name, code)
    job = ("compact", "-m", ",".join([*peers, "global"]), "--kernels", tmp_path, *SMALL, *QUICK)
    out = tmp_path / "out"
    tilesweep("run", *job, "--timeout", "10", "--device", device, "-o", out, code=1, **DAWN)
    rows = by_method(tilesweep, out)
    assert rows["global"]["median_us"]
    for name, (_, words) in peers.items():
        assert rows[name]["detail"].isprintable()
        assert words in rows[name]["detail"], name
        assert (rows[name]["status"] == "unsupported") == (name in ("absent", "declines"))


def test_a_peer_runs_only_on_its_own_api(tilesweep):
    def methods(*options, **settings):
        planning = ("run", "sort", "--dry-run", "--json", "--limits", "max_workgroup=1", *options)
        return {row["method"] for row in json.loads(tilesweep(*planning, **settings).stdout)}

    assert methods("--device", "dawn", **DAWN) - methods() == {"luma", "playcanvas"}


def test_what_is_missing_is_named_with_how_to_install_it(tilesweep, tmp_path):
    shutil.copytree(ROOT / "runtime", tmp_path / "runtime")
    (tmp_path / "kernels/harness").mkdir(parents=True)
    program = shutil.copy(tilesweep("--version").args[0], tmp_path)
    done = tilesweep("devices", "--device", "dawn", executable=program, cwd=tmp_path, code=3)
    assert "npm install webgpu" in done.stderr
    done = tilesweep("devices", "--device", "chromium", env={"TILESWEEP_CHROMIUM": "no"}, code=3)
    assert "apt install chromium" in done.stderr


@pytest.mark.parametrize(
    ("reading", "clock", "cache"),
    [("Math.floor(ns / 1e5) * 1e5", "device", "cold"), ("0", "host", "hot")],
    ids=["coarse", "zeros"],
)
def test_time_is_honest_on_a_poor_clock(tilesweep, browser, tmp_path, reading, clock, cache):
    script = f"const DISPATCH_NS = {DISPATCH_US}e3, SUBMIT_NS = 15e4, reading = (ns) => {reading};"
    script += Path(__file__).with_name("made_up_clock.js").read_text()
    job = ("bin", "--kernels", ROOT / "tests/kernels", "-m", "example", "-a", "n=500")
    with served(tilesweep, "profile", *job, "-a", f"cache={cache}", *QUICK, "-o", tmp_path) as (
        process,
        url,
    ):
        tab = Tab(browser, url, script)
        said = tilesweep.finish(process, code=0).stderr
    tab.close()
    (row,) = tilesweep.rows(tmp_path)
    assert row["clock"] == clock
    assert ("steps of 100 us" if clock == "device" else "no usable timestamps") in said
    assert float(row["stream_us"]) == pytest.approx(DISPATCH_US, rel=0.02)
    for sample in tilesweep.rows(tmp_path, "samples"):
        assert float(sample["us"]) == pytest.approx(3 * DISPATCH_US, rel=0.02)
    passes = [float(each["median_us"]) for each in tilesweep.rows(tmp_path, "passes")]
    assert passes == pytest.approx([0, *[DISPATCH_US] * 3], abs=0.03 * DISPATCH_US)


def test_a_hidden_or_closed_tab_costs_one_row(tilesweep, browser, tmp_path):
    # The first two rows stay in flight until their tab goes.
    method = write_guides_peer(tmp_path)
    (method / "peer.js").rename(method / "right.js").with_name("peer.js").write_text(f"""
        import * as right from "./right.js";
        export function create(context) {{
          localStorage.rows = Number(localStorage.rows ?? 0) + 1;
          document.body.append(`Row ${{localStorage.rows}}.`);
          return localStorage.rows > 2 ? right.create(context) : {NEVER};
        }}""")
    job = ("compact", "-m", "mine", "-a", "group=32,64,128", "--kernels", tmp_path, *SMALL, *QUICK)
    with served(tilesweep, "run", *job, "-o", tmp_path / "out") as (process, url):
        tab = Tab(browser, url)
        tab.text_with("Row 1.")
        other = Tab(browser, "about:blank")
        line_with(process, "bring its tab to the front")
        assert "Paused" in tab.value("document.body.innerText")
        tab.show()
        tab.text_with("Row 2.")
        tab.close()
        tab = Tab(browser, url)
        tilesweep.finish(process, code=1)
    hidden, closed, last = tilesweep.rows(tmp_path / "out")
    assert last["median_us"]
    assert all("closed, hidden" in row["detail"] for row in (hidden, closed))
    shown = tab.text_with("Finished")
    for words in ("SwiftShader", "3 of 3 configurations, 2 wrong or failed", "compact n=500"):
        assert words in shown
    assert re.search(r"mine\s+[\d.]+ [µm]s", shown)
    assert tab.value("document.documentElement.scrollWidth") == 360
    tab.close()
    other.close()


def test_one_page_serves_all_the_rounds_of_tune(tilesweep, browser, tmp_path):
    job = ("compact", "-m", "global", *SMALL, "-a", "workgroup=64,128", "--budget", "600")
    with served(tilesweep, "tune", *job, "-o", tmp_path) as (process, url):
        tab = Tab(browser, url)
        done = tilesweep.finish(process, code=0)
    assert "http" not in done.stderr
    assert len(list(tmp_path.glob("*/results.csv"))) > 1
    tab.text_with("Finished")
    tab.close()
