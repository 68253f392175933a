/* A dataset: a generator, or a folder of raw arrays. Immutable once opened. */
#pragma once

#include "base/texts.h"
#include "data/geometry.h"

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
    uint64_t hash; /* of its arrays and its bulk */
    bool has_boxes, has_attrs, has_heights, has_bulk;
    Box bulk; /* what the grid covers, if not all points; relative to the origin, as they are */
    const json_t *description; /* dataset.json */
} Dataset;

/* NULL where no generator has this name. */
const Dataset *dataset_generator(const char *name);
Texts dataset_generator_names(Arena *arena);

/* Whether the folder is meant as a dataset, whole or not, and so is nothing to import. */
bool dataset_is_folder(Arena *arena, const char *path);

/* Checks dataset.json and the arrays' sizes. Failures are ERROR_USAGE. */
const Dataset *dataset_open(Arena *arena, const char *path, Error *err);
