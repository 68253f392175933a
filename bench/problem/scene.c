/* Makes a problem's buffers for one job. */
#include "problem/scene.h"

#include "base/hash.h"
#include "base/json.h"
#include "platform/process.h"
#include "platform/system.h"

#include <stdlib.h>

static SceneBuffer *declare(Scene *scene, const char *name, BufferRole role, Extent count,
                            size_t size) {
    scene->buffers = list_grow(&scene->arena, scene->buffers, scene->buffer_count,
                               &scene->buffer_room, sizeof *scene->buffers);
    SceneBuffer *buffer = &scene->buffers[scene->buffer_count++];
    *buffer = (SceneBuffer){.name = name,
                            .role = role,
                            .follows = count.follows,
                            .bytes = MAX(count.room, 1) * size,
                            .stream_bytes = MAX(MIN(count.used, count.room), 1) * size};
    scene->is_exact &= count.used == count.room;
    return buffer;
}

SceneBuffer *scene_input(Scene *scene, const char *name, Extent count, size_t size) {
    return declare(scene, name, ROLE_INPUT, count, size);
}

SceneBuffer *scene_output(Scene *scene, const char *name, Extent count, size_t size) {
    return declare(scene, name, ROLE_OUTPUT, count, size);
}

void scene_tell_size(Scene *scene, const char *name, uint64_t value) {
    json_set_count(scene->table, name, value);
    json_set_count(scene->dynamic_table, name, value);
}

void scene_tell_fact(Scene *scene, const char *name, uint64_t value) {
    json_set_count(scene->table, name, value);
}

bool job_has_own_data(const Job *job, const Problem *problem) {
    return problem->code && job->dataset->kind != DATASET_FOLDER &&
           job_axis(job, AXIS_DATASET.name) != &AXIS_DATASET;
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
    output->buffers = arena_allocate(arena, scene->buffer_count, sizeof *output->buffers);
    for (uint32_t i = 0; i < scene->buffer_count; i++)
        if (scene->buffers[i].role == ROLE_OUTPUT &&
            !(output->buffers[i] = arena_allocate_data(arena, scene->buffers[i].bytes, 1, err)))
            return false;
    return true;
}

bool scene_read_plan(const Scene *scene, const json_t *table, Texts folders, Bundle *bundle,
                     Error *err) {
    uint32_t count = scene ? scene->buffer_count : 0;
    BundleBuffer *buffers = arena_allocate(&bundle->arena, count, sizeof *buffers);
    PlanSource source = {table, buffers, count, folders};
    for (uint32_t i = 0; i < count; i++)
        buffers[i] = (BundleBuffer){.name = scene->buffers[i].name,
                                    .role = scene->buffers[i].role,
                                    .bytes = scene->buffers[i].bytes};
    return bundle_read(bundle, &source, err);
}

static uint64_t tiles_of(const Job *job) {
    return (uint64_t)job->cols * job->rows;
}

void scene_take_job(Scene *scene, const Job *job) {
    scene->job = *job;
    scene->stated_n = job->n;
    scene->handled = scene->job.n = (uint32_t)MIN(job->n, scene->features.room);
    scene->features.used = scene->job.n;
    scene->tiles.used = tiles_of(job);
    scene->table = job_table(&scene->arena, job, false);
    scene->facts = arena_json(&scene->arena, json_object());
}

Scene *scene_create(const Problem *problem, const Job *job, Error *err) {
    Job largest = job_largest(job);
    if (tiles_of(job) > tiles_of(&largest)) {
        error_set(err, ERROR_UNSUPPORTED, "no output is right for more tiles than max_tiles");
        return NULL;
    }
    Scene *scene = allocate(1, sizeof *scene);
    *scene = (Scene){.problem = problem,
                     .features = {.room = largest.n, .follows = FOLLOWS_COUNT},
                     .tiles = {.room = tiles_of(&largest), .follows = FOLLOWS_GRID},
                     .is_exact = job->n == largest.n,
                     .frames = MAX(problem->frames, 1)};
    scene->variants = arena_allocate(&scene->arena, VARIANT_COUNT, sizeof(Scene *));
    scene->dynamic_table = job_table(&scene->arena, job, true);
    scene_take_job(scene, job);
    if (problem->block) {
        SceneBuffer *block =
            scene_input(scene, problem->block->name, exactly(1), problem->block->size);
        block->stream_bytes = 0;
        block->per_frame = scene->frames > 1;
        block->dynamic_only = problem->block->dynamic_only;
        block->word_types = problem->block->word_types;
    }
    if (!problem->shape(scene, err))
        scene_destroy(&scene);
    return scene;
}

