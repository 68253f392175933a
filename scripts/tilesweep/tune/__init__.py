"""Goes from a dataset to a recommendation within a time budget.

`schedule` divides the budget into rounds, `search` picks each round's configurations with the
model in `surrogate`, and `harness` has the C program measure them.
"""

import time


def main(argv: list[str]) -> int:
    # Loading pandas takes a share of the budget, so the clock starts first.
    started = time.monotonic()
    from tilesweep.tune import command

    return command.main(argv, started)
