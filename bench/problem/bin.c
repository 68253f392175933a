/* bin: groups points by tile. */
#include "problem/known.h"

#include <stdlib.h>
#include <string.h>

enum { GRID, POINTS, STARTS, COUNTS, BINNED };

static uint32_t tile_count(const Scene *scene) {
    return scene->job.cols * scene->job.rows;
}

static Binning binning_of(const Scene *scene) {
    return (Binning){
        .grid = scene->block, .points = scene->buffers[POINTS].data, .total = scene->job.n};
}

static bool shape(Scene *scene, Error *err) {
    (void)err;
    scene_input(scene, "points", scene->features, sizeof(Point));
    scene_output(scene, "starts", scene->tiles, sizeof(uint32_t));
    scene_output(scene, "counts", scene->tiles, sizeof(uint32_t));
    scene_output(scene, "binned", scene->features, sizeof(uint32_t));
    return true;
}

static bool fill(Scene *scene, Error *err) {
    return binning_fill(scene, scene->buffers[POINTS].data, err);
}

static bool expect(Scene *scene, Error *err) {
    Binning binning = binning_of(scene);
    uint32_t *counts = binning_count(&binning, err);
    if (!counts)
        return false;
    binning_note_occupancy(scene, counts, tile_count(scene));
    free(counts);
    scene->reference = known_create(&scene->arena, scene->job.n, tile_count(scene), scene->job.n);
    return true;
}

static bool check(const Scene *scene, const Output *output, Error *err) {
    Binning binning = binning_of(scene);
    Bins bins = {output->buffers[STARTS], output->buffers[COUNTS], output->buffers[BINNED],
                 output->ordered};
    return known_match(scene->reference, &bins) ||
           (binning_check(&binning, &bins, err) && known_learn(scene->reference, &bins));
}

/* A counting sort. The second pass runs backwards, which takes each tile's end down to its start.
 */
static void solve(const Scene *scene, const Output *output) {
    Grid grid = *(const Grid *)scene->block;
    const Point *points = scene->buffers[POINTS].data;
    uint32_t *starts = output->buffers[STARTS], *counts = output->buffers[COUNTS];
    uint32_t *binned = output->buffers[BINNED], tiles = tile_count(scene), end = 0;
    memset(counts, 0, tiles * sizeof *counts);
    for (uint32_t i = 0; i < grid.n; i++)
        counts[grid_tile(&grid, points[i])]++;
    for (uint32_t tile = 0; tile < tiles; tile++) {
        end += counts[tile];
        starts[tile] = end;
    }
    for (uint32_t i = grid.n; i-- > 0;)
        binned[--starts[grid_tile(&grid, points[i])]] = i;
}

static void sum_tiles(const Scene *scene, const Output *output, float *sums) {
    const Point *points = scene->buffers[POINTS].data;
    const uint32_t *counts = output->buffers[COUNTS], *next = output->buffers[BINNED];
    for (uint32_t tile = 0; tile < tile_count(scene); tile++) {
        sums[tile] = 0;
        for (uint32_t i = 0; i < counts[tile]; i++)
            sums[tile] += points[*next++].x;
    }
}

const Problem PROBLEM_BIN = {
    .name = "bin",
    .summary = "Group points by tile",
    .axes = AXES(&AXIS_N, &AXIS_TILES, &AXIS_DATASET, &AXIS_ORDER),
    .block = &GRID_BLOCK,
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = check,
    .solve = solve,
    .sum_tiles = sum_tiles,
};
