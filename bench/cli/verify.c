/* tilesweep verify. kernels/harness/edge_cases.lua lists the cases. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/setup.h"
#include "run/row.h"
#include "script/script.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const Options *options;
    Progress progress;
    json_t *methods; /* by name: a count for each outcome, and `why` one was declined */
} Tally;

static void add_option(Arena *arena, json_t *words, const char *option, const char *value) {
    if (value)
        json_append_text(words, arena_format(arena, "%s %s", option, text_for_shell(arena, value)));
}

static void print_reproduction(const Options *options, const Config *config) {
    Arena arena = {0};
    const Problem *problem = config->method->problem;
    json_t *words = arena_json(&arena, json_array());
    json_t *settings = job_settings(&arena, &config->job,
                                    problem->axes | (config->job.repeats ? AXIS(REPEATS) : 0));
    json_array_extend(settings, config_tunables(&arena, config));
    add_option(&arena, words, "-m", config->method->name);
    for (size_t i = 0; i < json_array_size(settings); i++)
        add_option(&arena, words, "-a", json_text_at(settings, i));
    for (size_t i = 0; i < json_array_size(options->kernels); i++)
        add_option(&arena, words, "--kernels", json_text_at(options->kernels, i));
    add_option(&arena, words, "--data", config->job.dataset->path);
    add_option(&arena, words, "--limits",
               strcmp(config->limits_name, "native") ? config->limits_name : NULL);
    add_option(&arena, words, "--device", options->device);
    if (options->validate)
        json_append_text(words, "--validate");
    fprintf(stderr, "  to reproduce: tilesweep run %s %s --seed %" PRIu64 " --dump buffers\n",
            problem->name, text_join(&arena, words, " "), options->seed);
    arena_free(&arena);
}

static bool on_row(void *context, const Config *config, json_t *row, bool resumed, Error *err) {
    (void)err;
    Tally *tally = context;
    if (progress_row(&tally->progress, row, resumed)) {
        progress_clear(&tally->progress);
        print_reproduction(tally->options, config);
    }
    json_t *counts = json_object_get(tally->methods, config->method->name);
    if (!counts)
        return true;
    const char *kind = row_is_bad(row) ? "bad" : json_get_text(row, "status");
    json_set_count(counts, kind, json_get_count(counts, kind) + 1);
    if (row_has_status(row, "unsupported"))
        json_set_text(counts, "why", json_get_text(row, "detail"));
    return true;
}

/* The defaults, and then each listed value of each tunable with the others at their defaults. */
static json_t *tunings_of(const Setup *setup, const Method *method, const Limits *limits,
                          Error *err) {
    Arena *arena = setup->options->arena;
    json_t *tunings = arena_json(arena, json_pack("[{}]")), *values, *value;
    const char *name;
    size_t i;
    json_object_foreach((json_t *)(setup->options->quick ? NULL : method->tunables), name, values)
        json_array_foreach(values, i, value)
            json_array_append_new(tunings, json_pack("{s:O}", name, value));
    Job usual = job_default();
    json_array_foreach(tunings, i, value)
        if (!method_complete(method, &usual, limits, value, err))
            return NULL;
    return tunings;
}

static bool add_cases(const Setup *setup, const Method *method, json_t *entries, Error *err) {
    const Options *options = setup->options;
    Arena *arena = options->arena;
    Limits limits = setup->sweep.device;
    if (!limits_narrow(&limits, options->limits ? options->limits : "", err))
        return false;
    json_t *tunings = tunings_of(setup, method, &limits, err);
    if (!tunings)
        return false;
    json_t *axes = json_object();
    for (AxisId axis = 0; axis < AXIS_COUNT; axis++)
        json_set_flag(axes, AXES[axis].name, method->problem->axes >> axis & 1);
    json_t *subject = json_pack(
        "{s:s, s:s, s:o, s:O, s:b, s:b, s:b, s:s*}", "problem", method->problem->name, "method",
        method->name, "axes", axes, "tunings", tunings, "quick", options->quick, "dynamic",
        method->dynamic, "planned", method->kind == METHOD_PLAN, "limits", options->limits);
    ScriptCall call = {
        .path = arena_format(arena, "%s/kernels/harness/edge_cases.lua", setup->catalog.home),
        .function = "cases",
        .arguments = arena_json(arena, json_pack("[o]", subject))};
    return json_array_extend(entries, script_run(arena, &call, err)) == 0;
}

static void print_methods(const Problem *problem, const json_t *methods) {
    const char *name;
    json_t *counts;
    json_object_foreach((json_t *)methods, name, counts) {
        uint64_t right = json_get_count(counts, "ok"),
                 declined = json_get_count(counts, "unsupported");
        printf("%s/%s: %" PRIu64 " right, %" PRIu64 " wrong or failed, %" PRIu64
               " unsupported%s%s\n",
               problem->name, name, right, json_get_count(counts, "bad"), declined,
               declined && !right ? ": " : "", right ? "" : json_get_text(counts, "why"));
    }
    fflush(stdout);
}

static bool is_chosen(const Options *options, const char *method) {
    return !json_array_size(options->methods) || json_list_has(options->methods, method);
}

