/* cull: copies the primitives in a viewport, from input that is grouped by tile. */
#include "problem/binning.h"
#include "problem/selection.h"

#include "data/viewport.h"
#include "platform/thread.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { VIEW, TILE_BOUNDS, TILE_RANGES, PRIMITIVES, SURVIVORS, TOTAL };
enum { HALF_WORD = 1 << 16 };

typedef struct {
    uint32_t cols, rows, n, padding;
    Box viewport;
} View;

static const BlockLayout VIEW_BLOCK = {.name = "view",
                                       .size = sizeof(View),
                                       .counts = {offsetof(View, n), offsetof(View, n)},
                                       .has_dims = true,
                                       .dims = offsetof(View, cols),
                                       .word_types = "uuuuffff"};

typedef struct {
    uint32_t start, count;
} TileRange;

/* zw holds the primitive's index, as two whole numbers that float32 keeps exactly. */
typedef struct {
    Point position;
    float index_low, index_high;
} Primitive;

static const Axis AXIS_LAYERS = {
    "layers",      AXIS_IS_COUNT,
    "1",           "levels of detail or time steps, along the dispatch's z",
    .least = 1,    .most = 1024,
    .edges = "2,5"};

static uint32_t layers_of(const Scene *scene) {
    return (uint32_t)job_value(&scene->job, &AXIS_LAYERS);
}

/* Over all layers. */
static uint64_t tile_count(const Scene *scene) {
    return (uint64_t)scene->job.cols * scene->job.rows * layers_of(scene);
}

static bool shape(Scene *scene, Error *err) {
    Extent tiles = {tile_count(scene), scene->tiles.room * layers_of(scene), FOLLOWS_GRID};
    if (tiles.room > MOST_TILES)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "its layers hold %" PRIu64 " tiles; the limit is %" PRIu64, tiles.room,
                    MOST_TILES);
    scene_input(scene, "tile_bounds", tiles, sizeof(Box))->stream_bytes = 0;
    scene_input(scene, "tile_ranges", tiles, sizeof(TileRange))->stream_bytes = 0;
    scene_input(scene, "primitives", scene->features, sizeof(Primitive));
    scene_output(scene, "survivors", scene->features, sizeof(Primitive));
    scene_output(scene, "total", exactly(1), sizeof(uint32_t));
    return true;
}

typedef struct {
    const Scene *scene;
    const Point *points;
    Grid grid;
    uint32_t layers;
} Grouping;

/* Features are dealt to the layers in turn, so that each layer covers the whole extent. */
static uint32_t tile_of(const Grouping *grouping, uint32_t feature) {
    const Grid *grid = &grouping->grid;
    uint32_t layer = feature % grouping->layers;
    return layer * grid->cols * grid->rows + grid_tile(grid, grouping->points[feature]);
}

static void group_by_tile(const Grouping *grouping) {
    TileRange *ranges = grouping->scene->buffers[TILE_RANGES].data;
    Primitive *primitives = grouping->scene->buffers[PRIMITIVES].data;
    uint64_t tiles = tile_count(grouping->scene);
    for (uint32_t i = 0; i < grouping->grid.n; i++)
        ranges[tile_of(grouping, i)].count++;
    for (uint32_t tile = 0, start = 0; tile < tiles; tile++) {
        ranges[tile].start = start;
        start += ranges[tile].count;
        ranges[tile].count = 0;
    }
    for (uint32_t i = 0; i < grouping->grid.n; i++) {
        TileRange *range = &ranges[tile_of(grouping, i)];
        uint32_t index = range->start + range->count++, high = index / HALF_WORD;
        primitives[index] =
            (Primitive){grouping->points[i], (float)(index % HALF_WORD), (float)high};
    }
}

static Point corner_of(const Grid *grid, uint32_t col, uint32_t row) {
    return (Point){grid->origin.x + (float)col / grid->inv_size.x,
                   grid->origin.y + (float)row / grid->inv_size.y};
}

/* A NaN makes the bounds endless, so that its tile is never wholly visible. */
static void stretch(float *min, float *max, float value) {
    *min = isnan(value) ? -INFINITY : MIN(*min, value);
    *max = isnan(value) ? INFINITY : MAX(*max, value);
}

/* A tile's bounds are its cell, stretched over whatever was clamped or rounded into it. */
static void bound_tiles(void *context, Slice slice) {
    const Grouping *grouping = context;
    const Grid *grid = &grouping->grid;
    const SceneBuffer *buffers = grouping->scene->buffers;
    const TileRange *ranges = buffers[TILE_RANGES].data;
    Box *bounds = buffers[TILE_BOUNDS].data;
    for (uint32_t tile = (uint32_t)slice.begin; tile < slice.end; tile++) {
        uint32_t col = tile % grid->cols, row = tile / grid->cols % grid->rows;
        Box box = {corner_of(grid, col, row), corner_of(grid, col + 1, row + 1)};
        const Primitive *first = (const Primitive *)buffers[PRIMITIVES].data + ranges[tile].start;
        for (const Primitive *p = first; p < first + ranges[tile].count; p++) {
            stretch(&box.min.x, &box.max.x, p->position.x);
            stretch(&box.min.y, &box.max.y, p->position.y);
        }
        bounds[tile] = box;
    }
}

