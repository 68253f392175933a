/* Checks lists of surviving indices, for every problem that selects features. Thread-safe. */
#pragma once

#include "problem/problem.h"

/* The `query` buffer. */
typedef struct {
    Box viewport;
    uint32_t class_mask, n;
    uint32_t vertices; /* of the polygon, where there is one */
    uint32_t padding;
} Query;

extern const BlockLayout QUERY_BLOCK;

typedef enum {
    VERDICT_DROP,
    VERDICT_KEEP,
    VERDICT_EITHER, /* float32 cannot decide */
} Verdict;

typedef struct {
    uint32_t n;
    uint32_t total, undecided; /* how many have VERDICT_KEEP, and VERDICT_EITHER */
    uint8_t *verdicts;
} Selection;

/* A method's list. Entries past the first `room` continue in `overflow`, if there is one. */
typedef struct {
    const uint32_t *first, *overflow;
    uint32_t room, total;
    bool ordered;
} Survivors;

static inline bool query_keeps(const Query *query, Box box, uint32_t attr) {
    return boxes_meet(query->viewport, box) & ((attr & query->class_mask) != 0);
}

/* Reads the job's features into `features`, and fits a query to its survival. With generated
 * attributes, the class and the viewport each pass the same share. */
bool query_fit(const Scene *scene, Features *features, Query *query, Error *err);

/* Asks `judge` about each of n features, from several threads. */
Selection *selection_judge(Arena *arena, uint32_t n, Verdict (*judge)(const void *, uint32_t),
                           const void *context, Error *err);
/* Applies the query to the features' boxes, or else their points. */
Selection *selection_create(Arena *arena, const Query *query, const Features *features, Error *err);

/* Records the share that survives, and that the streaming pass writes only as much to `output`. */
void selection_note_survival(Scene *scene, uint64_t total, uint32_t output, size_t entry_size);
/* Makes `selection` the scene's reference and notes its survival. False where it is NULL. */
bool selection_expect(Scene *scene, Selection *selection, uint32_t output);

/* Declares `survivors` and `total`, which must be the scene's last buffers. */
void selection_declare_outputs(Scene *scene);
/* A Problem's `check`, after selection_declare_outputs and selection_expect. */
bool selection_check_outputs(const Scene *scene, const Output *output, Error *err);

bool selection_check_total(const Selection *selection, uint32_t total, Error *err);
bool selection_check(const Selection *selection, const Survivors *survivors, Error *err);
