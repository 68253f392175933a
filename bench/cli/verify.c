/* tilesweep verify. kernels/harness/edge_cases.lua lists the cases. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/setup.h"
#include "script/script.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const Method *method;
    size_t right, bad, declined;
    size_t unsanitized; /* of the right ones */
    bool ran;           /* on some features: with none, a plan may have no passes at all */
    const char *why;    /* it last declined */
} Tally;

typedef struct {
    Setup setup;
    Texts named; /* by -m */
    Progress total, progress;
    LIST_OF(Tally) tallies;
} Verifier;

static void add_option(Arena *arena, Texts *words, const char *option, const char *value) {
    if (value)
        LIST_ADD(arena, *words, arena_format(arena, "%s %s", option, text_for_shell(arena, value)));
}

static void print_reproduction(const Setup *setup, const Config *config) {
    const Options *options = setup->options;
    Arena arena = {0};
    Texts words = {0}, settings = config_settings(&arena, config), roots = setup->catalog.roots;
    add_option(&arena, &words, "-m", config->method->name);
    LIST_EACH(setting, settings)
        add_option(&arena, &words, "-a", *setting);
    for (size_t i = 0; i + 1 < roots.count; i++)
        add_option(&arena, &words, "--kernels", roots.items[i]);
    add_option(&arena, &words, "--data", config->job.dataset->path);
    add_option(&arena, &words, "--limits",
               strcmp(config->limits_name, "native") ? config->limits_name : NULL);
    add_option(&arena, &words, "--device", options->device);
    if (options->validate)
        LIST_ADD(&arena, words, "--validate");
    fprintf(stderr, "  to reproduce: tilesweep run %s %s --seed %" PRIu64 " --dump buffers\n",
            config->method->problem->name, texts_join(&arena, words, " "), options->seed);
    arena_free(&arena);
}

static Tally *tally_of(Verifier *verifier, const Method *method) {
    LIST_EACH(tally, verifier->tallies)
        if (tally->method == method)
            return tally;
    LIST_ADD(verifier->setup.options->arena, verifier->tallies,
             (Tally){.method = method, .why = "none has any features"});
    return &verifier->tallies.items[verifier->tallies.count - 1];
}

static bool on_row(void *context, const Config *config, json_t *row, bool resumed, Error *err) {
    (void)err;
    Verifier *verifier = context;
    if (progress_row(&verifier->progress, row, resumed)) {
        progress_clear(&verifier->progress);
        print_reproduction(&verifier->setup, config);
    }
    Tally *tally = tally_of(verifier, config->method);
    if (row_status(row) == STATUS_UNSUPPORTED) {
        tally->declined++;
        tally->why =
            arena_format(verifier->setup.options->arena, "%s", json_get_text(row, "detail"));
        return true;
    }
    ++*(row_is_bad(row) ? &tally->bad : &tally->right);
    const char *sanitized = json_get_text(row, "sanitized");
    tally->unsanitized += !row_is_bad(row) && strcmp(sanitized, "no") == 0;
    tally->ran |= row_is_bad(row) || (config->job.n && config->job.max_n) ||
                  !job_axis(&config->job, AXIS_N.name);
    return true;
}

/* Proves the setup's sweep, and sums up each method. */
static bool prove_all(Verifier *verifier, bool quiet, Error *err) {
    RunParams *run = &verifier->setup.run;
    size_t first = verifier->tallies.count;
    for (size_t i = 0; i < run->sweep.count; i++)
        tally_of(verifier, run->sweep.configs[i].method);
    verifier->progress = progress_start(verifier->setup.options->arena, run->sweep.count, quiet);
    verifier->progress.statuses = verifier->total.statuses;
    sweep_shuffle(&run->sweep, 0);
    run->on_row = on_row;
    run->context = verifier;
    bool ok = run_supervised(run, err);
    progress_clear(&verifier->progress);
    verifier->total.done += verifier->progress.done;
    verifier->total.bad += verifier->progress.bad;
    for (size_t i = first; i < verifier->tallies.count; i++) {
        const Tally *tally = &verifier->tallies.items[i];
        bool mostly = tally->declined > tally->right + tally->bad;
        printf("%s/%s: %zu right, %zu wrong or failed, %zu unsupported%s%s",
               tally->method->problem->name, tally->method->name, tally->right, tally->bad,
               tally->declined, mostly ? ": " : "", mostly ? tally->why : "");
        if (tally->unsanitized)
            printf("; %zu not sanitised", tally->unsanitized);
        putchar('\n');
    }
    fflush(stdout);
    return ok;
}

