#include "cli/progress.h"

#include "base/json.h"
#include "platform/system.h"

#include <string.h>

Progress progress_start(Arena *arena, size_t total, bool quiet) {
    return (Progress){.total = total,
                      .statuses = arena_allocate(arena, STATUS_COUNT, sizeof(size_t)),
                      .faults = {.arena = arena},
                      .quiet = quiet,
                      .width = system_terminal_width(stderr),
                      .start = system_now()};
}

void progress_clear(const Progress *progress) {
    if (progress->width)
        fputs(ERASE_LINE, stderr);
}

static const char *time_left(Arena *arena, const Progress *progress) {
    size_t measured = progress->done - progress->resumed;
    if (measured < 2)
        return "-:--";
    double each = (system_now() - progress->first_row) / (double)(measured - 1);
    unsigned seconds = (unsigned)(each * (double)(progress->total - progress->done) + 0.5);
    return arena_format(arena, "%u:%02u", seconds / 60, seconds % 60);
}

static const char *outcome(Arena *arena, const json_t *row, bool repeated) {
    const char *status = STATUS_NAMES[row_status(row)],
               *detail = repeated ? "as above" : json_get_text(row, "detail");
    if (json_object_get(row, "median_us"))
        return arena_format(arena, "%s, %.1f us", status, json_get_number(row, "median_us"));
    return *detail ? arena_format(arena, "%s: %s", status, detail) : status;
}

/* Once for each method, so that nobody takes its rows for clean. */
static void note_unsanitized(Progress *progress, const json_t *row) {
    Arena *arena = progress->faults.arena;
    if (strcmp(json_get_text(row, "sanitized"), "no") != 0 || row_status(row) > STATUS_UNSTABLE)
        return;
    const char *method =
        arena_format(arena, "%s/%s", json_get_text(row, "problem"), json_get_text(row, "method"));
    if (!texts_has(progress->unsanitized, method)) {
        LIST_ADD(arena, progress->unsanitized, method);
        note("%s: %s", method, json_get_text(row, "detail"));
    }
}

bool progress_row(Progress *progress, const json_t *row, bool resumed) {
    Arena arena = {0};
    const char *config = json_get_text(row, "config");
    bool bad = row_is_bad(row), repeated = row_repeats_fault(&progress->faults, row);
    progress->statuses[row_status(row)]++;
    if (!resumed && progress->done == progress->resumed)
        progress->first_row = system_now();
    progress->done++;
    progress->resumed += resumed;
    progress->bad += bad;
    const char *count = arena_format(&arena, "[%zu/%zu]", progress->done, progress->total);
    progress_clear(progress);
    note_unsanitized(progress, row);
    if ((bad && !repeated) || (!progress->width && !progress->quiet && !resumed)) {
        bool red = bad && system_uses_colour(stderr);
        fprintf(stderr, "%s %s: %s%s%s\n", count, config, red ? "\033[31m" : "",
                outcome(&arena, row, repeated), red ? "\033[0m" : "");
    }
    if (progress->width)
        fprintf(stderr, "%.*s", (int)progress->width - 1,
                arena_format(&arena, "%s %s left  %s", count, time_left(&arena, progress), config));
    arena_free(&arena);
    return bad && !repeated;
}

const char *progress_tally(Arena *arena, const Progress *progress) {
    Texts parts = {0};
    for (Status status = STATUS_OK; status < STATUS_COUNT; status++)
        if (progress->statuses[status] || status == STATUS_OK)
            LIST_ADD(
                arena, parts,
                arena_format(arena, "%zu %s", progress->statuses[status], STATUS_NAMES[status]));
    return texts_join(arena, parts, ", ");
}
