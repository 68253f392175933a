#include "run/scouts.h"

#include "base/json.h"
#include "platform/system.h"

/* Caches are trimmed only between stretches, so this bounds the pipelines that wait for a trial. */
enum { STRETCH = 512 };
/* Of inputs and outputs. Memory may have no room for a second scene that is larger. */
#define LARGEST_FETCHED (256 * MIB)

static void scout(const Group *group, const Config *config) {
    const RunParams *params = group->params;
    Compiler *compiler = group->meter->compiler;
    Bundle bundle = {0};
    Error unused; /* the trial will meet it again */
    Scene *scene = config_scene(config, &unused);
    if (scene && config_build(config, scene, compiler, &bundle, &unused)) {
        group_build(group, &bundle, &unused);
        if (params->timed)
            bundle_runs_in_browser(&bundle, compiler, &config->limits, &unused);
        if (params->sanitize)
            sanitize(&group->sanitizer, config, &bundle, 0);
    }
    bundle_free(&bundle);
    scene_destroy(&scene);
}

static void go_ahead(void *context) {
    Scouts *scouts = context;
    thread_enter_background();
    const Config *configs = scouts->group->params->sweep.configs;
    for (size_t at; !scouts->stopping && (at = scouts->next++) < scouts->end;) {
        const Config *config = &configs[scouts->pending[at]];
        /* A method that bakes an input in would have its whole scene loaded for it. */
        if (config->method->kind == METHOD_PLAN && !config->method->bakes.count &&
            !json_object_get(scouts->measured, config->name))
            scout(scouts->group, config);
    }
}

static void fetch_scene(void *context) {
    Scouts *scouts = context;
    const Config *config = scouts->fetched_for;
    Error unused; /* the group will meet it again */
    Scene *scene = scouts->scene = scene_create(config->method->problem, &config->job, &unused);
    if (!scene ||
        scene_bytes(scene, ROLE_INPUT) + scene_bytes(scene, ROLE_OUTPUT) > LARGEST_FETCHED)
        return;
    if (!scene_load(scene, &unused)) {
        scene_destroy(&scouts->scene);
        return;
    }
    scene_variant(scene, config->method->dynamic ? VARIANT_EARLIER : VARIANT_DECOY, &unused);
    if (scouts->group->params->timed)
        timing_prepare_stream(scouts->group->meter, scene);
}

Scene *scouts_take_scene(Scouts *scouts) {
    thread_join(&scouts->fetcher);
    Scene *scene = scouts->scene;
    scouts->scene = NULL;
    scouts->fetched_for = NULL;
    return scene;
}

void scouts_send(Scouts *scouts, size_t first, size_t next_group) {
    const Device *device = scouts->group->meter->device;
    /* A device that runs on the host's cores has none to spare. */
    if (device->limits.cpu || device->ability != DEVICE_TIMES)
        return;
    if (!scouts->fetched_for && next_group < scouts->count) {
        scouts->fetched_for = &scouts->group->params->sweep.configs[scouts->pending[next_group]];
        scouts->fetcher = thread_start(fetch_scene, scouts);
    }
    if (scouts->are_out)
        return;
    const char *key;
    json_t *row;
    scouts->measured = json_object();
    json_object_foreach((json_t *)scouts->group->params->finished, key, row)
        json_set_flag(scouts->measured, json_get_text(row, "config"), true);
    if (first >= scouts->end)
        scouts->end = MIN(first + STRETCH, scouts->count);
    scouts->next = first;
    scouts->stopping = false;
    scouts->are_out = true;
    unsigned cores = system_cpu_count();
    for (unsigned i = 0; i < MIN(cores - cores / 4, MOST_SCOUTS); i++)
        scouts->threads[i] = thread_start(go_ahead, scouts);
}

void scouts_recall(Scouts *scouts) {
    scouts->stopping = true;
    thread_join(&scouts->fetcher);
    for (unsigned i = 0; i < MOST_SCOUTS; i++)
        thread_join(&scouts->threads[i]);
    json_decref(scouts->measured);
    scouts->measured = NULL;
    scouts->are_out = false;
}
