#include "cli/progress.h"

#include "base/text.h"
#include "platform/system.h"
#include "run/row.h"

Progress progress_start(Arena *arena, size_t total, bool quiet) {
    return (Progress){.total = total,
                      .statuses = arena_json(arena, json_object()),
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

static const char *outcome(Arena *arena, const json_t *row) {
    const char *status = json_get_text(row, "status"), *detail = json_get_text(row, "detail");
    if (json_object_get(row, "median_us"))
        return arena_format(arena, "%s, %.1f us", status, json_get_number(row, "median_us"));
    return *detail ? arena_format(arena, "%s: %s", status, detail) : status;
}

void progress_row(Progress *progress, const json_t *row, bool resumed) {
    Arena arena = {0};
    const char *status = json_get_text(row, "status"), *config = json_get_text(row, "config");
    bool bad = row_is_bad(row);
    json_set_count(progress->statuses, status, json_get_count(progress->statuses, status) + 1);
    if (!resumed && progress->done == progress->resumed)
        progress->first_row = system_now();
    progress->done++;
    progress->resumed += resumed;
    progress->bad += bad;
    const char *count = arena_format(&arena, "[%zu/%zu]", progress->done, progress->total);
    progress_clear(progress);
    if (bad || (!progress->width && !progress->quiet && !resumed)) {
        bool red = bad && system_uses_colour(stderr);
        fprintf(stderr, "%s %s: %s%s%s\n", count, config, red ? "\033[31m" : "",
                outcome(&arena, row), red ? "\033[0m" : "");
    }
    if (progress->width)
        fprintf(stderr, "%.*s", (int)progress->width - 1,
                arena_format(&arena, "%s %s left  %s", count, time_left(&arena, progress), config));
    arena_free(&arena);
}

const char *progress_tally(Arena *arena, const Progress *progress) {
    static const char *const STATUSES[] = {"ok", "unstable", "unsupported", "wrong", "failed"};
    json_t *parts = arena_json(arena, json_array());
    for (size_t i = 0; i < COUNT_OF(STATUSES); i++) {
        size_t count = json_get_count(progress->statuses, STATUSES[i]);
        if (count || i == 0)
            json_append_text(parts, arena_format(arena, "%zu %s", count, STATUSES[i]));
    }
    return text_join(arena, parts, ", ");
}
