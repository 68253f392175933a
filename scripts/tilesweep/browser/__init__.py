"""The bridge between the C program and a page that runs bundles on WebGPU.

The C program starts a bridge for the length of a command. A command that calls that program
several times starts one itself, with `kept_open`, so that one page serves all the calls.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tilesweep import program
from tilesweep.errors import ProgramError

VARIABLE = "TILESWEEP_BRIDGE"  # the bridge's socket
PAGE_DEVICES = ("browser", "chromium")
_OPTIONS = {
    "listen": ("[HOST:]PORT", "for --device browser: where to serve the page"),
    "certificate": ("FILE", "serve it over HTTPS, as any HOST but this machine's own needs"),
    "key": ("FILE", "the certificate's key, unless that file holds it"),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    """--device, and those that say how a page is served."""
    devices = "the device, if not the best GPU; chromium, dawn or browser for WebGPU"
    parser.add_argument("--device", metavar="INDEX|NAME", help=devices)
    for name, (metavar, text) in _OPTIONS.items():
        parser.add_argument(f"--{name}", metavar=metavar, help=text)


@contextmanager
def kept_open(options: argparse.Namespace) -> Iterator[None]:
    """For a device that is a page, waits until it is open, and keeps it so."""
    given = [f"--{name}={value}" for name in _OPTIONS if (value := getattr(options, name))]
    if not given and (options.device or "").partition(":")[0].lower() not in PAGE_DEVICES:
        yield
        return
    device = f"--device={options.device or ''}"
    command = [sys.executable, "-m", __name__, device, *given]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bridge:
        assert bridge.stdout
        if not (path := bridge.stdout.readline().strip()):
            raise ProgramError(bridge.wait(), None)
        os.environ[VARIABLE] = os.fsdecode(path)
        try:
            program.ask("devices", device)
            yield
        finally:
            del os.environ[VARIABLE]
