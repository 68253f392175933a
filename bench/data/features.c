#include "data/features.h"

#include "base/hash.h"
#include "data/generate.h"
#include "platform/file.h"
#include "platform/thread.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const FeatureQuery *query;
    Generator generator;
    Mapping points, boxes, attrs, heights;
    unsigned half_bits; /* of the shuffle's domain */
    uint32_t *tiled;    /* the feature at each position, for ORDER_TILED */
    Features *out;
} Source;

static bool is_folder(const Source *source) {
    return source->generator.kind == DATASET_FOLDER;
}

static uint64_t stored_index(const Source *source, uint64_t index) {
    return is_folder(source) ? index * source->query->dataset->count / source->query->n : index;
}

static Point point_at(const Source *source, uint64_t stored) {
    const Point *points = source->points.bytes;
    return points ? points[stored] : generate_point(&source->generator, stored);
}

/* A Feistel network, walked until it lands below n: a permutation that needs no table. */
static uint64_t shuffled(const Source *source, uint64_t index) {
    enum { ROUNDS = 4 };
    uint64_t mask = (UINT64_C(1) << source->half_bits) - 1;
    do {
        uint64_t left = index >> source->half_bits, right = index & mask;
        for (unsigned round = 0; round < ROUNDS; round++) {
            uint64_t mixed = left ^ (random_at(source->query->seed + round, right) & mask);
            left = right;
            right = mixed;
        }
        index = left << source->half_bits | right;
    } while (index >= source->query->n);
    return index;
}

static void read_slice(void *context, Slice slice) {
    const Source *source = context;
    const Dataset *set = source->query->dataset;
    Features *out = source->out;
    for (uint64_t i = slice.begin; i < slice.end; i++) {
        uint64_t index = source->tiled                            ? source->tiled[i]
                         : source->query->order == ORDER_SHUFFLED ? shuffled(source, i)
                                                                  : i;
        uint64_t stored = stored_index(source, index);
        Point point = point_at(source, stored);
        if (out->points)
            out->points[i] = point;
        if (out->boxes)
            out->boxes[i] = set->has_boxes      ? ((const Box *)source->boxes.bytes)[stored]
                            : is_folder(source) ? (Box){point, point}
                                                : generate_box(&source->generator, stored, point);
        if (out->attrs)
            out->attrs[i] = set->has_attrs      ? ((const uint32_t *)source->attrs.bytes)[stored]
                            : is_folder(source) ? UINT32_MAX
                                                : generate_attr(&source->generator, stored);
        if (out->heights)
            out->heights[i] = ((const float *)source->heights.bytes)[stored];
    }
}

static Box finite_bounds(const Point *points, uint64_t count) {
    Box bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (const Point *p = points; p < points + count; p++)
        if (isfinite(p->x) && isfinite(p->y))
            bounds = (Box){{MIN(bounds.min.x, p->x), MIN(bounds.min.y, p->y)},
                           {MAX(bounds.max.x, p->x), MAX(bounds.max.y, p->y)}};
    return isfinite(bounds.min.x) ? bounds : (Box){{0, 0}, {1, 1}};
}

static bool group_by_tile(Source *source, Error *err) {
    const FeatureQuery *query = source->query;
    Grid grid = grid_over(source->out->bounds, query->cols, query->rows, query->n);
    uint32_t tiles = grid.cols * grid.rows;
    uint32_t *next = allocate_data(tiles + 1, sizeof *next, err);
    source->tiled = next ? allocate_data(query->n, sizeof *source->tiled, err) : NULL;
    if (source->tiled) {
        for (uint32_t i = 0; i < query->n; i++)
            next[grid_tile(&grid, point_at(source, stored_index(source, i))) + 1]++;
        for (uint32_t tile = 0; tile < tiles; tile++)
            next[tile + 1] += next[tile];
        for (uint32_t i = 0; i < query->n; i++)
            source->tiled[next[grid_tile(&grid, point_at(source, stored_index(source, i)))]++] = i;
    }
    free(next);
    return source->tiled != NULL;
}

static bool map_array(const Dataset *set, const char *name, size_t stride, Mapping *mapping,
                      Error *err) {
    Arena arena = {0};
    bool ok = file_map(arena_format(&arena, "%s/%s", set->path, name), mapping, err) &&
              (mapping->size == set->count * stride ||
               FAIL(err, ERROR_FAILED, "%s/%s changed during the run", set->path, name));
    arena_free(&arena);
    return ok;
}

static bool open_source(Source *source, Error *err) {
    const Dataset *set = source->query->dataset;
    if (!is_folder(source)) {
        source->out->bounds = generate_bounds(&source->generator);
        return true;
    }
    if (source->query->n && !set->count)
        return FAIL(err, ERROR_UNSUPPORTED, "'%s' has no features to take", set->name);
    if (!map_array(set, "points.f32", sizeof(Point), &source->points, err) ||
        (set->has_boxes && !map_array(set, "boxes.f32", sizeof(Box), &source->boxes, err)) ||
        (set->has_attrs && !map_array(set, "attrs.u32", sizeof(uint32_t), &source->attrs, err)) ||
        (source->out->heights &&
         !map_array(set, "heights.f32", sizeof(float), &source->heights, err)))
        return false;
    source->out->bounds =
        set->has_bulk ? set->bulk : finite_bounds(source->points.bytes, set->count);
    return true;
}

bool features_read(const FeatureQuery *query, Features *features, Error *err) {
    Source source = {.query = query,
                     .generator = {.kind = query->dataset->kind,
                                   .seed = query->seed,
                                   .cols = query->cols,
                                   .rows = query->rows,
                                   .class_share = query->class_share},
                     .out = features};
    while (UINT64_C(1) << 2 * source.half_bits < query->n)
        source.half_bits++;
    bool ok =
        open_source(&source, err) && (query->order != ORDER_TILED || group_by_tile(&source, err));
    if (ok)
        parallel_for(query->n, read_slice, &source);
    free(source.tiled);
    file_unmap(&source.points);
    file_unmap(&source.boxes);
    file_unmap(&source.attrs);
    file_unmap(&source.heights);
    return ok;
}
