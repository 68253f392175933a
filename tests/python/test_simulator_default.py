"""The simulator's part in run, verify, tune and export."""

import json

import pytest

from simulator_helpers import COMPACT, probe_glsl, write_case
from sweeps import BRIEF, TIMED, write_method

# lavapipe forgives each of these.
LUCKY = {
    "stray": ("data[id + 1u] = 0u;", "out of bounds at probe.comp:1"),
    "racy": ("s[me] = me; data[id] = s[63u - me];", "a race on word"),
    "divergent": ("if (id >= 150u) return; barrier();", "a divergent barrier"),
}
# Only the variant for many features strays.
BY_SIZE = """return {{ dynamic = {dynamic}, plan = function(job) return {{ passes = {{
    {{ fill = "total" }}, {{ shader = "compact.comp", groups = (job.n + 63) // 64,
        defines = {{ STRAYS = job.n > 50000 }}, bind = {{ "query", "points", "survivors", "total" }}
}} }} }} end }}"""
STRAYS = COMPACT.replace("at < n", "at < min(n, uint(points.length()))").replace(
    "void main() {", "shared uint s[64];\nvoid main() { s[gl_LocalInvocationIndex + STRAYS] = 0u;"
)


@pytest.fixture
def kernels(tmp_path):
    folder = tmp_path / "kernels"
    for name, (body, _) in {**LUCKY, "right": ("data[id] = me;", "")}.items():
        write_case(folder, name, "probe.comp", probe_glsl(body))
    for name, dynamic in (("fixed", "false"), ("dynamic", "true")):
        write_method(folder, f"compact/{name}", BY_SIZE.format(dynamic=dynamic), compact=STRAYS)
    return folder


def run(tilesweep, kernels, out, methods, *more, n=1000, simulate=True, **settings):
    options = ("--kernels", kernels, "-a", f"n={n}", *BRIEF, "-o", kernels.parent / out, *more)
    done = tilesweep("run", "compact", "-m", methods, *options, simulate=simulate, **settings)
    return done, {row["method"]: row for row in tilesweep.rows(kernels.parent / out)}


def test_a_kernel_that_is_right_by_luck_gets_no_time(tilesweep, kernels):
    methods = ",".join([*LUCKY, "right"])
    _, rows = run(tilesweep, kernels, "out", methods, code=1, sanitized=True)
    for name, (_, finding) in LUCKY.items():
        row = rows[name]
        assert (row["status"], row["sanitized"], row["median_us"]) == ("wrong", "finding", "")
        assert "in the simulator, at n=1000" in row["detail"]
        assert finding in row["detail"]
    assert rows["right"]["status"] in TIMED
    assert rows["right"]["sanitized"] == "yes"


def test_a_skipped_check_is_recorded(tilesweep, kernels):
    _, rows = run(tilesweep, kernels, "out", "stray,racy", simulate=False, code=0)
    assert [(row["status"] in TIMED, row["sanitized"]) for row in rows.values()] == [
        (True, "skipped")
    ] * 2


def test_a_large_job_is_cut_down_and_says_what_was_not_seen(tilesweep, kernels):
    _, rows = run(tilesweep, kernels, "out", "stray,right,fixed,dynamic", n=60000, code=1)
    found = {name: row["sanitized"] for name, row in rows.items()}
    assert found == {"stray": "finding", "right": "yes", "fixed": "partly", "dynamic": "finding"}
    assert "at n=5003" in rows["stray"]["detail"]
    assert "max_n=60000" in rows["dynamic"]["detail"]


def test_a_verdict_lasts_as_long_as_the_content(tilesweep, kernels, tmp_path):
    cache = {"env": {"TILESWEEP_CACHE": tmp_path / "cache"}}

    def entries():
        return {path: path.stat().st_ino for path in (tmp_path / "cache").glob("sanitized/*")}

    run(tilesweep, kernels, "first", "right", n=30000, code=0, **cache)
    first = entries()
    run(tilesweep, kernels, "second", "right", n=30000, code=0, **cache)
    assert first
    assert entries() == first
    (kernels / "compact/right/probe.comp").write_text(probe_glsl(LUCKY["racy"][0]))
    run(tilesweep, kernels, "third", "right", n=30000, code=1, **cache)


def test_a_sweep_over_survival_shares_the_run_of_its_own_bundle(tilesweep, tmp_path):
    def verdicts(survival):
        cache = tmp_path / f"cache-{survival}"
        job = ("compact", "-m", "scan", "-a", "n=60000", "-a", f"survival={survival}", *BRIEF)
        tilesweep("run", *job, "-o", cache / "out", simulate=True, env={"TILESWEEP_CACHE": cache})
        assert [row["sanitized"] for row in tilesweep.rows(cache / "out")] == ["yes"]
        return {path.name for path in cache.glob("sanitized/*")}

    assert len(verdicts(0.1) & verdicts(0.9)) == 1


def test_what_the_simulator_cannot_run_is_never_clean(tilesweep, kernels):
    body = "uint unused[70000]; if (me > 64u) unused[0] = 1u;"
    write_case(kernels, "huge", "probe.comp", probe_glsl(body))
    done, rows = run(tilesweep, kernels, "out", "huge", code=0)
    assert (rows["huge"]["status"] in TIMED, rows["huge"]["sanitized"]) == (True, "no")
    for text in (done.stderr, rows["huge"]["detail"]):
        assert "not sanitised: pass 'probe': probe.comp:1: the simulator takes values of" in text


def test_an_instruction_that_it_lacks_is_named(tilesweep, kernels):
    source = probe_glsl("data[id] = min3(me, id, 5u);").replace(
        "450", "450\n#extension GL_AMD_shader_trinary_minmax : require"
    )
    write_case(kernels, "odd", "probe.comp", source)
    _, rows = run(tilesweep, kernels, "out", "odd", "--device", "sim:8")
    assert rows["odd"]["status"] == "unsupported"
    assert "lacks instruction 2 of SPV_AMD_shader_trinary_minmax" in rows["odd"]["detail"]


def test_verify_includes_it(tilesweep, kernels):
    which = ("compact", "-m", "racy", "--kernels", kernels, "--quick", "--shard", "1/8")
    assert "a race on word" in tilesweep("verify", *which, simulate=True, code=1).stderr
    tilesweep("verify", *which, code=0)


def test_tune_includes_it(tilesweep, kernels, tmp_path):
    which = ("compact", "-m", "racy", "--kernels", kernels, "-a", "n=1000", "--budget", 20)
    done = tilesweep("tune", *which, "-o", tmp_path / "out", simulate=True)
    assert done.returncode
    assert "a race on word" in done.stdout + done.stderr


@pytest.mark.parametrize("method", ["fixed", "dynamic"])
def test_export_runs_the_very_bundle_that_it_writes(tilesweep, kernels, tmp_path, method):
    def export(n, **settings):
        options = ("--kernels", kernels, "-a", f"n={n}", "-o", tmp_path / f"out-{n}")
        return tilesweep("export", "compact", "-m", method, *options, **settings)

    def recorded(n):
        return json.loads((tmp_path / f"out-{n}" / "plan.json").read_text())["sanitized"]

    assert "out of bounds at compact.comp" in export(60000, simulate=True, code=1).stderr
    assert not (tmp_path / "out-60000").exists()
    export(60000, code=0)
    export(30000, simulate=True, code=0)
    assert (recorded(60000), recorded(30000)) == ("skipped", "yes")
