#include "problem/footprint.h"

#include "platform/thread.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { PREFETCH_AHEAD = 16 };

/* grid_cell_range, which is slow, and needed only near an edge. */
static CellRange cell_range(float value, float origin, float inv_size, uint32_t cells) {
    float cell = (value - origin) * inv_size;
    float margin = 8 * FLT_EPSILON * (fabsf(value) + fabsf(origin)) * inv_size;
    CellRange wide = {grid_cell(cell - margin, 0, 1, cells), grid_cell(cell + margin, 0, 1, cells)};
    return isfinite(margin) && wide.first == wide.last
               ? wide
               : grid_cell_range(value, origin, inv_size, cells);
}

static Span span_of(float min, float max, float origin, float inv_size, uint32_t cells) {
    if (!(min <= max))
        return (Span){.anywhere = true};
    return (Span){.low = cell_range(min, origin, inv_size, cells),
                  .high = cell_range(max, origin, inv_size, cells)};
}

Footprint footprint_of(const Grid *grid, Box box) {
    return (Footprint){span_of(box.min.x, box.max.x, grid->origin.x, grid->inv_size.x, grid->cols),
                       span_of(box.min.y, box.max.y, grid->origin.y, grid->inv_size.y, grid->rows)};
}

static uint32_t widest(Span span) {
    return span.high.last - span.low.first + 1;
}

uint64_t footprint_room(Footprint footprint) {
    return (uint64_t)widest(footprint.cols) * widest(footprint.rows);
}

typedef struct {
    CellRange cols, rows;
} Rectangle;

static Rectangle nearest_rectangle(const Grid *grid, Box box) {
    Point far = {box.min.x <= box.max.x ? box.max.x : box.min.x,
                 box.min.y <= box.max.y ? box.max.y : box.min.y};
    return (Rectangle){{grid_column(grid, box.min.x), grid_column(grid, far.x)},
                       {grid_row(grid, box.min.y), grid_row(grid, far.y)}};
}

static uint64_t area_of(Rectangle tiles) {
    return (uint64_t)(tiles.cols.last - tiles.cols.first + 1) *
           (tiles.rows.last - tiles.rows.first + 1);
}

uint64_t box_tile_count(const Grid *grid, Box box) {
    return area_of(nearest_rectangle(grid, box));
}

static uint32_t in_total_order(float value) {
    const uint32_t sign = UINT32_C(1) << 31;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & sign ? ~bits : bits | sign;
}

/* An axis on which the box may lie anywhere has a width of 0, and takes one place. */
static void allow_slice(void *context, Slice slice) {
    const BoxBinning *binning = context;
    for (uint64_t i = slice.begin; i < slice.end; i++) {
        Footprint footprint = footprint_of(binning->grid, binning->boxes[i]);
        binning->allowances[i] =
            (Allowance){.col = footprint.cols.low.first,
                        .row = footprint.rows.low.first,
                        .cols = footprint.cols.anywhere ? 0 : widest(footprint.cols),
                        .rows = footprint.rows.anywhere ? 0 : widest(footprint.rows),
                        .depth = binning->depths ? in_total_order(binning->depths[i]) : 0};
    }
}

BoxBinning *box_binning_create(Arena *arena, const Grid *grid, const Box *boxes,
                               const float *depths, Error *err) {
    BoxBinning *binning = arena_allocate(arena, 1, sizeof *binning);
    *binning =
        (BoxBinning){.grid = grid,
                     .boxes = boxes,
                     .depths = depths,
                     .allowances = arena_allocate_data(arena, grid->n, sizeof(Allowance), err)};
    if (!binning->allowances)
        return NULL;
    parallel_for(grid->n, allow_slice, binning);
    for (Allowance *next = binning->allowances; next < binning->allowances + grid->n; next++) {
        uint32_t room = MAX(next->cols, 1) * MAX(next->rows, 1);
        next->first = (uint32_t)binning->capacity;
        binning->capacity += room;
        binning->largest = MAX(binning->largest, room);
    }
    return binning;
}

