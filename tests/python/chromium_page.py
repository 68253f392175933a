"""Runs a script in Chromium's WebGPU, which is Dawn, on SwiftShader."""

import functools
import http.server
import json
import os
import queue
import signal
import subprocess
import threading

from harness import PATIENCE_S
from wgsl_helpers import CHROMIUM

FLAGS = [
    "--headless",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    # These three let a canvas show WebGPU's frames.
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
PAGE = """<!doctype html><script type="module">
const outcome = await (async () => {
  const adapter = await navigator.gpu.requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: ["subgroups"] });
  SCRIPT
})().then((value) => ({ value }), (error) => ({ error: error.message }));
await fetch("done", { method: "POST", body: JSON.stringify(outcome) });
</script>"""
COMPILE = """
  const errors = [];
  for (const code of await (await fetch("texts.json")).json()) {
    device.pushErrorScope("validation");
    device.createShaderModule({ code });
    errors.push((await device.popErrorScope())?.message ?? null);
  }
  return errors;"""


def run_page(folder, script):
    """Serves `folder`, and runs `script` with a `device` that has subgroups and default limits.

    Returns the script's value, and what it posted, by path.
    """
    assert CHROMIUM, "Chromium is not installed"
    (folder / "index.html").write_text(PAGE.replace("SCRIPT", script))
    posts = queue.Queue()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_POST(self):
            posts.put((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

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
    outcome = json.loads(posted.pop("/done"))
    assert "error" not in outcome, outcome
    return outcome["value"], posted


def compile_errors(folder, texts):
    """For each WGSL module, why Dawn refuses it, or None."""
    (folder / "texts.json").write_text(json.dumps(texts))
    return run_page(folder, COMPILE)[0]
