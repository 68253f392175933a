/* What a trial found, as a row. */
#include "run/trial.h"

#include "base/text.h"
#include "run/row.h"
#include "shader/naga.h"

#include <inttypes.h>

static void add_bundle(json_t *row, Trial *trial) {
    const Bundle *bundle = &trial->bundle;
    Arena *arena = &trial->arena;
    json_set_text(row, "language", bundle_language(bundle));
    json_set_text(row, "requires", texts_join(arena, feature_names(arena, bundle->features), " "));
    json_set_count(row, "shared_bytes", bundle->shared_bytes);
    if (trial->in_browsers || naga_is_installed(arena)) /* or nobody can tell */
        json_set_flag(row, "webgpu", trial->in_browsers);
    if (!trial->group->params->detailed)
        return;
    Device *device = trial->group->meter->device;
    json_t *plan = bundle_to_json(bundle), *pass;
    size_t i;
    json_array_foreach(json_object_get(plan, "passes"), i, pass)
        json_object_set_new(
            pass, "statistics",
            device->statistics && trial->error.kind != ERROR_LOST
                ? device->statistics(device, &bundle->passes[i], trial->group->params->robust)
                : json_object());
    json_object_set_new(row, "plan", plan);
}

static void add_costs(json_t *row, const Trial *trial) {
    const Scene *scene = trial->group->scene;
    const Measurement *measured = &trial->measurement;
    if (measured->repeats.distinct) {
        json_set_count(row, "distinct_outputs", measured->repeats.distinct);
        json_set_number(row, "sum_spread_ulp", measured->repeats.sum_spread_ulp);
    }
    json_set_count(row, "scratch_bytes", measured->scratch_bytes);
    json_set_count(row, "buffer_bytes",
                   scene_bytes(scene, ROLE_INPUT) + scene_bytes(scene, ROLE_OUTPUT) +
                       measured->scratch_bytes);
    if (trial->config->method->kind != METHOD_PLAN)
        return;
    json_set_flag(row, "robust", measured->robust);
    json_set_number(row, "upload_us", measured->upload_us);
    json_set_number(row, "readback_us", measured->costs.readback_s * 1e6);
}

static void add_times(json_t *row, const Trial *trial) {
    const Measurement *measured = &trial->measurement;
    const Scene *scene = trial->group->scene;
    json_object_update_new(row, row_times(scene, &measured->samples, &trial->stream));
    json_t *passes = json_array();
    for (uint32_t i = 0; i < measured->pass_count; i++) {
        const Pass *pass = &trial->bundle.passes[i];
        json_t *entry =
            json_pack("{s:s, s:f}", "pass", pass->name, "median_us", measured->pass_us[i]);
        /* A plan's costs are those of its maxima. */
        if (scene->features.used == scene->features.room && scene->tiles.used == scene->tiles.room)
            json_set_count(entry, "bytes", pass->cost.bytes);
        json_array_append_new(passes, entry);
    }
    json_object_set_new(row, "passes", passes);
}

json_t *trial_row(Trial *trial) {
    const Scene *scene = trial->group->scene;
    MethodKind kind = trial->config->method->kind;
    json_t *row =
        row_create(trial->config, trial->group->params->device, trial->key, &trial->error);
    json_set_text(row, "clock", trial_is_host_timed(trial) ? "host" : "device");
    json_set_number(row, "compile_ms", trial->compile_s * 1e3);
    if (scene) {
        json_object_update(row, scene->facts);
        json_object_set_new(row, "data_hash", json_sprintf("%016" PRIx64, scene->hash));
    }
    if (trial->planned && kind == METHOD_PLAN)
        add_bundle(row, trial);
    else if (trial->planned)
        json_set_text(row, "language", kind == METHOD_HOST ? "c" : "peer");
    if (trial->measurement.started)
        add_costs(row, trial);
    if (trial->error.kind == ERROR_NONE && trial->measurement.timed)
        add_times(row, trial);
    verdict_to_row(&trial->verdict, row);
    return row;
}
