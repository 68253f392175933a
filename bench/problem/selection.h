/* Checks lists of surviving indices, for every problem that selects features. Thread-safe. */
#pragma once

#include "problem/problem.h"

/* The `query` buffer. */
typedef struct {
    Box viewport;
    uint32_t class_mask, n, padding[2];
} Query;

typedef struct {
    uint32_t n, total;
    uint8_t *keep; /* 1 for each survivor */
} Selection;

static inline bool query_keeps(const Query *query, Box box, uint32_t attr) {
    return boxes_meet(query->viewport, box) & ((attr & query->class_mask) != 0);
}

/* Reads the workload's features into `features`, and fits a query to its survival. With generated
 * attributes, the class and the viewport each pass the same share. */
bool query_fit(const Work *work, Features *features, Query *query, Error *err);

/* Applies the query to the features' boxes, or else their points. From the work's arena. */
Selection *selection_create(Work *work, const Query *query, const Features *features, Error *err);

/* Records the share that survives, and that the streaming pass writes only as much to `output`. */
void selection_note(Work *work, const Selection *selection, uint32_t output);

bool selection_check(const Selection *selection, const uint32_t *survivors, uint32_t total,
                     bool ordered, Error *err);
