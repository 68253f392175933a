/* The one measuring loop: batches between canaries, until the median is known well enough. Knows no
 * device: tests drive it with made-up times. */
#pragma once

#include "measure/stats.h"
#include "measure/steady.h"

#define DEFAULT_LEAST_SAMPLES 10
enum { MOST_BATCH = 256, MOST_SAMPLES = 100000 };

typedef struct {
    uint32_t least_samples;
    double precision; /* the share of the median that its interval must lie within */
    double extra_s;   /* how long to go on sampling after `least_samples` */
} StoppingRule;

typedef struct {
    /* Takes `count` samples, numbered from `first`, and writes `width` times for each. */
    bool (*take)(void *context, uint32_t first, uint32_t count, double *us, Error *err);
    void *context;
    uint32_t width;      /* times in a sample: 1, or one for each pass */
    uint32_t frames;     /* samples in a lap. Laps are whole, and the rule counts them. */
    uint32_t most_batch; /* at most MOST_BATCH */
    double sample_s;     /* a first guess at what a sample costs, which bounds the first batch */
    StoppingRule rule;
    Steady *steady; /* its clock is always used */
    bool unwatched; /* the work is not on the device, so the canary says nothing about it */
} SamplerParams;

typedef struct {
    double *us; /* raw, in the order taken; the caller frees it, even after a failure */
    uint32_t count, discarded;
    Estimate estimate; /* of each sample's first time; with frames, of each lap's median */
    double worst_us;   /* the slowest frame's median */
    double canary_us;  /* the slowest beside a kept batch */
    char doubt[128];   /* why the result is unstable; empty where it is not */
} Samples;

/* ERROR_FAILED where no sample could be kept. */
bool sampler_run(const SamplerParams *params, Samples *samples, Error *err);
