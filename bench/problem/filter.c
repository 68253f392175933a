/* filter: lists the boxes that meet a viewport and belong to a class. */
#include "problem/filter.h"

enum { QUERY, BOXES, ATTRS, SURVIVORS, TOTAL };

static Features features_of(const Work *work) {
    return (Features){.boxes = work->buffers[BOXES].data, .attrs = work->buffers[ATTRS].data};
}

void filter_declare_inputs(Work *work) {
    work_input(work, "query", 1, sizeof(Query))->stream_bytes = 0;
    work_input(work, "boxes", work->workload.n, sizeof(Box));
    work_input(work, "attrs", work->workload.n, sizeof(uint32_t));
}

static bool shape(Work *work, Error *err) {
    (void)err;
    filter_declare_inputs(work);
    selection_declare_outputs(work);
    return true;
}

bool filter_fill(Work *work, Error *err) {
    Features features = features_of(work);
    return query_fit(work, &features, work->buffers[QUERY].data, err);
}

bool filter_expect(Work *work, Error *err) {
    Features features = features_of(work);
    const Query *query = work->buffers[QUERY].data;
    return selection_expect(work, selection_create(&work->arena, query, &features, err), SURVIVORS);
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
    .fill = filter_fill,
    .expect = filter_expect,
    .check = selection_check_outputs,
    .solve = solve,
};
