/* The tiles that a box touches, and a check of boxes binned into all of them. Thread-safe. */
#pragma once

#include "problem/binning.h"

/* Along one axis. Float32 may round a side that lies on a tile's edge either way, so each end is a
 * range of cells. */
typedef struct {
    CellRange low, high;
    bool anywhere; /* a NaN, or min above max: any one cell is right. The ranges are then 0. */
} Span;

typedef struct {
    Span cols, rows;
} Footprint;

Footprint footprint_of(const Grid *grid, Box box);
/* The most tiles that a right output can list the box in. */
uint64_t footprint_room(Footprint footprint);

/* The tiles that a box may be listed in, and the number of the first among those of all boxes. */
typedef struct {
    uint32_t col, row, cols, rows, first;
    uint32_t depth; /* rises with the box's depth, in IEEE total order */
} Allowance;

typedef struct {
    const Grid *grid;
    const Box *boxes;    /* grid->n of them */
    const float *depths; /* optional: they order a tile's boxes, before their indices do */
    Allowance *allowances;
    uint64_t capacity; /* the sum of their rooms, which the caller has checked to fit 32 bits */
    uint32_t largest;  /* the largest room */
} BoxBinning;

BoxBinning *box_binning_create(Arena *arena, const Grid *grid, const Box *boxes,
                               const float *depths, Error *err);
/* Each tile's count, with sides rounded to nearest, on the heap. */
uint32_t *box_binning_count(const BoxBinning *binning, Error *err);
/* `binned` has `room` slots. Entries past them are dropped, and still counted. */
bool box_binning_check(const BoxBinning *binning, const Bins *bins, uint64_t room, Error *err);

/* How many tiles the box touches, with sides rounded to nearest. */
uint64_t box_tile_count(const Grid *grid, Box box);
