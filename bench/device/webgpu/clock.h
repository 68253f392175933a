/* Honest times from a clock that may be coarse: browsers round timestamps, and some give none.
 * Knows no device: tests drive it with made-up clocks. */
#pragma once

#include "device/runner.h"

/* What is timed must last this many of the clock's steps. */
enum { LEAST_STEPS = 100 };
/* Past this, few runs are long enough alone. */
#define COARSE_STEP_US 2.0

typedef struct {
    bool on_host; /* there are no usable timestamps */
    double step_us;
} Clock;

/* `ns` has a start and an end for each of some very short spans; -1 where there was no reading. */
Clock clock_detect(const double *ns, size_t count, double host_step_us);

/* One submission: `count` spans, or that many for each pass. */
typedef struct {
    uint32_t first, count;
    uint32_t repeat, passes; /* a span is `repeat` runs, each of the first `passes` passes */
    bool per_pass, lead_in;
    bool cold,
        evicts_inside; /* caches are emptied before each span, or else within, before each run */
} Spans;

/* Times one runner. */
typedef struct {
    Clock clock;
    uint32_t passes;
    /* Writes a time for each span. With the host's clock `count` is 1. */
    bool (*take)(void *context, Spans spans, double *us, BatchSpan *whole, Error *err);
    void *context;
    uint32_t repeats[2]; /* hot and cold: the runs that a span has been found to need */
} Timer;

/* As Runner.sample. ERROR_UNSUPPORTED where enough runs would not fit one submission. */
bool timer_sample(Timer *timer, Batch batch, double *us, Error *err);
