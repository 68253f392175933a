/* What is measured of a device before any method runs on it. */
#include "measure/rig.h"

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

static bool run_probe(Rig *rig, const char *function, uint32_t *words, size_t count, Error *err) {
    Fixture probe = {0};
    bool ok =
        fixture_create(rig, function, json_pack("{s:i}", "loops", PROBE_LOOPS), &probe, err) &&
        program_run(probe.program, err) &&
        gpu_read(rig->gpu, probe.buffers[0], 0, words, count * sizeof *words, err);
    if (ok || err->kind != ERROR_LOST)
        fixture_destroy(rig, &probe);
    return ok;
}

bool rig_probe(Rig *rig, Error *err) {
    Limits *limits = &rig->limits;
    uint32_t loops, lanes[2];
    if (!run_probe(rig, "count_loops", &loops, 1, err))
        return false;
    if (loops < PROBE_LOOPS)
        limits->max_iterations = loops;
    if (limits->features & FEATURE_SUBGROUP_BALLOT) {
        if (!run_probe(rig, "count_lanes", lanes, COUNT_OF(lanes), err))
            return false;
        if (lanes[0] != limits->subgroup_size || lanes[1] != limits->subgroup_size) {
            json_set_text(
                rig->description, "warning",
                arena_format(&rig->arena,
                             "the driver reports subgroups of %u, but a ballot finds %u to "
                             "%u lanes; methods that use subgroups are unsupported",
                             (unsigned)limits->subgroup_size, lanes[0], lanes[1]));
            limits->features &= ~(uint64_t)FEATURES_SUBGROUP;
        }
    }
    json_object_set_new(rig->description, "limits", limits_to_json(limits));
    return true;
}

static bool time_canary(void *context, bool load, double *us, Error *err) {
    Rig *rig = context;
    double times[MOST_LOAD_SAMPLES];
    double round_us = rig->steady.last_us + rig->evict_s * 1e6;
    TimingParams busy = {.samples = (uint32_t)MIN(LOAD_US / round_us + 1, MOST_LOAD_SAMPLES),
                         .before = rig->evictor.program};
    if ((load && !rig->limits.cpu && !program_time(rig->canary.program, &busy, times, NULL, err)) ||
        !program_time(rig->canary.program, &(TimingParams){.samples = CANARY_SAMPLES}, times, NULL,
                      err))
        return false;
    *us = stats_median(times, CANARY_SAMPLES, 1);
    return true;
}

static double host_clock(void *context) {
    (void)context;
    return system_now();
}

static bool median_time(Program *program, double *us, Error *err) {
    double times[FIXED_COST_SAMPLES];
    if (!program_time(program, &(TimingParams){.samples = FIXED_COST_SAMPLES, .warm_up = true},
                      times, NULL, err))
        return false;
    *us = stats_median(times, FIXED_COST_SAMPLES, 1);
    return true;
}

static bool time_fixture(Rig *rig, const char *function, uint64_t bytes, double *us, Error *err) {
    Fixture fixture = {0};
    double slowdown;
    bool ok = fixture_create(rig, function, json_pack("{s:I}", "bytes", (json_int_t)bytes),
                             &fixture, err) &&
              steady_wait(&rig->steady, system_now() + rig->steady.patience_s, &slowdown, err) &&
              median_time(fixture.program, us, err);
    if (ok || err->kind != ERROR_LOST)
        fixture_destroy(rig, &fixture);
    return ok;
}

/* The slope between a short submission and a long one, which leaves out the cost of submitting. */
static bool compare_clocks(Rig *rig, double *ratio, Error *err) {
    enum { ATTEMPTS = 3 };
    double times[MOST_BATCH], ratios[ATTEMPTS];
    double target_us = rig->limits.cpu ? 1e4 : 3e4;
    TimingParams longer = {.samples =
                               (uint32_t)MIN(target_us / rig->steady.reference_us + 2, MOST_BATCH)};
    for (int i = 0; i < ATTEMPTS; i++) {
        TimingSpan first, second;
        if (!program_time(rig->canary.program, &(TimingParams){.samples = 1}, times, &first, err) ||
            !program_time(rig->canary.program, &longer, times, &second, err))
            return false;
        ratios[i] = (second.device_us - first.device_us) / (second.host_us - first.host_us);
    }
    *ratio = stats_median(ratios, ATTEMPTS, 1);
    return true;
}

static bool measure_fixed_costs(Rig *rig, uint64_t memory, Error *err) {
    uint64_t copy_bytes =
        MIN(rig->limits.cpu ? CPU_COPY_BYTES : GPU_COPY_BYTES, memory / 8 / MIB * MIB);
    double empty_us, transfer_us, shader_us, ratio;
    if (!time_fixture(rig, "empty", 0, &empty_us, err) ||
        !time_fixture(rig, "transfer_copy", copy_bytes, &transfer_us, err) ||
        !time_fixture(rig, "shader_copy", copy_bytes, &shader_us, err) ||
        !compare_clocks(rig, &ratio, err))
        return false;
    /* Other programs disturb a CPU driver too much for this to mean anything there. */
    if (!rig->limits.cpu && fabs(ratio - 1) > 0.25)
        return FAIL(err, ERROR_NO_DEVICE,
                    "the device's timestamps run at %.2f times the host's clock, so its times "
                    "would be wrong",
                    ratio);
    json_t *out = rig->calibration = arena_json(&rig->arena, json_object());
    json_set_number(out, "empty_dispatch_us", empty_us);
    json_set_number(out, "copy_gb_per_s", 2e-3 * (double)copy_bytes / MIN(transfer_us, shader_us));
    json_set_number(out, "transfer_copy_gb_per_s", 2e-3 * (double)copy_bytes / transfer_us);
    json_set_count(out, "copy_bytes", copy_bytes);
    json_set_number(out, "clock_ratio", ratio);
    json_set_count(out, "evict_bytes", rig->evict_bytes);
    return true;
}

bool rig_calibrate(Rig *rig, Error *err) {
    static const Steady GPU = {
        .tolerance = 0.03, .hopeless = 0.25, .warm_up_s = 0.5, .patience_s = 2};
    /* A CPU driver shares its cores with everything else, and its figures are marked anyway. */
    static const Steady CPU = {
        .tolerance = 1, .hopeless = INFINITY, .warm_up_s = 0.01, .patience_s = 0.02};
    rig->steady = rig->limits.cpu ? CPU : GPU;
    rig->steady.canary = time_canary;
    rig->steady.now = host_clock;
    rig->steady.context = rig;
    uint64_t memory = json_get_count(rig->description, "memory_bytes");
    rig->evict_bytes =
        MIN(rig->limits.cpu ? CPU_EVICT_BYTES : GPU_EVICT_BYTES, memory / 8 / MIB * MIB);
    json_t *job =
        arena_json(&rig->arena, json_pack("{s:I, s:b}", "bytes", (json_int_t)rig->evict_bytes,
                                          "cpu", rig->limits.cpu));
    double evict_us;
    if (!fixture_create(rig, "evict", json_incref(job), &rig->evictor, err) ||
        !fixture_create(rig, "canary", json_incref(job), &rig->canary, err) ||
        !program_time(rig->evictor.program, &(TimingParams){.samples = 1, .warm_up = true},
                      &evict_us, NULL, err) ||
        !program_run(rig->canary.program, err))
        return false;
    rig->evict_s = MAX(evict_us, 1) * 1e-6;
    return steady_start(&rig->steady, err) && measure_fixed_costs(rig, memory, err);
}
