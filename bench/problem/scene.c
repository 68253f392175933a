/* Makes a problem's buffers for one job. */
#include "problem/problem.h"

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

bool scene_read_plan(const Scene *scene, const json_t *table, const json_t *folders, Bundle *bundle,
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

static void take_job(Scene *scene, const Job *job) {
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
                     .features.room = largest.n,
                     .tiles.room = tiles_of(&largest),
                     .is_exact = job->n == largest.n,
                     .frames = MAX(problem->frames, 1)};
    scene->variants = arena_allocate(&scene->arena, VARIANT_COUNT, sizeof(Scene *));
    scene->dynamic_table = job_table(&scene->arena, job, true);
    take_job(scene, job);
    if (problem->block) {
        SceneBuffer *block =
            scene_input(scene, problem->block->name, exactly(1), problem->block->size);
        block->stream_bytes = 0;
        block->per_frame = scene->frames > 1;
        block->dynamic_only = problem->block->dynamic_only;
    }
    if (!problem->shape(scene, err))
        scene_destroy(&scene);
    return scene;
}

static uint64_t stored_bytes(const Scene *scene, const SceneBuffer *buffer) {
    return buffer->bytes * (buffer->per_frame ? scene->frames : 1);
}

static void state_count(const BlockLayout *layout, char *block, uint32_t n) {
    for (size_t i = 0; i < COUNT_OF(layout->counts); i++)
        memcpy(block + layout->counts[i], &n, sizeof n);
}

static bool fill_inputs(Scene *scene, Error *err) {
    const BlockLayout *layout = scene->problem->block;
    bool has_slack =
        scene->features.used < scene->features.room || scene->tiles.used < scene->tiles.room;
    for (SceneBuffer *buffer = scene->buffers; buffer < scene->buffers + scene->buffer_count;
         buffer++) {
        if (buffer->role != ROLE_INPUT)
            continue;
        uint64_t bytes = stored_bytes(scene, buffer);
        uint32_t *words = buffer->data = arena_allocate_data(&scene->arena, bytes, 1, err);
        if (!words)
            return false;
        for (uint64_t i = 0; has_slack && i < bytes / sizeof *words; i++)
            words[i] = POISON;
    }
    scene->block = layout ? arena_allocate(&scene->arena, scene->frames, layout->size) : NULL;
    process_heartbeat();
    if (!scene->problem->fill(scene, err))
        return false;
    if (layout) {
        char *blocks = memcpy(scene->buffers[0].data, scene->block, scene->frames * layout->size);
        for (uint32_t frame = 0; frame < scene->frames; frame++)
            state_count(layout, blocks + frame * layout->size, scene->stated_n);
    }
    process_heartbeat();
    return true;
}

static bool expect(Scene *scene, Error *err) {
    return !scene->problem->expect || scene->problem->expect(scene, err);
}

bool scene_load(Scene *scene, Error *err) {
    /* The input, two variants and two outputs; asking first beats being killed for it. */
    uint64_t need = 3 * scene_bytes(scene, ROLE_INPUT) + 2 * scene_bytes(scene, ROLE_OUTPUT);
    if (need > system_memory_bytes())
        return FAIL(err, ERROR_UNSUPPORTED, "needs %.1f GiB of host memory, more than there is",
                    (double)need / (double)GIB);
    if (!fill_inputs(scene, err))
        return false;
    for (uint32_t i = 0; i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        if (buffer->role == ROLE_INPUT && !buffer->dynamic_only)
            scene->hash = hash_bytes(scene->hash, buffer->data, stored_bytes(scene, buffer));
    }
    return expect(scene, err);
}

/* A count or a grid below its maximum follows the largest, and one at it follows a smaller one. */
static void resize(const Scene *scene, Job *job) {
    job->n = (uint32_t)(job->n < scene->features.room ? scene->features.room
                                                      : scene->features.room * 5 / 8);
    if (!scene->problem->block->has_dims)
        return;
    if (scene->tiles.used < scene->tiles.room) {
        job_put_tiles(job, (uint32_t)scene->tiles.room);
    } else {
        job->cols = MAX(scene->job.rows * 3 / 4, 1);
        job->rows = MAX(scene->job.cols * 2 / 3, 1);
    }
}

static bool fill_other(Scene *other, const Scene *scene, bool resized, Error *err) {
    Job job = scene->job;
    job.dataset = dataset_generator("clustered");
    job.seed = random_at(job.seed, 0);
    job.order = ORDER_GIVEN;
    job_put(&other->arena, &job, &AXIS_SURVIVAL, job_value(&job, &AXIS_SURVIVAL) > 0.5 ? 0.3 : 0.8);
    if (resized)
        resize(scene, &job);
    take_job(other, &job);
    return fill_inputs(other, err) && (!resized || expect(other, err));
}

/* Blocks of one word throughout or of noise, and the scene's own with too many features and a grid
 * that is too large, is empty, or overflows 32 bits. */
static void make_hostile(Scene *scene) {
    const BlockLayout *layout = scene->problem->block;
    const uint32_t tiles = (uint32_t)scene->tiles.room, fills[] = {0, UINT32_MAX, POISON};
    const uint32_t dims[][2] = {{tiles + 1, 1}, {2, tiles}, {0, 0},
                                {0, 7},         {7, 0},     {1U << 16, (1U << 16) + 1}};
    SceneBuffer *buffer = &scene->buffers[0];
    scene->frames = COUNT_OF(fills) + 1 + (layout->has_dims ? COUNT_OF(dims) : 1);
    buffer->per_frame = true;
    uint32_t *words = buffer->data = arena_allocate(&scene->arena, scene->frames, layout->size);
    for (uint32_t frame = 0; frame <= COUNT_OF(fills); frame++)
        for (size_t i = 0; i < layout->size / sizeof *words; i++)
            *words++ =
                frame < COUNT_OF(fills) ? fills[frame] : (uint32_t)random_at(scene->job.seed, i);
    for (size_t i = 0; i < scene->frames - COUNT_OF(fills) - 1; i++) {
        char *block = memcpy((char *)words + i * layout->size, scene->block, layout->size);
        state_count(layout, block, UINT32_MAX);
        if (layout->has_dims)
            memcpy(block + layout->dims, dims[i], sizeof dims[i]);
    }
}

const Scene *scene_variant(const Scene *scene, Variant variant, Error *err) {
    Scene **other = &scene->variants[variant];
    if (*other)
        return *other;
    *other = allocate(1, sizeof **other);
    **other = *scene;
    (*other)->arena = (Arena){0};
    (*other)->is_variant = true;
    (*other)->buffers = arena_allocate(&(*other)->arena, scene->buffer_count, sizeof(SceneBuffer));
    for (uint32_t i = 0; i < scene->buffer_count; i++)
        (*other)->buffers[i] = scene->buffers[i];
    if (variant == VARIANT_HOSTILE)
        make_hostile(*other);
    else if (!fill_other(*other, scene, variant == VARIANT_EARLIER, err))
        scene_destroy(other);
    return *other;
}

void scene_destroy(Scene **scene) {
    if (!*scene)
        return;
    for (Variant variant = 0; !(*scene)->is_variant && variant < VARIANT_COUNT; variant++)
        scene_destroy(&(*scene)->variants[variant]);
    arena_free(&(*scene)->arena);
    free(*scene);
    *scene = NULL;
}
