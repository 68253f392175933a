/* A query polygon: its shape, its size, and which points it holds. */
#pragma once

#include "problem/selection.h"

/* Writes an outline around the middle of the bounds that holds about `survival` of the n points.
 * With more than three vertices it is not convex. */
void polygon_fit(const Features *features, uint32_t n, double survival, Point *polygon,
                 uint32_t vertices);

Box polygon_bounds(const Point *polygon, uint32_t vertices);

/* By the even-odd rule. A point within float32's rounding error of an edge is undecided. */
Selection *polygon_select(Arena *arena, const Query *query, const Point *polygon,
                          const Point *points, Error *err);
