/* The axes that say what a problem is asked to do. One table in job.c parses, prints and
 * lists them. All pure. */
#pragma once

#include "data/features.h"

#define MOST_TILES (16 * MIB)
/* A count that follows from the rest of the job, and is left out of its name. */
#define AUTOMATIC UINT32_MAX

typedef enum {
    AXIS_N,
    AXIS_TILES,
    AXIS_SURVIVAL,
    AXIS_DATASET,
    AXIS_ORDER,
    /* These share the results' `workload` column. */
    AXIS_KEYS,
    AXIS_BOX,
    AXIS_VERTICES,
    AXIS_LAYERS,
    AXIS_CAPACITY,
    AXIS_CHUNK,
    AXIS_MAX_N,
    AXIS_MAX_TILES,
    AXIS_MAX_ENTRIES,
    /* These say how to measure, and every problem has them. */
    AXIS_CACHE,
    AXIS_REPEATS,
    AXIS_COUNT,
} AxisId;

#define AXIS(name) (1U << AXIS_##name)
#define AXES_OF_FEATURES (AXIS(N) | AXIS(DATASET) | AXIS(ORDER))
#define AXES_OF_MEASURING (AXIS(CACHE) | AXIS(REPEATS))

typedef enum { KEYS_DATA, KEYS_EQUAL, KEYS_SORTED, KEYS_REVERSED } Keys;
typedef enum { CACHE_COLD, CACHE_HOT } CacheState;

/* An axis that the problem lacks holds its default. */
typedef struct {
    uint32_t n, cols, rows;
    double survival;
    const Dataset *dataset;
    uint32_t order; /* Order */
    uint32_t keys;  /* Keys */
    double box;
    uint32_t vertices, layers;
    double capacity;
    uint32_t chunk;
    uint32_t max_n, max_tiles, max_entries; /* or AUTOMATIC */
    uint32_t cache;                         /* CacheState */
    uint32_t repeats;
    uint64_t seed;
} Job;

typedef enum {
    AXIS_IS_COUNT,
    AXIS_IS_NUMBER,
    AXIS_IS_CHOICE,
    AXIS_IS_GRID,
    AXIS_IS_DATASET
} AxisKind;

typedef struct {
    const char *name;
    AxisKind kind;
    size_t offset;
    double least, most;
    const char *initial; /* for a choice, all of them, the default first */
    const char *help;
} Axis;

extern const Axis AXES[AXIS_COUNT];

/* AXIS_COUNT where no axis has this name. */
AxisId axis_find(const char *name);

/* Every axis at its default. */
Job job_default(void);
/* Not for AXIS_DATASET, whose names only a sweep can resolve. */
bool job_set(Job *job, AxisId axis, const char *text, Error *err);
/* Lays `tiles` out as the squarest grid that has exactly so many. */
void job_set_tiles(Job *job, uint32_t tiles);
/* What job_set would read back. */
const char *job_text(Arena *arena, const Job *job, AxisId axis);
/* "name=value" for each of `axes`, a mask. */
json_t *job_settings(Arena *arena, const Job *job, unsigned axes);
/* The job that fills the maxima. */
Job job_largest(const Job *job);
/* The numeric axes among `axes`, and cols and rows: the start of a plan function's `job`. A
 * dynamic one has the maxima for n and tiles, and no cols or rows. */
json_t *job_table(const Job *job, unsigned axes, bool dynamic);
