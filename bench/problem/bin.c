/* bin: groups points by tile. */
#include "problem/binning.h"

#include <stdlib.h>
#include <string.h>

enum { GRID, POINTS, STARTS, COUNTS, BINNED };

static uint32_t tile_count(const Work *work) {
    return work->workload.cols * work->workload.rows;
}

static Binning binning_of(const Work *work) {
    return (Binning){.grid = work->buffers[GRID].data,
                     .points = work->buffers[POINTS].data,
                     .total = work->workload.n};
}

static bool shape(Work *work, Error *err) {
    (void)err;
    work_input(work, "grid", 1, sizeof(Grid))->stream_bytes = 0;
    work_input(work, "points", work->workload.n, sizeof(Point));
    work_output(work, "starts", tile_count(work), sizeof(uint32_t));
    work_output(work, "counts", tile_count(work), sizeof(uint32_t));
    work_output(work, "binned", work->workload.n, sizeof(uint32_t));
    return true;
}

static bool fill(Work *work, Error *err) {
    const Workload *workload = &work->workload;
    Features features = {.points = work->buffers[POINTS].data};
    if (!work_features(work, 1, &features, err))
        return false;
    Grid *grid = work->buffers[GRID].data;
    *grid = grid_over(features.bounds, workload->cols, workload->rows, workload->n);
    return true;
}

static bool expect(Work *work, Error *err) {
    Binning binning = binning_of(work);
    uint32_t *counts = binning_count(&binning, err);
    if (!counts)
        return false;
    binning_note_occupancy(work, counts, tile_count(work));
    free(counts);
    return true;
}

static bool check(const Work *work, const Output *output, Error *err) {
    Binning binning = binning_of(work);
    Bins bins = {output->buffers[STARTS], output->buffers[COUNTS], output->buffers[BINNED],
                 output->ordered};
    return binning_check(&binning, &bins, err);
}

/* A counting sort. The second pass runs backwards, which takes each tile's end down to its start.
 */
static void solve(const Work *work, const Output *output) {
    Grid grid = *(const Grid *)work->buffers[GRID].data;
    const Point *points = work->buffers[POINTS].data;
    uint32_t *starts = output->buffers[STARTS], *counts = output->buffers[COUNTS];
    uint32_t *binned = output->buffers[BINNED], tiles = tile_count(work), end = 0;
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

static void sum_tiles(const Work *work, const Output *output, float *sums) {
    const Point *points = work->buffers[POINTS].data;
    const uint32_t *counts = output->buffers[COUNTS], *next = output->buffers[BINNED];
    for (uint32_t tile = 0; tile < tile_count(work); tile++) {
        sums[tile] = 0;
        for (uint32_t i = 0; i < counts[tile]; i++)
            sums[tile] += points[*next++].x;
    }
}

const Problem PROBLEM_BIN = {
    .name = "bin",
    .summary = "Group points by tile",
    .axes = AXES_OF_FEATURES | AXIS(TILES),
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = check,
    .solve = solve,
    .sum_tiles = sum_tiles,
};
