"""What the tests of WGSL, SPIR-V, `new` and `export` share."""

import json
import os
import shutil

import pytest

from harness import BUILD, ROOT

NAGA = shutil.which(
    os.environ.get("TILESWEEP_NAGA") or "naga", path=f"{BUILD}{os.pathsep}{os.environ['PATH']}"
)
needs_naga = pytest.mark.skipif(not NAGA, reason="naga is not installed: run `make naga`")
needs_glslc = pytest.mark.skipif(not shutil.which("glslc"), reason="glslc is not installed")

SHIPPED = sorted(
    (path.parent.parent.name, path.parent.name) for path in ROOT.glob("kernels/*/wgsl-*/method.lua")
)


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