static uint64_t stored_bytes(const Scene *scene, const SceneBuffer *buffer) {
    return buffer->bytes * (buffer->per_frame ? scene->frames : 1);
}

void block_state_count(const BlockLayout *layout, char *block, uint32_t n) {
    for (size_t i = 0; i < COUNT_OF(layout->counts); i++)
        memcpy(block + layout->counts[i], &n, sizeof n);
}

/* No filter would keep POISON, so a variant has there what an engine would: more features. */
static void fill_slack(const Scene *scene, const SceneBuffer *buffer) {
    Extent extent = buffer->follows == FOLLOWS_COUNT ? scene->features : scene->tiles;
    if (buffer->follows == FOLLOWS_NOTHING || extent.used == extent.room)
        return;
    uint32_t *words = buffer->data;
    uint64_t all = buffer->bytes / sizeof *words, used = all / extent.room * extent.used;
    for (uint64_t i = used; i < all; i++)
        words[i] = scene->is_variant && used ? words[i - used] : POISON;
}

bool scene_fill(Scene *scene, Error *err) {
    const BlockLayout *layout = scene->problem->block;
    for (uint32_t i = 0; i < scene->buffer_count; i++) {
        SceneBuffer *buffer = &scene->buffers[i];
        if (buffer->role == ROLE_INPUT &&
            !(buffer->data =
                  arena_allocate_data(&scene->arena, stored_bytes(scene, buffer), 1, err)))
            return false;
    }
    scene->block = layout ? arena_allocate(&scene->arena, scene->frames, layout->size) : NULL;
    process_heartbeat();
    if (!scene->problem->fill(scene, err))
        return false;
    for (uint32_t i = 0; i < scene->buffer_count; i++)
        if (scene->buffers[i].role == ROLE_INPUT)
            fill_slack(scene, &scene->buffers[i]);
    if (layout) {
        char *blocks = memcpy(scene->buffers[0].data, scene->block, scene->frames * layout->size);
        for (uint32_t frame = 0; frame < scene->frames; frame++)
            block_state_count(layout, blocks + frame * layout->size, scene->stated_n);
    }
    process_heartbeat();
    return true;
}

bool scene_load(Scene *scene, Error *err) {
    if (scene->is_loaded)
        return true;
    /* The input, two variants and two outputs; asking first beats being killed for it. */
    uint64_t need = 3 * scene_bytes(scene, ROLE_INPUT) + 2 * scene_bytes(scene, ROLE_OUTPUT);
    if (need > system_memory_bytes())
        return FAIL(err, ERROR_UNSUPPORTED, "needs %.1f GiB of host memory, more than there is",
                    (double)need / (double)GIB);
    if (!scene_fill(scene, err))
        return false;
    for (uint32_t i = 0; i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        if (buffer->role == ROLE_INPUT && !buffer->dynamic_only)
            scene->hash = hash_bytes(scene->hash, buffer->data, stored_bytes(scene, buffer));
    }
    scene->is_loaded = !scene->problem->expect || scene->problem->expect(scene, err);
    return scene->is_loaded;
}

void scene_destroy(Scene **scene) {
    if (!*scene)
        return;
    for (Variant variant = 0; !(*scene)->is_variant && variant < VARIANT_COUNT; variant++)
        scene_destroy(&(*scene)->variants[variant]);
    if ((*scene)->problem->release)
        (*scene)->problem->release(*scene);
    arena_free(&(*scene)->arena);
    free(*scene);
    *scene = NULL;
}
