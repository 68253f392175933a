"""docs/guides/own-kernel.md, followed as it is written."""

import re
import shlex

from harness import ROOT
from wgsl_helpers import needs_naga

GUIDE = (ROOT / "docs/guides/own-kernel.md").read_text()


def block(language):
    return re.search(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)[1]


@needs_naga
def test_the_guides_kernel_is_right_and_exports(tilesweep, tmp_path):
    commands = re.findall(r"^    tilesweep (.*)", GUIDE, re.MULTILINE)
    new, verify, _run, _report, export, dump = map(shlex.split, commands)
    tilesweep(*new, cwd=tmp_path, code=0)
    method = tmp_path / "kernels" / "compact" / "mine"
    (method / "compact.wgsl").write_text(block("wgsl"))
    (method / "method.lua").write_text(block("lua"))
    for command in (verify, export, dump):
        tilesweep(*command, cwd=tmp_path, code=0)
    assert "const GROUP_SIZE = 64u;" in (tmp_path / "site/plan/compact.wgsl").read_text()
    assert (tmp_path / "site/dump/points.bin").stat().st_size == 8 << 20
