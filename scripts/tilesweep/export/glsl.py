"""A GLSL shader with its includes inlined, its defines written out, and dead branches removed.

Unlike a compiler's preprocessed output, it keeps comments and the names of constants.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tilesweep.errors import UsageError
from tilesweep.export import source
from tilesweep.export.conditions import decide
from tilesweep.export.source import Defines

_DEEPEST_INCLUDE = 32
_COMMENT = re.compile(r"//(?:\\\n|[^\n])*|/\*.*?\*/", re.DOTALL)
_LINE = re.compile(r"(?:\\\n|[^\n])*\n")
_DIRECTIVE = re.compile(r"\s*#\s*(\w+)\s*(.*?)\s*", re.DOTALL)
_CONDITIONS = {"if": "{}", "elif": "{}", "ifdef": "defined {}", "ifndef": "!defined {}"}


@dataclass
class _Chain:
    """One #if, with its #elif and #else branches."""

    live: bool = False  # the current branch is written out
    settled: bool = False  # a branch was taken, so no later one can be
    kept: bool = False  # its directives stay, for the compiler to decide


def _lines(text: str) -> Iterator[tuple[str, str, str, str]]:
    """Each line as (text, directive, argument, what a comment has there if the line is dropped)."""
    text += "\n"
    comments = list(_COMMENT.finditer(text))
    code = _COMMENT.sub(lambda comment: source.blank(comment[0]), text)
    for line in _LINE.finditer(code):
        start, end = line.span()
        directive = _DIRECTIVE.fullmatch(line[0].replace("\\\n", ""))
        if not directive:
            yield text[start:end], "", "", ""
            continue
        closes = any(comment.start() < start < comment.end() for comment in comments)
        opens = any(comment.start() < end < comment.end() for comment in comments)
        yield text[start:end], directive[1], directive[2], "*/\n" * closes + "/*\n" * opens


class _Flattener:
    def __init__(self, macros: dict[str, str | None], folders: Sequence[Path]) -> None:
        self.macros = macros
        self.folders = folders
        self.chains: list[_Chain] = []
        self.output: list[str] = []

    def _is_live(self) -> bool:
        return all(chain.live for chain in self.chains)

    def _branch(self, line: str, directive: str, argument: str) -> str | None:
        """Follows a conditional directive, and returns what stays of it."""
        if directive.startswith("if"):
            self.chains.append(_Chain(settled=not self._is_live()))
        chain = self.chains.pop() if directive == "endif" else self.chains[-1]
        if chain.kept:
            return line
        if directive == "endif" or chain.settled:
            chain.live = False
            return None
        holds = decide(_CONDITIONS.get(directive, "1").format(argument), self.macros)
        chain.live, chain.settled, chain.kept = holds is not False, holds is True, holds is None
        return re.sub(r"(#\s*)elif", r"\1if", line, count=1) if chain.kept else None

    def _note_macro(self, directive: str, argument: str) -> None:
        name = re.split(r"\W", argument)[0]
        text = argument[len(name) :]
        if any(chain.kept for chain in self.chains) or text.startswith("("):
            self.macros[name] = None
        elif directive == "define":
            self.macros[name] = text
        else:
            self.macros.pop(name, None)

    def _include(self, line: str, name: str, includer: Path, depth: int) -> None:
        found = source.find(name, includer, self.folders)
        if depth == _DEEPEST_INCLUDE:
            raise UsageError(f"{includer}: includes are nested more than {depth} deep")
        if found:
            self.output.append("\n")
            self.add(found, depth + 1)
        elif any(chain.kept for chain in self.chains):
            self.output.append(line)  # it compiled, so the compiler does not take this branch
        else:
            raise source.not_found(name, includer)

    def add(self, path: Path, depth: int = 0) -> None:
        for line, directive, argument, comment in _lines(source.read(path)):
            if directive in (*_CONDITIONS, "else", "endif"):
                was_live = self._is_live()
                kept = self._branch(line, directive, argument)
                closing = comment.removesuffix("/*\n") if was_live else ""
                opening = comment.removeprefix("*/\n") if self._is_live() else ""
                self.output.append(kept or closing + opening)
            elif not self._is_live():
                continue
            elif directive == "include":
                self.output.append(comment.removesuffix("/*\n"))
                self._include(line, argument[1:-1], path, depth)
                self.output.append(comment.removeprefix("*/\n"))
            else:
                if directive in ("define", "undef"):
                    self._note_macro(directive, argument)
                self.output.append(line)


def standalone(path: Path, defines: Defines, folders: Sequence[Path]) -> str:
    values = {name: str(int(v) if isinstance(v, bool) else v) for name, v in defines.items()}
    flattener = _Flattener(dict(values), folders)
    flattener.add(path)
    text = "".join(flattener.output)
    words = Counter(re.findall(r"\w+", " ".join([text, *values.values()])))
    # Include guards have done their work.
    text = re.sub(
        r"^#define (\w+)\n", lambda m: m[0] if words[m[1]] > 1 else "", text, flags=re.MULTILINE
    )
    header = "// Compile with: glslc --target-env=vulkan1.1\n" + "".join(
        f"#define {name} {value}\n" for name, value in sorted(values.items()) if words[name]
    )
    lines = list(_lines(text))
    after = next((i + 1 for i, line in enumerate(lines) if line[1] == "version"), 0)
    texts = [line[0] for line in lines]
    return source.tidy("".join([*texts[:after], header, "\n", *texts[after:]]))