uint32_t *box_binning_count(const BoxBinning *binning, Error *err) {
    const Grid *grid = binning->grid;
    uint32_t *counts = allocate_data((uint64_t)grid->cols * grid->rows, sizeof *counts, err);
    for (uint32_t i = 0; counts && i < grid->n; i++) {
        Rectangle tiles = nearest_rectangle(grid, binning->boxes[i]);
        for (uint32_t row = tiles.rows.first; row <= tiles.rows.last; row++)
            for (uint32_t col = tiles.cols.first; col <= tiles.cols.last; col++)
                counts[row * grid->cols + col]++;
    }
    return counts;
}

/* Every entry ticks off one place of its box's allowance. The output is right if the places of each
 * box then make up its footprint, and there are as many of them as entries. */
typedef struct {
    const BoxBinning *binning;
    const Bins *bins;
    atomic_uchar *seen;
    atomic_uint_least64_t ticked;
    atomic_bool bad;
} Sweep;

/* NULL where there is no such box, or it does not touch the tile. */
static atomic_uchar *place_of(const Sweep *sweep, uint32_t index, uint32_t tile) {
    const Grid *grid = sweep->binning->grid;
    if (index >= grid->n)
        return NULL;
    Allowance box = sweep->binning->allowances[index];
    uint32_t col = box.cols ? tile % grid->cols - box.col : 0, cols = MAX(box.cols, 1);
    uint32_t row = box.rows ? tile / grid->cols - box.row : 0, rows = MAX(box.rows, 1);
    return col < cols && row < rows ? &sweep->seen[box.first + row * cols + col] : NULL;
}

/* What an ordered list ascends by. */
static uint64_t rank_of(const BoxBinning *binning, uint32_t index) {
    uint64_t depth = index < binning->grid->n ? binning->allowances[index].depth : 0;
    return depth << 32 | index;
}

static bool is_out_of_order(const Sweep *sweep, uint32_t tile, uint64_t slot) {
    const Bins *bins = sweep->bins;
    return bins->ordered && slot > bins->starts[tile] &&
           rank_of(sweep->binning, bins->binned[slot - 1]) >
               rank_of(sweep->binning, bins->binned[slot]);
}

static void sweep_slots(void *context, Slice slice) {
    Sweep *sweep = context;
    const Grid *grid = sweep->binning->grid;
    const Bins *bins = sweep->bins;
    uint32_t tile = binning_tile_holding(bins, grid->cols * grid->rows, slice.begin);
    for (uint64_t slot = slice.begin; slot < slice.end; slot++) {
        while (slot - bins->starts[tile] >= bins->counts[tile])
            tile++;
        uint32_t ahead = bins->binned[MIN(slot + PREFETCH_AHEAD, slice.end - 1)];
        __builtin_prefetch(&sweep->binning->allowances[MIN(ahead, grid->n)]);
        atomic_uchar *place = place_of(sweep, bins->binned[slot], tile);
        if (!place || is_out_of_order(sweep, tile, slot)) {
            sweep->bad = true;
            return;
        }
        atomic_store_explicit(place, 1, memory_order_relaxed);
    }
}

static bool covers(CellRange listed, Span span) {
    return listed.first <= span.low.last && listed.last >= span.high.first;
}

/* Whether the box's ticked places are a full rectangle that reaches all its sides. */
static bool is_complete(const Sweep *sweep, uint32_t index, uint64_t *ticked) {
    Allowance box = sweep->binning->allowances[index];
    const atomic_uchar *place = &sweep->seen[box.first];
    Rectangle hull = {{UINT32_MAX, 0}, {UINT32_MAX, 0}};
    uint32_t cols = MAX(box.cols, 1), rows = MAX(box.rows, 1);
    *ticked = 0;
    for (uint32_t row = box.row; row < box.row + rows; row++)
        for (uint32_t col = box.col; col < box.col + cols; col++)
            if (atomic_load_explicit(place++, memory_order_relaxed)) {
                hull = (Rectangle){{MIN(hull.cols.first, col), MAX(hull.cols.last, col)},
                                   {MIN(hull.rows.first, row), row}};
                ++*ticked;
            }
    if (*ticked == (uint64_t)cols * rows)
        return true;
    Footprint footprint = footprint_of(sweep->binning->grid, sweep->binning->boxes[index]);
    return *ticked && *ticked == area_of(hull) && covers(hull.cols, footprint.cols) &&
           covers(hull.rows, footprint.rows);
}

