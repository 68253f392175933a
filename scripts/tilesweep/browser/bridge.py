"""Carries requests from the C program's workers to the page, and its replies back."""

import asyncio
from collections.abc import Awaitable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from tilesweep import console
from tilesweep.browser import wire
from tilesweep.browser.chromium import Chromium
from tilesweep.browser.server import Closing, Page, Server
from tilesweep.errors import UsageError

GONE = wire.encode(kind="lost", error="its page was closed, hidden or put to sleep")
RETURN_S = 1.0  # a page that is told to connect again takes less
T = TypeVar("T")


class _WorkerEndedError(Exception):
    pass


async def _while_silent(work: Awaitable[T], next_request: "asyncio.Task[bytes | None]") -> T:
    """A worker that awaits a reply sends nothing, so `next_request` can only be its end."""
    task = asyncio.ensure_future(work)
    await asyncio.wait([task, next_request], return_when=asyncio.FIRST_COMPLETED)
    if task.done():
        return task.result()
    task.cancel()
    raise _WorkerEndedError


class Bridge:
    """A connection's first request is `attach`, from a worker, or `show`, with news of a row."""

    def __init__(self, server: Server, chromium: Chromium | None) -> None:
        self._server, self._chromium = server, chromium
        self._turn = asyncio.Lock()
        self._arrived = asyncio.Event()
        self._news: list[dict[str, Any]] = []  # what a page that comes late is shown

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError, _WorkerEndedError, asyncio.CancelledError):
            first = await wire.read(reader)
            head = wire.head_of(first) if first else {}
            if head.get("op") == "show":
                await self._show(head)
            elif head:
                async with self._turn:
                    await self._relay(Path(head["files"]), reader, writer)

    async def aclose(self) -> None:
        await self._server.aclose()
        if self._chromium:
            await self._chromium.stop()

    async def _show(self, news: dict[str, Any]) -> None:
        if self._news and "median_us" not in self._news[-1]:
            self._news.pop()
        self._news.append(news)
        if self._server.page:
            await self._server.page.show(news)

    async def _welcome(self, page: Page) -> None:
        for news in list(self._news):
            await page.show(news)
        self._arrived.set()

    async def _page(self, files: Path) -> Page:
        server = self._server
        is_first = not server.url
        if is_first:
            await server.start(files, self._welcome)
        while not server.page:
            self._arrived.clear()
            if self._chromium:
                await self._chromium.open(server.url, self._arrived)
                continue
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._arrived.wait(), 0 if is_first else RETURN_S)
                continue
            again = "" if is_first else " again, or bring its tab to the front,"
            console.note(f"open this address{again} in the browser to measure: {server.url}")
            await self._arrived.wait()
        return server.page

    async def _relay(
        self, files: Path, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        coming = asyncio.create_task(wire.read(reader))
        try:
            page = await _while_silent(self._page(files), coming)
        except UsageError as error:
            writer.write(wire.encode(kind="failed", error=str(error)))
            return
        writer.write(wire.encode())
        while request := await coming:
            coming = asyncio.create_task(wire.read(reader))
            try:
                reply = await _while_silent(page.ask(request), coming)
            except _WorkerEndedError:  # the page is still at that request, and may never end it
                await self._server.dismiss(Closing.AGAIN)
                raise
            writer.write(reply or GONE)
