/* filter-paged: `filter` into an output that may be too small, and a second one for the rest. */
#include "problem/filter.h"

#include "base/json.h"

enum { SURVIVORS = FILTER_INPUTS, OVERFLOW, TOTAL };

static uint32_t room_of(const Work *work) {
    return (uint32_t)(work->workload.capacity * work->workload.n);
}

static bool shape(Work *work, Error *err) {
    (void)err;
    filter_declare_inputs(work);
    work_output(work, "survivors", room_of(work), sizeof(uint32_t));
    /* filter_expect counts every survivor's bytes against the first output. */
    work_output(work, "overflow", work->workload.n - room_of(work), sizeof(uint32_t))
        ->stream_bytes = 0;
    work_output(work, "total", 1, sizeof(uint32_t));
    json_set_count(work->job, "room", room_of(work));
    return true;
}

static bool check(const Work *work, const Output *output, Error *err) {
    Survivors survivors = {.first = output->buffers[SURVIVORS],
                           .overflow = output->buffers[OVERFLOW],
                           .room = room_of(work),
                           .total = *(const uint32_t *)output->buffers[TOTAL],
                           .ordered = output->ordered};
    return selection_check(work->reference, &survivors, err);
}

const Problem PROBLEM_FILTER_PAGED = {
    .name = "filter-paged",
    .summary = "Filter into an output that may be too small, and continue in a second",
    .axes = AXES_OF_FEATURES | AXIS(SURVIVAL) | AXIS(CAPACITY),
    .shape = shape,
    .fill = filter_fill,
    .expect = filter_expect,
    .check = check,
};
