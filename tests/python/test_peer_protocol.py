"""The harness's side of docs/reference/peers.md, against the mock in tests/kernels/sort/mock."""

import os
import re
import signal
from pathlib import Path

from sweeps import BRIEF, KERNELS, TIMED, axes, setting, wait_until, write_method

MOCK = ("run", "sort", "--kernels", KERNELS, "-m", "mock", *axes(n=100))

OUTCOMES = {
    "right": (TIMED, "^$|slower than its steady state"),
    "declines": ({"unsupported"}, "^no such device$"),
    "complains": ({"failed"}, "the fan fell off"),
    "quits": ({"failed"}, "stopped in mid-conversation"),
    "short-payload": ({"failed"}, "stopped in mid-conversation"),
    "few-times": ({"failed"}, "did not send .* times"),
    "zero-times": ({"failed"}, "did not send .* positive times"),
    "idle": ({"wrong"}, "nothing was written"),
    "keeps-first-input": ({"wrong"}, "previous frame"),
    "changes-input": ({"wrong"}, "the input 'values' changed"),
    "idle-when-timed": ({"wrong"}, "not in the last timed run"),
}


def test_a_peer_is_proved_and_timed_like_any_method(tilesweep, tmp_path):
    log = tmp_path / "log"
    sweep = (*MOCK, *axes(cache="cold", manner="all"), *BRIEF, "-o", tmp_path)
    tilesweep(*sweep, env={"PEER_LOG": log}, sanitized=True, code=1)
    results = tilesweep.rows(tmp_path)
    assert len(results) == 2 * len(OUTCOMES)
    for row in results:
        statuses, detail = OUTCOMES[setting(row, "manner")]
        assert row["status"] in statuses, row
        assert re.search(detail, row["detail"]), row
    right = {row["cache"]: row for row in results if row["status"] in TIMED}
    assert (right["hot"]["median_us"], right["cold"]["median_us"]) == ("12.5", "20")
    assert (right["hot"]["scratch_bytes"], right["hot"]["language"]) == ("4096", "peer")
    start, *requests = re.findall("^right (.*)", log.read_text(), re.MULTILINE)
    job = "sort n=100 key_type=u32 key_bits=32 values=u32 manner=right"
    assert re.fullmatch(job + r" device=[0-9a-f]{32} evict_bytes=[1-9]\d*", start)
    one_run = ["put keys 400", "put values 400", "run"]
    assert requests[:8] == [f"poison {0xDEADBEEF}", *one_run, *one_run, "get sorted_keys 400"]


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_ctrl_c_ends_a_peer_that_hangs(tilesweep, tmp_path):
    log = tmp_path / "log"
    log.touch()
    variables = {"PEER_LOG": log, "PEER_HANGS": 1}
    process = tilesweep.start(*MOCK, "--dump", tmp_path, env=variables, start_new_session=True)
    wait_until(lambda: re.search(r"pid \d+\n", log.read_text()), process)
    os.killpg(process.pid, signal.SIGINT)
    tilesweep.finish(process, code=130)
    wait_until(lambda: not is_running(log.read_text().split()[-1]))


def test_a_peer_that_is_not_installed_runs_only_when_named(tilesweep, tmp_path):
    write_method(tmp_path, "sort/absent", "return { program = 'no-such-peer' }")
    which = ("run", "sort", "--kernels", tmp_path, *axes(n=10))
    assert "absent" not in tilesweep(*which, "--dry-run", code=0).stdout
    done = tilesweep(*which, "-m", "absent", "--dump", tmp_path / "out", code=0)
    assert "unsupported: no-such-peer is not beside tilesweep or on PATH" in done.stderr
