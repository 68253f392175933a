/* The part of a trial that needs no time on the device: data, plan, key and pipelines. */
#include "run/trial.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/version.h"
#include "platform/file.h"
#include "platform/system.h"

#include <inttypes.h>

void bench_load(Bench *bench, const Config *config) {
    Error *err = &bench->failure;
    bench->scene = scene_create(config->method->problem, &config->job, err);
    if (bench->scene &&
        !(scene_load(bench->scene, err) &&
          scene_allocate_output(bench->scene, &bench->arena, &bench->output, err) &&
          scene_allocate_output(bench->scene, &bench->arena, &bench->spare_output, err)))
        scene_destroy(&bench->scene);
}

void bench_unload(Bench *bench) {
    scene_destroy(&bench->scene);
    arena_free(&bench->arena);
    bench->rig->loaded = NULL;
    gpu_trim(bench->rig->gpu);
    compiler_trim(bench->rig->compiler);
    *bench = (Bench){.params = bench->params, .rig = bench->rig};
}

void bench_swap_outputs(Bench *bench) {
    Output last = bench->output;
    bench->output = bench->spare_output;
    bench->spare_output = last;
}

static void describe_plan(Trial *trial) {
    const Bundle *bundle = &trial->bundle;
    Error unused;
    Arena arena = {0};
    Limits webgpu = trial->config->limits;
    limits_narrow(&webgpu, "webgpu", &unused);
    json_set_text(trial->row, "language", bundle->language);
    json_set_text(trial->row, "requires",
                  text_join(&arena, feature_names(&arena, bundle->features), " "));
    json_set_count(trial->row, "shared_bytes", bundle->shared_bytes);
    json_set_flag(trial->row, "webgpu", bundle_fits(bundle, &webgpu, &unused));
    if (trial->bench->params->detailed)
        json_object_set_new(trial->row, "plan", bundle_to_json(bundle));
    arena_free(&arena);
}

static bool find_peer(Trial *trial, uint64_t *hash, Error *err) {
    const char *name = trial->config->method->program;
    Mapping program;
    trial->program = system_find_program(&trial->bundle.arena, name);
    if (!trial->program)
        return FAIL(err, ERROR_UNSUPPORTED, "%s is not beside tilesweep or on PATH", name);
    if (!file_map(trial->program, &program, err))
        return false;
    *hash = hash_bytes(0, program.bytes, program.size);
    file_unmap(&program);
    json_set_text(trial->row, "language", "peer");
    return true;
}

/* `hash` covers the code that will run. */
static bool make_plan(Trial *trial, uint64_t *hash, Error *err) {
    const Config *config = trial->config;
    const Bench *bench = trial->bench;
    if (!bench->scene) {
        *err = bench->failure;
        return false;
    }
    if (config->method->kind == METHOD_PEER)
        return find_peer(trial, hash, err);
    if (config->method->kind == METHOD_HOST) {
        *hash = hash_text(0, TILESWEEP_VERSION);
        json_set_text(trial->row, "language", "c");
        return true;
    }
    if (!method_plan(config->method, bench->scene, config->tune, &config->limits, &trial->bundle,
                     err) ||
        !bundle_compile(&trial->bundle, bench->rig->compiler, &config->limits, err))
        return false;
    *hash = bundle_hash(&trial->bundle);
    describe_plan(trial);
    return true;
}

void trial_plan(Trial *trial) {
    const RunParams *params = trial->bench->params;
    const Scene *scene = trial->bench->scene;
    double start = system_now();
    uint64_t key = 0;
    trial->row = json_object();
    if (!make_plan(trial, &key, &trial->error))
        key = hash_text(0, trial->error.text);
    json_set_number(trial->row, "compile_ms", (system_now() - start) * 1e3);
    key = hash_text(hash_text(key, json_get_text(params->device, "name")),
                    json_get_text(params->device, "driver"));
    key = hash_word(key, json_get_count(params->device, "driver_version"));
    key =
        hash_word(key, json_get_count(json_object_get(params->device, "limits"), "subgroup_size"));
    key = hash_word(hash_text(key, trial->config->name), scene ? scene->hash : 0);
    key = hash_word(hash_word(key, trial->config->method->ordered), params->robust);
    snprintf(trial->key, sizeof trial->key, "%016" PRIx64, key);
    trial->skipped = json_object_get(params->finished, trial->key) != NULL;
}

void trial_build(Trial *trial) {
    const RunParams *params = trial->bench->params;
    Gpu *gpu = trial->bench->rig->gpu;
    if (trial->error.kind != ERROR_NONE || trial->skipped)
        return;
    double start = system_now();
    if (gpu_prepare(gpu, &trial->bundle, true, &trial->error) && params->timed)
        gpu_prepare(gpu, &trial->bundle, params->robust, &trial->error);
    json_set_number(trial->row, "compile_ms",
                    json_get_number(trial->row, "compile_ms") + (system_now() - start) * 1e3);
}

void trial_prepare(void *trial) {
    trial_plan(trial);
    trial_build(trial);
}
