"""The guides to choosing a kernel and to CI, followed as they are written."""

import re
import shlex
import shutil

from harness import ROOT

QUICKLY = ("-a", "cache=hot", "--samples", "6", "--max-time", "0")


def commands_of(guide):
    return [shlex.split(line) for line in re.findall(r"^    tilesweep (.*)", guide, re.MULTILINE)]


def test_choosing_a_kernel(tilesweep, tmp_path):
    rows = "".join(f"{k % 17},{k % 23},{'abcde'[k % 5]}\n" for k in range(300))
    (tmp_path / "places.csv").write_text(f"lon,lat,kind\n{rows}")
    shorter = {
        "tune": ("-m", "global", "-a", "workgroup=64,256", "--budget", "600"),
        "run": ("-m", "global", *QUICKLY),
        "profile": QUICKLY,
    }
    said = {}
    for name, *rest in commands_of((ROOT / "docs/guides/choose.md").read_text()):
        if name == "survey":  # test_survey.py runs it; one of its rows will do here
            tilesweep("run", "bin", *rest, *shorter["run"], cwd=tmp_path, code=0)
        else:
            said[name] = tilesweep(name, *rest, *shorter.get(name, ()), cwd=tmp_path, code=0).stdout
    assert "bin: global" in said["recommend"]
    assert "export bin --from tuned" in said["tune"]
    assert "scatter" in said["profile"]
    assert "shuffled" in (tmp_path / "sweep/report/index.html").read_text(encoding="utf-8")


def test_the_ci_job_fails_for_a_broken_kernel(tilesweep, tmp_path):
    guide = (ROOT / "docs/guides/ci.md").read_text()
    (tmp_path / "ci.lua").write_text(re.search(r"```lua\n(.*?)```", guide, re.DOTALL)[1])
    *verifies, before, after, compare = commands_of(guide)
    tilesweep("new", "compact", "mine", cwd=tmp_path, code=0)
    shutil.copytree(tmp_path / "kernels", tmp_path / "base/kernels")
    for verify in verifies:
        tilesweep(*verify, cwd=tmp_path, code=0)
    small = ("-a", "n=1K", *QUICKLY)
    tilesweep(*before, *small, cwd=tmp_path, code=0)

    method = tmp_path / "kernels/compact/mine/method.lua"
    method.write_text(method.read_text().replace("value = 0", "value = 1"))
    tilesweep(*after, *small, cwd=tmp_path, code=1)
    assert "wrong" in tilesweep(*compare, cwd=tmp_path, code=1).stdout
