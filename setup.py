"""Builds the C program into the wheel. pyproject.toml has the rest of the packaging."""

import os
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py


def run(*command: str) -> None:
    """Run a step of the build, which explains its own failure."""
    if subprocess.run(command, check=False).returncode != 0:
        raise SystemExit("tilesweep: cannot build the C program; the cause is above")


def make(*arguments: str) -> None:
    """Run make. A newer compiler's warning should not stop an installation."""
    run("sh", "scripts/setup.sh", "--check", "build")
    run("make", "--silent", f"--jobs={os.cpu_count() or 1}", "WERROR=", *arguments)


def find_naga(folder: str) -> str:
    """The naga to take along, compiled in `folder` if need be; "" where there is no cargo."""
    for path in (os.environ.get("TILESWEEP_NAGA"), "build/naga"):
        if path and Path(path).is_file():
            return path
    if subprocess.run(["sh", "scripts/naga.sh", folder], check=False).returncode == 0:
        return f"{folder}/bin/naga"
    warnings.warn("tilesweep: built without naga, which WGSL and WebGPU need", stacklevel=1)
    return ""


class BuildWithProgram(build_py):
    """Adds tilesweep/prefix/, which is what `make install` lays out."""

    def run(self) -> None:
        if self.editable_mode:
            make()
            return
        package = Path(self.build_lib, "tilesweep").absolute()
        shutil.rmtree(package, ignore_errors=True)  # or an earlier build's files would be packed
        super().run()
        prefix = package / "prefix"
        with tempfile.TemporaryDirectory() as objects:
            make(
                "install",
                f"BUILD={objects}",
                f"PREFIX={prefix}",
                "DESTDIR=",
                f"HELPERS={find_naga(f'{objects}/cargo')}",
                f"CFLAGS={os.environ.get('CFLAGS', '-O2')}",
            )
        shutil.rmtree(prefix / "share/tilesweep/scripts/tilesweep")  # a copy of this package


class BinaryDistribution(Distribution):
    """Makes the wheel specific to a platform."""

    def has_ext_modules(self) -> bool:
        return True


class WheelForAnyPython(bdist_wheel):
    """The program does not link to Python, so one wheel serves every version."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    distclass=BinaryDistribution,
    cmdclass={"build_py": BuildWithProgram, "bdist_wheel": WheelForAnyPython},
)
