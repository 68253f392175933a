/* The part of a trial that runs: proof, timing, and the check of the last timed output. */
#include "run/trial.h"

#include "base/json.h"
#include "measure/proof.h"
#include "platform/file.h"
#include "platform/process.h"
#include "platform/system.h"
#include "run/row.h"

#include <inttypes.h>
#include <stdlib.h>

/* A sample cannot be split between submissions, and a desktop's watchdog fires at about 2 s. */
#define LONGEST_GPU_RUN_S 0.8
#define PAUSE_STEP_S 0.5

bool trial_is_host_timed(const Trial *trial) {
    const Work *work = trial->bench->work;
    return trial->config->method->kind == METHOD_HOST || (work && work_is_host_timed(work));
}

static Runner *create_runner(Trial *trial, Error *err) {
    const Bench *bench = trial->bench;
    const RunParams *params = bench->params;
    switch (trial->config->method->kind) {
    case METHOD_HOST:
        return runner_for_host(bench->work, err);
    case METHOD_PEER:
        return runner_for_peer(bench->rig, bench->work, trial->program,
                               config_tunables(&trial->plan.arena, trial->config), err);
    default:
        return runner_for_plan(bench->rig, bench->work, &trial->plan,
                               params->robust || !params->timed, err);
    }
}

/* Rows do without a streaming pass where it cannot be had. False only if the device is lost. */
static bool ensure_stream(Bench *bench, CacheState cache, Error *err) {
    if (bench->has_stream[cache])
        return true;
    enum { SLOWEST_BYTES_PER_S = 1000000000 };
    TimingRequest request = {.rule = bench->params->rule,
                             .cold = cache == CACHE_COLD,
                             .run_s =
                                 (double)work_bytes(bench->work, ROLE_INPUT) / SLOWEST_BYTES_PER_S};
    request.rule.least_samples = MIN(request.rule.least_samples, 2 * DEFAULT_LEAST_SAMPLES);
    Error failure;
    bench->has_stream[cache] = true;
    if (timing_stream(bench->rig, bench->work, &request, &bench->streams[cache], &failure))
        return true;
    bench->streams[cache].us = 0;
    if (failure.kind == ERROR_LOST)
        *err = failure;
    else if (failure.kind != ERROR_UNSUPPORTED)
        note("%s", failure.text);
    return failure.kind != ERROR_LOST;
}

static bool dump_buffers(const Trial *trial, const char *folder, Error *err) {
    const Work *work = trial->bench->work;
    Arena arena = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < work->buffer_count; i++) {
        const WorkBuffer *buffer = &work->buffers[i];
        const void *content = buffer->role == ROLE_INPUT ? work_data(work, i, trial->output.frame)
                                                         : trial->output.buffers[i];
        ok = file_replace(arena_format(&arena, "%s/%s.bin", folder, buffer->name), content,
                          buffer->bytes, err);
    }
    arena_free(&arena);
    return ok;
}

static bool prove(Trial *trial, Runner *runner, ProofCosts *costs, Error *err) {
    const char *dump = trial->bench->params->dump;
    uint32_t repeats = trial->config->workload.repeats;
    bool right = proof_run(runner, &trial->output, costs, err) &&
                 (!repeats || proof_repeat(runner, &trial->output, repeats, trial->row, err));
    if (dump && (right || err->kind == ERROR_WRONG) && !dump_buffers(trial, dump, err))
        return false;
    return right;
}

static void idle(double seconds) {
    for (double end = system_now() + seconds; system_now() < end; process_heartbeat())
        system_sleep(MAX(MIN(end - system_now(), PAUSE_STEP_S), 0));
}

static bool time_passes(Trial *trial, Runner *runner, const TimingRequest *request, double total_us,
                        Error *err) {
    double us[PLAN_MOST_PASSES] = {total_us};
    if (runner->pass_count > 1 && !timing_passes(trial->bench->rig, runner, request, us, err))
        return false;
    json_t *passes = json_array();
    for (uint32_t i = 0; i < runner->pass_count; i++) {
        const Pass *pass = &trial->plan.passes[i];
        json_t *entry = json_pack("{s:s, s:f, s:I}", "pass", pass->name, "median_us", us[i],
                                  "bytes", (json_int_t)pass->cost.bytes);
        if (trial->bench->params->detailed)
            json_object_set_new(entry, "statistics", runner->statistics(runner, i));
        json_array_append_new(passes, entry);
    }
    json_object_set_new(trial->times, "passes", passes);
    return true;
}

