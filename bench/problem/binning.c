#include "problem/binning.h"

#include "base/json.h"
#include "problem/marks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PREFETCH_AHEAD = 16 };

const BlockLayout GRID_BLOCK = {.name = "grid",
                                .size = sizeof(Grid),
                                .counts = {offsetof(Grid, n), offsetof(Grid, n)},
                                .has_dims = true,
                                .dims = offsetof(Grid, cols),
                                .word_types = "ffffuuuu"};

bool binning_fill(Scene *scene, Point *points, Error *err) {
    const Job *job = &scene->job;
    Features features = {.points = points};
    if (!scene_features(scene, 1, &features, err))
        return false;
    Grid *grid = scene->block;
    *grid = grid_over(features.bounds, job->cols, job->rows, job->n);
    return true;
}

static bool is_member(const Binning *binning, uint32_t index) {
    return index < binning->grid->n && (!binning->member || binning->member[index]);
}

uint32_t *binning_count(const Binning *binning, Error *err) {
    const Grid *grid = binning->grid;
    uint32_t *counts = allocate_data((uint64_t)grid->cols * grid->rows, sizeof *counts, err);
    for (uint32_t i = 0; counts && i < grid->n; i++)
        counts[grid_tile(grid, binning->points[i])] += is_member(binning, i);
    return counts;
}

void binning_note_occupancy(Scene *scene, const uint32_t *counts, uint64_t tiles) {
    uint64_t fullest = 0, empty = 0;
    for (uint64_t tile = 0; tile < tiles; tile++) {
        fullest = MAX(fullest, counts[tile]);
        empty += counts[tile] == 0;
    }
    scene_tell_fact(scene, "fullest_tile", fullest);
    json_set_count(scene->facts, "fullest_tile", fullest);
    json_set_number(scene->facts, "empty_share", (double)empty / (double)tiles);
}

bool binning_check_starts(const Bins *bins, uint32_t tiles, uint64_t *total, Error *err) {
    *total = 0;
    for (uint32_t tile = 0; tile < tiles; *total += bins->counts[tile++])
        if (bins->starts[tile] != *total)
            return FAIL(err, ERROR_WRONG,
                        "starts[%u] is %u, expected %" PRIu64 "; likely cause: %s", tile,
                        bins->starts[tile], *total,
                        bins->starts[tile] == POISON ? "it was never written"
                        : bins->starts[tile] < *total
                            ? "tile ranges overlap, as the scan lost a carry or is stale"
                            : "the scan is inclusive or stale, or starts was used as the cursor");
    return true;
}

/* The quick pass, which marks features until it meets a fault. */
typedef struct {
    const Binning *binning;
    const Bins *bins;
    Marks seen;
} Sweep;

uint32_t binning_tile_holding(const Bins *bins, uint32_t tiles, uint64_t slot) {
    uint32_t tile = 0;
    for (uint32_t step = UINT32_C(1) << 30; step; step >>= 1)
        if (tile + step < tiles && bins->starts[tile + step] <= slot)
            tile += step;
    return tile;
}

static void sweep_slots(void *context, Slice slice) {
    Sweep *sweep = context;
    const Binning *binning = sweep->binning;
    const Bins *bins = sweep->bins;
    Grid grid = *binning->grid;
    uint32_t tile = binning_tile_holding(bins, grid.cols * grid.rows, slice.begin);
    uint64_t *seen = marks_for(&sweep->seen, slice);
    for (uint64_t slot = slice.begin; seen && slot < slice.end; slot++) {
        while (slot - bins->starts[tile] >= bins->counts[tile])
            tile++;
        uint32_t ahead = bins->binned[MIN(slot + PREFETCH_AHEAD, slice.end - 1)];
        __builtin_prefetch(&binning->points[MIN(ahead, grid.n)]);

        uint32_t index = bins->binned[slot];
        if (!is_member(binning, index) ||
            (grid_tile(&grid, binning->points[index]) != tile &&
             !grid_allows(&grid, binning->points[index], tile)) ||
            (bins->ordered && slot > bins->starts[tile] && bins->binned[slot - 1] > index))
            return;
        marks_set(seen, index);
    }
}

const char *binning_cause_of_counts(const Binning *binning, const uint32_t *counts,
                                    const uint32_t *expected) {
    const Grid *grid = binning->grid;
    uint64_t sum = 0;
    bool poisoned = false, transposed = true;
    for (uint32_t tile = 0; tile < grid->cols * grid->rows; tile++) {
        sum += counts[tile];
        poisoned |= counts[tile] == POISON;
        transposed &= counts[tile % grid->cols * grid->rows + tile / grid->cols] == expected[tile];
    }
    if (poisoned && sum == (uint64_t)POISON * grid->cols * grid->rows)
        return "nothing was written to counts";
    if (sum >= 2 * (uint64_t)binning->total + KIB)
        return "counts is not reset between frames, or part of it is never written";
    if (sum > binning->total)
        return "more features were counted than exist: a missing tail guard, or a tile or feature "
               "handled twice";
    if (sum < binning->total)
        return "features were lost: a group count rounded down, or a missing clamp";
    return transposed ? "column-major in one place and row-major in another"
                      : "the count uses another tile formula (clamp, stride, row and column order) "
                        "or the previous frame's input";
}