/* The defaults, and then each listed value of each tunable with the others at their defaults. */
static json_t *tunings_of(const Setup *setup, const Method *method, const Job *usual, Error *err) {
    const Options *options = setup->options;
    Limits limits = setup->sweep.device;
    if (!limits_narrow(&limits, options->limits ? options->limits : "", err))
        return NULL;
    json_t *tunings = arena_json(options->arena, json_pack("[{}]")), *values, *value;
    const char *name;
    size_t i;
    json_object_foreach((json_t *)(options->quick ? NULL : method->tunables), name, values)
        json_array_foreach(values, i, value)
            json_array_append_new(tunings, json_pack("{s:O}", name, value));
    json_array_foreach(tunings, i, value)
        if (!method_complete(method, usual, &limits, value, err))
            return NULL;
    return tunings;
}

/* One problem's part of the work. */
typedef struct {
    json_t *entries;
    json_t *axes; /* those of the command line that its methods have */
} Cases;

/* The edge cases know some axes by name, but a user's `tiles` or `box` may mean anything. */
static bool means_as_shipped(const Axis *axis) {
    return axis->field || axis == &AXIS_DATASET;
}

/* `known` gathers the names of the methods' axes. */
static bool add_cases(const Setup *setup, const Method *method, Cases *cases, Texts *known,
                      Error *err) {
    const Options *options = setup->options;
    Arena *arena = options->arena;
    Job usual = job_create(arena, method->problem);
    json_t *tunings = tunings_of(setup, method, &usual, err);
    if (!tunings)
        return false;
    json_t *has = json_object(), *edges = json_array();
    Texts names = method_axes(arena, method);
    texts_merge(arena, known, names);
    LIST_EACH(name, names) {
        json_set_flag(has, *name, true);
        json_object_set(cases->axes, *name, json_object_get(options->axes, *name));
    }
    bool is_own = method->problem->code != 0;
    LIST_EACH(axis, usual.axes)
        if ((is_own && !means_as_shipped(*axis)) ||
            ((*axis)->traits & AXIS_OPTIONAL && !texts_has(method->handles, (*axis)->name)))
            json_object_del(has, (*axis)->name);
    LIST_EACH(axis, usual.axes)
        if ((*axis)->edges)
            json_array_append_new(
                edges, json_pack("{s:o}", (*axis)->name,
                                 texts_to_json(texts_split(arena, (*axis)->edges, ','))));
    json_t *subject =
        json_pack("{s:s, s:s, s:o, s:o, s:O, s:b, s:b, s:b, s:s*}", "problem",
                  method->problem->name, "method", method->name, "axes", has, "edges", edges,
                  "tunings", tunings, "quick", options->quick, "dynamic", method->dynamic,
                  "planned", method->kind == METHOD_PLAN, "limits", options->limits);
    if (is_own)
        json_set_count(subject, "most_n", usual.n);
    ScriptCall call = {
        .path = arena_format(arena, "%s/kernels/harness/edge_cases.lua", setup->catalog.home),
        .function = "cases",
        .arguments = arena_json(arena, json_pack("[o]", subject))};
    return json_array_extend(cases->entries, script_run(arena, &call, err)) == 0;
}

