"""The `tilesweep new` command."""

import argparse
import json
import re
import shlex
from pathlib import Path
from string import Template

from tilesweep import console, program
from tilesweep.errors import UsageError
from tilesweep.export import folder
from tilesweep.new.adopt import adopt

# A problem's folder holds one method.lua, and its shaders in both languages.
_TEMPLATES = Path(__file__).parent / "templates"
_OWN_METHOD = "plain"
_LANGUAGES = {
    "glsl": {"ending": ".comp", "scan": "scan"},
    "wgsl": {"ending": ".wgsl", "scan": "wgsl/scan"},
}
_EXAMPLES = """\
examples:
  tilesweep new bin mine --lang wgsl
  tilesweep new filter mine --from filter.comp -o my-kernels
  tilesweep new --problem sums"""


def _check_name(what: str, name: str, taken: list[str], owner: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", name) or name in ("all", "common"):
        raise UsageError(f"{name!r} cannot name a {what}; use letters, digits, '-' and '_'")
    if name in taken:
        raise UsageError(f"{owner} already has a {what} '{name}'; choose another name")


def _templated() -> list[str]:
    return sorted(path.parent.name for path in _TEMPLATES.glob("*/method.lua"))


def _method_files(template: Path, language: str | None) -> dict[str, bytes]:
    fields = _LANGUAGES[language or "glsl"]
    method = Template((template / "method.lua").read_text(encoding="utf-8")).substitute(fields)
    shaders = sorted(template.glob(f"*{fields['ending']}"))
    return {"method.lua": method.encode(), **{path.name: path.read_bytes() for path in shaders}}


def _write(root: Path, parts: list[str], method: str, files: dict[str, bytes], *notes: str) -> None:
    target = root.joinpath(*parts)
    folder.write_new(target, files)
    kernels = f"--kernels {shlex.quote(str(root))}"
    console.show(
        [
            f"Wrote {', '.join(files)} in {target}",
            *notes,
            "Check it, then time it beside any other methods:",
            f"  tilesweep verify {parts[0]} -m {method} {kernels} --quick",
            f"  tilesweep run {parts[0]} {kernels} -o out",
        ]
    )


def _new_problem(options: argparse.Namespace) -> None:
    name, template = options.own, _TEMPLATES / "own-problem"
    listing = json.loads(program.ask("list", "--json"))
    taken = [each["name"] for each in (*listing["problems"], *listing["presets"])]
    _check_name("problem", name, taken, "tilesweep")
    method = _method_files(template / _OWN_METHOD, options.lang)
    files = {f"{_OWN_METHOD}/{file}": content for file, content in method.items()}
    definition = (template / "problem.py.in").read_bytes()
    _write(options.output, [name], _OWN_METHOD, {"problem.py": definition, **files})


def _new_method(options: argparse.Namespace) -> None:
    problem, name, root = options.problem, options.name, options.output
    shipped = program.problems().get(problem, {"methods": []})
    _check_name("method", name, [method["name"] for method in shipped["methods"]], problem)
    if options.shaders:
        in_use = any(root.glob("*/problem.py")) or any(root.glob("*/*/method.lua"))
        asked = [f"--kernels={root}"] * in_use + [f"--entry={options.entry}"] * bool(options.entry)
        template = _TEMPLATES / "adopted.lua.jinja"
        files, bindings = adopt(problem, options.shaders, options.define, asked, template)
        _write(root, [problem, name], name, files, *bindings, "method.lua marks each guess.")
    elif problem in _templated():
        _write(root, [problem, name], name, _method_files(_TEMPLATES / problem, options.lang))
    else:
        raise UsageError(
            f"there is no template for '{problem}'; choose from {', '.join(_templated())}, or "
            "start from a shader with --from FILE"
        )


def _parser() -> argparse.ArgumentParser:
    parser = console.Parser("new", "Write a method or a problem to start from.", _EXAMPLES)
    add = parser.add_argument
    add("problem", nargs="?", metavar="PROBLEM", help=f"{', '.join(_templated())}; any with --from")
    add("name", nargs="?", metavar="NAME", help="the method's name")
    add("--problem", dest="own", metavar="NAME", help="write a problem of your own, with a method")
    add("--lang", type=str.lower, choices=list(_LANGUAGES), help="default: glsl")
    shaders = "start from this .comp, .wgsl or .spv file; may be repeated, in the passes' order"
    add("--from", dest="shaders", type=Path, action="append", metavar="FILE", help=shaders)
    add("--entry", metavar="NAME,...", help="with --from: its entry points, in order; default: all")
    define = "with --from: a macro, override or constant that it needs; may be repeated"
    add("-D", "--define", action="append", default=[], metavar="NAME=VALUE", help=define)
    where = "writes DIR/PROBLEM/NAME; default: kernels"
    add("-o", "--output", type=Path, default=Path("kernels"), metavar="DIR", help=where)
    return parser


def main(argv: list[str]) -> int:
    options = _parser().parse_intermixed_args(argv)
    if (options.entry or options.define) and not options.shaders:
        raise UsageError("--entry and --define go with --from")
    if options.lang and options.shaders:
        raise UsageError("--lang does not go with --from: the file's ending tells its language")
    if options.own is not None and not (options.problem or options.shaders):
        _new_problem(options)
    elif options.own is None and options.name is not None:
        _new_method(options)
    else:
        raise UsageError("give either PROBLEM NAME, for a method, or --problem NAME alone")
    return 0
