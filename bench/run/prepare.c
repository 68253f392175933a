/* The part of a trial that needs no time on the device: bundle, key and pipelines. */
#include "run/trial.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/version.h"
#include "platform/file.h"
#include "platform/system.h"

#include <inttypes.h>
#include <string.h>

static bool find_peer(Trial *trial, uint64_t *hash, Error *err) {
    const char *name = trial->config->method->program;
    Mapping program;
    trial->program = system_find_program(&trial->arena, name);
    if (!trial->program)
        return FAIL(err, ERROR_UNSUPPORTED, "%s is not beside tilesweep or on PATH", name);
    if (!file_map(trial->program, &program, err))
        return false;
    *hash = hash_bytes(0, program.bytes, program.size);
    file_unmap(&program);
    return true;
}

static bool pack_peer(Trial *trial, uint64_t *hash, Error *err) {
    Device *device = trial->group->meter->device;
    if (!device->pack)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "a JavaScript peer needs --device chromium, dawn or browser");
    trial->program =
        device->pack(device, path_absolute(&trial->arena, trial->config->method->program), err);
    *hash = trial->program ? hash_text(0, trial->program) : 0;
    return trial->program != NULL;
}

static bool build_bundle(Trial *trial, uint64_t *hash, Error *err) {
    const Config *config = trial->config;
    const Group *group = trial->group;
    if (group->meter->device->ability == DEVICE_DECLINES)
        return FAIL(err, ERROR_UNSUPPORTED, "this device runs no shaders");
    Compiler *compiler = group->meter->compiler;
    if (!config_build(config, group->scene, compiler, &trial->bundle, err) ||
        (group->params->timed &&
         !config_check_effect(config, group->scene, compiler, &trial->bundle, err)))
        return false;
    *hash = bundle_hash(&trial->bundle);
    Error unused;
    trial->in_browsers = group->params->timed &&
                         bundle_runs_in_browser(&trial->bundle, compiler, &config->limits, &unused);
    return true;
}

/* `hash` covers the code that will run. */
static bool make_plan(Trial *trial, uint64_t *hash, Error *err) {
    const Method *method = trial->config->method;
    const Group *group = trial->group;
    if (!group->scene) {
        *err = group->failure;
        return false;
    }
    if (method->kind == METHOD_PLAN)
        return build_bundle(trial, hash, err);
    if (!method_accepts(method, group->scene, err))
        return false;
    if (method->kind == METHOD_PEER)
        return find_peer(trial, hash, err);
    if (method->kind == METHOD_SCRIPT)
        return pack_peer(trial, hash, err);
    *hash = hash_text(0, TILESWEEP_VERSION);
    return true;
}

/* A row does not stand for this run if only the other choice about the simulator made it so. */
static bool is_finished(const RunParams *params, const char *key) {
    const json_t *row = json_object_get(params->finished, key);
    const char *stale = params->sanitize ? "skipped" : "finding";
    return row && strcmp(json_get_text(row, "sanitized"), stale) != 0;
}

void trial_plan(Trial *trial) {
    const RunParams *params = trial->group->params;
    const Scene *scene = trial->group->scene;
    double start = system_now();
    uint64_t key = 0;
    trial->planned = make_plan(trial, &key, &trial->error);
    if (!trial->planned)
        key = hash_text(0, trial->error.text);
    trial->compile_s = system_now() - start;
    key = hash_text(hash_text(key, json_get_text(params->device, "name")),
                    json_get_text(params->device, "driver"));
    key = hash_word(key, json_get_count(params->device, "driver_version"));
    key =
        hash_word(key, json_get_count(json_object_get(params->device, "limits"), "subgroup_size"));
    key = hash_word(hash_text(key, trial->config->name), scene ? scene->hash : 0);
    key = hash_word(hash_word(key, trial->config->method->ordered), params->robust);
    key = trial->config->method->dynamic ? hash_text(key, "dynamic") : key;
    uint64_t code = trial->config->method->problem->code;
    key = code ? hash_word(key, code) : key;
    snprintf(trial->key, sizeof trial->key, "%016" PRIx64, key);
    trial->skipped = is_finished(params, trial->key);
}

static void ask_simulator(Trial *trial) {
    const Group *group = trial->group;
    if (trial->config->method->kind != METHOD_PLAN || trial->config->limits.checks_shaders)
        return;
    if (group->params->sanitize)
        trial->verdict =
            sanitize(&group->sanitizer, trial->config, &trial->bundle, group->scene->hash);
    else
        trial->verdict.outcome = SANITIZED_SKIPPED;
    if (trial->verdict.would_hang)
        trial->error = trial->verdict.why;
}

void trial_build(Trial *trial) {
    if (!trial->planned || trial->skipped)
        return;
    ask_simulator(trial);
    if (trial->verdict.would_hang || trial->config->method->kind != METHOD_PLAN)
        return;
    double start = system_now();
    group_build(trial->group, &trial->bundle, &trial->error);
    trial->compile_s += system_now() - start;
}

void trial_prepare(void *trial) {
    trial_plan(trial);
    trial_build(trial);
}
