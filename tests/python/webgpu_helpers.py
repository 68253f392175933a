"""A real Chromium that tests steer as a user would, and the command that it is opened for."""

import itertools
import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager

from harness import ROOT, needs
from tilesweep.browser import chromium

needs_packages = needs((ROOT / "node_modules" / "webgpu").is_dir(), "run `make setup` for npm's")
QUICK = ("--samples", "6", "--max-time", "0")


class Browser:
    def __init__(self, profile):
        self._process = subprocess.Popen(
            chromium.command(profile, "swiftshader"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._ids = itertools.count(1)
        self._unread = b""

    def call(self, method, session=None, **params):
        order = {"id": next(self._ids), "method": method, "params": params}
        order |= {"sessionId": session} if session else {}
        self._process.stdin.write(json.dumps(order).encode() + b"\0")
        self._process.stdin.flush()
        while True:
            while b"\0" not in self._unread:
                piece = self._process.stdout.read1()
                assert piece, "Chromium has ended"
                self._unread += piece
            text, _, self._unread = self._unread.partition(b"\0")
            if (message := json.loads(text)).get("id") == order["id"]:
                assert "result" in message, message
                return message["result"]

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()


class Tab:
    """At a phone's width. `script` runs before the page's own."""

    def __init__(self, browser, url, script=""):
        self._browser = browser
        self._target = browser.call("Target.createTarget", url="about:blank")
        self._session = browser.call("Target.attachToTarget", flatten=True, **self._target)
        self.call("Page.enable")
        self.call("Page.addScriptToEvaluateOnNewDocument", source=script)
        phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
        self.call("Emulation.setDeviceMetricsOverride", **phone)
        self.call("Page.navigate", url=url)

    def call(self, method, **params):
        return self._browser.call(method, self._session["sessionId"], **params)

    def value(self, expression):
        outcome = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in outcome, outcome
        return outcome["result"].get("value")

    def text_with(self, words):
        """The page's text, once it has these words."""
        text = self.value(f"""(async () => {{
          for (let i = 0; i < 2400 && !document.body?.innerText.includes({json.dumps(words)}); i++)
            await new Promise((resolve) => setTimeout(resolve, 50));
          return document.body.innerText;
        }})()""")
        assert words in text
        return text

    def show(self):
        self._browser.call("Target.activateTarget", **self._target)

    def close(self):
        self._browser.call("Target.closeTarget", **self._target)


def line_with(process, pattern):
    """Reads the command's messages up to one that matches."""
    said = ""
    for line in process.stderr:
        said += line
        if found := re.search(pattern, line):
            return found[0]
    raise AssertionError(f"it ended without {pattern}:\n{said}")


@contextmanager
def served(tilesweep, *arguments):
    """A command on `--device browser`, and the address that it prints."""
    process = tilesweep.start(*arguments, "--device", "browser", "--listen", "0")
    try:
        yield process, line_with(process, r"https?://\S+")
    finally:
        process.terminate()
        process.communicate()


def write_peer(folder, name, code, problem="compact"):
    method = folder / problem / name
    method.mkdir(parents=True)
    (method / "method.lua").write_text('return { summary = "", script = "peer.js" }')
    (method / "peer.js").write_text(code)
