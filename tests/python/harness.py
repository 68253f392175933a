"""Runs the C program on the CPU drivers, and reads what it writes. conftest.py offers it as the
fixture `tilesweep`."""

import csv
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TILESWEEP_TEST_BINARY") or ROOT / "build" / "tilesweep").absolute()
BUILD = BINARY.parent
SANITIZED = BUILD / "sanitize" / "tilesweep"

# lavapipe's subgroup is its vector width in bits, over 32.
VECTOR_BITS = {"lavapipe": 256, "lavapipe-4": 128, "lavapipe-8": 256, "lavapipe-16": 512}

COMMANDS_ON_A_DEVICE = {"run", "verify", "profile"}
COMMANDS_THAT_SIMULATE = {"export", "survey", "tune", *COMMANDS_ON_A_DEVICE}
COMPLAINT = re.compile(r"Vulkan validation|Validation Error|Sanitizer|runtime error:")
IN_CI = os.environ.get("CI") == "true"
PATIENCE_S = 900  # only so that a hang ends


def needs(program, missing):
    """Skips a test without `program`. In CI the test runs regardless, and so fails."""
    return pytest.mark.skipif(not program and not IN_CI, reason=missing)


def lacks(program):
    """Skips the running test, or in CI fails it."""
    (pytest.fail if IN_CI else pytest.skip)(f"{program} is not installed")


def manifest_of(driver):
    """The driver's manifest. Skips the test where this machine cannot run the driver."""
    if driver == "swiftshader":
        found = sorted(Path("/usr/lib").glob("chromium*/vk_swiftshader_icd.json"))
        return found[0] if found else lacks("SwiftShader")
    cpu = Path("/proc/cpuinfo")
    if VECTOR_BITS[driver] == 512 and not (cpu.exists() and "avx2" in cpu.read_text()):
        pytest.skip("subgroups of 16 are known to work only with AVX2")
    found = sorted(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
    own = [path for path in found if os.uname().machine in path.name] or found
    return own[0] if own else pytest.fail("lavapipe is not installed: run `make setup`")


def rows(folder, table="results"):
    """A table of a results folder, as a list of dictionaries of strings."""
    with Path(folder, f"{table}.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Tilesweep:
    """Call it with the program's arguments, and optionally:

    code       the exit code to insist on
    driver     "swiftshader", or one of VECTOR_BITS; lavapipe at subgroups of 8 by default
    sanitized  use the program built with ASan and UBSan
    validate   False leaves --validate off run, verify and profile
    simulate   True leaves --no-sanitize off the commands that take it
    env        more variables; None removes one

    and any argument of subprocess.Popen. A validation or sanitizer message fails the test.
    """

    rows = staticmethod(rows)

    def __init__(self, cache):
        self.cache = cache

    def environment(self, driver="lavapipe", env=None):
        manifest = str(manifest_of(driver))
        bits = VECTOR_BITS.get(driver)
        variables = {
            **os.environ,
            "TILESWEEP_CACHE": self.cache / "tilesweep",
            "VK_ICD_FILENAMES": manifest,
            "VK_DRIVER_FILES": manifest,
            "LP_NATIVE_VECTOR_WIDTH": bits,
            # Mesa's own cache does not tell vector widths apart.
            "MESA_SHADER_CACHE_DIR": self.cache / f"mesa-{bits}",
            "XDG_RUNTIME_DIR": self.cache,
            "UBSAN_OPTIONS": "print_stacktrace=1",
            "NO_COLOR": None,
            **(env or {}),
        }
        return {name: str(value) for name, value in variables.items() if value is not None}

    def start(
        self,
        *arguments,
        driver="lavapipe",
        sanitized=False,
        validate=True,
        simulate=False,
        env=None,
        **popen,
    ):
        """Starts the program without waiting. Pass the process to `finish`."""
        words = [str(word) for word in arguments]
        if words and words[0] in COMMANDS_ON_A_DEVICE:
            # A CPU driver compiles inside a submission, which on a busy machine can take minutes.
            words[1:1] = ["--timeout", str(PATIENCE_S / 2), *["--validate"] * validate]
        if words and words[0] in COMMANDS_THAT_SIMULATE and not simulate:
            words.insert(1, "--no-sanitize")
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        return subprocess.Popen(
            [SANITIZED if sanitized else BINARY, *words],
            env=self.environment(driver, env),
            encoding="utf-8",
            errors="replace",
            **{**streams, **popen},
        )

    @staticmethod
    def finish(process, code=None, timeout=PATIENCE_S):
        try:
            out, err = process.communicate(timeout=timeout)
        finally:
            process.kill()
        assert not COMPLAINT.search(err or ""), err
        assert code is None or process.returncode == code, f"{process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def __call__(self, *arguments, code=None, timeout=PATIENCE_S, **settings):
        return self.finish(self.start(*arguments, **settings), code, timeout)
