/* compact: lists the points in a viewport. */
#include "problem/selection.h"

enum { QUERY, POINTS, SURVIVORS, TOTAL };

static bool shape(Work *work, Error *err) {
    (void)err;
    work_input(work, "query", 1, sizeof(Query))->stream_bytes = 0;
    work_input(work, "points", work->workload.n, sizeof(Point));
    selection_declare_outputs(work);
    return true;
}

static bool fill(Work *work, Error *err) {
    Features features = {.points = work->buffers[POINTS].data};
    return query_fit(work, &features, work->buffers[QUERY].data, err);
}

static bool expect(Work *work, Error *err) {
    Features features = {.points = work->buffers[POINTS].data};
    const Query *query = work->buffers[QUERY].data;
    return selection_expect(work, selection_create(&work->arena, query, &features, err), SURVIVORS);
}

const Problem PROBLEM_COMPACT = {
    .name = "compact",
    .summary = "List the points in a viewport",
    .axes = AXES_OF_FEATURES | AXIS(SURVIVAL),
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = selection_check_outputs,
};
