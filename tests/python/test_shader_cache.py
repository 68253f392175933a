"""The cache on disk never stands in for GLSL that has changed."""

import json

from sweeps import write_method

METHOD = """return {{ summary = "Holds a number", plan = function()
  local pass = {{ shader = "main.comp", defines = {{ PICK = {} }}, groups = 1 }}
  pass.bind = {{ "total" }}
  return {{ passes = {{ pass }} }}
end }}"""
MAIN = """#version 450
#include "outer.glsl"
layout(local_size_x = 1) in;
layout(binding = 0) buffer Total { uint total; };
void main() { total = VALUE; }
"""
VALUES = range(123456, 123460)
OUTER = '#if PICK\n#include "one.glsl"\n#else\n#include "other.glsl"\n#endif\n'


def test_every_file_and_define_that_a_shader_reads_counts(tilesweep, tmp_path):
    write_method(tmp_path, "compact/number", METHOD.format(1), main=MAIN)
    (tmp_path / "common").mkdir()

    def value_after(name, text):
        (tmp_path / name).write_text(text)
        which = ("compact", "--kernels", tmp_path, "-m", "number", "-a", "n=1")
        done = tilesweep("run", *which, "--dry-run", "--json", "--emit", "timed", code=0)
        [module] = json.loads(done.stdout)[0]["plan"]["modules"]
        [value] = set(module["spirv"]) & set(VALUES)
        assert f"#define VALUE {value}u\n" in module["text"]
        return VALUES.index(value)

    defining = [f"#define VALUE {value}u\n" for value in VALUES]
    (tmp_path / "common/outer.glsl").write_text(OUTER)
    (tmp_path / "common/other.glsl").write_text(defining[3])
    assert value_after("common/one.glsl", defining[0]) == 0
    assert value_after("common/one.glsl", defining[0]) == 0
    assert value_after("common/one.glsl", defining[1]) == 1
    assert value_after("compact/number/outer.glsl", defining[2]) == 2  # hides the common one
    (tmp_path / "compact/number/outer.glsl").unlink()
    assert value_after("compact/number/method.lua", METHOD.format(1)) == 1
    assert value_after("compact/number/method.lua", METHOD.format(0)) == 3
