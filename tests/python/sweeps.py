"""Small sweeps over the methods in tests/kernels, and the layer that injects faults into them."""

import json
import shutil
import time

import pytest

from harness import BUILD, PATIENCE_S, ROOT, rows

KERNELS = ROOT / "tests" / "kernels"
BRIEF = ("--samples", 6, "--max-time", 0, "-a", "cache=hot")
TIMED = {"ok", "unstable"}


def axes(**values):
    return [word for name, value in values.items() for word in ("-a", f"{name}={value}")]


def parts(folder, *more, kernels=KERNELS):
    """The arguments for four right configurations, always measured in the same order."""
    which = ("compact", "--kernels", kernels, "-m", "parts", *axes(part="all", n=1000))
    return ("run", *which, *BRIEF, "--order-seed", 1, "-o", folder, *more)


def setting(row, name):
    return dict(word.split("=") for word in row["tuning"].split())[name]


def copy_kernels(folder):
    return shutil.copytree(KERNELS, folder / "kernels")


def write_method(kernels, name, source, **files):
    """Writes KERNELS/NAME/method.lua, and a .comp file for each further argument."""
    folder = kernels / name
    folder.mkdir(parents=True)
    (folder / "method.lua").write_text(source)
    for stem, text in files.items():
        (folder / f"{stem}.comp").write_text(text)


def with_fault(folder, fault, at=None):
    """Settings for a run under the layer in tests/faults. `folder`/struck appears when it does."""
    library = BUILD / "libfaults.so"
    if not library.exists():
        pytest.fail(f"{library} is missing: run `make test-programs`")
    layer = {
        "name": "VK_LAYER_TILESWEEP_faults",
        "type": "GLOBAL",
        "library_path": str(library),
        "api_version": "1.3.0",
        "implementation_version": "1",
        "description": "Injects faults",
    }
    (folder / "layer.json").write_text(json.dumps({"file_format_version": "1.1.0", "layer": layer}))
    variables = {"VK_ADD_LAYER_PATH": folder, "VK_INSTANCE_LAYERS": layer["name"]}
    variables |= {"FAULT": fault, "FAULT_AT": at, "FAULT_FLAG": folder / "struck"}
    return {"env": variables, "validate": False}


def wait_until(condition, process=None):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.05)


def assert_whole(folder, count):
    """`count` different configurations, each with exactly its own samples and passes."""
    results, samples = rows(folder), rows(folder, "samples")
    assert [row["row"] for row in results] == [str(number + 1) for number in range(count)]
    assert len({row["config"] for row in results}) == count
    assert [(sample["row"], sample["key"]) for sample in samples] == [
        (row["row"], row["key"]) for row in results for _ in range(int(row["samples"] or 0))
    ]
    passes = [(item["row"], item["index"]) for item in rows(folder, "passes")]
    assert passes == [(row["row"], index) for row in results if row["samples"] for index in "01"]
