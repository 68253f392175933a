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
    const Scene *scene = trial->bench->scene;
    return trial->config->method->kind == METHOD_HOST || (scene && scene_is_host_timed(scene));
}

static Runner *create_runner(Trial *trial, Error *err) {
    const Bench *bench = trial->bench;
    const RunParams *params = bench->params;
    switch (trial->config->method->kind) {
    case METHOD_HOST:
        return runner_for_host(bench->scene, err);
    case METHOD_PEER:
        return runner_for_peer(bench->rig, bench->scene, trial->program,
                               config_tunables(&trial->bundle.arena, trial->config), err);
    default:
        return runner_for_plan(bench->rig, bench->scene, &trial->bundle,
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
                             .run_s = (double)scene_bytes(bench->scene, ROLE_INPUT) /
                                      SLOWEST_BYTES_PER_S};
    request.rule.least_samples = MIN(request.rule.least_samples, 2 * DEFAULT_LEAST_SAMPLES);
    Error failure;
    bench->has_stream[cache] = true;
    if (timing_stream(bench->rig, bench->scene, &request, &bench->streams[cache], &failure))
        return true;
    bench->streams[cache].us = 0;
    if (failure.kind == ERROR_LOST)
        *err = failure;
    else if (failure.kind != ERROR_UNSUPPORTED)
        note("%s", failure.text);
    return failure.kind != ERROR_LOST;
}

static bool dump_buffers(const Trial *trial, const char *folder, Error *err) {
    const Scene *scene = trial->bench->scene;
    Arena arena = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        const void *content = buffer->role == ROLE_INPUT ? scene_data(scene, i, trial->output.frame)
                                                         : trial->output.buffers[i];
        ok = file_replace(arena_format(&arena, "%s/%s.bin", folder, buffer->name), content,
                          buffer->bytes, err);
    }
    arena_free(&arena);
    return ok;
}

static bool prove(Trial *trial, Runner *runner, ProofCosts *costs, Error *err) {
    const char *dump = trial->bench->params->dump;
    uint32_t repeats = trial->config->job.repeats;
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
    double us[BUNDLE_MOST_PASSES] = {total_us};
    if (runner->pass_count > 1 && !timing_passes(trial->bench->rig, runner, request, us, err))
        return false;
    json_t *passes = json_array();
    for (uint32_t i = 0; i < runner->pass_count; i++) {
        const Pass *pass = &trial->bundle.passes[i];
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
    const Job *job = &trial->config->job;
    if (runner->on_device && !bench->rig->limits.cpu && costs->run_s > LONGEST_GPU_RUN_S)
        return FAIL(
            err, ERROR_UNSUPPORTED,
            "right, but one run takes %.1f s, which is too near a desktop's watchdog to time",
            costs->run_s);
    idle(bench->params->pause_s);
    TimingRequest request = {bench->params->rule, job->cache == CACHE_COLD, costs->run_s};
    Samples samples;
    bool ok = timing_total(bench->rig, runner, &request, &samples, err);
    if (ok) {
        uint32_t frame = (samples.count - 1) % bench->scene->frames;
        trial->times = row_times(bench->scene, &samples, &bench->streams[job->cache]);
        /* Without robust access a stray write could reach an input, and spoil the next row. */
        ok = proof_fetch(runner, frame, &trial->output, err) &&
             (runner->robust || proof_check_inputs(runner, frame, err)) &&
             time_passes(trial, runner, &request, samples.estimate.median, err);
    }
    free(samples.us);
    return ok;
}

static void note_costs(Trial *trial, const Runner *runner, const ProofCosts *costs) {
    const Scene *scene = runner->scene;
    json_set_count(trial->row, "scratch_bytes", runner->scratch_bytes);
    json_set_count(trial->row, "buffer_bytes",
                   scene_bytes(scene, ROLE_INPUT) + scene_bytes(scene, ROLE_OUTPUT) +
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
    if (err->kind != ERROR_NONE || (timed && !ensure_stream(bench, trial->config->job.cache, err)))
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
    const Scene *scene = trial->bench->scene;
    Error failure;
    if (scene->problem->check(scene, &trial->output, &failure))
        return;
    error_prefix(&failure, "right when proved, but not in the last timed run");
    trial->error = failure;
}

json_t *trial_row(Trial *trial) {
    const Scene *scene = trial->bench->scene;
    json_t *row =
        row_create(trial->config, trial->bench->params->device, trial->key, &trial->error);
    json_object_update(row, trial->row);
    json_set_text(row, "clock", trial_is_host_timed(trial) ? "host" : "device");
    if (scene) {
        json_object_update(row, scene->facts);
        json_object_set_new(row, "data_hash", json_sprintf("%016" PRIx64, scene->hash));
    }
    if (trial->error.kind == ERROR_NONE && trial->times)
        json_object_update(row, trial->times);
    return row;
}

void trial_free(Trial *trial) {
    bundle_free(&trial->bundle);
    json_decref(trial->row);
    json_decref(trial->times);
    trial->row = trial->times = NULL;
}