static void sweep_boxes(void *context, Slice slice) {
    Sweep *sweep = context;
    uint64_t sum = 0, ticked;
    for (uint64_t i = slice.begin; i < slice.end; i++, sum += ticked)
        if (!is_complete(sweep, (uint32_t)i, &ticked))
            sweep->bad = true;
    sweep->ticked += sum;
}

static bool explain_excess(const BoxBinning *binning, const Bins *bins, uint64_t total,
                           Error *err) {
    uint32_t *expected = box_binning_count(binning, err), tile = 0;
    if (!expected)
        return false;
    while (bins->counts[tile] <= expected[tile])
        tile++;
    error_set(err, ERROR_WRONG,
              "counts[%u] is %u, expected %u, and the counts add up to %" PRIu64
              " of at most %" PRIu64 "; likely cause: %s",
              tile, bins->counts[tile], expected[tile], total, binning->capacity,
              bins->counts[tile] == POISON
                  ? "nothing was written to counts"
                  : "counts is not reset between frames, a missing tail guard, or boxes read at "
                    "the wrong stride");
    free(expected);
    return false;
}

static const char *cause_of_disorder(const Sweep *sweep, uint32_t slot) {
    const Allowance *boxes = sweep->binning->allowances;
    const uint32_t *binned = sweep->bins->binned;
    if (!sweep->binning->depths)
        return "the method declares ordered, but does not keep input order";
    return boxes[binned[slot - 1]].depth == boxes[binned[slot]].depth
               ? "equal depths did not keep input order"
               : "it is nearer than the one before it: a pass that is not stable, bits of the "
                 "depth "
                 "left out, or negative depths sorted as unsigned";
}

static bool check_slot(const Sweep *sweep, uint32_t tile, uint32_t slot, Error *err) {
    uint32_t index = sweep->bins->binned[slot];
    atomic_uchar *place = place_of(sweep, index, tile);
    const char *cause = NULL;
    if (index == POISON)
        cause = "the slot was never written: a cursor that is not reset, or count and scatter "
                "disagree on a box's tiles";
    else if (index >= sweep->binning->grid->n)
        cause = "no such box: a missing tail guard";
    else if (!place)
        cause = "it does not touch the tile: a missing clamp, row and column order, boxes read at "
                "the wrong stride, or a slot left from the previous frame";
    else if (atomic_exchange_explicit(place, 1, memory_order_relaxed))
        cause = "it appears twice: overlapping tile ranges, or a slot left from the previous frame";
    else if (is_out_of_order(sweep, tile, slot))
        cause = cause_of_disorder(sweep, slot);
    return !cause || FAIL(err, ERROR_WRONG,
                          "binned[%u] is %u, expected a further box of tile %u; likely cause: %s",
                          slot, index, tile, cause);
}

/* The slow pass, which finds the first fault. */
static bool explain(const Sweep *sweep, bool is_full, Error *err) {
    const BoxBinning *binning = sweep->binning;
    const Grid *grid = binning->grid;
    memset((void *)sweep->seen, 0, binning->capacity);
    for (uint32_t tile = 0; tile < grid->cols * grid->rows; tile++)
        for (uint32_t i = 0; i < sweep->bins->counts[tile]; i++)
            if (!check_slot(sweep, tile, sweep->bins->starts[tile] + i, err))
                return false;
    uint32_t index = 0;
    uint64_t ticked;
    while (is_complete(sweep, index, &ticked))
        index++;
    Rectangle tiles = nearest_rectangle(grid, binning->boxes[index]);
    return FAIL(err, ERROR_WRONG,
                "binned has box %u in %" PRIu64 " tiles, expected in the %" PRIu64
                " of columns %u to %u and rows %u to %u; likely cause: %s",
                index, ticked, area_of(tiles), tiles.cols.first, tiles.cols.last, tiles.rows.first,
                tiles.rows.last,
                is_full  ? "binned is too small, and counts does not tell the room that was needed"
                : ticked ? "its last row or column is left out, or it is binned by one point"
                         : "boxes were lost: a group count rounded down, or a missing clamp");
}

/* The cells that a box is in however its sides are rounded, which may be none, or those that it may
 * be in. */
static CellRange cells_of(Span span, uint32_t cells, bool certain) {
    if (span.anywhere)
        return certain && cells > 1 ? (CellRange){1, 0} : (CellRange){0, cells - 1};
    return certain ? (CellRange){span.low.last, span.high.first}
                   : (CellRange){span.low.first, span.high.last};
}

