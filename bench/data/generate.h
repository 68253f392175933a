/* Seeded features. Each is a pure function of the seed and its index, in integer and single-step
 * float32 arithmetic, so that every machine makes the same bytes. */
#pragma once

#include "data/dataset.h"
#include "data/geometry.h"

#define CLASS_MASK 0x0fU

typedef struct {
    DatasetKind kind;
    uint64_t seed;
    uint32_t cols, rows; /* `hotspot` and `edges` follow the grid */
    double class_share;  /* of attributes that meet CLASS_MASK */
} Generator;

Box generate_bounds(const Generator *generator);
Point generate_point(const Generator *generator, uint64_t index);
Box generate_box(const Generator *generator, uint64_t index, Point centre);
uint32_t generate_attr(const Generator *generator, uint64_t index);
