"""Serves the page, and admits one browser at a time to its WebSocket."""

import argparse
import asyncio
import ipaddress
import secrets
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from aiohttp import WSMsgType, web

from tilesweep.browser import wire
from tilesweep.errors import UsageError

USUAL_PORT = 8642  # the same each time if it is free, so that a tunnel can stay
MOST_REPLY_BYTES = 10 << 20  # a piece of a buffer, and its JSON
HEARTBEAT_S = 20.0  # a sleeping phone closes nothing
CLOSING_S = 1.0
_FILES = {
    "": "device/page.html",
    "bundle.js": "bundle.js",
    "device/page.css": "device/page.css",
    **{
        f"device/{name}.js": f"device/{name}.js"
        for name in ("page", "display", "executor", "memory", "runners", "stopwatch", "wire")
    },
}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; script-src 'self' blob: 'wasm-unsafe-eval'; "
    "img-src data:; frame-ancestors 'none'",
    # An isolated page gets a finer performance.now().
    "Cross-Origin-Embedder-Policy": "require-corp",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Closing(IntEnum):
    """Why a WebSocket is closed, as page.js knows it."""

    FINISHED = 4000
    TAKEN = 4001
    AGAIN = 4002


def _is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host or "").is_loopback
    return host == "localhost"


def _secure(certificate: str, key: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key)
    except OSError as error:
        why = "expected PEM files of a certificate and its key"
        files = f"--certificate {certificate}" + (f" --key {key}" if key else "")
        raise UsageError(
            f"{files}: {why if isinstance(error, ssl.SSLError) else error.strerror}"
        ) from error
    return context


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    ports: tuple[int, ...] = (USUAL_PORT, 0)  # the first that is free; 0 is any
    tls: ssl.SSLContext | None = None

    @classmethod
    def of(cls, options: argparse.Namespace) -> "Address":
        if options.key and not options.certificate:
            raise UsageError("--key goes with --certificate")
        tls = _secure(options.certificate, options.key) if options.certificate else None
        if not options.listen:
            return cls(tls=tls)
        host, _, port = options.listen.rpartition(":")
        host = host.strip("[]").lower() or cls.host
        if not (port.isascii() and port.isdigit() and int(port) < 1 << 16):
            raise UsageError(f"--listen {options.listen}: expected PORT or HOST:PORT")
        if not (tls or _is_loopback(host)):
            raise UsageError(
                f"--listen {options.listen} needs --certificate: other machines could read plain "
                "HTTP, and browsers give it no WebGPU. A tunnel needs neither; see "
                "docs/guides/browsers.md"
            )
        return cls(host, (int(port),), tls)


class Page:
    """One WebSocket, which may speak only when it is asked."""

    def __init__(self, socket: web.WebSocketResponse) -> None:
        self._socket = socket
        self._reply: asyncio.Future[bytes | None] | None = None
        self._open = True

    async def ask(self, request: bytes) -> bytes | None:
        """None once the page has gone."""
        if not self._open:
            return None
        self._reply = asyncio.get_running_loop().create_future()
        with suppress(ConnectionError):
            await self._socket.send_bytes(request)
        return await self._reply

    async def show(self, news: dict[str, Any]) -> None:
        with suppress(ConnectionError):
            await self._socket.send_json(news)

    async def listen(self) -> None:
        try:
            async for message in self._socket:
                asked = self._reply and not self._reply.done()
                if not (asked and message.type == WSMsgType.BINARY and wire.is_whole(message.data)):
                    break
                assert self._reply
                self._reply.set_result(message.data)
        finally:
            self._open = False
            if self._reply and not self._reply.done():
                self._reply.set_result(None)

    async def close(self, why: Closing) -> None:
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._socket.close(code=why), CLOSING_S)


class Server:
    """Everything is under a secret path."""

    def __init__(self, address: Address) -> None:
        self.url = ""  # once it has started
        self.page: Page | None = None
        self._address = address
        self._token = secrets.token_urlsafe(16)
        self._runner: web.AppRunner | None = None

    async def start(self, files: Path, on_page: Callable[[Page], Awaitable[None]]) -> None:
        self._files, self._on_page = files, on_page
        application = web.Application()
        application.router.add_get("/{token}/{name:.*}", self._answer)
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=CLOSING_S)
        await self._runner.setup()
        host, tls = self._address.host, self._address.tls
        for port in self._address.ports:
            try:
                await web.TCPSite(self._runner, host, port, ssl_context=tls).start()
                break
            except OSError as error:
                if port == self._address.ports[-1]:
                    raise UsageError(f"cannot listen on {host}:{port}: {error.strerror}") from error
        name = f"[{host}]" if ":" in host else host
        port = self._runner.addresses[0][1]
        self.url = f"{'https' if tls else 'http'}://{name}:{port}/{self._token}/"

    async def dismiss(self, why: Closing) -> None:
        page, self.page = self.page, None
        if page:
            await page.close(why)

    async def aclose(self) -> None:
        await self.dismiss(Closing.FINISHED)
        if self._runner:
            await self._runner.cleanup()

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        token, name = request.match_info["token"], request.match_info["name"]
        # Without a certificate to vouch for it, another name may be a site that points here.
        named = self._address.tls or _is_loopback(urlsplit(f"//{request.host}").hostname)
        if not (
            named and secrets.compare_digest(token.encode(errors="replace"), self._token.encode())
        ):
            raise web.HTTPForbidden(text="Open the address that tilesweep has printed last.")
        if name == "socket":
            return await self._admit(request)
        if name not in _FILES:
            raise web.HTTPNotFound
        path = self._files / _FILES[name]
        return web.Response(
            body=path.read_bytes(), content_type=_TYPES[path.suffix], headers=_HEADERS
        )

    async def _admit(self, request: web.Request) -> web.WebSocketResponse:
        if request.headers.get("Origin") != f"{request.scheme}://{request.host}":
            raise web.HTTPForbidden(text="Only tilesweep's own page may connect.")
        socket = web.WebSocketResponse(
            heartbeat=HEARTBEAT_S, compress=False, max_msg_size=MOST_REPLY_BYTES
        )
        await socket.prepare(request)
        page = Page(socket)
        if self.page:
            await page.close(Closing.TAKEN)
            return socket
        self.page = page
        try:
            await self._on_page(page)
            await page.listen()
        finally:
            if self.page is page:
                self.page = None
        return socket