/* Rounding may move a point between neighbours, so a count is wrong only past those that may move.
 */
static bool check_counts(const Binning *binning, const Bins *bins, Error *err) {
    const Grid *grid = binning->grid;
    uint32_t tiles = grid->cols * grid->rows, *expected = binning_count(binning, err);
    if (!expected)
        return false;
    uint64_t sum = 0, movable = 0;
    for (uint32_t i = 0; i < grid->n; i++) {
        Point point = binning->points[i];
        CellRange x = grid_cell_range(point.x, grid->origin.x, grid->inv_size.x, grid->cols);
        CellRange y = grid_cell_range(point.y, grid->origin.y, grid->inv_size.y, grid->rows);
        movable += x.first != x.last || y.first != y.last;
    }
    for (uint32_t tile = 0; tile < tiles; tile++)
        sum += bins->counts[tile];
    uint64_t slack = sum == binning->total ? movable : 0;
    uint32_t tile = 0;
    while (tile < tiles && (uint64_t)llabs((long long)bins->counts[tile] - expected[tile]) <= slack)
        tile++;
    if (tile < tiles)
        error_set(err, ERROR_WRONG,
                  "counts[%u] is %u, expected %u, and the counts add up to %" PRIu64 " of %u; "
                  "likely cause: %s",
                  tile, bins->counts[tile], expected[tile], sum, binning->total,
                  binning_cause_of_counts(binning, bins->counts, expected));
    free(expected);
    return tile == tiles;
}

static bool check_slot(const Binning *binning, const Bins *bins, uint32_t tile, uint32_t slot,
                       uint8_t *seen, Error *err) {
    const Grid *grid = binning->grid;
    uint32_t index = bins->binned[slot];
    if (!is_member(binning, index))
        return FAIL(
            err, ERROR_WRONG, "binned[%u] is %u, expected a feature of tile %u; likely cause: %s",
            slot, index, tile,
            index == POISON
                ? "the slot was never written: count and scatter disagree on a tile, a cursor is "
                  "not reset or holds the previous frame's table, or the scatter lost features"
                : "a missing tail guard, or a stale or garbled index");
    Point point = binning->points[index];
    if (!grid_allows(grid, point, tile)) {
        bool transposed = grid_column(grid, point.x) * grid->rows + grid_row(grid, point.y) == tile;
        return FAIL(
            err, ERROR_WRONG,
            "binned[%u] is feature %u at (%.9g, %.9g), in the range of tile %u, expected in "
            "tile %u; likely cause: %s",
            slot, index, point.x, point.y, tile, grid_tile(grid, point),
            transposed ? "column-major in one place and row-major in another"
                       : "count and scatter disagree on a tile (a missing clamp, or row and "
                         "column order), or a cursor is not reset from the previous frame");
    }
    if (seen[index]++)
        return FAIL(err, ERROR_WRONG,
                    "binned[%u] is feature %u a second time, expected each once; likely cause: "
                    "overlapping tile ranges, or a slot left from the previous frame",
                    slot, index);
    if (bins->ordered && slot > bins->starts[tile] && bins->binned[slot - 1] > index)
        return FAIL(
            err, ERROR_WRONG,
            "binned[%u] is %u, expected more than the %u before it; likely cause: the method "
            "declares ordered, but does not keep input order",
            slot, index, bins->binned[slot - 1]);
    return true;
}

/* The slow pass, which finds the first fault. It also serves where the quick one lacked memory. */
static bool explain(const Binning *binning, const Bins *bins, uint8_t *seen, Error *err) {
    uint32_t tiles = binning->grid->cols * binning->grid->rows;
    uint64_t total;
    if (!check_counts(binning, bins, err) || !binning_check_starts(bins, tiles, &total, err))
        return false;

    for (uint32_t tile = 0; tile < tiles; tile++)
        for (uint32_t i = 0; i < bins->counts[tile]; i++)
            if (!check_slot(binning, bins, tile, bins->starts[tile] + i, seen, err))
                return false;
    return total == binning->total || FAIL(err, ERROR_WRONG, "a feature is missing from binned");
}

bool binning_check(const Binning *binning, const Bins *bins, Error *err) {
    const Grid *grid = binning->grid;
    uint64_t total;
    Sweep sweep = {.binning = binning, .bins = bins, .seen = {.n = grid->n}};
    Error unused;
    if (binning_check_starts(bins, grid->cols * grid->rows, &total, &unused) &&
        total == binning->total) {
        parallel_for(total, sweep_slots, &sweep);
        /* As many slots as members, and every member seen, means each exactly once. */
        if (marks_count(&sweep.seen) == total)
            return true;
    }
    uint8_t *seen = allocate_data(grid->n, 1, err);
    bool ok = seen && explain(binning, bins, seen, err);
    free(seen);
    return ok;
}
