/* filter: lists the boxes that meet a viewport and belong to a class. */
#include "problem/filter.h"

enum { QUERY, BOXES, ATTRS, SURVIVORS, TOTAL };

static Features features_of(const Scene *scene) {
    return (Features){.boxes = scene->buffers[BOXES].data, .attrs = scene->buffers[ATTRS].data};
}

void filter_declare_inputs(Scene *scene) {
    scene_input(scene, "boxes", scene->features, sizeof(Box));
    scene_input(scene, "attrs", scene->features, sizeof(uint32_t));
}

static bool shape(Scene *scene, Error *err) {
    (void)err;
    filter_declare_inputs(scene);
    selection_declare_outputs(scene);
    return true;
}

bool filter_fill(Scene *scene, Error *err) {
    Features features = features_of(scene);
    return query_fit(scene, &features, scene->block, err);
}

bool filter_expect(Scene *scene, Error *err) {
    Features features = features_of(scene);
    const Query *query = scene->block;
    return selection_expect(scene, selection_create(&scene->arena, query, &features, err),
                            SURVIVORS);
}

/* Writes every index and keeps the survivors', so that there is no branch to mispredict. */
static void solve(const Scene *scene, const Output *output) {
    Query query = *(const Query *)scene->block;
    Features features = features_of(scene);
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
    .axes = AXES(&AXIS_N, &AXIS_SURVIVAL, &AXIS_DATASET, &AXIS_ORDER),
    .block = &QUERY_BLOCK,
    .shape = shape,
    .fill = filter_fill,
    .expect = filter_expect,
    .check = selection_check_outputs,
    .solve = solve,
};
