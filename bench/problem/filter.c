/* filter: lists the boxes that meet a viewport and belong to a class. */
#include "problem/selection.h"

enum { QUERY, BOXES, ATTRS, SURVIVORS, TOTAL };

static Features features_of(const Work *work) {
    return (Features){.boxes = work->buffers[BOXES].data, .attrs = work->buffers[ATTRS].data};
}

static bool shape(Work *work, Error *err) {
    (void)err;
    work_input(work, "query", 1, sizeof(Query))->stream_bytes = 0;
    work_input(work, "boxes", work->workload.n, sizeof(Box));
    work_input(work, "attrs", work->workload.n, sizeof(uint32_t));
    work_output(work, "survivors", work->workload.n, sizeof(uint32_t));
    work_output(work, "total", 1, sizeof(uint32_t));
    return true;
}

static bool fill(Work *work, Error *err) {
    Features features = features_of(work);
    return query_fit(work, &features, work->buffers[QUERY].data, err);
}

static bool expect(Work *work, Error *err) {
    Features features = features_of(work);
    work->reference = selection_create(work, work->buffers[QUERY].data, &features, err);
    if (work->reference)
        selection_note(work, work->reference, SURVIVORS);
    return work->reference != NULL;
}

static bool check(const Work *work, const Output *output, Error *err) {
    const uint32_t *total = output->buffers[TOTAL];
    return selection_check(work->reference, output->buffers[SURVIVORS], *total, output->ordered,
                           err);
}

/* Writes every index and keeps the survivors', so that there is no branch to mispredict. */
static void solve(const Work *work, const Output *output) {
    Query query = *(const Query *)work->buffers[QUERY].data;
    Features features = features_of(work);
    uint32_t *survivors = output->buffers[SURVIVORS], total = 0;
    for (uint32_t i = 0; i < query.n; i++) {
        survivors[total] = i;
        total += query_keeps(&query, features.boxes[i], features.attrs[i]);
    }
    *(uint32_t *)output->buffers[TOTAL] = total;
}

const Problem PROBLEM_FILTER = {
    .name = "filter",
    .summary = "List the boxes that meet a viewport and pass a class mask",
    .axes = AXES_OF_FEATURES | AXIS(SURVIVAL),
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = check,
    .solve = solve,
};
