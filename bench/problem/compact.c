/* compact: lists the points in a viewport. */
#include "problem/selection.h"

enum { QUERY, POINTS, SURVIVORS, TOTAL };

static bool shape(Scene *scene, Error *err) {
    (void)err;
    scene_input(scene, "query", 1, sizeof(Query))->stream_bytes = 0;
    scene_input(scene, "points", scene->job.n, sizeof(Point));
    selection_declare_outputs(scene);
    return true;
}

static bool fill(Scene *scene, Error *err) {
    Features features = {.points = scene->buffers[POINTS].data};
    return query_fit(scene, &features, scene->buffers[QUERY].data, err);
}

static bool expect(Scene *scene, Error *err) {
    Features features = {.points = scene->buffers[POINTS].data};
    const Query *query = scene->buffers[QUERY].data;
    return selection_expect(scene, selection_create(&scene->arena, query, &features, err),
                            SURVIVORS);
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
