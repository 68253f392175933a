/* The steps of a problem that lists boxes in the tiles that they touch. */
#pragma once

#include "problem/binning.h"

extern const Axis AXIS_MAX_ENTRIES;

typedef struct {
    double width, height; /* in tiles */
    float depth;
} MadeBox;

/* Makes the box around a point, from the point alone: so the input's order changes no box. A real
 * set's own boxes keep their sides. */
typedef struct BoxMaker {
    MadeBox (*make)(const struct BoxMaker *maker, Point centre);
    const Job *job;
    double scale;
} BoxMaker;

/* Declares the outputs, after the problem has declared its inputs. */
bool boxes_shape(Scene *scene, const BoxMaker *maker, Error *err);
/* `depths` is NULL where the problem has none. */
bool boxes_fill(Scene *scene, const BoxMaker *maker, Box *boxes, float *depths, Error *err);
bool boxes_expect(Scene *scene, const Box *boxes, const float *depths, Error *err);
bool boxes_check(const Scene *scene, const Output *output, Error *err);
