"""Starts a headless Chrome or Chromium with a profile of its own."""

import asyncio
import json
import os
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tilesweep.errors import UsageError

VARIABLE = "TILESWEEP_CHROMIUM"
NAMES = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
STARTING_S = 120.0
_QUIET = (
    *("--headless", "--no-first-run", "--disable-quic", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    *("--password-store=basic", "--use-mock-keychain"),
    # A kernel that loses the device must not cost the later ones their GPU.
    *("--disable-domain-blocking-for-3d-apis", "--disable-gpu-process-crash-limit"),
)
# The developer features are the adapter's full name, and timestamps that are not rounded.
_WEBGPU = ("--enable-unsafe-webgpu", "--enable-webgpu-developer-features")
_LINUX_GPU = ("--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface")
_LINUX_GPU_NODES = ("dri/renderD*", "nvidia[0-9]*")
# Its control pipe is descriptors 3 and 4. It exits when that closes, so it is never left behind.
_WITH_PIPE = ("sh", "-c", 'exec "$@" --remote-debugging-pipe 3<&0 4>&1 </dev/null >&2', "sh")


def _adapter_flags(adapter: str) -> tuple[str, ...]:
    """Headless, it takes a GPU only when it is told to, and then finds nothing if there is none."""
    if not adapter and sys.platform != "linux":
        return ("--enable-gpu",)
    if not adapter and any(any(Path("/dev").glob(nodes)) for nodes in _LINUX_GPU_NODES):
        return _LINUX_GPU
    return ("--use-webgpu-adapter=swiftshader",)


def command(profile: Path, adapter: str) -> list[str]:
    """Its standard input and output carry the DevTools protocol."""
    names = [os.environ[VARIABLE]] if os.environ.get(VARIABLE) else NAMES
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        raise UsageError(
            "found no Chrome or Chromium; install one (on Debian: apt install chromium), "
            f"or set {VARIABLE} to its path"
        )
    return [
        *(*_WITH_PIPE, program, *_QUIET, *_WEBGPU, f"--user-data-dir={profile}"),
        *_adapter_flags(adapter),
        *["--no-sandbox"] * (os.geteuid() == 0),  # as root it will not start otherwise
        "about:blank",
    ]


class Chromium:
    def __init__(self, folder: Path, adapter: str) -> None:
        self._folder, self._adapter = folder, adapter
        self._process: asyncio.subprocess.Process | None = None

    async def open(self, url: str, arrived: asyncio.Event) -> None:
        """Starts afresh, as the last one's GPU process may hang, and waits until `arrived`."""
        await self.stop()
        profile = Path(tempfile.mkdtemp(dir=self._folder))
        log = profile / "log"
        with log.open("wb") as errors:
            self._process = process = await asyncio.create_subprocess_exec(
                *command(profile, self._adapter),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                env={**os.environ, "TMPDIR": str(self._folder)},  # it is killed, and tidies nothing
                start_new_session=True,
            )
        assert process.stdin
        # On the command line, other users could read the address.
        order = {"id": 1, "method": "Target.createTarget", "params": {"url": url}}
        process.stdin.write(json.dumps(order).encode() + b"\0")
        events = [asyncio.create_task(each.wait()) for each in (arrived, process)]
        await asyncio.wait(events, timeout=STARTING_S, return_when=asyncio.FIRST_COMPLETED)
        for event in events:
            event.cancel()
        if not arrived.is_set():
            said = log.read_text(errors="replace").strip().splitlines()[-1:]
            raise UsageError(": ".join(["Chromium did not open the page", *said]))

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.communicate()
