"""python -m tilesweep.problem PROBLEM.py SECONDS, with a socket as standard input.

It first sends what the problem declares, and then answers requests. A message is a zero byte, a
32-bit length and that much JSON; a request's first byte carries its frame's file. After a crash,
or SECONDS in one call, the last thing sent is faulthandler's traceback, as plain text.
"""

import faulthandler
import json
import os
import select
import socket
import struct
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from tilesweep.problem import declarations
from tilesweep.problem.frames import Frames
from tilesweep.problem.source import RowError, Source

LENGTH = struct.Struct("=I")


def _end_with(link: socket.socket) -> None:
    """Code that hangs must not outlive the harness."""
    watcher = select.poll()
    watcher.register(link, select.POLLHUP)
    watcher.poll()
    os._exit(0)


def _answer(link: socket.socket, seconds: float, work: Callable[[], dict[str, Any]]) -> bool:
    faulthandler.dump_traceback_later(seconds, file=link.fileno(), exit=True)
    try:
        answer = work()
    except RowError as error:
        answer = {"status": error.status, "error": str(error).replace("\0", " ")}
    faulthandler.cancel_dump_traceback_later()
    sys.stdout.flush()
    text = json.dumps(answer, ensure_ascii=False).encode(errors="replace")
    link.sendall(b"\0" + LENGTH.pack(len(text)) + text)
    return "error" not in answer


def main(path: Path, seconds: float) -> None:
    link = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_end_with, args=[link], daemon=True).start()
    faulthandler.enable(link.fileno())
    source = Source(path)
    if not _answer(link, seconds, lambda: {"hash": source.load(), **declarations.describe(source)}):
        return
    frames = Frames(source)
    while files := socket.recv_fds(link, 1, 1)[1]:
        (length,) = LENGTH.unpack(link.recv(LENGTH.size, socket.MSG_WAITALL))
        request = json.loads(link.recv(length, socket.MSG_WAITALL))
        _answer(link, seconds, partial(getattr(frames, request["do"]), request, files[0]))
        os.close(files[0])


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
