"""The manual agrees with itself, with `--help` and with `list`."""

import io
import json
import re
import subprocess
from contextlib import redirect_stdout
from functools import cache

import pytest

from harness import ROOT
from tilesweep.__main__ import COMMANDS, main

PAGES = [
    *(ROOT / name for name in ("README.md", "CHANGELOG.md", "NOTICE.md")),
    *(ROOT / name / "README.md" for name in ("datasets", "reports")),
    *sorted((ROOT / "docs").rglob("*.md")),
]
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")


@cache
def text(path):
    return (ROOT / path).read_text(encoding="utf-8")


def links(page):
    prose = FENCED.sub("", text(page))
    targets = re.findall(r'(?:\]\(|<img src=")([^)"]+)', prose)
    for target in targets:
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def options(tilesweep):
    """Each command's long options, as its help lists them; the first of each that has several."""

    def help_of(command):
        if command not in COMMANDS:
            return tilesweep(command, "--help", code=0).stdout
        with redirect_stdout(io.StringIO()) as said, pytest.raises(SystemExit):
            main([command, "--help"])  # in this process, which saves importing each time
        return said.getvalue()

    commands = re.findall(r"^  (\w+) {2,}", tilesweep("--help", code=0).stdout, re.MULTILINE)
    assert {"run", *COMMANDS} <= set(commands)
    listed = re.compile(r"^  (?:-\w[^-\n]*)? *(--[\w-]+)", re.MULTILINE)
    return {command: set(listed.findall(help_of(command))) for command in commands}


def test_every_link_resolves():
    broken = [
        f"{page.name}: {path}#{anchor}"
        for page in PAGES
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set((ROOT / "docs").rglob("*.md")) <= {path for path, _ in links(ROOT / "README.md")}


def test_pages_that_the_code_names_exist():
    folders = ["bench", "examples", "kernels", "peers", "runtime", "scripts", "tests"]
    search = ["grep", "-rIohE", "--exclude-dir=node_modules", r"\bdocs/[a-z/-]+\.md", *folders]
    named = subprocess.check_output(search, cwd=ROOT, text=True).split()
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_reference_has_every_option(options):
    reference = "".join(map(text, (ROOT / "docs/reference").glob("*.md")))
    assert set().union(*options.values()) - set(OPTION.findall(reference)) == set()


def test_every_example_has_only_its_commands_options(options):
    example = re.compile(r"^(?:    )?(?:parallel |build/)?tilesweep (\w+) (.*)", re.MULTILINE)
    examples = [found for page in PAGES for found in example.findall(text(page))]
    for command, rest in examples:
        if used := set(OPTION.findall(rest)):
            assert used <= options[command], f"{command} {rest}"


def test_the_axes_have_their_defaults(tilesweep):
    listed = tilesweep("list", code=0).stdout.split("\nAxes")[1]
    section = text("docs/reference/problems.md").split("## Axes")[1].split("##")[0]
    stated = dict(re.findall(r"^\| `(\w+)` \| (\S+) \|", section, re.MULTILINE))
    assert stated == dict(re.findall(r"^  (\w+)=([^, ]+)", listed, re.MULTILINE))


def test_every_problem_and_method_is_described(tilesweep):
    listing = json.loads(tilesweep("list", "--json", code=0).stdout)
    problems, methods = text("docs/reference/problems.md"), text("docs/reference/methods.md")
    shipped = {}
    for problem in listing["problems"]:
        assert f"`{problem['name']}`" in problems
        shipped |= {f"{problem['name']}/{each['name']}": each for each in problem["methods"]}
    for method in shipped.values():
        assert re.search(f"[`/]{method['name']}`", methods), method["name"]
    rows = re.findall(r"^\| \**`(\S+/\S+?)`[^|]*\|( ✓)? \|", methods, re.MULTILINE)
    assert len(rows) > len(listing["problems"])
    for name, tick in rows:
        assert shipped[name]["ordered"] == bool(tick), name
