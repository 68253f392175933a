/* Other input for a scene's buffers. */
#include "problem/scene.h"

#include "base/hash.h"

/* A small job follows a large frame, and a large one a smaller. The count stays short of max_n, so
 * that a method that has that baked in goes wrong. */
static void resize(const Scene *scene, Job *job) {
    uint32_t large = (uint32_t)(scene->features.room * 15 / 16);
    job->n = job->n < large ? large : (uint32_t)(scene->features.used * 5 / 8);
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
    scene_take_job(other, &job);
    return scene_fill(other, err) &&
           (!resized || !other->problem->expect || other->problem->expect(other, err));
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
        block_state_count(layout, block, UINT32_MAX);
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
