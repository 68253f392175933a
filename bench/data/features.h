/* Reads a dataset's features, in a chosen order, into a caller's arrays. */
#pragma once

#include "data/dataset.h"
#include "data/geometry.h"

typedef enum { ORDER_GIVEN, ORDER_SHUFFLED, ORDER_TILED } Order;

typedef struct {
    const Dataset *dataset;
    uint64_t seed;
    uint32_t n; /* taken evenly from all of a folder, with repeats if it holds fewer */
    Order order;
    uint32_t cols, rows;
    double class_share; /* of generated attributes that pass */
} FeatureQuery;

typedef struct {
    /* Each NULL, or room for n. */
    Point *points;
    Box *boxes;
    uint32_t *attrs;
    float *heights; /* only of a set that has them */
    /* Set by features_read: what a grid should cover. Strays can lie outside it. */
    Box bounds;
} Features;

bool features_read(const FeatureQuery *query, Features *features, Error *err);
