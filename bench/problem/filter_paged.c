/* filter-paged: `filter` into an output that may be too small, and a second one for the rest. */
#include "problem/filter.h"

enum { SURVIVORS = FILTER_INPUTS, OVERFLOW, TOTAL };

static const Axis AXIS_CAPACITY = {"capacity", AXIS_IS_NUMBER,
                                   "0.25",     "room in the first output, as a share of n",
                                   .most = 1,  .edges = "0,0.001,0.5,1"};

static uint32_t room_of(const Scene *scene) {
    return (uint32_t)(job_value(&scene->job, &AXIS_CAPACITY) * (double)scene->features.room);
}

static bool shape(Scene *scene, Error *err) {
    (void)err;
    filter_declare_inputs(scene);
    scene_output(scene, "survivors", exactly(room_of(scene)), sizeof(uint32_t));
    /* filter_expect counts every survivor's bytes against the first output. */
    scene_output(scene, "overflow", exactly(scene->features.room - room_of(scene)),
                 sizeof(uint32_t))
        ->stream_bytes = 0;
    scene_output(scene, "total", exactly(1), sizeof(uint32_t));
    scene_tell_size(scene, "room", room_of(scene));
    return true;
}

static bool check(const Scene *scene, const Output *output, Error *err) {
    Survivors survivors = {.first = output->buffers[SURVIVORS],
                           .overflow = output->buffers[OVERFLOW],
                           .room = room_of(scene),
                           .total = *(const uint32_t *)output->buffers[TOTAL],
                           .ordered = output->ordered};
    return selection_check(scene->reference, &survivors, err);
}

const Problem PROBLEM_FILTER_PAGED = {
    .name = "filter-paged",
    .summary = "Filter into an output that may be too small, and continue in a second",
    .axes = AXES(&AXIS_N, &AXIS_SURVIVAL, &AXIS_DATASET, &AXIS_ORDER, &AXIS_CAPACITY),
    .block = &QUERY_BLOCK,
    .shape = shape,
    .fill = filter_fill,
    .expect = filter_expect,
    .check = check,
};
