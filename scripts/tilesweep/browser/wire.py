"""The framing of runtime/js/device/wire.js."""

import asyncio
import json
import struct
from typing import Any

_LENGTHS = struct.Struct("<II")


def encode(**head: str) -> bytes:
    text = json.dumps(head).encode()
    return _LENGTHS.pack(len(text), 0) + text


def head_of(message: bytes) -> dict[str, Any]:
    """For a message without bytes."""
    head: dict[str, Any] = json.loads(message[_LENGTHS.size :])
    return head


def is_whole(message: bytes) -> bool:
    size = len(message) - _LENGTHS.size
    return size >= 0 and size == sum(_LENGTHS.unpack_from(message))


async def read(reader: asyncio.StreamReader) -> bytes | None:
    """None once the other end has gone."""
    try:
        lengths = await reader.readexactly(_LENGTHS.size)
        return lengths + await reader.readexactly(sum(_LENGTHS.unpack(lengths)))
    except (asyncio.IncompleteReadError, ConnectionError):
        return None
