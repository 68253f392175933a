/* tilesweep profile */
#include "results/profile.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/setup.h"
#include "platform/file.h"
#include "run/row.h"

typedef struct {
    Results *results;
    json_t *row, *facts;
} Collector;

static bool on_row(void *context, const Config *config, json_t *row, bool resumed, Error *err) {
    (void)config;
    (void)resumed;
    Collector *collector = context;
    json_object_update(collector->row, row);
    return results_add(collector->results, row, err);
}

static bool on_facts(void *context, json_t *facts, Error *err) {
    Collector *collector = context;
    json_object_update(collector->facts, facts);
    return results_note(collector->results, facts, err);
}

static bool write_profile(const Options *options, const Collector *collector, Error *err) {
    Arena *arena = options->arena;
    const json_t *row = collector->row;
    if (!json_object_get(row, "median_us")) {
        error_set(err, ERROR_FAILED, "%s: %s: %s", json_get_text(row, "config"),
                  json_get_text(row, "status"), json_get_text(row, "detail"));
        if (!row_is_bad(row) && json_object_get(row, "plan"))
            profile_print_untimed(row);
        if (!row_is_bad(row)) /* an unsupported row is no failure, here as in run */
            note("%s", err->text);
        return !row_is_bad(row);
    }
    const json_t *profile =
        profile_create(arena, row, json_object_get(collector->facts, "calibration"));
    profile_print(profile);
    const char *trace = arena_format(arena, "%s/trace.json", options->output);
    if (!file_replace_json(arena_format(arena, "%s/profile.json", options->output), profile, err) ||
        !file_replace_json(trace, profile_trace(arena, profile), err))
        return false;
    printf("\nFigures: %s/profile.json. Trace, for Perfetto: %s\n", options->output, trace);
    return true;
}

bool command_profile(const Options *options, Error *err) {
    Setup setup;
    if (!options->output)
        return FAIL(err, ERROR_USAGE, "profile needs a folder for its results: -o DIR");
    if (!setup_start(&setup, options, err) || !setup_sweep(&setup, err))
        return false;
    if (setup.run.sweep.count != 1)
        return FAIL(err, ERROR_USAGE,
                    "profile takes one configuration, and this is %zu; narrow it with -m and -a",
                    setup.run.sweep.count);
    Collector collector = {setup_results(&setup, err), arena_json(options->arena, json_object()),
                           arena_json(options->arena, json_object())};
    if (!collector.results)
        return false;
    setup_announce(&setup);
    setup.run.detailed = true;
    setup.run.on_row = on_row;
    setup.run.on_facts = on_facts;
    setup.run.context = &collector;
    bool ok = run_supervised(&setup.run, err);
    results_close(&collector.results);
    return ok && write_profile(options, &collector, err);
}
