/* The list of problems. */
#include "problem/problem.h"

#include "base/text.h"

#include <string.h>

extern const Problem PROBLEM_BIN, PROBLEM_BIN_BOXES, PROBLEM_FILTER, PROBLEM_COMPACT,
    PROBLEM_FILTER_RECORDS, PROBLEM_FILTER_POLYGON, PROBLEM_FILTER_PAGED, PROBLEM_CULL,
    PROBLEM_SORT, PROBLEM_FRAME, PROBLEM_UPLOAD, PROBLEM_APPEND, PROBLEM_READ_COUNT,
    PROBLEM_READ_SURVIVORS;

const Problem *const PROBLEMS[] = {
    &PROBLEM_BIN,          &PROBLEM_BIN_BOXES,      &PROBLEM_FILTER,
    &PROBLEM_COMPACT,      &PROBLEM_FILTER_RECORDS, &PROBLEM_FILTER_POLYGON,
    &PROBLEM_FILTER_PAGED, &PROBLEM_CULL,           &PROBLEM_SORT,
    &PROBLEM_FRAME,        &PROBLEM_UPLOAD,         &PROBLEM_APPEND,
    &PROBLEM_READ_COUNT,   &PROBLEM_READ_SURVIVORS,
};
const size_t PROBLEM_COUNT = COUNT_OF(PROBLEMS);

const Problem *problem_find(const char *name, Error *err) {
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        if (strcmp(PROBLEMS[i]->name, name) == 0)
            return PROBLEMS[i];
    json_t *known = json_array();
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        json_append_text(known, PROBLEMS[i]->name);
    text_unknown("problem", name, known, err);
    json_decref(known);
    return NULL;
}
