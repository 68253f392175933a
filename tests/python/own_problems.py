"""The files of docs/guides/own-problem.md, and small problems, for tests."""

import re
import textwrap

from harness import ROOT

GUIDE = (ROOT / "docs/guides/own-problem.md").read_text()
BRIEFLY = ("--samples", "6", "--max-time", "0", "-a", "cache=hot")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))


def write_guide(folder):
    write(folder, dict(re.findall(r"as `(\S+)`[^\n]*:\n\n```\w+\n(.*?)```", GUIDE, re.DOTALL)))


# Adds one to each cell. Tests replace parts of it.
PROBLEM = """\
import ctypes, os, time
import numpy as np
axes = {"n": 1000, "mode": 0}
def inputs(job, rng):
    made = {"cells": rng.integers(0, 99, job["n"], dtype="u4")}
    pass  # inputs
    return made
def outputs(job):
    made = {"next": ("u4", job["n"])}
    pass  # outputs
    return made
def check(job, inputs, outputs):
    pass  # check
    assert (outputs["next"] == inputs["cells"] + 1).all(), "cells differ"
"""
SHADER = """\
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Cells { uint cells[]; };
layout(binding = 1) buffer Next { uint next[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < next.length()) { %s }
}
"""
METHOD = """\
return { %s plan = function(job)
  return { passes = { { shader = "add.comp", groups = ((job.n or 1000) + 63) // 64,
                        bind = { "cells", "next" } } } }
end }
"""


def write_problem(folder, changes=None, body="next[i] = cells[i] + 1;", fields=""):
    """As folder/add, with the method `plain`."""
    text = PROBLEM
    for old, new in (changes or {}).items():
        assert old in text
        text = text.replace(old, new)
    files = {"plain/add.comp": SHADER % body, "plain/method.lua": METHOD % fields}
    write(folder / "add", {"problem.py": text, **files})
