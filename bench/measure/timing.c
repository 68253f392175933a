#include "measure/timing.h"

#include <math.h>
#include <stdlib.h>

enum { PASS_SAMPLES = 5 };
#define LONGEST_LEAD_IN_S 0.05
/* Submitting costs more than a short run does, so on a GPU more than the least samples are cheap.
 */
#define CHEAP_SAMPLING_S 0.004
enum { MOST_CHEAP_SAMPLES = 40 };

typedef struct {
    Runner *runner;
    Batch batch;
} Taking;

static bool take(void *context, uint32_t first, uint32_t count, double *us, Error *err) {
    Taking *taking = context;
    taking->batch.first = first;
    taking->batch.count = count;
    return taking->runner->sample(taking->runner, taking->batch, us, err);
}

static SamplerParams sampler_for(Meter *meter, Taking *taking, const TimingRequest *request) {
    taking->batch.evictor = meter->evictor.runner;
    taking->batch.lead_in =
        request->run_s < LONGEST_LEAD_IN_S && !(meter->device->limits.cpu && request->cold);
    double sample_s =
        request->run_s * (1 + taking->batch.lead_in) + (request->cold ? meter->evict_s : 0);
    return (SamplerParams){.take = take,
                           .context = taking,
                           .width = 1,
                           .frames = taking->runner->scene->frames,
                           .most_batch = MOST_BATCH,
                           .sample_s = sample_s,
                           .rule = request->rule,
                           .steady = &meter->steady,
                           .unwatched = !taking->runner->on_device || !meter->canary.runner};
}

bool timing_total(Meter *meter, Runner *runner, const TimingRequest *request, Samples *samples,
                  Error *err) {
    *samples = (Samples){0};
    if (request->cold && runner->on_device && !meter_ready_evictor(meter, err))
        return false;
    Taking taking = {runner, {.cold = request->cold}};
    SamplerParams params = sampler_for(meter, &taking, request);
    if (!params.unwatched && !meter->device->limits.cpu && params.frames == 1 &&
        request->rule.extra_s >= CHEAP_SAMPLING_S && request->run_s < CHEAP_SAMPLING_S) {
        double us;
        if (take(&taking, 0, 1, &us, err)) {
            double cheap =
                CHEAP_SAMPLING_S / (MAX(us, 1) * 1e-6 + (request->cold ? meter->evict_s : 0));
            params.rule.least_samples =
                MAX(params.rule.least_samples, (uint32_t)MIN(cheap, MOST_CHEAP_SAMPLES));
        } else if (err->kind != ERROR_FAILED) {
            return false;
        }
    }
    return sampler_run(&params, samples, err);
}

bool timing_passes(Meter *meter, Runner *runner, const TimingRequest *request, double *us,
                   Error *err) {
    Taking taking = {runner, {.cold = request->cold, .per_pass = true}};
    SamplerParams params = sampler_for(meter, &taking, request);
    params.width = runner->pass_count;
    params.most_batch = MIN(MOST_BATCH, MOST_TIMESTAMPS / (runner->pass_count + 1));
    uint32_t laps =
        (uint32_t)divide_up(MIN(PASS_SAMPLES, request->rule.least_samples), params.frames);
    params.rule = (StoppingRule){.least_samples = laps, .precision = INFINITY};
    Samples samples;
    bool ok = sampler_run(&params, &samples, err);
    for (uint32_t pass = 0; ok && pass < runner->pass_count; pass++)
        us[pass] = stats_median(samples.us + pass, samples.count, runner->pass_count);
    free(samples.us);
    return ok;
}
