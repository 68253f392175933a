#include "measure/sampler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Far inside a desktop's watchdog, which ends a submission at about 2 s. */
#define BATCH_SECONDS 0.1
#define THROTTLED_PATIENCE 0.25
/* Samples of one submission share its luck: on an H200, one submission in seven adds 1.5 us to
 * every sample of a filter. So no batch is more than a fifth of the samples, except
 * for the times of single passes, which only explain the total. */
enum { LEAST_BATCHES = 5 };
enum { MOST_REJECTIONS = 3, LEAST_ATTEMPTS = 3 };

typedef struct {
    const SamplerParams *params;
    Samples *samples;
    double sample_s;
    double patience_s; /* what is left of it */
    double slowdown;   /* the worst beside a kept batch */
    bool is_steady;    /* the last batch ended so, and its canary serves the next one too */
    double last_slowdown;
} Loop;

static double now(const Loop *loop) {
    return loop->params->steady->now(loop->params->steady->context);
}

static bool take_batch(Loop *loop, uint32_t count, double *us, Error *err) {
    const SamplerParams *params = loop->params;
    for (int attempt = 1;; attempt++) {
        double start = now(loop);
        if (params->take(params->context, loop->samples->count, count, us, err)) {
            loop->sample_s = (now(loop) - start) / count;
            return true;
        }
        if (err->kind != ERROR_FAILED || attempt == MOST_REJECTIONS)
            return false;
        loop->samples->discarded += count;
    }
}

static bool take_steady_batch(Loop *loop, uint32_t count, double *us, Error *err) {
    Steady *steady = loop->params->steady;
    for (int attempt = 1;; attempt++) {
        double start = now(loop), before = loop->last_slowdown, after;
        if (!loop->is_steady && !steady_wait(steady, start + loop->patience_s, &before, err))
            return false;
        double waited = now(loop) - start;
        if (!take_batch(loop, count, us, err) || !steady_read(steady, &after, err))
            return false;
        loop->last_slowdown = after;
        loop->is_steady = after <= steady->tolerance;
        double slowdown = MAX(before, after);
        bool slow = slowdown > steady->tolerance;
        loop->patience_s -= slow ? now(loop) - start : waited;
        bool spent = loop->patience_s <= 0;
        if (!slow || (spent && slowdown <= steady->hopeless)) {
            loop->slowdown = MAX(loop->slowdown, slowdown);
            return true;
        }
        loop->samples->discarded += count;
        steady->discarded_batches++;
        if (spent && attempt >= LEAST_ATTEMPTS)
            return FAIL(err, ERROR_FAILED,
                        "samples were discarded, as the device stayed %.1f times slower than its "
                        "steady state; is it throttled, or shared with another program?",
                        1 + slowdown);
    }
}

static void summarise(const SamplerParams *params, Samples *samples) {
    size_t lap_width = (size_t)params->frames * params->width,
           laps = samples->count / params->frames;
    double *medians = allocate(laps, sizeof *medians);
    for (size_t lap = 0; lap < laps; lap++)
        medians[lap] = stats_median(samples->us + lap * lap_width, params->frames, params->width);
    samples->estimate = stats_estimate(medians, laps);
    free(medians);
    samples->worst_us = 0;
    for (size_t frame = 0; frame < params->frames; frame++) {
        double us = stats_median(samples->us + frame * params->width, laps, lap_width);
        samples->worst_us = MAX(samples->worst_us, us);
    }
}

/* Takes samples until there are `target`, in batches that stay short. */
static bool extend(Loop *loop, uint32_t target, Error *err) {
    const SamplerParams *params = loop->params;
    Samples *samples = loop->samples;
    double *grown = allocate((size_t)target * params->width, sizeof *grown);
    if (samples->us)
        memcpy(grown, samples->us, (size_t)samples->count * params->width * sizeof *grown);
    free(samples->us);
    samples->us = grown;
    uint64_t most =
        MIN(divide_up(target, params->width > 1 ? 1 : LEAST_BATCHES), params->most_batch);
    while (samples->count < target) {
        double affordable = MIN(BATCH_SECONDS / MAX(loop->sample_s, 1e-9), (double)most);
        uint32_t count = MIN(target - samples->count, (uint32_t)MAX(affordable, 1));
        double *us = samples->us + (size_t)samples->count * params->width;
        if (!(params->unwatched ? take_batch : take_steady_batch)(loop, count, us, err))
            return false;
        samples->count += count;
    }
    summarise(params, samples);
    return true;
}

static bool sample_until_known(Loop *loop, Error *err) {
    const SamplerParams *params = loop->params;
    Samples *samples = loop->samples;
    if (!extend(loop, params->rule.least_samples * params->frames, err))
        return false;
    double deadline = now(loop) + params->rule.extra_s;
    while (stats_spread(samples->estimate) > params->rule.precision &&
           samples->count < MOST_SAMPLES) {
        double affordable = (deadline - now(loop)) / MAX(loop->sample_s, 1e-9);
        uint32_t laps = (uint32_t)(MIN(MAX(affordable, 0), samples->count) / params->frames);
        if (!laps)
            break;
        if (!extend(loop, samples->count + laps * params->frames, err))
            return false;
    }
    return true;
}

bool sampler_run(const SamplerParams *params, Samples *samples, Error *err) {
    Steady *steady = params->steady;
    *samples = (Samples){0};
    Loop loop = {.params = params,
                 .samples = samples,
                 .sample_s = params->sample_s,
                 .patience_s = steady->patience_s * (steady->throttled ? THROTTLED_PATIENCE : 1)};
    bool ok = sample_until_known(&loop, err);
    bool slow = loop.slowdown > steady->tolerance;
    if (!params->unwatched) {
        steady->throttled = slow;
        samples->canary_us = steady->reference_us * (1 + loop.slowdown);
        steady->slowest_kept_us = MAX(steady->slowest_kept_us, samples->canary_us);
    }
    double spread = stats_spread(samples->estimate);
    if (slow)
        snprintf(samples->doubt, sizeof samples->doubt,
                 "the device ran %.0f%% slower than its steady state", 100 * loop.slowdown);
    else if (spread > params->rule.precision)
        snprintf(samples->doubt, sizeof samples->doubt,
                 "the median is known only to %.1f%% after %u samples", 100 * spread,
                 samples->count);
    return ok;
}
