"""Exported WGSL plans, replayed by examples/replay in Chromium's WebGPU on SwiftShader."""

import functools
import http.server
import json
import os
import queue
import shutil
import signal
import subprocess
import threading

import numpy as np
import pytest

from harness import PATIENCE_S, ROOT
from wgsl_helpers import SHIPPED, needs_naga

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = [needs_naga, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")]

FLAGS = [
    "--headless",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
PAGE = """<!doctype html><script type="module">
const failures = {};
try {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const { replay } = await import("./replay.js");
  for (const name of CASES) {
    try {
      const outputs = await replay(device, `${name}/plan`, `${name}/dump`);
      for (const [buffer, body] of Object.entries(outputs))
        await fetch(`${name}/${buffer}`, { method: "POST", body });
    } catch (error) {
      failures[name] = error.message;
    }
  }
} catch (error) {
  failures.page = error.message;
}
await fetch("done", { method: "POST", body: JSON.stringify(failures) });
</script>"""
# Every shipped method, then the entry points and chunks that their defaults do not reach.
CASES = [
    *(f"{problem} -m {method} --limits webgpu" for problem, method in SHIPPED),
    "bin -m wgsl-staged -a tiles=4096 -a items=8 --limits webgpu",
    "filter -m wgsl-mask -a offsets=scan --limits webgpu,max_binding_bytes=192K",
]


def run_page(folder):
    """What the page posts, by path."""
    posts = queue.Queue()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_POST(self):
            posts.put((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = f"http://127.0.0.1:{server.server_port}/"
        command = [CHROMIUM, *FLAGS, f"--user-data-dir={folder / 'profile'}", page]
        with subprocess.Popen(command, start_new_session=True) as browser:
            threading.Thread(
                target=lambda: posts.put(("/ended", browser.wait())), daemon=True
            ).start()
            posted = {}
            try:
                while "/done" not in posted:
                    posted.update([posts.get(timeout=PATIENCE_S)])
                    assert "/ended" not in posted, "Chromium ended before the page did"
            finally:
                if "/ended" not in posted:
                    os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()
    return posted


def canonical(plan, read):
    """The outputs, without the freedom that the problem leaves to a method."""
    if plan["problem"] == "bin":
        tiles = np.repeat(np.arange(len(read("counts"))), read("counts"))
        binned = read("binned")[np.lexsort((read("binned"), tiles))]
        return [read("counts").tolist(), read("starts").tolist(), binned.tolist()]
    width = 4 if plan["problem"] == "cull" else 1
    survivors = read("survivors").reshape(-1, width)[: read("total")[0]].tolist()
    assert 0 < len(survivors) < plan["job"]["n"]
    return survivors if plan["ordered"] else sorted(survivors)


def test_webgpu_gives_the_verified_output(tilesweep, tmp_path):
    for number, case in enumerate(CASES):
        choice = [*case.split(), "-a", "n=30011", "-a", "dataset=clustered"]
        tilesweep("export", *choice, "-o", tmp_path / str(number) / "plan", code=0)
        tilesweep("run", *choice, "--dump", tmp_path / str(number) / "dump", code=0)
    shutil.copy(ROOT / "examples" / "replay" / "replay.js", tmp_path)
    (tmp_path / "index.html").write_text(PAGE.replace("CASES", str(list(range(len(CASES))))))
    posted = run_page(tmp_path)
    assert json.loads(posted["/done"]) == {}
    for number, case in enumerate(CASES):
        folder = tmp_path / str(number)
        plan = json.loads((folder / "plan" / "plan.json").read_text())
        dumped = {path.stem: np.fromfile(path, np.uint32) for path in (folder / "dump").iterdir()}
        replayed = {
            path.rpartition("/")[2]: np.frombuffer(body, np.uint32)
            for path, body in posted.items()
            if path.startswith(f"/{number}/")
        }
        assert canonical(plan, replayed.get) == canonical(plan, dumped.get), case
