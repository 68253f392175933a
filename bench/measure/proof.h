/* No time without proof: runs that show a runner's output to be right. */
#pragma once

#include "device/runner.h"

/* Reads every output of the last run, which was on `frame`. */
bool proof_fetch(Runner *runner, uint32_t frame, Output *output, Error *err);

/* ERROR_WRONG unless every input still holds what it should at `frame`. */
bool proof_check_inputs(Runner *runner, uint32_t frame, Error *err);

typedef struct {
    double run_s;      /* the slowest run on the real input, by the host's clock */
    double readback_s; /* reading one output */
} ProofCosts;

/* Poisons, runs on other input, and then on each frame of the scene, with nothing cleared between.
 * For a dynamic method the other input has another count and grid, and is checked; hostile blocks
 * follow it where the runner sees strays. For the rest it is a decoy that cannot be checked, so the
 * scene's first frame runs once more, on fresh poison. The inputs must stay unchanged; without
 * `compares_inputs`, that is the caller's to check after a right output. */
bool proof_run(Runner *runner, Output *output, bool compares_inputs, ProofCosts *costs, Error *err);

typedef struct {
    uint64_t distinct;     /* outputs; 0 unless all the runs were right */
    double sum_spread_ulp; /* how far per-tile float sums taken in their order moved, or NaN */
} Repeats;

/* Runs and checks `count` more times. */
bool proof_repeat(Runner *runner, Output *output, uint32_t count, Repeats *repeats, Error *err);
