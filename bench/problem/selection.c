#include "problem/selection.h"

#include "base/json.h"
#include "data/generate.h"
#include "data/viewport.h"
#include "platform/thread.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

bool query_fit(const Work *work, Features *features, Query *query, Error *err) {
    const Workload *workload = &work->workload;
    if (!work_features(work, sqrt(workload->survival), features, err))
        return false;
    *query = (Query){.viewport = viewport_fit(features, workload->n, workload->survival),
                     .class_mask = CLASS_MASK,
                     .n = workload->n};
    return true;
}

typedef struct {
    const Query *query;
    const Features *features;
    uint8_t *keep;
    atomic_uint total;
} Selecting;

static void select_slice(void *context, Slice slice) {
    Selecting *selecting = context;
    const Features *features = selecting->features;
    uint32_t total = 0;
    for (uint64_t i = slice.begin; i < slice.end; i++) {
        Box box =
            features->boxes ? features->boxes[i] : (Box){features->points[i], features->points[i]};
        selecting->keep[i] =
            query_keeps(selecting->query, box, features->attrs ? features->attrs[i] : UINT32_MAX);
        total += selecting->keep[i];
    }
    selecting->total += total;
}

Selection *selection_create(Work *work, const Query *query, const Features *features, Error *err) {
    Selecting selecting = {.query = query,
                           .features = features,
                           .keep = arena_allocate_data(&work->arena, query->n, 1, err)};
    if (!selecting.keep)
        return NULL;
    parallel_for(query->n, select_slice, &selecting);
    Selection *selection = arena_allocate(&work->arena, 1, sizeof *selection);
    *selection = (Selection){query->n, selecting.total, selecting.keep};
    return selection;
}

void selection_note(Work *work, const Selection *selection, uint32_t output) {
    json_set_number(work->facts, "survival_actual",
                    (double)selection->total / MAX(selection->n, 1));
    work->buffers[output].stream_bytes = selection->total * sizeof(uint32_t);
}

static const char *cause_of_total(const Selection *selection, uint32_t total) {
    if (total == POISON)
        return "nothing was written to it";
    if (total > 2 * (uint64_t)selection->n + KIB)
        return "the counter is not reset between frames";
    return total > selection->total
               ? "a missing tail guard, boxes read at the wrong stride, a predicate left out, or "
                 "features handled twice"
               : "survivors were lost: a group count rounded down, edges left out, boxes read at "
                 "the "
                 "wrong stride, or an output too small for them";
}

static bool explain_entry(const Selection *selection, const uint32_t *survivors, uint32_t slot,
                          const uint8_t *left, Error *err) {
    uint32_t index = survivors[slot];
    const char *cause = "the method declares ordered, but does not keep input order";
    if (index == POISON)
        cause =
            "the slot was never written: an output too small for the survivors, or a wrong offset";
    else if (index >= selection->n)
        cause = "no such feature: a missing tail guard";
    else if (!selection->keep[index])
        cause = "it does not pass: a wrong predicate or stride, an output too small for the "
                "survivors, or a slot left from the previous frame";
    else if (!left[index])
        cause = "it appears twice: overlapping ranges, or a slot left from the previous frame";
    const uint8_t *missing = memchr(left, 1, selection->n);
    return FAIL(
        err, ERROR_WRONG,
        "survivors[%u] is %u, expected a survivor not yet listed, such as %td; likely cause: %s",
        slot, index, missing ? missing - left : 0, cause);
}

bool selection_check(const Selection *selection, const uint32_t *survivors, uint32_t total,
                     bool ordered, Error *err) {
    if (total != selection->total)
        return FAIL(err, ERROR_WRONG, "total is %u, expected %u; likely cause: %s", total,
                    selection->total, cause_of_total(selection, total));
    uint8_t *left = allocate_data(selection->n, 1, err);
    if (!left)
        return false;
    memcpy(left, selection->keep, selection->n);
    uint32_t slot = 0;
    for (; slot < total; slot++) {
        uint32_t index = survivors[slot];
        if (index >= selection->n || !left[index] ||
            (ordered && slot && survivors[slot - 1] > index))
            break;
        left[index] = 0;
    }
    bool ok = slot == total || explain_entry(selection, survivors, slot, left, err);
    free(left);
    return ok;
}
