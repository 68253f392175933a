"""Prints the path of the bridge's socket, and serves until its standard input ends."""

import argparse
import asyncio
import signal
import sys
import tempfile
from contextlib import aclosing
from pathlib import Path

from tilesweep import browser
from tilesweep.__main__ import exit_code
from tilesweep.errors import UsageError


async def _serve(options: argparse.Namespace, folder: Path) -> None:
    # Imported here, so that a missing aiohttp gets the usual advice.
    from tilesweep.browser.bridge import Bridge
    from tilesweep.browser.chromium import Chromium
    from tilesweep.browser.server import Address, Server

    kind, _, adapter = options.device.lower().partition(":")
    if kind != "browser" and (options.listen or options.certificate or options.key):
        raise UsageError("--listen, --certificate and --key go with --device browser")
    if adapter and (kind, adapter) != ("chromium", "swiftshader"):
        raise UsageError(
            f"--device {options.device}: expected browser, chromium or chromium:swiftshader"
        )
    chromium = Chromium(folder, adapter) if kind == "chromium" else None
    server = Server(Address.of(options) if kind == "browser" else Address(ports=(0,)))
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, ended.set)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, ended.set)
    async with aclosing(Bridge(server, chromium)) as bridge:
        await asyncio.start_unix_server(bridge.serve, folder / "bridge")
        print(folder / "bridge", flush=True)
        await ended.wait()
        loop.remove_reader(sys.stdin)


def _main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    browser.add_options(parser)
    # Only its owner can enter the folder, and so reach the socket.
    with tempfile.TemporaryDirectory(prefix="tilesweep-", ignore_cleanup_errors=True) as folder:
        asyncio.run(_serve(parser.parse_args(), Path(folder)))
    return 0


sys.exit(exit_code(_main))