/* Peers run only when named. */
static bool gather_cases(Verifier *verifier, const Problem *problem, Cases *cases, Texts *known,
                         Error *err) {
    Setup *setup = &verifier->setup;
    Arena *arena = setup->options->arena;
    *cases = (Cases){arena_json(arena, json_array()), arena_json(arena, json_object())};
    Texts names = catalog_names(&setup->catalog, problem);
    LIST_EACH(name, names) {
        bool named = texts_has(verifier->named, *name);
        if (verifier->named.count && !named)
            continue;
        const Method *method = catalog_method(&setup->catalog, problem, *name, err);
        if (!method || ((named || method->kind != METHOD_PEER) &&
                        !add_cases(setup, method, cases, known, err)))
            return false;
    }
    return true;
}

/* One problem at a time, so that a worker holds only its pipelines. */
static bool verify_edge_cases(Verifier *verifier, Problems problems, Error *err) {
    Setup *setup = &verifier->setup;
    Arena *arena = setup->options->arena;
    Texts methods = {0}, axes = {0};
    LIST_EACH(problem, problems)
        texts_merge(arena, &methods, catalog_names(&setup->catalog, *problem));
    if (!texts_check("method", verifier->named, methods, err) || !setup_device(setup, err))
        return false;
    setup->sweep.methods = (Texts){0}; /* the cases already have both */
    setup->sweep.limits = NULL;
    Cases *cases = arena_allocate(arena, problems.count, sizeof *cases);
    for (size_t i = 0; i < problems.count; i++)
        if (!gather_cases(verifier, problems.items[i], &cases[i], &axes, err))
            return false;
    if (!texts_check("axis", texts_of_keys(arena, setup->options->axes), axes, err))
        return false;
    setup_announce(setup);
    for (size_t i = 0; i < problems.count; i++) {
        setup->sweep.axes = cases[i].axes;
        if (json_array_size(cases[i].entries) &&
            !(sweep_expand(&setup->sweep, cases[i].entries, &setup->run.sweep, err) &&
              setup_shard(setup, err) && prove_all(verifier, true, err)))
            return false;
    }
    return true;
}

/* A preset's or a sweep file's own configurations, each with a line in a log. */
static bool verify_sweep(Verifier *verifier, Error *err) {
    if (!setup_sweep(&verifier->setup, err))
        return false;
    if (verifier->setup.options->quick)
        return FAIL(err, ERROR_USAGE, "--quick is for the edge cases, not for a sweep");
    setup_announce(&verifier->setup);
    return prove_all(verifier, false, err);
}

static bool check_ran(const Verifier *verifier, const char *name, Error *err) {
    bool found = false;
    LIST_EACH(tally, verifier->tallies) {
        if (strcmp(tally->method->name, name) != 0)
            continue;
        found = true;
        if (!tally->ran)
            return FAIL(err, ERROR_FAILED, "%s/%s ran no case with features: %s",
                        tally->method->problem->name, name, tally->why);
    }
    return found || FAIL(err, ERROR_FAILED, "%s has no case in this shard", name);
}

bool command_verify(const Options *options, Error *err) {
    Verifier verifier = {.total = progress_start(options->arena, 0, true)};
    if (!setup_start(&verifier.setup, options, err))
        return false;
    verifier.named = verifier.setup.sweep.methods;
    Catalog *catalog = &verifier.setup.catalog;
    const char *what = options->operands.count ? options->operands.items[0] : NULL;
    const Problem *only = what ? catalog_problem(catalog, what, err) : NULL;
    if (!what && !catalog_load_problems(catalog, err))
        return false;
    if (!(what && !only ? verify_sweep(&verifier, err)
                        : verify_edge_cases(
                              &verifier, only ? (Problems){&only, 1, 1} : catalog->problems, err)))
        return false;
    const Progress *total = &verifier.total;
    printf("%zu cases: %s\n", total->done, progress_tally(options->arena, total));
    if (total->bad)
        return FAIL(err, ERROR_FAILED, "%zu cases were wrong or failed", total->bad);
    LIST_EACH(name, verifier.named)
        if (!check_ran(&verifier, *name, err))
            return false;
    return true;
}
