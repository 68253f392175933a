/* compact: lists the points in a viewport. */
#include "problem/selection.h"

enum { QUERY, POINTS, SURVIVORS, TOTAL };

static bool shape(Work *work, Error *err) {
    (void)err;
    work_input(work, "query", 1, sizeof(Query))->stream_bytes = 0;
    work_input(work, "points", work->workload.n, sizeof(Point));
    work_output(work, "survivors", work->workload.n, sizeof(uint32_t));
    work_output(work, "total", 1, sizeof(uint32_t));
    return true;
}

static bool fill(Work *work, Error *err) {
    Features features = {.points = work->buffers[POINTS].data};
    return query_fit(work, &features, work->buffers[QUERY].data, err);
}

static bool expect(Work *work, Error *err) {
    Features features = {.points = work->buffers[POINTS].data};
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

const Problem PROBLEM_COMPACT = {
    .name = "compact",
    .summary = "List the points in a viewport",
    .axes = AXES_OF_FEATURES | AXIS(SURVIVAL),
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = check,
};
