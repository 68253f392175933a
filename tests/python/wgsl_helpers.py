"""What the tests of WGSL, SPIR-V, `new` and `export` share."""

import json
import os
import shutil

from harness import BUILD, needs

NAGA = shutil.which(
    os.environ.get("TILESWEEP_NAGA") or "naga", path=f"{BUILD}{os.pathsep}{os.environ['PATH']}"
)
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


needs_naga = needs(NAGA, "naga is not installed: run `make naga`")
needs_glslc = needs(shutil.which("glslc"), "glslc is not installed")
needs_chromium = needs(CHROMIUM, "Chromium is not installed")


def write_method(root, passes, files, problem="bin", plan=""):
    """Writes the method `mine` under `root`; `passes` and `plan` are Lua."""
    folder = root / problem / "mine"
    folder.mkdir(parents=True, exist_ok=True)
    method = f"return {{ plan = function(job) return {{ passes = {{ {passes} }}, {plan} }} end }}"
    for name, content in {"method.lua": method, **files}.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def dry_run(tilesweep, root, *more, **settings):
    """The one entry of a dry run of bin/mine."""
    arguments = ("run", "bin", "-m", "mine", "--kernels", root, "--dry-run", "--json", *more)
    (entry,) = json.loads(tilesweep(*arguments, validate=False, **settings).stdout)
    return entry


def emitted(tilesweep, *arguments, form="timed", device="typical"):
    """The entries of a dry run, with their code."""
    options = ("--dry-run", "--json", "--emit", form, "--device", device)
    return json.loads(tilesweep("run", *arguments, *options, validate=False, code=0).stdout)
