/* Watches a fixed canary kernel, so that samples are only taken while the device runs at its usual
 * speed. An idle GPU drops its clock and then runs several times slower, with little variance.
 * Knows no device: tests drive it with made-up times. */
#pragma once

#include "base/arena.h"

typedef struct {
    /* Times the canary. With `load`, keeps the device busy for a few milliseconds first. */
    bool (*canary)(void *context, bool load, double *us, Error *err);
    double (*now)(void *context);
    void *context;

    double tolerance;  /* how much slower than the reference still counts as steady */
    double hopeless;   /* and past how much a time is worse than none */
    double warm_up_s;  /* the least load before the reference is taken */
    double patience_s; /* how long to wait for the speed to return */

    double reference_us, first_us, last_us, slowest_kept_us;
    uint64_t discarded_batches;
    bool throttled; /* the speed did not return last time, so the next wait is short */
} Steady;

/* Loads the device until the canary stops getting faster, and takes that as the reference. */
bool steady_start(Steady *steady, Error *err);

/* `slowdown` is the canary's time over the reference, less one. steady_wait loads the device until
 * that is within the tolerance, or until `deadline`. */
bool steady_read(Steady *steady, double *slowdown, Error *err);
bool steady_wait(Steady *steady, double deadline, double *slowdown, Error *err);

/* The caller owns it. */
json_t *steady_to_json(const Steady *steady);
