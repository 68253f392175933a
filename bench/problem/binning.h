/* Checks points binned into tiles, for every problem that bins them. Thread-safe. */
#pragma once

#include "problem/problem.h"

extern const BlockLayout GRID_BLOCK;

/* Writes the job's points, and the grid over them. */
bool binning_fill(Scene *scene, Point *points, Error *err);

typedef struct {
    const Grid *grid;
    const Point *points;   /* grid->n of them */
    const uint8_t *member; /* which are binned; NULL for all */
    uint32_t total;        /* how many are */
} Binning;

typedef struct {
    const uint32_t *starts, *counts, *binned;
    bool ordered;
} Bins;

bool binning_check(const Binning *binning, const Bins *bins, Error *err);

/* Checks that `starts` is the exclusive sum of `counts`, and returns that sum. */
bool binning_check_starts(const Bins *bins, uint32_t tiles, uint64_t *total, Error *err);

/* The last tile that starts at or before `slot`. */
uint32_t binning_tile_holding(const Bins *bins, uint32_t tiles, uint64_t slot);

/* Each tile's count, on the heap. */
uint32_t *binning_count(const Binning *binning, Error *err);

/* What most likely made `counts` differ from those expected. */
const char *binning_cause_of_counts(const Binning *binning, const uint32_t *counts,
                                    const uint32_t *expected);

/* Records the fullest tile and the share of empty ones, for results and plans. */
void binning_note_occupancy(Scene *scene, const uint32_t *counts, uint64_t tiles);
