#!/usr/bin/env python3
"""A peer for `sort`, after docs/reference/peers.md. It logs requests to the file in PEER_LOG."""

import os
import signal
import sys
from array import array
from pathlib import Path

SETTINGS = dict(word.split("=", 1) for word in sys.argv[2:])
MANNER = "hangs" if "PEER_HANGS" in os.environ else SETTINGS["manner"]
COUNT = max(int(SETTINGS["n"]), 1)
OUTPUTS = ("sorted_keys", "sorted_values")
buffers = {}


def log(line):
    with Path(os.environ["PEER_LOG"]).open("a") as file:
        print(MANNER, line, file=file)


def reply(line, payload=b""):
    sys.stdout.buffer.write(line.encode() + b"\n" + payload)
    sys.stdout.buffer.flush()


def put(name, size):
    content = array("I", sys.stdin.buffer.read(int(size)))
    if MANNER != "keeps-first-input" or name not in buffers:
        buffers[name] = content
    buffers[f"put {name}"] = content
    reply("ok")


def get(name, size):
    payload = buffers.get(f"put {name}", buffers[name]).tobytes()[: int(size)]
    reply("ok", payload[:-1] if MANNER == "short-payload" else payload)
    if MANNER == "short-payload":
        sys.exit()


def fill_outputs(word):
    buffers.update({name: array("I", [word] * COUNT) for name in OUTPUTS})


def poison(word):
    fill_outputs(int(word))
    reply("ok")


def run():
    if MANNER == "quits":
        sys.exit(1)
    if MANNER == "hangs":
        log(f"pid {os.getpid()}")
        signal.pause()
    order = sorted(range(COUNT), key=buffers["keys"].__getitem__)
    for output, source in zip(OUTPUTS, ("keys", "values"), strict=True):
        if MANNER != "idle":
            buffers[output] = array("I", [buffers[source][i] for i in order])
    if MANNER == "changes-input":
        buffers["values"][0] ^= 1
    reply("error the fan fell off" if MANNER == "complains" else "ok")


def sample(count, cache):
    if MANNER == "idle-when-timed":
        fill_outputs(0)
    time = "0" if MANNER == "zero-times" else {"hot": "12.5", "cold": "20"}[cache]
    reply(" ".join(["ok", *[time] * (int(count) - (MANNER == "few-times"))]))


log(" ".join(sys.argv[1:]))
reply("unsupported no such device" if MANNER == "declines" else "ok 4096")
for request in sys.stdin.buffer:
    log(request.decode().strip())
    verb, *arguments = request.decode().split()
    {"put": put, "get": get, "poison": poison, "run": run, "sample": sample}[verb](*arguments)
