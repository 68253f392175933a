"""What the page's server admits, and what the program believes of a page."""

import asyncio
import json
import socket
import ssl
import struct
import subprocess
from contextlib import suppress
from urllib.parse import urlsplit

import aiohttp
import pytest

from tilesweep.browser import wire
from tilesweep.browser.server import MOST_REPLY_BYTES, Closing
from webgpu_helpers import served


def origin_of(url):
    return "{}://{}".format(*urlsplit(url))


def as_client(steps):
    async def run():
        async with aiohttp.ClientSession() as session:
            return await steps(session)

    return asyncio.run(run())


def status_of(url, **options):
    async def get(session):
        async with session.get(url, **options) as response:
            return response.status

    return as_client(get)


def connect(session, url):
    return session.ws_connect(f"{url}socket", origin=origin_of(url))


@pytest.fixture(scope="module")
def url(tilesweep):
    with served(tilesweep, "devices") as (_, address):
        yield address


def test_it_serves_its_own_files_to_the_holder_of_the_address(url):
    parts = urlsplit(url)
    assert parts.hostname == "127.0.0.1"
    assert len(parts.path.strip("/")) >= 22
    assert status_of(url) == status_of(f"{url}device/executor.js") == 200
    assert status_of(url, headers={"Host": "localhost:9"}) == 200  # through a tunnel
    for name in ("device/dawn.js", "device/package.json", "%2e%2e%2f%2e%2e%2fREADME.md"):
        assert status_of(url + name) == 404
    for path in ("/guess/", "/%C3%A9/", "/guess/socket"):
        assert status_of(origin_of(url) + path) == 403
    assert status_of(origin_of(url)) == 404
    assert status_of(url, headers={"Host": "example.test"}) == 403


@pytest.mark.parametrize("origin", [None, "null", "http://example.test", "http://127.0.0.1:1"])
def test_only_its_own_page_may_connect(url, origin):
    with pytest.raises(aiohttp.WSServerHandshakeError) as refusal:
        as_client(lambda session: session.ws_connect(f"{url}socket", origin=origin))
    assert refusal.value.status == 403


def test_it_takes_one_browser_at_a_time(url):
    async def both(session):
        async with connect(session, url) as first:
            request = await first.receive_bytes()
            async with connect(session, url) as second:
                return wire.head_of(request), (await second.receive()).data

    assert as_client(both) == ({"op": "describe"}, Closing.TAKEN)


def framed(text, payload=b""):
    return struct.pack("<II", len(text), len(payload)) + text + payload


NONSENSE = {
    "torn": (framed(b"{}")[:-1], "closed"),
    "huge": (framed(b"{}", bytes(MOST_REPLY_BYTES)), "closed"),
    "a list": (framed(b"[]"), "makes no sense"),
    "unasked bytes": (framed(b"{}", b"more"), "makes no sense"),
    "wordy": (framed(b" " * (2 << 20) + b"{}"), "too long a reply"),
}


@pytest.mark.parametrize("kind", NONSENSE)
def test_nonsense_from_a_page_ends_in_a_message(tilesweep, kind):
    reply, words = NONSENSE[kind]

    async def answer(session):
        while process.poll() is None:
            with suppress(aiohttp.ClientError, ConnectionError):
                async with connect(session, url) as page:
                    async for _ in page:
                        await page.send_bytes(reply)
            await asyncio.sleep(0.01)

    with served(tilesweep, "devices") as (process, url):
        as_client(answer)
        assert words in tilesweep.finish(process, code=3).stderr


def test_a_pages_words_stay_text(tilesweep):
    name = "\x1b]0;x\x07\u009b2J<b>é\n" + "long" * 999
    claims = {"adapter": {"description": name}, "browser": 7, "limits": {"maxBindGroups": -1}}

    async def answer(session):
        async with connect(session, url) as page:
            await page.receive_bytes()
            await page.send_bytes(framed(json.dumps(claims).encode()))
            async for _ in page:
                await page.send_bytes(wire.encode(error=name))

    with served(tilesweep, "devices") as (process, url):
        as_client(answer)
        said = tilesweep.finish(process, code=3).stderr
    assert said.rstrip("\n").isprintable()
    assert len(said) < 2100


def test_a_certificate_serves_the_page_over_https(tilesweep, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    making = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
    making += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-out", certificate, "-keyout", key], check=True)
    with served(tilesweep, "devices", "--certificate", certificate, "--key", key) as (_, url):
        assert url.startswith("https://127.0.0.1:")
        assert status_of(url, ssl=ssl.create_default_context(cafile=certificate)) == 200


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--device browser --listen example.test:8642", "needs --certificate"),
        ("--device browser --listen http", "expected PORT or HOST:PORT"),
        ("--device browser --certificate absent.pem", "absent.pem: No such file"),
        ("--device chromium --listen 0", "go with --device browser"),
        ("--listen 0", "goes with --device browser"),
    ],
)
def test_bad_options_are_refused(tilesweep, options, words):
    assert words in tilesweep("devices", *options.split(), code=2).stderr


def test_a_port_in_use_is_named(tilesweep):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = tilesweep("devices", "--device", "browser", "--listen", port, code=3)
    assert f"cannot listen on 127.0.0.1:{port}" in done.stderr
