"""The `tilesweep new` command."""

import re
import shlex
from pathlib import Path
from string import Template

from tilesweep import console, program
from tilesweep.errors import UsageError
from tilesweep.export import folder

# A problem's folder holds one method.lua, and its shaders in both languages.
_TEMPLATES = Path(__file__).parent / "templates"
_LANGUAGES = {
    "glsl": {"ending": ".comp", "scan": "scan"},
    "wgsl": {"ending": ".wgsl", "scan": "wgsl/scan"},
}
_EXAMPLES = """\
examples:
  tilesweep new bin mine --lang wgsl
  tilesweep new filter mine --lang glsl -o my-kernels"""


def _check_name(problem: str, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", name) or name == "all":
        raise UsageError(f"{name!r} cannot name a method; use letters, digits, '-' and '_'")
    if any(method["name"] == name for method in program.problems()[problem]["methods"]):
        raise UsageError(f"{problem} already has a method '{name}'; choose another name")


def _files(problem: str, language: str) -> dict[str, bytes]:
    fields = _LANGUAGES[language]
    template = _TEMPLATES / problem
    method = Template((template / "method.lua").read_text(encoding="utf-8")).substitute(fields)
    shaders = sorted(template.glob(f"*{fields['ending']}"))
    return {"method.lua": method.encode(), **{path.name: path.read_bytes() for path in shaders}}


def main(argv: list[str]) -> int:
    problems = sorted(path.parent.name for path in _TEMPLATES.glob("*/method.lua"))
    parser = console.Parser("new", "Write a small working method to start from.", _EXAMPLES)
    add = parser.add_argument
    add("problem", choices=problems, metavar="PROBLEM", help=", ".join(problems))
    add("name", metavar="NAME", help="the method's name")
    add("--lang", type=str.lower, choices=list(_LANGUAGES), default="glsl", help="default: glsl")
    where = "writes DIR/PROBLEM/NAME; default: kernels"
    add("-o", "--output", type=Path, default=Path("kernels"), metavar="DIR", help=where)
    options = parser.parse_args(argv)
    target = options.output / options.problem / options.name
    _check_name(options.problem, options.name)
    files = _files(options.problem, options.lang)
    folder.write_new(target, files)
    kernels = f"--kernels {shlex.quote(str(options.output))}"
    console.show(
        [
            f"Wrote {', '.join(files)} in {target}",
            "Check it, then time it beside the shipped methods:",
            f"  tilesweep verify {options.problem} -m {options.name} {kernels} --quick",
            f"  tilesweep run {options.problem} {kernels} -o out",
        ]
    )
    return 0