static bool time_runner(Trial *trial, Runner *runner, const ProofCosts *costs, Error *err) {
    Bench *bench = trial->bench;
    const Workload *workload = &trial->config->workload;
    if (runner->on_device && !bench->rig->limits.cpu && costs->run_s > LONGEST_GPU_RUN_S)
        return FAIL(
            err, ERROR_UNSUPPORTED,
            "right, but one run takes %.1f s, which is too near a desktop's watchdog to time",
            costs->run_s);
    idle(bench->params->pause_s);
    TimingRequest request = {bench->params->rule, workload->cache == CACHE_COLD, costs->run_s};
    Samples samples;
    bool ok = timing_total(bench->rig, runner, &request, &samples, err);
    if (ok) {
        uint32_t frame = (samples.count - 1) % bench->work->frames;
        trial->times = row_times(bench->work, &samples, &bench->streams[workload->cache]);
        /* Without robust access a stray write could reach an input, and spoil the next row. */
        ok = proof_fetch(runner, frame, &trial->output, err) &&
             (runner->robust || proof_check_inputs(runner, frame, err)) &&
             time_passes(trial, runner, &request, samples.estimate.median, err);
    }
    free(samples.us);
    return ok;
}

static void note_costs(Trial *trial, const Runner *runner, const ProofCosts *costs) {
    const Work *work = runner->work;
    json_set_count(trial->row, "scratch_bytes", runner->scratch_bytes);
    json_set_count(trial->row, "buffer_bytes",
                   work_bytes(work, ROLE_INPUT) + work_bytes(work, ROLE_OUTPUT) +
                       runner->scratch_bytes);
    if (trial->config->method->kind != METHOD_PLAN)
        return;
    json_set_flag(trial->row, "robust", runner->robust);
    json_set_number(trial->row, "upload_us", trial->bench->rig->upload_us);
    json_set_number(trial->row, "readback_us", costs->readback_s * 1e6);
}

bool trial_measure(Trial *trial) {
    Bench *bench = trial->bench;
    Error *err = &trial->error;
    bool timed = bench->params->timed;
    if (err->kind != ERROR_NONE ||
        (timed && !ensure_stream(bench, trial->config->workload.cache, err)))
        return false;
    trial->output = bench->output;
    trial->output.ordered = trial->config->method->ordered;
    Error failure;
    ProofCosts costs = {0};
    Runner *runner = create_runner(trial, &failure);
    bool ok = runner && prove(trial, runner, &costs, &failure) &&
              (!timed || time_runner(trial, runner, &costs, &failure));
    if (runner)
        note_costs(trial, runner, &costs);
    if (!ok)
        *err = failure;
    if (!ok && err->kind != ERROR_UNSUPPORTED)
        bench->rig->loaded = NULL; /* it may have written anywhere */
    if (err->kind != ERROR_LOST)
        runner_destroy(&runner);
    return ok && timed;
}

void trial_check(Trial *trial) {
    const Work *work = trial->bench->work;
    Error failure;
    if (work->problem->check(work, &trial->output, &failure))
        return;
    error_prefix(&failure, "right when proved, but not in the last timed run");
    trial->error = failure;
}

json_t *trial_row(Trial *trial) {
    const Work *work = trial->bench->work;
    json_t *row =
        row_create(trial->config, trial->bench->params->device, trial->key, &trial->error);
    json_object_update(row, trial->row);
    json_set_text(row, "clock", trial_is_host_timed(trial) ? "host" : "device");
    if (work) {
        json_object_update(row, work->facts);
        json_object_set_new(row, "data_hash", json_sprintf("%016" PRIx64, work->hash));
    }
    if (trial->error.kind == ERROR_NONE && trial->times)
        json_object_update(row, trial->times);
    return row;
}

void trial_free(Trial *trial) {
    plan_free(&trial->plan);
    json_decref(trial->row);
    json_decref(trial->times);
    trial->row = trial->times = NULL;
}
