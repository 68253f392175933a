/* filter-polygon: lists the points inside a polygon. */
#include "problem/polygon.h"

#include "data/generate.h"

enum { QUERY, POINTS, POLYGON, SURVIVORS, TOTAL };

static bool shape(Work *work, Error *err) {
    (void)err;
    work_input(work, "query", 1, sizeof(Query))->stream_bytes = 0;
    work_input(work, "points", work->workload.n, sizeof(Point));
    work_input(work, "polygon", work->workload.vertices, sizeof(Point))->stream_bytes = 0;
    selection_declare_outputs(work);
    return true;
}

static bool fill(Work *work, Error *err) {
    const Workload *workload = &work->workload;
    Features features = {.points = work->buffers[POINTS].data};
    if (!work_features(work, 1, &features, err))
        return false;
    Point *polygon = work->buffers[POLYGON].data;
    Query *query = work->buffers[QUERY].data;
    polygon_fit(&features, workload->n, workload->survival, polygon, workload->vertices);
    *query = (Query){.viewport = polygon_bounds(polygon, workload->vertices),
                     .class_mask = CLASS_MASK,
                     .n = workload->n,
                     .vertices = workload->vertices};
    return true;
}

static bool expect(Work *work, Error *err) {
    const WorkBuffer *buffers = work->buffers;
    Selection *selection = polygon_select(&work->arena, buffers[QUERY].data, buffers[POLYGON].data,
                                          buffers[POINTS].data, err);
    return selection_expect(work, selection, SURVIVORS);
}

const Problem PROBLEM_FILTER_POLYGON = {
    .name = "filter-polygon",
    .summary = "List the points inside a polygon that is not convex",
    .axes = AXES_OF_FEATURES | AXIS(SURVIVAL) | AXIS(VERTICES),
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = selection_check_outputs,
};
