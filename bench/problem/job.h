/* A job is a value for each of a problem's axes. A problem defines the axes that are its own, and
 * lists them beside the shared ones below. A Job may be copied, and the copy changed. */
#pragma once

#include "base/texts.h"
#include "data/features.h"

#define MOST_TILES (16 * MIB)
/* A count whose default is "auto": it follows from the rest of the job. */
#define AUTOMATIC UINT32_MAX

typedef enum {
    AXIS_IS_COUNT,
    AXIS_IS_NUMBER,
    AXIS_IS_CHOICE, /* its value is the choice's index */
    AXIS_IS_GRID,
    AXIS_IS_DATASET
} AxisKind;

typedef enum {
    AXIS_HAS_COLUMN = 1 << 0, /* in the results; the rest share `workload` */
    AXIS_UNPLANNED = 1 << 1,  /* plans and peers do not see it */
    AXIS_QUIET = 1 << 2,      /* left out of a configuration's name at its default */
    AXIS_MEASURES = 1 << 3,   /* says how to measure, and leaves the input as it is */
    AXIS_OPTIONAL = 1 << 4,   /* off its default, only for a method that says it handles it */
} AxisTrait;

typedef struct {
    const char *name;
    AxisKind kind;
    const char *initial; /* for a choice, all of them, the default first */
    const char *help;
    double least, most;
    unsigned traits;
    const char *edges; /* optional: values for `verify` to try, joined by commas */
    size_t field;      /* where a Job keeps it, if it has a member for it */
} Axis;

typedef LIST_OF(const Axis *) Axes;

extern const Axis AXIS_N, AXIS_TILES, AXIS_SURVIVAL, AXIS_DATASET, AXIS_ORDER, AXIS_MAX_N,
    AXIS_MAX_TILES, AXIS_CACHE, AXIS_REPEATS;

typedef enum { CACHE_COLD, CACHE_HOT } CacheState;

/* The members are what the harness itself needs. Those that the problem lacks hold defaults. */
typedef struct {
    Axes axes;
    uint32_t n, cols, rows;
    uint32_t max_n, max_tiles; /* or AUTOMATIC */
    const Dataset *dataset;
    uint32_t order; /* Order */
    uint32_t cache; /* CacheState */
    uint32_t repeats;
    uint64_t seed;
    const struct Setting *settings; /* of the other axes */
} Job;

/* Every axis at its default. */
Job job_over(Axes axes);
/* NULL where the job has no axis of this name. */
const Axis *job_axis(const Job *job, const char *name);

/* Of a count, a number or a choice. Too slow for a loop over features. */
double job_value(const Job *job, const Axis *axis);
bool job_is_default(const Job *job, const Axis *axis);
/* The job then lives no longer than `arena`. */
void job_put(Arena *arena, Job *job, const Axis *axis, double value);
/* Lays `tiles` out as the squarest grid that has exactly so many. */
void job_put_tiles(Job *job, uint32_t tiles);
/* Not for a dataset, whose names only a sweep can resolve. */
bool job_read(Arena *arena, Job *job, const Axis *axis, const char *text, Error *err);
/* What job_read would read back. */
const char *job_text(Arena *arena, const Job *job, const Axis *axis);

/* "name=value" for each axis that has none of the traits in `without`. */
Texts job_settings(Arena *arena, const Job *job, unsigned without);
/* The job that fills the maxima. */
Job job_largest(const Job *job);
/* The start of a plan function's `job`. A dynamic one has the maxima, and no cols or rows. */
json_t *job_table(Arena *arena, const Job *job, bool dynamic);
