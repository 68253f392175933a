/* The list of problems. */
#include "problem/problem.h"

extern const Problem PROBLEM_BIN, PROBLEM_BIN_BOXES, PROBLEM_SPLAT, PROBLEM_DENSITY, PROBLEM_FILTER,
    PROBLEM_COMPACT, PROBLEM_FILTER_RECORDS, PROBLEM_FILTER_POLYGON, PROBLEM_FILTER_PAGED,
    PROBLEM_CULL, PROBLEM_SORT, PROBLEM_FRAME, PROBLEM_UPLOAD, PROBLEM_APPEND, PROBLEM_READ_COUNT,
    PROBLEM_READ_SURVIVORS;

const Problem *const PROBLEMS[] = {
    &PROBLEM_BIN,          &PROBLEM_BIN_BOXES, &PROBLEM_SPLAT,          &PROBLEM_DENSITY,
    &PROBLEM_FILTER,       &PROBLEM_COMPACT,   &PROBLEM_FILTER_RECORDS, &PROBLEM_FILTER_POLYGON,
    &PROBLEM_FILTER_PAGED, &PROBLEM_CULL,      &PROBLEM_SORT,           &PROBLEM_FRAME,
    &PROBLEM_UPLOAD,       &PROBLEM_APPEND,    &PROBLEM_READ_COUNT,     &PROBLEM_READ_SURVIVORS,
};
const size_t PROBLEM_COUNT = COUNT_OF(PROBLEMS);

Job job_create(Arena *arena, const Problem *problem) {
    Axes axes = {0};
    for (const Axis *const *axis = problem->axes; *axis; axis++)
        LIST_ADD(arena, axes, *axis);
    if (problem->block)
        LIST_ADD(arena, axes, &AXIS_MAX_N);
    if (problem->block && problem->block->has_dims)
        LIST_ADD(arena, axes, &AXIS_MAX_TILES);
    LIST_ADD(arena, axes, &AXIS_CACHE);
    LIST_ADD(arena, axes, &AXIS_REPEATS);
    return job_over(axes);
}
