/* density: counts the points of each tile, or sums their weights. */
#include "problem/binning.h"

#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GRID, POINTS, WEIGHTS };
/* With more doubtful points than this in one tile, trying every choice of them takes too long. */
enum { MOST_TRIED = 12 };

static const Axis AXIS_WEIGHTS = {"weights",
                                  AXIS_IS_CHOICE,
                                  "none,u32",
                                  "whether each point counts as 1, or as a 32-bit weight",
                                  .traits = AXIS_QUIET | AXIS_OPTIONAL,
                                  .edges = "u32"};

static bool is_weighted(const Scene *scene) {
    return job_value(&scene->job, &AXIS_WEIGHTS) > 0;
}

static uint32_t tile_count(const Scene *scene) {
    return scene->job.cols * scene->job.rows;
}

/* NULL where each point counts as 1. */
static const uint32_t *weights_of(const Scene *scene) {
    return is_weighted(scene) ? scene->buffers[WEIGHTS].data : NULL;
}

static uint32_t *counts_in(const Scene *scene, const Output *output) {
    return output->buffers[scene->buffer_count - 1];
}

static bool shape(Scene *scene, Error *err) {
    (void)err;
    scene_input(scene, "points", scene->features, sizeof(Point));
    if (is_weighted(scene))
        scene_input(scene, "weights", scene->features, sizeof(uint32_t));
    scene_output(scene, "counts", scene->tiles, sizeof(uint32_t));
    return true;
}

/* Weights use all 32 bits, so that sums wrap and a point that is lost or moved shows. */
static bool fill(Scene *scene, Error *err) {
    uint32_t *weights = is_weighted(scene) ? scene->buffers[WEIGHTS].data : NULL;
    for (uint32_t i = 0; weights && i < scene->job.n; i++)
        weights[i] = (uint32_t)random_at(~scene->job.seed, i);
    return binning_fill(scene, scene->buffers[POINTS].data, err);
}

static void add_up(const Scene *scene, const uint32_t *weights, uint32_t *sums) {
    Grid grid = *(const Grid *)scene->block;
    const Point *points = scene->buffers[POINTS].data;
    memset(sums, 0, tile_count(scene) * sizeof *sums);
    for (uint32_t i = 0; i < grid.n; i++)
        sums[grid_tile(&grid, points[i])] += weights ? weights[i] : 1;
}

static void solve(const Scene *scene, const Output *output) {
    add_up(scene, weights_of(scene), counts_in(scene, output));
}

static bool expect(Scene *scene, Error *err) {
    scene->reference = arena_allocate_data(&scene->arena, tile_count(scene), sizeof(uint32_t), err);
    if (!scene->reference)
        return false;
    add_up(scene, NULL, scene->reference);
    binning_note_occupancy(scene, scene->reference, tile_count(scene));
    if (is_weighted(scene))
        add_up(scene, weights_of(scene), scene->reference);
    return true;
}

/* A point that rounding may take out of a tile or bring into it, and what that adds to the tile. */
typedef struct {
    uint32_t tile, change;
} Doubt;

typedef struct {
    LIST_OF(Doubt) list; /* of the tiles that differ from the reference, by tile */
    uint32_t anywhere;   /* points with a NaN */
} Doubts;

static int by_tile(const void *first, const void *second) {
    uint32_t a = ((const Doubt *)first)->tile, b = ((const Doubt *)second)->tile;
    return (a > b) - (a < b);
}

static Doubts find_doubts(Arena *arena, const Scene *scene, const uint32_t *counts) {
    const Grid *grid = scene->block;
    const Point *points = scene->buffers[POINTS].data;
    const uint32_t *weights = weights_of(scene), *expected = scene->reference;
    Doubts doubts = {0};
    for (uint32_t i = 0; i < grid->n; i++) {
        if (isnan(points[i].x) || isnan(points[i].y)) {
            doubts.anywhere++;
            continue;
        }
        CellRange x = grid_cell_range(points[i].x, grid->origin.x, grid->inv_size.x, grid->cols);
        CellRange y = grid_cell_range(points[i].y, grid->origin.y, grid->inv_size.y, grid->rows);
        if (x.first == x.last && y.first == y.last)
            continue;
        uint32_t own = grid_tile(grid, points[i]), weight = weights ? weights[i] : 1;
        for (uint32_t row = y.first; row <= y.last; row++)
            for (uint32_t tile = row * grid->cols + x.first; tile <= row * grid->cols + x.last;
                 tile++)
                if (counts[tile] != expected[tile])
                    LIST_ADD(arena, doubts.list, ((Doubt){tile, tile == own ? -weight : weight}));
    }
    if (doubts.list.count)
        qsort(doubts.list.items, doubts.list.count, sizeof(Doubt), by_tile);
    return doubts;
}