/* One problem's part of the work. */
typedef struct {
    json_t *entries;
    json_t *methods; /* as a Tally's */
    json_t *axes;    /* those of the command line that these methods have */
} Cases;

/* `known` gathers the names of the methods' axes. */
static bool gather_cases(Setup *setup, const Problem *problem, Cases *cases, json_t *known,
                         Error *err) {
    const Options *options = setup->options;
    Arena *arena = options->arena;
    *cases = (Cases){arena_json(arena, json_array()), arena_json(arena, json_object()),
                     arena_json(arena, json_object())};
    const json_t *names = catalog_names(&setup->catalog, problem);
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (!is_chosen(options, json_text_at(names, i)))
            continue;
        const Method *method =
            catalog_method(&setup->catalog, problem, json_text_at(names, i), err);
        if (method && method->kind == METHOD_PEER && !json_array_size(options->methods))
            continue;
        if (!method || !add_cases(setup, method, cases->entries, err))
            return false;
        json_object_set_new(cases->methods, method->name, json_object());
        const json_t *axes = method_axes(arena, method);
        for (size_t k = 0; k < json_array_size(axes); k++) {
            const char *axis = json_text_at(axes, k);
            json_set_flag(known, axis, true);
            json_object_set(cases->axes, axis, json_object_get(options->axes, axis));
        }
    }
    return true;
}

/* Proves the setup's sweep. Without `methods` to count in, every row gets a line in a log. */
static bool prove_all(Setup *setup, json_t *methods, Progress *total, Error *err) {
    const Options *options = setup->options;
    Tally tally = {.options = options,
                   .progress =
                       progress_start(options->arena, setup->run.sweep.count, methods != NULL),
                   .methods = methods};
    tally.progress.statuses = total->statuses;
    sweep_shuffle(&setup->run.sweep, 0);
    setup->run.on_row = on_row;
    setup->run.context = &tally;
    bool ok = run_supervised(&setup->run, err);
    setup->run.context = NULL;
    progress_clear(&tally.progress);
    total->done += tally.progress.done;
    total->bad += tally.progress.bad;
    return ok;
}

/* One problem at a time, so that a worker holds only its pipelines. */
static bool verify_problem(Setup *setup, const Problem *problem, const Cases *cases,
                           Progress *total, Error *err) {
    if (!json_array_size(cases->entries))
        return true;
    setup->sweep.axes = cases->axes;
    if (!sweep_expand(&setup->sweep, cases->entries, &setup->run.sweep, err) ||
        !setup_shard(setup, err))
        return false;
    bool ok = prove_all(setup, cases->methods, total, err);
    print_methods(problem, cases->methods);
    return ok;
}

static bool check_methods(const Setup *setup, const Problem *only, Error *err) {
    json_t *known = arena_json(setup->options->arena, json_object());
    for (size_t i = 0; i < PROBLEM_COUNT; i++) {
        const json_t *names =
            !only || only == PROBLEMS[i] ? catalog_names(&setup->catalog, PROBLEMS[i]) : NULL;
        for (size_t k = 0; k < json_array_size(names); k++)
            json_set_flag(known, json_text_at(names, k), true);
    }
    return text_check_members("method", setup->options->methods, known, err);
}

/* Of every problem, where `only` is NULL. */
static bool verify_edge_cases(Setup *setup, const Problem *only, Progress *total, Error *err) {
    const Options *options = setup->options;
    if (!check_methods(setup, only, err) || !setup_device(setup, err))
        return false;
    setup->sweep.methods = NULL; /* the cases already have both */
    setup->sweep.limits = NULL;
    Cases *cases = arena_allocate(options->arena, PROBLEM_COUNT, sizeof *cases);
    json_t *axes = arena_json(options->arena, json_object());
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        if ((!only || only == PROBLEMS[i]) &&
            !gather_cases(setup, PROBLEMS[i], &cases[i], axes, err))
            return false;
    if (!text_check_members("axis", json_keys(options->arena, options->axes), axes, err))
        return false;
    setup_announce(setup);
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        if (!verify_problem(setup, PROBLEMS[i], &cases[i], total, err))
            return false;
    return true;
}

/* A preset's or a sweep file's own configurations. */
static bool verify_sweep(Setup *setup, Progress *total, Error *err) {
    if (!setup_sweep(setup, err))
        return false;
    if (setup->options->quick)
        return FAIL(err, ERROR_USAGE, "--quick is for the edge cases, not for a sweep");
    setup_announce(setup);
    return prove_all(setup, NULL, total, err);
}

bool command_verify(const Options *options, Error *err) {
    Setup setup;
    bool named = json_array_size(options->operands) > 0;
    const Problem *only = named ? problem_find(json_text_at(options->operands, 0), err) : NULL;
    Progress total = progress_start(options->arena, 0, true);
    if (!setup_start(&setup, options, err) ||
        !(named && !only ? verify_sweep(&setup, &total, err)
                         : verify_edge_cases(&setup, only, &total, err)))
        return false;
    printf("%zu cases: %s\n", total.done, progress_tally(options->arena, &total));
    return !total.bad || FAIL(err, ERROR_FAILED, "%zu cases were wrong or failed", total.bad);
}
