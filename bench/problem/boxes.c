#include "problem/boxes.h"

#include "base/json.h"
#include "data/generate.h"
#include "platform/thread.h"
#include "problem/footprint.h"
#include "problem/known.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { OUTPUTS = 3 };

/* 4 GiB of indices, the most that a Vulkan binding can hold. */
#define MOST_ENTRIES GIB

const Axis AXIS_MAX_ENTRIES = {
    "max_entries",
    AXIS_IS_COUNT,
    "auto",
    "the length of binned; by default what the data needs, times max_n / n",
    .most = MOST_ENTRIES,
    .traits = AXIS_UNPLANNED | AXIS_QUIET};

typedef struct {
    Grid grid;
    const BoxMaker *maker;
    Features features;
    Generator generator; /* makes the points where `features` has no array */
} Source;

static void aim_source(Source *source, const Job *job) {
    source->grid = grid_over(source->features.bounds, job->cols, job->rows, job->n);
}

/* The caller frees both arrays. */
static bool read_source(const Scene *scene, Source *source, Error *err) {
    Features *features = &source->features;
    if (scene->job.dataset->has_boxes)
        features->boxes = allocate_data(scene->job.n, sizeof(Box), err);
    else
        features->points = allocate_data(scene->job.n, sizeof(Point), err);
    if ((!features->boxes && !features->points) || !scene_features(scene, 1, features, err))
        return false;
    aim_source(source, &scene->job);
    return true;
}

static Box box_at(const Source *source, uint64_t i, float *depth) {
    const BoxMaker *maker = source->maker;
    if (source->features.boxes) {
        *depth = maker->make(maker, source->features.boxes[i].min).depth;
        return source->features.boxes[i];
    }
    Point centre = source->features.points ? source->features.points[i]
                                           : generate_point(&source->generator, i);
    MadeBox made = maker->make(maker, centre);
    Point half = {(float)(made.width / 2 / source->grid.inv_size.x),
                  (float)(made.height / 2 / source->grid.inv_size.y)};
    *depth = made.depth;
    return (Box){{centre.x - half.x, centre.y - half.y}, {centre.x + half.x, centre.y + half.y}};
}

typedef struct {
    Source source;
    atomic_uint_least64_t entries, capacity;
} Census;

/* Stops once past the limit, so that a refusal is quick. */
static void count_slice(void *context, Slice slice) {
    Census *census = context;
    uint64_t entries = 0, capacity = 0;
    for (uint64_t i = slice.begin; i < slice.end && capacity <= MOST_ENTRIES; i++) {
        float depth;
        Box box = box_at(&census->source, i, &depth);
        entries += box_tile_count(&census->source.grid, box);
        capacity += footprint_room(footprint_of(&census->source.grid, box));
    }
    census->entries += entries;
    census->capacity += capacity;
}

/* The sums do not depend on the order, so generated boxes are counted without being stored. */
static bool take_census(const Scene *scene, Census *census, Error *err) {
    const Job *job = &scene->job;
    Source *source = &census->source;
    bool ok = true;
    if (job->dataset->kind == DATASET_FOLDER) {
        ok = read_source(scene, source, err);
    } else {
        source->generator =
            (Generator){job->dataset->kind, job->seed, .cols = job->cols, .rows = job->rows};
        source->features.bounds = generate_bounds(&source->generator);
        aim_source(source, job);
    }
    if (ok)
        parallel_for(job->n, count_slice, census);
    free(source->features.boxes);
    free(source->features.points);
    return ok;
}

static uint64_t room_for(const Scene *scene, uint64_t needed) {
    Extent n = scene->features;
    uint64_t given = (uint64_t)job_value(&scene->job, &AXIS_MAX_ENTRIES);
    if (given != AUTOMATIC)
        return given;
    return n.used ? MIN(divide_up(needed * n.room, n.used), MOST_ENTRIES) : n.room;
}

/* The length of `binned`, but for a dummy that stands for none. */
static uint64_t capacity_of(const Scene *scene) {
    return json_get_count(scene->dynamic_table, "capacity");
}

