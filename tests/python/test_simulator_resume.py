"""A resumed run makes up its own mind about the simulator."""

from simulator_helpers import probe_glsl, write_case
from sweeps import BRIEF


def test_a_row_of_the_other_choice_is_measured_again(tilesweep, tmp_path):
    write_case(tmp_path, "stray", "probe.comp", probe_glsl("data[id + 1u] = 0u;"))
    run = ("run", "compact", "-m", "stray", "--kernels", tmp_path, "-a", "n=1000", *BRIEF)
    for simulate in (False, True, True, False):
        tilesweep(*run, "--resume", "-o", tmp_path / "out", simulate=simulate, code=int(simulate))
    found = [row["sanitized"] for row in tilesweep.rows(tmp_path / "out")]
    assert found == ["skipped", "finding", "skipped"]
