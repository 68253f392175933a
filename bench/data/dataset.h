/* A dataset: a generator, or a folder of raw arrays. Immutable once opened. */
#pragma once

#include "base/arena.h"

#define MOST_FEATURES GIB
#define DATASET_FORMAT 1

typedef enum {
    DATASET_UNIFORM,
    DATASET_CLUSTERED,
    DATASET_HOTSPOT,
    DATASET_EDGES, /* on tile edges, outside the grid, infinite and NaN */
    DATASET_FOLDER,
} DatasetKind;

typedef struct {
    DatasetKind kind;
    const char *name;
    /* For a folder: */
    const char *path;
    uint64_t count;
    uint64_t hash; /* of its arrays */
    bool has_boxes, has_attrs;
    const json_t *description; /* dataset.json */
} Dataset;

/* NULL where no generator has this name. */
const Dataset *dataset_generator(const char *name);
json_t *dataset_generator_names(Arena *arena);

/* Checks dataset.json and the arrays' sizes. Failures are ERROR_USAGE. */
const Dataset *dataset_open(Arena *arena, const char *path, Error *err);
