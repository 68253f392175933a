/* One runner's way from proof to time. A request goes down, and a measurement comes back. */
#pragma once

#include "measure/proof.h"
#include "measure/timing.h"

typedef struct {
    bool timed; /* otherwise it is only proved */
    bool cold;
    bool reads_inputs_only; /* nothing binds an input as writable */
    uint32_t repeats;
    StoppingRule rule;
    double pause_s;   /* idles this long before timing */
    const char *dump; /* optional: a folder for the buffers of the proof's last run */
} MeasureRequest;

typedef struct {
    bool started; /* a runner was made, so the next three are known */
    bool robust;
    uint64_t scratch_bytes;
    double upload_us;
    ProofCosts costs;
    Repeats repeats;
    bool timed; /* the rest is known, and `output` holds the last timed run's, unchecked */
    Samples samples;
    double *pass_us;
    uint32_t pass_count;
} Measurement;

/* `measurement` starts zeroed, and its memory comes from `arena`. */
bool measure_runner(Meter *meter, Runner *runner, const MeasureRequest *request, Output *output,
                    Arena *arena, Measurement *measurement, Error *err);