/* Whether a box that is certain to be in the tile must be among the entries that fit. */
static bool must_be_listed(const Sweep *sweep, uint64_t room, uint32_t tile, uint32_t index) {
    const Bins *bins = sweep->bins;
    return (uint64_t)bins->starts[tile] + bins->counts[tile] <= room ||
           (bins->ordered && bins->starts[tile] < room &&
            rank_of(sweep->binning, index) < rank_of(sweep->binning, bins->binned[room - 1]));
}

/* Adds the box to the count of each tile that it is certain to be in, or else may be in. */
static bool tally_box(const Sweep *sweep, uint64_t room, uint32_t index, bool certain,
                      uint32_t *counts, Error *err) {
    const Grid *grid = sweep->binning->grid;
    Footprint footprint = footprint_of(grid, sweep->binning->boxes[index]);
    CellRange cols = cells_of(footprint.cols, grid->cols, certain);
    CellRange rows = cells_of(footprint.rows, grid->rows, certain);
    for (uint32_t row = rows.first; row <= rows.last; row++)
        for (uint32_t col = cols.first; col <= cols.last; col++) {
            uint32_t tile = row * grid->cols + col;
            counts[tile]++;
            if (certain && must_be_listed(sweep, room, tile, index) &&
                !*place_of(sweep, index, tile))
                return FAIL(err, ERROR_WRONG,
                            "binned lacks box %u in tile %u, expected it among the %" PRIu64
                            " entries that fit; likely cause: counts leaves out dropped entries, "
                            "or entries are dropped by box and not by slot",
                            index, tile, room);
        }
    return true;
}

/* Without all the entries, a count can only be held between the least and the most that rounding
 * allows. */
static bool check_overflowed(const Sweep *sweep, uint64_t room, Error *err) {
    const Grid *grid = sweep->binning->grid;
    const Bins *bins = sweep->bins;
    uint32_t tiles = grid->cols * grid->rows;
    uint32_t *least = allocate_data(2 * (uint64_t)tiles, sizeof *least, err);
    if (!least)
        return false;
    uint32_t *most = least + tiles;
    bool ok = true;
    for (uint32_t slot = 0; ok && slot < room; slot++)
        ok = check_slot(sweep, binning_tile_holding(bins, tiles, slot), slot, err);
    for (uint32_t i = 0; ok && i < grid->n; i++)
        ok = tally_box(sweep, room, i, true, least, err) &&
             tally_box(sweep, room, i, false, most, err);
    for (uint32_t tile = 0; ok && tile < tiles; tile++)
        ok = (bins->counts[tile] >= least[tile] && bins->counts[tile] <= most[tile]) ||
             FAIL(err, ERROR_WRONG,
                  "counts[%u] is %u, expected %u; likely cause: binned is too small, and counts "
                  "does not tell the room that was needed",
                  tile, bins->counts[tile],
                  bins->counts[tile] < least[tile] ? least[tile] : most[tile]);
    free(least);
    return ok;
}

static bool check_whole(Sweep *sweep, uint64_t total, uint64_t room, Error *err) {
    parallel_for(total, sweep_slots, sweep);
    parallel_for(sweep->binning->grid->n, sweep_boxes, sweep);
    return (!sweep->bad && sweep->ticked == total) ||
           explain(sweep, total == room && room < sweep->binning->capacity, err);
}

bool box_binning_check(const BoxBinning *binning, const Bins *bins, uint64_t room, Error *err) {
    uint32_t tiles = binning->grid->cols * binning->grid->rows;
    uint64_t total = 0;
    for (uint32_t tile = 0; tile < tiles; tile++)
        total += bins->counts[tile];
    if (total > binning->capacity)
        return explain_excess(binning, bins, total, err);
    if (!binning_check_starts(bins, tiles, &total, err))
        return false;
    Sweep sweep = {
        .binning = binning, .bins = bins, .seen = allocate_data(binning->capacity, 1, err)};
    if (!sweep.seen)
        return false;
    bool ok =
        total > room ? check_overflowed(&sweep, room, err) : check_whole(&sweep, total, room, err);
    free((void *)sweep.seen);
    return ok;
}
