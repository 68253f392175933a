"""A WGSL shader with its includes inlined and its overrides given their values."""

import re
from collections.abc import Sequence
from pathlib import Path

from tilesweep.export import source
from tilesweep.export.source import Defines, Value

_INCLUDE = re.compile(r'^[ \t]*#include[ \t]*"([^"\n]+)"', re.MULTILINE)
_DIRECTIVE = re.compile(r"(?<![\w@])(?:(?:enable|requires)\s[^;]*|diagnostic\s*\([^;{]*\)\s*);")
_OVERRIDE = re.compile(
    r"(?:@\s*id\s*\((?P<id>[^;]*?)\)\s*)?\boverride\s+(?P<name>\w+)"
    r"(?:\s*:\s*(?P<type>\w+))?(?P<rest>\s*(?:=(?P<default>[^;]*))?);"
)
_LITERAL_TYPES = {
    r"true|false": "bool",
    r"(\d+|0[xX][\da-fA-F]+)u": "u32",
    r"-?(\d+|0[xX][\da-fA-F]+)i?": "i32",
    r"-?[\d.]+([eE][-+]?\d+)?f?": "f32",
}


def _without_comments(text: str) -> str:
    """The same length as `text`, so that a match in one is a place in the other."""
    parts, kept, depth, position = [], 0, 0, 0
    outside, inside = re.compile(r"//[^\n]*|/\*"), re.compile(r"/\*|\*/")
    while mark := (inside if depth else outside).search(text, position):
        position = mark.end()
        if not depth:
            parts.append(text[kept : mark.start()])
            kept = mark.start()
        depth += {"/*": 1, "*/": -1}.get(mark[0], 0)
        if not depth:
            parts.append(source.blank(text[kept:position]))
            kept = position
    return "".join(parts) + text[kept:]


def _inline(path: Path, folders: Sequence[Path], seen: set[Path]) -> str:
    seen.add(path.resolve())
    text = source.read(path)
    parts, kept = [], 0
    for include in _INCLUDE.finditer(_without_comments(text)):
        found = source.find(include[1], path, folders)
        if not found:
            raise source.not_found(include[1], path)
        parts.append(text[kept : include.start() + include[0].index("#")])
        if found not in seen:
            parts.append(f"\n{_inline(found, folders, seen)}\n")
        kept = include.end()
    return "".join(parts) + text[kept:]


def _hoist_directives(text: str) -> str:
    """Directives must come before every declaration, included ones too."""
    directives, parts, kept = [], [], 0
    for directive in _DIRECTIVE.finditer(_without_comments(text)):
        directives.append(directive[0] + "\n")
        parts.append(text[kept : directive.start()])
        kept = directive.end()
    return "".join([*dict.fromkeys(directives), *parts, text[kept:]])


def _initializer(value: Value, kind: str | None, default: str) -> str:
    """`value`, converted as WebGPU converts a pipeline constant to the override's type."""
    number = float(value)
    plain = str(int(number)) if number.is_integer() and abs(number) < 2**53 else repr(number)
    kind = kind or next(
        (name for pattern, name in _LITERAL_TYPES.items() if re.fullmatch(pattern, default)), None
    )
    if kind == "bool" or (kind is None and isinstance(value, bool)):
        return "true" if number else "false"
    if kind is None:
        return f"select({default}, {plain}, true)"  # takes the type of the default
    suffixed = {"u32": f"{int(number)}u", "i32": str(int(number)), "f32": repr(number)}
    return suffixed.get(kind, f"{kind}({plain})")


def _fill_overrides(text: str, defines: Defines) -> str:
    parts, kept = [], 0
    for override in _OVERRIDE.finditer(_without_comments(text)):
        number = re.match(r"\s*(0[xX][\da-fA-F]+|\d+)", override["id"] or "")
        key = str(int(number[1], 0)) if number else ""
        value = defines.get(override["name"], defines.get(key))
        if value is not None:
            default = (override["default"] or "").strip()
            parts.append(text[kept : override.start("rest")])
            parts.append(f" = {_initializer(value, override['type'], default)}")
            kept = override.end("rest")
    return "".join(parts) + text[kept:]


def standalone(path: Path, defines: Defines, folders: Sequence[Path]) -> str:
    return source.tidy(_fill_overrides(_hoist_directives(_inline(path, folders, set())), defines))
