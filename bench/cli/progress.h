/* Progress on standard error: one line that redraws itself on a terminal, plain lines in a log. */
#pragma once

#include "run/row.h"

typedef struct {
    size_t total, done, resumed, bad;
    size_t *statuses; /* a count for each Status */
    Faults faults;
    Texts unsanitized; /* the methods that have been reported so */
    bool quiet;        /* in a log, only wrong and failed rows get a line */
    unsigned width;
    double start, first_row;
} Progress;

/* It lives in `arena`. */
Progress progress_start(Arena *arena, size_t total, bool quiet);
/* True if it printed why the row is bad, which it does once for each method and reason. */
bool progress_row(Progress *progress, const json_t *row, bool resumed);
/* Erases the terminal's line, before anything else is printed. */
void progress_clear(const Progress *progress);
/* Such as "12 ok, 1 wrong". */
const char *progress_tally(Arena *arena, const Progress *progress);
