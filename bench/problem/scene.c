/* Makes a problem's buffers for one job. */
#include "problem/problem.h"

#include "base/hash.h"
#include "platform/process.h"
#include "platform/system.h"

#include <stdlib.h>

static SceneBuffer *declare(Scene *scene, const char *name, BufferRole role, uint64_t bytes) {
    SceneBuffer *buffer = &scene->buffers[scene->buffer_count++];
    *buffer = (SceneBuffer){.name = name, .role = role, .bytes = bytes, .stream_bytes = bytes};
    return buffer;
}

SceneBuffer *scene_input(Scene *scene, const char *name, uint64_t count, size_t size) {
    return declare(scene, name, ROLE_INPUT, MAX(count, 1) * size);
}

SceneBuffer *scene_output(Scene *scene, const char *name, uint64_t count, size_t size) {
    return declare(scene, name, ROLE_OUTPUT, MAX(count, 1) * size);
}

bool scene_features(const Scene *scene, double class_share, Features *features, Error *err) {
    const Job *job = &scene->job;
    return features_read(&(FeatureQuery){.dataset = job->dataset,
                                         .seed = job->seed,
                                         .n = job->n,
                                         .order = (Order)job->order,
                                         .cols = job->cols,
                                         .rows = job->rows,
                                         .class_share = class_share},
                         features, err);
}

const void *scene_data(const Scene *scene, uint32_t buffer, uint32_t frame) {
    const SceneBuffer *input = &scene->buffers[buffer];
    return (const char *)input->data + (input->per_frame ? frame * input->bytes : 0);
}

uint64_t scene_bytes(const Scene *scene, BufferRole role) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < scene->buffer_count; i++)
        if (scene->buffers[i].role == role)
            bytes += scene->buffers[i].bytes;
    return bytes;
}

bool scene_is_host_timed(const Scene *scene) {
    for (uint32_t i = 0; i < scene->buffer_count; i++)
        if (scene->buffers[i].on_host)
            return true;
    return false;
}

bool scene_allocate_output(const Scene *scene, Arena *arena, Output *output, Error *err) {
    for (uint32_t i = 0; i < scene->buffer_count; i++)
        if (scene->buffers[i].role == ROLE_OUTPUT &&
            !(output->buffers[i] = arena_allocate_data(arena, scene->buffers[i].bytes, 1, err)))
            return false;
    return true;
}

bool scene_read_plan(const Scene *scene, const json_t *table, const json_t *folders, Bundle *bundle,
                     Error *err) {
    BundleBuffer buffers[SCENE_MOST_BUFFERS];
    PlanSource source = {table, buffers, scene ? scene->buffer_count : 0, folders};
    for (uint32_t i = 0; i < source.buffer_count; i++)
        buffers[i] = (BundleBuffer){.name = scene->buffers[i].name,
                                    .role = scene->buffers[i].role,
                                    .bytes = scene->buffers[i].bytes};
    return bundle_read(bundle, &source, err);
}

Scene *scene_create(const Problem *problem, const Job *job, Error *err) {
    Scene *scene = allocate(1, sizeof *scene);
    *scene = (Scene){.problem = problem, .job = *job, .frames = 1, .handled = job->n};
    scene->job_json = arena_json(&scene->arena, job_table(job, problem->axes));
    scene->facts = arena_json(&scene->arena, json_object());
    if (!problem->shape(scene, err))
        scene_destroy(&scene);
    return scene;
}

static bool fill_inputs(Scene *scene, Error *err) {
    for (uint32_t i = 0; i < scene->buffer_count; i++) {
        SceneBuffer *buffer = &scene->buffers[i];
        uint64_t bytes = buffer->bytes * (buffer->per_frame ? scene->frames : 1);
        if (buffer->role == ROLE_INPUT &&
            !(buffer->data = arena_allocate_data(&scene->arena, bytes, 1, err)))
            return false;
    }
    process_heartbeat();
    return scene->problem->fill(scene, err);
}

static Scene *decoy_of(const Scene *scene) {
    Scene *decoy = allocate(1, sizeof *decoy);
    *decoy = *scene;
    decoy->arena = (Arena){0};
    decoy->is_decoy = true;
    Job *other = &decoy->job;
    other->dataset = dataset_generator("clustered");
    other->seed = random_at(other->seed, 0);
    other->order = ORDER_GIVEN;
    other->keys = KEYS_DATA;
    other->survival = other->survival > 0.5 ? 0.3 : 0.8;
    return decoy;
}

bool scene_load(Scene *scene, Error *err) {
    /* Input and decoy, and two outputs; asking first beats being killed for overcommitting. */
    uint64_t need = 2 * (scene_bytes(scene, ROLE_INPUT) + scene_bytes(scene, ROLE_OUTPUT));
    if (need > system_memory_bytes())
        return FAIL(err, ERROR_UNSUPPORTED, "needs %.1f GiB of host memory, more than there is",
                    (double)need / (double)GIB);
    scene->decoy = decoy_of(scene);
    if (!fill_inputs(scene, err) || !fill_inputs(scene->decoy, err))
        return false;
    for (uint32_t i = 0; i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        if (buffer->role == ROLE_INPUT)
            scene->hash = hash_bytes(scene->hash, buffer->data,
                                     buffer->bytes * (buffer->per_frame ? scene->frames : 1));
    }
    process_heartbeat();
    return !scene->problem->expect || scene->problem->expect(scene, err);
}

void scene_destroy(Scene **scene) {
    if (!*scene)
        return;
    scene_destroy(&(*scene)->decoy);
    arena_free(&(*scene)->arena);
    free(*scene);
    *scene = NULL;
}
