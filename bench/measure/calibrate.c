/* What is measured of a device before any method runs on it. */
#include "measure/meter.h"

#include "base/json.h"
#include "platform/system.h"

#include <math.h>

/* Several times the largest cache of a GPU, or twice a large CPU's. */
#define GPU_EVICT_BYTES (256 * MIB)
#define CPU_EVICT_BYTES (64 * MIB)
#define GPU_COPY_BYTES (512 * MIB)
#define CPU_COPY_BYTES (4 * MIB)
#define LOAD_US 4000.0

enum { PROBE_LOOPS = 70000, CANARY_SAMPLES = 3, MOST_LOAD_SAMPLES = 32, FIXED_COST_SAMPLES = 9 };

static bool run_probe(Meter *meter, const char *function, uint32_t *words, Error *err) {
    Gauge probe = {0};
    bool ok = gauge_create(meter, function, json_pack("{s:i}", "loops", PROBE_LOOPS), NULL, &probe,
                           err) &&
              probe.runner->run(probe.runner, err) &&
              probe.runner->read(probe.runner, 0, words, err);
    gauge_destroy(&probe, ok ? NULL : err);
    return ok;
}

bool meter_probe(Meter *meter, Error *err) {
    Device *device = meter->device;
    if (device->ability < DEVICE_TIMES)
        return true;
    Limits *limits = &device->limits;
    uint32_t loops, lanes[2];
    if (!run_probe(meter, "count_loops", &loops, err))
        return false;
    if (loops < PROBE_LOOPS)
        limits->max_iterations = loops;
    if (limits->features & FEATURE_SUBGROUP_BALLOT) {
        if (!run_probe(meter, "count_lanes", lanes, err))
            return false;
        if (lanes[0] != limits->subgroup_size || lanes[1] != limits->subgroup_size) {
            json_set_text(
                device->description, "warning",
                arena_format(&device->arena,
                             "the driver reports subgroups of %u, but a ballot finds %u to "
                             "%u lanes; methods that use subgroups are unsupported",
                             (unsigned)limits->subgroup_size, lanes[0], lanes[1]));
            limits->features &= ~(uint64_t)FEATURES_SUBGROUP;
        }
    }
    device_set_limits(device, *limits);
    return true;
}

static bool sample(const Gauge *gauge, Batch batch, double *us, Error *err) {
    return gauge->runner->sample(gauge->runner, batch, us, err);
}

static bool time_canary(void *context, bool load, double *us, Error *err) {
    Meter *meter = context;
    double times[MOST_LOAD_SAMPLES];
    double round_us = meter->steady.last_us + meter->evict_s * 1e6;
    Batch busy = {.count = (uint32_t)MIN(LOAD_US / round_us + 1, MOST_LOAD_SAMPLES),
                  .cold = true,
                  .evictor = meter->evictor.runner,
                  .span = &(BatchSpan){0}};
    if ((load && !meter->device->limits.cpu && !sample(&meter->canary, busy, times, err)) ||
        !sample(&meter->canary, (Batch){.count = CANARY_SAMPLES}, times, err))
        return false;
    *us = stats_median(times, CANARY_SAMPLES, 1);
    return true;
}

static double host_clock(void *context) {
    (void)context;
    return system_now();
}

static bool time_gauge(Meter *meter, const char *function, uint64_t bytes, double *us, Error *err) {
    Gauge gauge = {0};
    double slowdown, times[FIXED_COST_SAMPLES];
    bool ok =
        gauge_create(meter, function, json_pack("{s:I}", "bytes", (json_int_t)bytes), NULL, &gauge,
                     err) &&
        steady_wait(&meter->steady, system_now() + meter->steady.patience_s, &slowdown, err) &&
        sample(&gauge, (Batch){.count = FIXED_COST_SAMPLES, .lead_in = true}, times, err);
    *us = ok ? stats_median(times, FIXED_COST_SAMPLES, 1) : 0;
    gauge_destroy(&gauge, ok ? NULL : err);
    return ok;
}

