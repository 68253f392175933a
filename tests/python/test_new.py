"""tilesweep new"""

import re
import shlex

import pytest

from wgsl_helpers import needs_naga

PROBLEMS = ["bin", "bin-boxes", "filter", "compact", "cull", "sort"]


@pytest.mark.parametrize("language", ["glsl", pytest.param("wgsl", marks=needs_naga)])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_new_method_passes_the_check_that_it_suggests(tilesweep, tmp_path, problem, language):
    made = tilesweep("new", problem, "mine", "--lang", language, cwd=tmp_path, code=0)
    assert (tmp_path / "kernels" / problem / "mine" / "method.lua").exists()
    check = re.search(r"tilesweep (verify .*)", made.stdout)[1]
    done = tilesweep(*shlex.split(check), cwd=tmp_path, validate=False, code=0)
    right, unsupported = re.search(
        r"(\d+) right, 0 wrong.*, (\d+) unsupported", done.stdout
    ).groups()
    assert int(right) > 5 * int(unsupported)


def test_nothing_is_overwritten(tilesweep, tmp_path):
    made = tilesweep("new", "bin", "mine", "-o", tmp_path / "my kernels", code=0)
    assert f"--kernels '{tmp_path}/my kernels'" in made.stdout
    folder = tmp_path / "my kernels" / "bin" / "mine"
    (folder / "method.lua").write_text("edited")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    again = tilesweep("new", "bin", "mine", "--lang", "wgsl", "-o", tmp_path / "my kernels", code=2)
    assert "already exists" in again.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bin", "../mine"], "cannot name a method"),
        (["bin", "a,b"], "cannot name a method"),
        (["bin", "global"], "already has a method 'global'"),
        (["bins", "mine"], "bin-boxes"),
        (["bin", "mine", "--lang", "hlsl"], "wgsl"),
    ],
)
def test_bad_usage_is_named_and_writes_nothing(tilesweep, tmp_path, arguments, cause):
    assert cause in tilesweep("new", *arguments, cwd=tmp_path, code=2).stderr
    assert not list(tmp_path.iterdir())
