"""Exported WGSL plans, replayed by examples/replay in Chromium's WebGPU on SwiftShader."""

import json
import shutil

import numpy as np

from chromium_page import run_page
from export_speed.outputs import differing
from harness import ROOT
from wgsl_helpers import needs_chromium, needs_naga

pytestmark = [needs_naga, needs_chromium]

REPLAY = """
  const { replay } = await import("./replay.js"), failures = {};
  for (let name = 0; name < COUNT; name++) {
    try {
      const outputs = await replay(device, `${name}/plan`, `${name}/dump`);
      for (const [buffer, body] of Object.entries(outputs))
        await fetch(`${name}/${buffer}`, { method: "POST", body });
    } catch (error) {
      failures[name] = error.message;
    }
  }
  return failures;"""
AS_TIMED = ("--language", "wgsl", "--device", "0")
CASES = ["bin -m wgsl-global", "filter -m two-pass", "cull -m balanced"]


def test_webgpu_gives_the_verified_output(tilesweep, tmp_path):
    for number, case in enumerate(CASES):
        choice = [*case.split(), "-a", "n=30011", "-a", "dataset=clustered", "--limits", "webgpu"]
        tilesweep("export", *choice, *AS_TIMED, "-o", tmp_path / str(number) / "plan", code=0)
        tilesweep("run", *choice, "--dump", tmp_path / str(number) / "dump", code=0)
    shutil.copytree(ROOT / "examples" / "replay", tmp_path, dirs_exist_ok=True)
    failures, posted = run_page(tmp_path, REPLAY.replace("COUNT", str(len(CASES))))
    assert failures == {}
    for number, case in enumerate(CASES):
        folder = tmp_path / str(number)
        plan = json.loads((folder / "plan" / "plan.json").read_text())
        dumped = {path.stem: np.fromfile(path, np.uint32) for path in (folder / "dump").iterdir()}
        replayed = {
            path.rpartition("/")[2]: np.frombuffer(body, np.uint32)
            for path, body in posted.items()
            if path.startswith(f"/{number}/")
        }
        assert 0 < replayed.get("total", [1])[0] < plan["job"]["n"]
        assert set(replayed) == {b["name"] for b in plan["buffers"] if b["role"] == "output"}
        assert differing(plan["problem"], plan["ordered"], replayed, dumped) == [], case
