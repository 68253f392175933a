"""Each way of installing gives a program that works away from the checkout."""

import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

from harness import BINARY, BUILD, ROOT, rows
from tilesweep import __version__
from wgsl_helpers import NAGA, needs_naga

SOURCES = [
    "CHANGELOG.md",
    "Makefile",
    "MANIFEST.in",
    "LICENSE",
    "NOTICE.md",
    "README.md",
    "pyproject.toml",
    "setup.py",
]
SOURCE_FOLDERS = [
    "bench",
    "datasets/cities",
    "docs",
    "examples",
    "kernels",
    "mk",
    "runtime",
    "scripts",
]
SMALL = ["-a", "n=4K", "-a", "cache=hot", "--max-time", "0"]
BUILDING = {"CFLAGS": "-O0", "TILESWEEP_NAGA": NAGA}
GLIBC = re.compile(r"lib(c|m|dl|pthread)\.so|ld-linux")

on_debian = pytest.mark.skipif(
    not Path("/etc/debian_version").exists() or "VULKAN_SDK" in os.environ,
    reason="needs Debian's own libraries",
)


@pytest.fixture
def shell(tilesweep, tmp_path):
    """Runs a command in an empty folder, with no variable that leads back to the checkout."""
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    unset = dict.fromkeys(["MAKEFLAGS", "PYTHONPATH", "TILESWEEP_PYTHON", "DESTDIR", "PREFIX"])

    def run(*command, succeeds=True, **variables):
        result = subprocess.run(
            [str(word) for word in command],
            cwd=elsewhere,
            env=tilesweep.environment(env=unset | variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert (result.returncode == 0) == succeeds, result.stdout
        return result.stdout

    run.folder = elsewhere
    return run


@pytest.fixture
def make(shell):
    """Runs make on the program under test, as it is."""
    return lambda *words, **settings: shell(
        "make", "-C", ROOT, f"BUILD={BUILD}", f"--assume-old={BINARY}", *words, **settings
    )


@pytest.fixture
def source(tmp_path):
    """A copy of the sources, so that no build writes into the checkout."""
    copy = tmp_path / "source"
    for name in SOURCE_FOLDERS:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in [*SOURCES, "datasets/README.md"]:
        shutil.copy(ROOT / name, copy / name)
    return copy


def files_in(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path) for path in found if "__pycache__" not in path.parts}


def new_environment(folder):
    """A virtual environment that borrows this one's packages. Returns its site-packages."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return packages


def pip(shell, environment, command, *arguments, **settings):
    offline = ["--no-index", "--no-cache-dir", "--no-build-isolation"]
    python = environment / "bin/python"
    return shell(python, "-m", "pip", command, *offline, *arguments, **BUILDING, **settings)


def wheel_of(shell, environment, source):
    """Goes through a source archive and a git URL, so that one compilation tests all three."""
    shell(sys.executable, "-m", "build", "--sdist", "--no-isolation", source)
    shell("tar", "-xf", *source.glob("dist/*.tar.gz"), "-C", source / "dist")
    unpacked = source / f"dist/tilesweep-{__version__}"
    git = ["git", "-C", unpacked, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    shell(*git, "init")
    shell(*git, "add", ".")
    shell(*git, "commit", "--no-gpg-sign", "--message", "Sources")
    pip(shell, environment, "wheel", "--no-deps", "-w", source, f"git+{unpacked.as_uri()}")
    (wheel,) = source.glob("*.whl")
    assert wheel.name.startswith(f"tilesweep-{__version__}-py3-none-linux_")
    return wheel


def assert_sweeps(shell, program, *arguments, **variables):
    shutil.rmtree(shell.folder / "out", ignore_errors=True)
    shell(program, "run", "bin", *arguments, *SMALL, "-o", "out", **variables)
    assert {row["status"] for row in rows(shell.folder / "out")} <= {"ok", "unstable"}
    assert rows(shell.folder / "out")


def assert_ships(shell, program, prefix, **variables):
    """Exports what assert_sweeps measured, and builds the examples that were installed."""
    for language, name, entry in (("c", "bin.h", "bin_create"), ("js", "bin.js", "encodeSteps")):
        which = ("--from", "out", "--as", language, "--no-sanitize", "-o", "src")
        shell(program, "export", "bin", *which, **variables)
        assert entry in (shell.folder / "src" / name).read_text(encoding="utf-8")
    make = ("make", f"TILESWEEP={program}", "-C")
    examples = prefix / "share/tilesweep/examples"
    assert "frame 1: 3721 of 62500 points" in shell(*make, examples / "vulkan", **variables)
    shell(*make, examples / "web", "generated", **variables)
    assert {"frame.js", "points.f32"} <= files_in(examples / "web/generated")


def assert_carries_naga(prefix):
    assert (prefix / "bin/naga").exists()
    assert "gfx-rs" in (prefix / "share/doc/tilesweep/licenses/naga").read_text(encoding="utf-8")


def assert_points_to_its_manual(shell, program, prefix):
    start = Path(re.search("The manual starts at (.*)", shell(program, "--help"))[1])
    assert start.samefile(prefix / "share/tilesweep/README.md")
    assert files_in(start.parent / "docs") == files_in(ROOT / "docs")


def test_versions_agree(tilesweep):
    assert tilesweep("--version", code=0).stdout == f"tilesweep {__version__}\n"
    assert f'\nversion = "{__version__}"\n' in (ROOT / "pyproject.toml").read_text()


@pytest.mark.long
@needs_naga
def test_pip_gives_a_program_that_sweeps_reports_and_ships(shell, source, tmp_path):
    environment = tmp_path / "environment"
    installed = new_environment(environment) / "tilesweep"
    modules, kernels = files_in(source / "scripts/tilesweep"), files_in(source / "kernels")
    pip(shell, environment, "install", wheel_of(shell, environment, source))
    shutil.rmtree(source)

    assert modules <= files_in(installed)
    assert kernels == files_in(installed / "prefix/share/tilesweep/kernels")
    program = environment / "bin/tilesweep"
    assert_sweeps(shell, program, "-m", "global", "-a", "dataset=cities", "--limits", "webgpu")
    assert_carries_naga(installed / "prefix")
    assert_points_to_its_manual(shell, program, installed / "prefix")
    shell(program, "report", "out", "-o", "report")
    assert "global" in (shell.folder / "report/index.html").read_text(encoding="utf-8")
    assert_ships(shell, program, installed / "prefix")
    assert "nowhere" in shell(program, "survey", "--device", "nowhere", "-o", "s", succeeds=False)


def test_pip_names_a_missing_library(shell, source, tmp_path):
    new_environment(tmp_path / "environment")
    said = pip(
        shell,
        tmp_path / "environment",
        "install",
        source,
        succeeds=False,
        PKG_CONFIG_LIBDIR=tmp_path,
    )
    assert "libjansson-dev" in said
    assert "Traceback" not in said


def test_install_honours_prefix_and_destdir_and_uninstall_spares_other_files(make, shell, tmp_path):
    place = [f"DESTDIR={tmp_path}/a stage", "PREFIX=/opt/tile sweep"]
    root = tmp_path / "a stage/opt/tile sweep"
    users = {"bin/naga", "share/tilesweep/kernels/bin/notes.txt"}
    for name in users:
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text("the user's")
    make("install", *place)
    make("install", *place)

    program = root / "bin/tilesweep"
    assert "demo" in shell(program, "list")
    assert_points_to_its_manual(shell, program, root)
    (shell.folder / "points.csv").write_text("x,y\n1,2\n3,5\n")
    shell(program, "import", "points.csv", "-o", "points", TILESWEEP_PYTHON=sys.executable)
    assert (shell.folder / "points/points.f32").stat().st_size == 2 * 8
    assert "pyarrow" in (root / "share/tilesweep/requirements.txt").read_text()

    make("uninstall", *place)
    assert files_in(root) == users
    assert {(root / name).read_text() for name in users} == {"the user's"}
    assert "not installed" in make("uninstall", *place, succeeds=False)


@on_debian
@needs_naga
def test_archive_sweeps_with_nothing_but_a_driver(make, shell, tmp_path):
    make("dist", f"DIST={tmp_path}")
    (archive,) = tmp_path.glob("*.tar.gz")
    shell("tar", "-xf", archive)
    (unpacked,) = shell.folder.iterdir()
    root = unpacked.rename(tmp_path / "moved")

    program = root / "bin/tilesweep"
    needed = re.findall(r"NEEDED\s+(\S+)", shell("objdump", "-p", program))
    assert needed
    assert all(GLIBC.match(library) for library in needed), needed
    assert_sweeps(shell, program, "-m", "global,wgsl-global", PATH=shell.folder)
    assert_carries_naga(root)
    assert_ships(shell, program, root, TILESWEEP_PYTHON=sys.executable)

    docs = root / "share/doc/tilesweep"
    assert {"LICENSE", "licenses/LGPL-2.1", "licenses/libcsv-dev"} <= files_in(docs)
    with tarfile.open(docs / "source.tar.gz") as relinkable:
        assert {"Makefile", "bench/main.c", "runtime/c/barrier.h"} <= set(relinkable.getnames())


def test_setup_lists_what_is_missing_where_there_is_no_apt(shell, tmp_path):
    for tool in ("dirname", "sort", "tr"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    said = shell("/bin/sh", ROOT / "scripts/setup.sh", "build", succeeds=False, PATH=tmp_path)
    assert "Lua 5.4" in said
    assert "this system's package manager" in said


@pytest.mark.parametrize(("version", "named"), [("1.9.0", "has 1.9.0"), ("", "has none")])
def test_naga_says_which_cargo_it_needs(version, named, shell, tmp_path):
    cargo = tmp_path / "cargo"
    cargo.write_text(f"#!/bin/sh\necho cargo {version}\n" if version else "#!/bin/sh\nexit 127\n")
    cargo.chmod(0o755)
    path = f"{tmp_path}:{os.environ['PATH']}"
    said = shell(ROOT / "scripts/naga.sh", tmp_path / "naga", succeeds=False, PATH=path)
    assert named in said
    assert "rustup" in said


def test_clean_spares_a_folder_that_is_no_build(shell, tmp_path):
    shell("make", "-C", ROOT, "clean", f"BUILD={shell.folder}", succeeds=False)
    assert shell.folder.exists()
