/* The part of a trial that runs: proof, timing, and the check of the last timed output. */
#include "run/trial.h"

#include "base/json.h"

#include <inttypes.h>
#include <string.h>

bool trial_is_host_timed(const Trial *trial) {
    const Scene *scene = trial->group->scene;
    return trial->config->method->kind == METHOD_HOST ||
           trial->group->runs[trial->config->method->kind]->host_clock ||
           (scene && scene_is_host_timed(scene));
}

static Runner *create_runner(Trial *trial, Error *err) {
    const Group *group = trial->group;
    Arena *arena = &trial->arena;
    Device *device = group->runs[trial->config->method->kind];
    RunnerParams params = {.scene = group->scene,
                           .bundle =
                               trial->config->method->kind == METHOD_PLAN ? &trial->bundle : NULL,
                           .robust = group->params->robust || !group->params->timed,
                           .cold = group->params->timed && trial->config->job.cache == CACHE_COLD,
                           .detailed = group->params->detailed,
                           .program = trial->program,
                           .tune = trial->config->tune,
                           .settings = config_tunables(arena, trial->config)};
    LIST_ADD(arena, params.settings,
             arena_format(arena, "device=%s", json_get_text(group->params->device, "uuid")));
    LIST_ADD(arena, params.settings,
             arena_format(arena, "evict_bytes=%" PRIu64, group->meter->evict_bytes));
    return device->runner(device, &params, err);
}

/* Ends a trial on a device that only compiles, with what the driver says of spills. */
static bool stop_after_compiling(const Trial *trial, Device *device, Error *err) {
    uint64_t spills = 0;
    for (uint32_t i = 0; i < trial->bundle.pass_count; i++) {
        json_t *figures = device->statistics(device, &trial->bundle.passes[i], true), *value;
        const char *name;
        json_object_foreach(figures, name, value)
            spills += strcasestr(name, "spill") ? (uint64_t)json_integer_value(value) : 0;
        json_decref(figures);
    }
    return FAIL(err, ERROR_UNSUPPORTED,
                "compiled, with %" PRIu64 " spilled registers; this device runs nothing", spills);
}

/* The checker cannot know of it, and would blame the shader's arithmetic. */
static void mention_folding(const Trial *trial, Error *err) {
    for (uint32_t i = 0; i < trial->bundle.pass_count; i++) {
        const Pass *pass = &trial->bundle.passes[i];
        if (pass->groups[1] > 1 &&
            (uint64_t)pass->groups[0] * pass->groups[1] > trial->config->limits.max_groups) {
            error_prefix(err,
                         "with pass '%s' folded to %ux%u groups, which needs a shader that "
                         "counts along y too",
                         pass->name, pass->groups[0], pass->groups[1]);
            return;
        }
    }
}

/* What the device made of a kernel with a finding shows whether it was luck. */
static void add_finding(const Trial *trial, Error *err) {
    Error on_device = *err;
    const char *finding = trial->verdict.why.text;
    if (on_device.kind == ERROR_NONE || on_device.kind == ERROR_UNSUPPORTED)
        *err = trial->verdict.why;
    else if (!strstr(finding, on_device.text))
        error_set(err, on_device.kind, "%s. And %s", on_device.text, finding);
}

static bool may_write_input(const Bundle *bundle) {
    for (const Pass *pass = bundle->passes; pass < bundle->passes + bundle->pass_count; pass++) {
        if (!pass->shader && bundle->buffers[pass->to.buffer].role == ROLE_INPUT)
            return true;
        for (uint32_t i = 0; pass->shader && i < pass->shader->binding_count; i++) {
            const ShaderBinding *wanted = &pass->shader->bindings[i];
            if (wanted->writable &&
                bundle->buffers[pass_binding(pass, wanted)->range.buffer].role == ROLE_INPUT)
                return true;
        }
    }
    return false;
}

bool trial_measure(Trial *trial) {
    Group *group = trial->group;
    const RunParams *params = group->params;
    const Config *config = trial->config;
    Device *device = group->runs[config->method->kind];
    Error *err = &trial->error;
    if (err->kind != ERROR_NONE)
        return false;
    if (device->ability == DEVICE_COMPILES)
        return stop_after_compiling(trial, device, err);
    bool refused = trial->verdict.outcome == SANITIZED_FINDING;
    MeasureRequest request = {.timed = params->timed && !refused,
                              .cold = config->job.cache == CACHE_COLD,
                              .reads_inputs_only = config->method->kind == METHOD_PLAN &&
                                                   !may_write_input(&trial->bundle),
                              .repeats = config->job.repeats,
                              .rule = params->rule,
                              .pause_s = params->pause_s,
                              .dump = params->dump};
    const Stream *stream = request.timed ? group_stream(group, request.cold, err) : &(Stream){0};
    if (!stream)
        return false;
    trial->stream = *stream;
    trial->output = group->output;
    trial->output.ordered = config->method->ordered;
    trial->output.dynamic = config->method->dynamic;
    Error failure;
    Runner *runner = create_runner(trial, &failure);
    if (!runner || !measure_runner(group->meter, runner, &request, &trial->output, &trial->arena,
                                   &trial->measurement, &failure))
        *err = failure;
    if (err->kind == ERROR_WRONG)
        mention_folding(trial, err);
    if (refused)
        add_finding(trial, err);
    if (runner && runner->sees_strays && (err->kind == ERROR_NONE || err->kind == ERROR_WRONG))
        trial->verdict.outcome = err->kind == ERROR_NONE ? SANITIZED_YES : SANITIZED_FINDING;
    if (err->kind == ERROR_LOST)
        return false;
    if (err->kind != ERROR_NONE && runner && device->forget)
        device->forget(device); /* it may have written anywhere */
    runner_destroy(&runner);
    return trial->measurement.timed;
}

void trial_check(Trial *trial) {
    const Scene *scene = trial->group->scene;
    Error failure;
    if (scene->problem->check(scene, &trial->output, &failure))
        return;
    error_prefix(&failure, "right when proved, but not in the last timed run");
    trial->error = failure;
}

void trial_free(Trial *trial) {
    bundle_free(&trial->bundle);
    arena_free(&trial->arena);
}
