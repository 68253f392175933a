/* filter-polygon: lists the points inside a polygon. */
#include "problem/polygon.h"

#include "data/generate.h"

enum { QUERY, POINTS, POLYGON, SURVIVORS, TOTAL };

static const Axis AXIS_VERTICES = {
    "vertices",   AXIS_IS_COUNT,   "64", "corners of the query polygon", .least = 3,
    .most = 4096, .edges = "3,257"};

static uint32_t vertices_of(const Scene *scene) {
    return (uint32_t)job_value(&scene->job, &AXIS_VERTICES);
}

static bool shape(Scene *scene, Error *err) {
    (void)err;
    scene_input(scene, "points", scene->features, sizeof(Point));
    scene_input(scene, "polygon", exactly(vertices_of(scene)), sizeof(Point))->stream_bytes = 0;
    selection_declare_outputs(scene);
    return true;
}

static bool fill(Scene *scene, Error *err) {
    const Job *job = &scene->job;
    Features features = {.points = scene->buffers[POINTS].data};
    if (!scene_features(scene, 1, &features, err))
        return false;
    uint32_t vertices = vertices_of(scene);
    Point *polygon = scene->buffers[POLYGON].data;
    Query *query = scene->block;
    polygon_fit(&features, job->n, job_value(job, &AXIS_SURVIVAL), polygon, vertices);
    *query = (Query){.viewport = polygon_bounds(polygon, vertices),
                     .class_mask = CLASS_MASK,
                     .n = job->n,
                     .vertices = vertices};
    return true;
}

static bool expect(Scene *scene, Error *err) {
    const SceneBuffer *buffers = scene->buffers;
    Selection *selection = polygon_select(&scene->arena, scene->block, buffers[POLYGON].data,
                                          buffers[POINTS].data, err);
    return selection_expect(scene, selection, SURVIVORS);
}

const Problem PROBLEM_FILTER_POLYGON = {
    .name = "filter-polygon",
    .summary = "List the points inside a polygon that is not convex",
    .axes = AXES(&AXIS_N, &AXIS_SURVIVAL, &AXIS_DATASET, &AXIS_ORDER, &AXIS_VERTICES),
    .block = &QUERY_BLOCK,
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = selection_check_outputs,
};
