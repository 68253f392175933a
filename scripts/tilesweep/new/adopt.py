"""Starts a method from existing shaders. All that is known of them comes from `inspect`."""

import json
import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from tilesweep import program
from tilesweep.errors import UsageError

Json = dict[str, Any]
SMALL_BYTES = 256  # `inspect` sizes the buffers for more features than this


@dataclass
class Binding:
    name: str
    group: int
    binding: int
    type: str
    writable: bool
    least_bytes: int
    buffer: str = ""
    guessed: bool = False

    @property
    def remark(self) -> str:
        access = "uniform" if self.type == "uniform" else "writable" if self.writable else "read"
        return f"{access} '{self.name}'{', a guess' * self.guessed}"


@dataclass
class Pass:
    name: str
    file: str
    entry: str
    invocations: int
    push_words: int
    bindings: list[Binding]

    @classmethod
    def of(cls, file: str, entry: Json) -> "Pass":
        bindings = [Binding(**each) for each in entry["bindings"]]
        for each in bindings:  # a SPIR-V module's names may hold anything, or nothing
            each.name = re.sub(r"\W", "_", each.name) or f"binding_{each.group}_{each.binding}"
        return cls(
            Path(file).stem if entry["entry"] == "main" else entry["entry"],
            file,
            entry["entry"],
            math.prod(entry["workgroup"]),
            -(-entry["push_bytes"] // 4),
            sorted(bindings, key=lambda each: (each.group, each.binding)),
        )


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def _suits(binding: Binding, buffer: Json) -> bool:
    if binding.least_bytes > buffer["bytes"] or binding.writable != (buffer["role"] == "output"):
        return False
    return binding.writable or (binding.type == "uniform") == (buffer["bytes"] <= SMALL_BYTES)


def _match(bindings: list[Binding], buffers: list[Json]) -> dict[str, int]:
    """By name, or else in order among those that suit. Returns the scratch for the rest."""
    chosen = {_plain(buffer["name"]): buffer["name"] for buffer in buffers}
    named = chosen.keys() & {_plain(each.name) for each in bindings}
    free = [buffer for buffer in buffers if _plain(buffer["name"]) not in named]
    scratch: dict[str, int] = {}
    for each in bindings:
        if _plain(each.name) not in chosen:
            if buffer := next((buffer for buffer in free if _suits(each, buffer)), None):
                free.remove(buffer)
            else:
                scratch[each.name] = max(each.least_bytes, 4)
            chosen[_plain(each.name)] = buffer["name"] if buffer else each.name
        each.buffer, each.guessed = chosen[_plain(each.name)], _plain(each.name) not in named
    return scratch


def _gather(shaders: list[Path], answers: list[Json]) -> dict[Path, str]:
    """Each file's name in the method's folder, such that includes are still found."""
    common = [Path(folder).resolve() for folder in answers[0]["folders"]]
    included = (Path(path) for answer in answers for path in answer["includes"])
    own = [path for path in included if not any(map(path.resolve().is_relative_to, common))]
    paths = {path: os.path.normpath(path.absolute()) for path in (*shaders, *own)}
    root = os.path.commonpath([Path(path).parent for path in paths.values()])
    return {path: os.path.relpath(whole, root) for path, whole in paths.items()}


def _define(setting: str) -> str:
    name, _, value = setting.partition("=")
    is_number = re.fullmatch(r"-?\d+(\.\d+)?", value)
    return f"[{program.lua_text(name)}] = {value if is_number else program.lua_text(value)}"


def adopt(
    problem: str, shaders: list[Path], defines: list[str], options: list[str], template: Path
) -> tuple[dict[str, bytes], list[str]]:
    """The method's files, and lines that list the bindings. `options` are for `inspect`."""
    for shader in shaders:
        if not shader.is_file():
            raise UsageError(f"--from {shader}: no such file")
    options = [*options, *(f"--define={setting}" for setting in defines)]
    answers = [json.loads(program.ask("inspect", *options, "--", problem, str(s))) for s in shaders]
    names = _gather(shaders, answers)
    passes = [
        Pass.of(names[shader], entry)
        for shader, answer in zip(shaders, answers, strict=True)
        for entry in answer["entries"]
    ]
    buffers = answers[0]["buffers"]
    scratch = _match([each for one in passes for each in one.bindings], buffers)
    inputs, outputs = ([b for b in buffers if b["role"] == role] for role in ("input", "output"))
    bound = {each.buffer for one in passes for each in one.bindings}
    pushed = 4 * max(one.push_words for one in passes)
    unbound = [b for b in inputs if b["name"] not in bound and not b["moves"]]
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters["lua"] = program.lua_text
    method = environment.from_string(template.read_text(encoding="utf-8")).render(
        summary=f"From {' and '.join(shader.name for shader in shaders)}",
        inputs=[buffer["name"] for buffer in inputs],
        outputs=[buffer["name"] for buffer in outputs],
        resets=[b["name"] for b in outputs if b["bytes"] <= SMALL_BYTES or b["name"] == "counts"],
        baked=next((b["name"] for b in unbound if 0 < pushed <= b["bytes"] <= SMALL_BYTES), None),
        counted="n" in answers[0]["job"],
        defines=[_define(setting) for setting in defines],
        scratch=scratch,
        passes=passes,
    )
    listing = [
        f"  {one.name}: group {each.group}, binding {each.binding} gets {each.buffer} "
        f"({each.remark})"
        for one in passes
        for each in one.bindings
    ]
    copies = {name: path.read_bytes() for path, name in names.items()}
    return {"method.lua": method.encode(), **copies}, listing
