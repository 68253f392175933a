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

/* Poisons, runs on the decoy, and then, with nothing cleared, runs on each frame of the real input
 * and checks its output. Last, checks that the inputs are unchanged. */
bool proof_run(Runner *runner, Output *output, ProofCosts *costs, Error *err);

/* Runs and checks `count` more times, and adds to `row` how many outputs were distinct and how far
 * per-tile float sums taken in their order moved. */
bool proof_repeat(Runner *runner, Output *output, uint32_t count, json_t *row, Error *err);