bool boxes_shape(Scene *scene, const BoxMaker *maker, Error *err) {
    Census census = {.source.maker = maker};
    if (!take_census(scene, &census, err))
        return false;
    if (census.capacity > MOST_ENTRIES)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "the boxes touch more tiles than the limit of %" PRIu64
                    " entries; use fewer or smaller boxes, or fewer tiles",
                    MOST_ENTRIES);
    Extent entries = {census.capacity, room_for(scene, census.capacity), FOLLOWS_NOTHING};
    scene_output(scene, "starts", scene->tiles, sizeof(uint32_t));
    scene_output(scene, "counts", scene->tiles, sizeof(uint32_t));
    scene_output(scene, "binned", entries, sizeof(uint32_t))->stream_bytes =
        MIN(census.entries, entries.room) * sizeof(uint32_t);
    scene_tell_size(scene, "capacity", entries.room);
    json_set_count(scene->facts, "entries", census.entries);
    return true;
}

typedef struct {
    const Source *source;
    Box *boxes;
    float *depths;
} Filling;

static void fill_slice(void *context, Slice slice) {
    const Filling *filling = context;
    for (uint64_t i = slice.begin; i < slice.end; i++) {
        float depth;
        filling->boxes[i] = box_at(filling->source, i, &depth);
        if (filling->depths)
            filling->depths[i] = depth;
    }
}

/* A variant's boxes must fit `binned`, if one entry each does. Those that do not shrink to one
 * tile. */
static void fit_boxes(const Grid *grid, Box *boxes, uint64_t capacity) {
    Point first_tile = {grid->origin.x + 0.5F / grid->inv_size.x,
                        grid->origin.y + 0.5F / grid->inv_size.y};
    uint64_t spare = MAX(capacity, grid->n) - grid->n;
    for (uint32_t i = 0; i < grid->n; i++) {
        uint64_t extra = footprint_room(footprint_of(grid, boxes[i])) - 1;
        if (extra <= spare)
            spare -= extra;
        else
            boxes[i] = (Box){first_tile, first_tile};
    }
}

bool boxes_fill(Scene *scene, const BoxMaker *maker, Box *boxes, float *depths, Error *err) {
    Source source = {.maker = maker};
    bool ok = read_source(scene, &source, err);
    if (ok) {
        *(Grid *)scene->block = source.grid;
        parallel_for(scene->job.n, fill_slice, &(Filling){&source, boxes, depths});
        if (scene->is_variant)
            fit_boxes(&source.grid, boxes, capacity_of(scene));
    }
    free(source.features.boxes);
    free(source.features.points);
    return ok;
}

typedef struct {
    const BoxBinning *binning;
    KnownBins *known;
} Reference;

bool boxes_expect(Scene *scene, const Box *boxes, const float *depths, Error *err) {
    const Grid *grid = scene->block;
    BoxBinning *binning = box_binning_create(&scene->arena, grid, boxes, depths, err);
    if (!binning)
        return false;
    if (binning->capacity > MOST_ENTRIES)
        return FAIL(err, ERROR_FAILED, "the dataset changed during the run");
    uint32_t *counts = box_binning_count(binning, err);
    if (!counts)
        return false;
    binning_note_occupancy(scene, counts, (uint64_t)grid->cols * grid->rows);
    free(counts);
    scene_tell_fact(scene, "largest_box", binning->largest);
    Reference *reference = scene->reference = arena_allocate(&scene->arena, 1, sizeof *reference);
    *reference = (Reference){binning, known_create(&scene->arena, grid->n, grid->cols * grid->rows,
                                                   MIN(binning->capacity, capacity_of(scene)))};
    return true;
}

bool boxes_check(const Scene *scene, const Output *output, Error *err) {
    const Reference *reference = scene->reference;
    const BoxBinning *binning = reference->binning;
    void **outputs = &output->buffers[scene->buffer_count - OUTPUTS];
    Bins bins = {outputs[0], outputs[1], outputs[2], output->ordered || binning->depths};
    return known_match(reference->known, &bins) ||
           (box_binning_check(binning, &bins, capacity_of(scene), err) &&
            known_learn(reference->known, &bins));
}