static bool fill(Scene *scene, Error *err) {
    const Job *job = &scene->job;
    Features features = {.points = allocate_data(job->n, sizeof(Point), err)};
    bool ok = features.points && scene_features(scene, 1, &features, err);
    if (ok) {
        View *view = scene->block;
        *view = (View){job->cols, job->rows, job->n,
                       .viewport = viewport_fit(&features, job->n, job_value(job, &AXIS_SURVIVAL))};
        Grouping grouping = {scene, features.points,
                             grid_over(features.bounds, view->cols, view->rows, view->n),
                             layers_of(scene)};
        group_by_tile(&grouping);
        parallel_for(tile_count(scene), bound_tiles, &grouping);
    }
    free(features.points);
    return ok;
}

static Verdict judge(const void *context, uint32_t index) {
    const Scene *scene = context;
    const View *view = scene->block;
    const Primitive *primitives = scene->buffers[PRIMITIVES].data;
    return box_holds(view->viewport, primitives[index].position) ? VERDICT_KEEP : VERDICT_DROP;
}

static bool expect(Scene *scene, Error *err) {
    const View *view = scene->block;
    const Box *bounds = scene->buffers[TILE_BOUNDS].data;
    const TileRange *ranges = scene->buffers[TILE_RANGES].data;
    Selection *selection = selection_judge(&scene->arena, view->n, judge, scene, err);
    uint64_t tiles = tile_count(scene);
    uint32_t *counts = selection ? allocate_data(tiles, sizeof *counts, err) : NULL;
    if (!counts)
        return false;
    uint64_t visible = 0;
    for (uint32_t tile = 0; tile < tiles; tile++) {
        counts[tile] = ranges[tile].count;
        visible += boxes_meet(view->viewport, bounds[tile]) ? counts[tile] : 0;
    }
    binning_note_occupancy(scene, counts, tiles);
    free(counts);
    selection_note_survival(scene, selection->total, SURVIVORS, sizeof(Primitive));
    scene->buffers[PRIMITIVES].stream_bytes = visible * sizeof(Primitive);
    scene_tell_fact(scene, "visible", visible);
    scene->reference = selection;
    return true;
}

static bool check_total(const Selection *selection, uint32_t total, Error *err) {
    if (total == POISON || total > 2 * (uint64_t)selection->n + KIB || total == selection->total)
        return selection_check_total(selection, total, err);
    return FAIL(err, ERROR_WRONG, "total is %u, expected %u; likely cause: %s", total,
                selection->total,
                total > selection->total
                    ? "a tile handled twice (overlapping ranges, or a padded dispatch guarded only "
                      "by its flattened index), a missing tail guard, a partly visible tile copied "
                      "untested, or a counter that is not reset"
                    : "survivors were lost: a group count rounded down (the last row of tiles, or "
                      "the end of a tile), a layer left out, or partly visible tiles skipped");
}

/* Finds which primitive each survivor is a copy of. */
typedef struct {
    const Primitive *primitives, *survivors;
    uint32_t n;
    uint32_t *indices; /* n where there is none */
    atomic_bool has_stranger;
} Tracing;

static bool is_half_word(float value) {
    return value >= 0 && value < HALF_WORD && value == floorf(value);
}

static uint32_t origin_of(const Tracing *tracing, Primitive copy) {
    if (!is_half_word(copy.index_low) || !is_half_word(copy.index_high))
        return tracing->n;
    uint32_t index = (uint32_t)copy.index_high * HALF_WORD + (uint32_t)copy.index_low;
    if (index >= tracing->n)
        return tracing->n;
    Point position = tracing->primitives[index].position;
    return position.x == copy.position.x && position.y == copy.position.y ? index : tracing->n;
}

static void trace_slice(void *context, Slice slice) {
    Tracing *tracing = context;
    for (uint64_t slot = slice.begin; slot < slice.end; slot++) {
        tracing->indices[slot] = origin_of(tracing, tracing->survivors[slot]);
        if (tracing->indices[slot] == tracing->n)
            tracing->has_stranger = true;
    }
}

static bool explain_stranger(const Tracing *tracing, Error *err) {
    uint32_t slot = 0;
    while (tracing->indices[slot] < tracing->n)
        slot++;
    Primitive copy = tracing->survivors[slot];
    return FAIL(err, ERROR_WRONG,
                "survivors[%u] is (%.9g, %.9g, %.9g, %.9g), expected a copy of a primitive in the "
                "viewport; likely cause: a slot that was never written or is left from the "
                "previous frame, a read at the wrong stride, or only part of it copied",
                slot, copy.position.x, copy.position.y, copy.index_low, copy.index_high);
}

static bool check(const Scene *scene, const Output *output, Error *err) {
    uint32_t total = *(const uint32_t *)output->buffers[TOTAL];
    if (!check_total(scene->reference, total, err))
        return false;
    Tracing tracing = {.primitives = scene->buffers[PRIMITIVES].data,
                       .survivors = output->buffers[SURVIVORS],
                       .n = scene->job.n,
                       .indices = allocate_data(total, sizeof(uint32_t), err)};
    if (!tracing.indices)
        return false;
    parallel_for(total, trace_slice, &tracing);
    Survivors survivors = {.first = tracing.indices, .total = total, .ordered = output->ordered};
    bool ok = tracing.has_stranger ? explain_stranger(&tracing, err)
                                   : selection_check(scene->reference, &survivors, err) ||
                                         FAIL_IN(err, "by index in primitives");
    free(tracing.indices);
    return ok;
}

const Problem PROBLEM_CULL = {
    .name = "cull",
    .summary = "Copy the primitives in a viewport, from input grouped by tile",
    .axes = AXES(&AXIS_N, &AXIS_TILES, &AXIS_SURVIVAL, &AXIS_DATASET, &AXIS_LAYERS),
    .block = &VIEW_BLOCK,
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = check,
};