static bool some_add_up_to(const Doubt *doubts, size_t count, uint32_t excess) {
    for (uint32_t chosen = 0; chosen < 1U << count; chosen++) {
        uint32_t sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += chosen >> i & 1 ? doubts[i].change : 0;
        if (sum == excess)
            return true;
    }
    return false;
}

/* Whether `count` doubts from `first` can give a tile so much more than the reference has. */
static bool can_explain(const Doubts *doubts, size_t first, size_t count, uint32_t excess,
                        bool weighted) {
    if (weighted)
        return doubts->anywhere || count > MOST_TRIED ||
               (count && some_add_up_to(&doubts->list.items[first], count, excess));
    int64_t entering = 0;
    for (size_t i = first; i < first + count; i++)
        entering += doubts->list.items[i].change == 1;
    int64_t gained = (int32_t)excess, leaving = (int64_t)count - entering;
    return gained <= entering + doubts->anywhere && -gained <= leaving + doubts->anywhere;
}

/* The first tile that no rounding explains, or the number of tiles. */
static uint32_t first_wrong(const Scene *scene, const uint32_t *counts) {
    const uint32_t *expected = scene->reference, tiles = tile_count(scene);
    Arena arena = {0};
    Doubts doubts = find_doubts(&arena, scene, counts);
    bool weighted = is_weighted(scene);
    uint32_t tile = 0;
    for (size_t first = 0, end = 0; tile < tiles; tile++, first = end) {
        while (end < doubts.list.count && doubts.list.items[end].tile == tile)
            end++;
        uint32_t excess = counts[tile] - expected[tile];
        if (excess && !can_explain(&doubts, first, end - first, excess, weighted))
            break;
    }
    arena_free(&arena);
    return tile;
}

static uint32_t total_of(const uint32_t *counts, uint32_t tiles) {
    uint32_t total = 0;
    for (uint32_t tile = 0; tile < tiles; tile++)
        total += counts[tile];
    return total;
}

static const char *cause_of(const Scene *scene, const uint32_t *counts, uint32_t tile) {
    const uint32_t *expected = scene->reference, tiles = tile_count(scene);
    if (!is_weighted(scene))
        return binning_cause_of_counts(&(Binning){.grid = scene->block, .total = scene->job.n},
                                       counts, expected);
    if (counts[tile] == POISON || counts[tile] - expected[tile] == POISON)
        return "counts is not reset between frames, or part of it is never written";
    if (total_of(counts, tiles) == scene->job.n)
        return "the points were counted, and their weights ignored";
    return total_of(counts, tiles) == total_of(expected, tiles)
               ? "another tile formula, or weights that belong to other points"
               : "a point lost or added twice, a missing reset, or sums in fewer than 32 bits";
}

static bool check(const Scene *scene, const Output *output, Error *err) {
    const uint32_t *counts = counts_in(scene, output), *expected = scene->reference;
    uint32_t tiles = tile_count(scene);
    if (memcmp(counts, expected, tiles * sizeof *counts) == 0)
        return true;
    uint32_t tile = first_wrong(scene, counts);
    if (tile == tiles) {
        if (total_of(counts, tiles) == total_of(expected, tiles))
            return true;
        for (tile = 0; counts[tile] == expected[tile];)
            tile++;
    }
    return FAIL(err, ERROR_WRONG, "counts[%u] is %u, expected %u; likely cause: %s", tile,
                counts[tile], expected[tile], cause_of(scene, counts, tile));
}

const Problem PROBLEM_DENSITY = {
    .name = "density",
    .summary = "Count the points of each tile, or sum their weights",
    .axes = AXES(&AXIS_N, &AXIS_TILES, &AXIS_DATASET, &AXIS_ORDER, &AXIS_WEIGHTS),
    .block = &GRID_BLOCK,
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = check,
    .solve = solve,
};
