#include "device/webgpu/clock.h"

#include <math.h>

/* A span cannot be split between submissions, and a desktop's watchdog fires at about 2 s. */
#define LONGEST_SPAN_US 1e6
#define HEADROOM 1.25
enum { MOST_GROWTH = 32, MOST_PASSES_IN_SPAN = 1 << 20 };

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

/* Where a span reads as no time at all, the clock is coarser than the span, and its least move is
 * its step, whole number or not. Otherwise all readings are multiples of the step. */
Clock clock_detect(const double *ns, size_t count, double host_step_us) {
    const Clock host = {.on_host = true, .step_us = MAX(host_step_us, 1)};
    double least_move = INFINITY;
    uint64_t divisor = 0;
    bool stood_still = false;
    for (size_t i = 0; i < count; i++) {
        if (!(ns[i] >= 0 && ns[i] < 1e15) || (i % 2 && ns[i] < ns[i - 1]))
            return host;
        stood_still |= i % 2 && ns[i] == ns[i - 1];
        least_move = i && ns[i] > ns[i - 1] ? MIN(least_move, ns[i] - ns[i - 1]) : least_move;
        divisor = common_divisor(divisor, (uint64_t)ns[i]);
    }
    if (isinf(least_move))
        return host;
    return (Clock){.step_us = (stood_still ? least_move : (double)MAX(divisor, 1)) / 1e3};
}

/* Whether one run, between timestamps of its own, is long enough. */
static bool is_direct(const Timer *timer, bool cold) {
    return !timer->clock.on_host && timer->repeats[cold] <= 1;
}

static bool take_direct(const Timer *timer, Batch batch, double *us, Error *err) {
    uint32_t width = batch.per_pass ? timer->passes : 1, most = MOST_TIMESTAMPS / 2 / width;
    for (uint32_t done = 0; done < batch.count; done += most) {
        Spans spans = {.first = batch.first + done,
                       .count = MIN(batch.count - done, most),
                       .repeat = 1,
                       .passes = timer->passes,
                       .per_pass = batch.per_pass,
                       .lead_in = batch.lead_in,
                       .cold = batch.cold};
        if (!timer->take(timer->context, spans, us + (size_t)done * width, NULL, err))
            return false;
    }
    return true;
}

/* One sample, as the difference that its runs make to a span: without them the span still has the
 * evictions, and the cost of stamping or submitting. A pass cannot be repeated alone, so its time
 * is the difference that it makes after those before it. */
static bool take_repeated(const Timer *timer, Batch batch, double *us, double *longest_us,
                          Error *err) {
    Spans spans = {.first = batch.first,
                   .count = 1,
                   .repeat = MAX(timer->repeats[batch.cold], 1),
                   .lead_in = batch.lead_in && !timer->clock.on_host,
                   .cold = batch.cold,
                   .evicts_inside = true};
    double before, after;
    if (!timer->take(timer->context, spans, &before, NULL, err))
        return false;
    do {
        spans.passes = batch.per_pass ? spans.passes + 1 : timer->passes;
        if (!timer->take(timer->context, spans, &after, NULL, err))
            return false;
        *us++ = MAX(after - before, 0) / spans.repeat;
        before = after;
    } while (spans.passes < timer->passes);
    *longest_us = MAX(*longest_us, after);
    return true;
}

static bool grow(Timer *timer, bool cold, double run_us, double span_us, Error *err) {
    double repeat = MAX(timer->repeats[cold], 1), step_us = timer->clock.step_us;
    double growth =
        MIN(HEADROOM * LEAST_STEPS * step_us / MAX(run_us * repeat, step_us), MOST_GROWTH);
    growth = MIN(growth, LONGEST_SPAN_US / MAX(span_us, 1));
    if (growth < HEADROOM || repeat * growth * MAX(timer->passes, 1) > MOST_PASSES_IN_SPAN)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "right, but too short to time%s on a clock whose step is %.3g us%s",
                    cold ? " cold" : "", step_us, cold ? "; -a cache=hot needs no evictions" : "");
    timer->repeats[cold] = (uint32_t)ceil(repeat * growth);
    return true;
}

/* All of the batch in one span. */
static bool take_whole(const Timer *timer, Batch batch, double *us, Error *err) {
    Spans spans = {.first = batch.first,
                   .count = 1,
                   .repeat = batch.count,
                   .passes = timer->passes,
                   .cold = batch.cold,
                   .evicts_inside = true};
    if (!timer->take(timer->context, spans, us, batch.span, err))
        return false;
    for (uint32_t i = 0; i < batch.count; i++)
        us[i] = batch.span->device_us / batch.count;
    return true;
}

/* `shortest_us` is of a whole run. It stops at the first sample that is too short. */
static bool take_batch(const Timer *timer, Batch batch, double *us, double *shortest_us,
                       double *longest_us, Error *err) {
    bool direct = is_direct(timer, batch.cold);
    size_t width = batch.per_pass ? timer->passes : 1;
    if (direct && !take_direct(timer, batch, us, err))
        return false;
    double least_us = LEAST_STEPS * timer->clock.step_us / MAX(timer->repeats[batch.cold], 1);
    for (uint32_t i = 0; i < batch.count && *shortest_us >= least_us; i++, batch.first++) {
        if (!direct && !take_repeated(timer, batch, us + i * width, longest_us, err))
            return false;
        double run_us = 0;
        for (size_t pass = 0; pass < width; pass++)
            run_us += us[i * width + pass];
        *shortest_us = MIN(*shortest_us, run_us);
    }
    return true;
}

bool timer_sample(Timer *timer, Batch batch, double *us, Error *err) {
    if (batch.span)
        return take_whole(timer, batch, us, err);
    for (;;) {
        double shortest_us = INFINITY, longest_us = 0;
        if (!take_batch(timer, batch, us, &shortest_us, &longest_us, err))
            return false;
        if (shortest_us * MAX(timer->repeats[batch.cold], 1) >= LEAST_STEPS * timer->clock.step_us)
            return true;
        if (!grow(timer, batch.cold, shortest_us, longest_us, err))
            return false;
    }
}
