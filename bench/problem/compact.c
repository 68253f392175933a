/* compact: lists the points in a viewport. */
#include "problem/selection.h"

enum { QUERY, POINTS, SURVIVORS, TOTAL };

static bool shape(Scene *scene, Error *err) {
    (void)err;
    scene_input(scene, "points", scene->features, sizeof(Point));
    selection_declare_outputs(scene);
    return true;
}

static bool fill(Scene *scene, Error *err) {
    Features features = {.points = scene->buffers[POINTS].data};
    return query_fit(scene, &features, scene->block, err);
}

static bool expect(Scene *scene, Error *err) {
    Features features = {.points = scene->buffers[POINTS].data};
    const Query *query = scene->block;
    return selection_expect(scene, selection_create(&scene->arena, query, &features, err),
                            SURVIVORS);
}

const Problem PROBLEM_COMPACT = {
    .name = "compact",
    .summary = "List the points in a viewport",
    .axes = AXES(&AXIS_N, &AXIS_SURVIVAL, &AXIS_DATASET, &AXIS_ORDER),
    .block = &QUERY_BLOCK,
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = selection_check_outputs,
};