/* The slope between a short submission and a long one, which leaves out the cost of submitting. */
static bool compare_clocks(Meter *meter, double *ratio, Error *err) {
    enum { ATTEMPTS = 3 };
    double times[MOST_BATCH], ratios[ATTEMPTS];
    double target_us = meter->device->limits.cpu ? 1e4 : 3e4;
    uint32_t many = (uint32_t)MIN(target_us / meter->steady.reference_us + 2, MOST_BATCH);
    for (int i = 0; i < ATTEMPTS; i++) {
        BatchSpan first, second;
        if (!sample(&meter->canary, (Batch){.count = 1, .span = &first}, times, err) ||
            !sample(&meter->canary, (Batch){.count = many, .span = &second}, times, err))
            return false;
        ratios[i] = (second.device_us - first.device_us) / (second.host_us - first.host_us);
    }
    *ratio = stats_median(ratios, ATTEMPTS, 1);
    return true;
}

static bool measure_fixed_costs(Meter *meter, uint64_t memory, Error *err) {
    uint64_t copy_bytes =
        MIN(meter->device->limits.cpu ? CPU_COPY_BYTES : GPU_COPY_BYTES, memory / 8 / MIB * MIB);
    double empty_us, transfer_us, shader_us, ratio;
    if (!time_gauge(meter, "empty", 0, &empty_us, err) ||
        !time_gauge(meter, "transfer_copy", copy_bytes, &transfer_us, err) ||
        !time_gauge(meter, "shader_copy", copy_bytes, &shader_us, err) ||
        !compare_clocks(meter, &ratio, err))
        return false;
    /* Other programs disturb a CPU driver too much for this to mean anything there. */
    if (!meter->device->limits.cpu && fabs(ratio - 1) > 0.25)
        return FAIL(err, ERROR_NO_DEVICE,
                    "the device's timestamps run at %.2f times the host's clock, so its times "
                    "would be wrong",
                    ratio);
    json_t *out = meter->calibration = arena_json(&meter->arena, json_object());
    json_set_number(out, "empty_dispatch_us", empty_us);
    json_set_number(out, "copy_gb_per_s", 2e-3 * (double)copy_bytes / MIN(transfer_us, shader_us));
    json_set_number(out, "transfer_copy_gb_per_s", 2e-3 * (double)copy_bytes / transfer_us);
    json_set_count(out, "copy_bytes", copy_bytes);
    json_set_number(out, "clock_ratio", ratio);
    json_set_count(out, "evict_bytes", meter->evict_bytes);
    return true;
}

static bool create_sized(Meter *meter, const char *function, Gauge *gauge, Error *err) {
    json_t *size = json_pack("{s:I, s:b}", "bytes", (json_int_t)meter->evict_bytes, "cpu",
                             meter->device->limits.cpu);
    return gauge_create(meter, function, size, NULL, gauge, err);
}

bool meter_ready_evictor(Meter *meter, Error *err) {
    if (meter->evictor.runner || meter->device->ability < DEVICE_TIMES)
        return true;
    double us;
    if (create_sized(meter, "evict", &meter->evictor, err) &&
        sample(&meter->evictor, (Batch){.count = 1, .lead_in = true}, &us, err)) {
        meter->evict_s = MAX(us, 1) * 1e-6;
        return true;
    }
    gauge_destroy(&meter->evictor, err);
    meter->evictor = (Gauge){0};
    return false;
}

bool meter_calibrate(Meter *meter, Error *err) {
    static const Steady GPU = {
        .tolerance = 0.03, .hopeless = 0.25, .warm_up_s = 0.5, .patience_s = 2};
    /* A CPU driver shares its cores with everything else, and its figures are marked anyway. */
    static const Steady CPU = {
        .tolerance = 1, .hopeless = INFINITY, .warm_up_s = 0.01, .patience_s = 0.02};
    meter->steady = meter->device->limits.cpu ? CPU : GPU;
    meter->steady.canary = time_canary;
    meter->steady.now = host_clock;
    meter->steady.context = meter;
    uint64_t memory = json_get_count(meter->device->description, "memory_bytes");
    meter->evict_bytes =
        MIN(meter->device->limits.cpu ? CPU_EVICT_BYTES : GPU_EVICT_BYTES, memory / 8 / MIB * MIB);
    if (meter->device->ability < DEVICE_TIMES)
        return true;
    /* A CPU driver has no clock to raise, so its evictor waits for the first cold sample. */
    if ((!meter->device->limits.cpu && !meter_ready_evictor(meter, err)) ||
        !create_sized(meter, "canary", &meter->canary, err) ||
        !meter->canary.runner->run(meter->canary.runner, err))
        return false;
    return steady_start(&meter->steady, err) && measure_fixed_costs(meter, memory, err);
}
