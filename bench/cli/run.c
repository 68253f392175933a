/* tilesweep run */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/dry_run.h"
#include "cli/progress.h"
#include "cli/ranking.h"
#include "platform/file.h"
#include "platform/system.h"

#include <string.h>

typedef struct {
    Results *results; /* NULL where the run only dumps */
    Progress progress;
    json_t *ranking;
} Collector;

static bool on_row(void *context, const Config *config, json_t *row, bool resumed, Error *err) {
    Collector *collector = context;
    if (collector->results && !resumed && !results_add(collector->results, row, err))
        return false;
    progress_row(&collector->progress, row, resumed);
    ranking_add(collector->ranking, config, row);
    return true;
}

static bool on_facts(void *context, json_t *facts, Error *err) {
    Collector *collector = context;
    json_set_number(facts, "elapsed_s", system_now() - collector->progress.start);
    return !collector->results || results_note(collector->results, facts, err);
}

static bool check_request(const Options *options, Error *err) {
    if (options->json && !options->dry_run)
        return FAIL(err, ERROR_USAGE,
                    "--json goes with --dry-run; a run's results are in its folder");
    if (options->emit && !options->json)
        return FAIL(err, ERROR_USAGE, "--emit goes with --dry-run --json");
    if (options->emit && strcmp(options->emit, "timed") != 0 &&
        strcmp(options->emit, "source") != 0)
        return FAIL(err, ERROR_USAGE, "--emit takes timed or source");
    if (options->dry_run)
        return true;
    if (!options->output && (!options->dump || options->resume))
        return FAIL(err, ERROR_USAGE, "run needs a folder for its results: -o DIR");
    return true;
}

static void print_outcome(const Setup *setup, const Collector *collector, const Sweep *listed) {
    const Options *options = setup->options;
    const Progress *progress = &collector->progress;
    ranking_print(collector->ranking, listed, setup->sweep.device.cpu);
    printf("%zu of %zu configurations in %.1f s: %s", progress->done, progress->total,
           system_now() - progress->start, progress_tally(options->arena, progress));
    if (progress->resumed)
        printf(" (%zu kept from before)", progress->resumed);
    putchar('\n');
    if (!options->output)
        return;
    const char *folder = text_for_shell(options->arena, options->output);
    printf("Results: %s/results.csv. Charts: tilesweep report %s -o %s/report\n", options->output,
           folder, folder);
}

static bool measure(Setup *setup, Error *err) {
    const Options *options = setup->options;
    RunParams *run = &setup->run;
    Sweep listed = run->sweep;
    Collector collector = {.ranking = arena_json(options->arena, json_object())};
    if (options->output && !(collector.results = setup_results(setup, err)))
        return false;
    setup_announce(setup);
    run->sweep.configs = memcpy(arena_allocate(options->arena, listed.count, sizeof(Config)),
                                listed.configs, listed.count * sizeof(Config));
    sweep_shuffle(&run->sweep, options->order_seed);
    run->finished =
        collector.results && !options->dump ? results_finished(collector.results) : NULL;
    run->on_row = on_row;
    run->on_facts = on_facts;
    run->context = &collector;
    collector.progress = progress_start(options->arena, listed.count, false);
    bool ok = run_supervised(run, err);
    progress_clear(&collector.progress);
    results_close(&collector.results);
    print_outcome(setup, &collector, &listed);
    if (!ok && options->output && collector.progress.done < listed.count) {
        Error cause = *err;
        return FAIL(err, cause.kind, "%s. Finished rows are kept; --resume measures the rest",
                    cause.text);
    }
    size_t bad = collector.progress.bad;
    return ok && (!bad || FAIL(err, ERROR_FAILED, "%zu of %zu configurations were wrong or failed",
                               bad, listed.count));
}

bool command_run(const Options *options, Error *err) {
    Setup setup;
    if (!check_request(options, err) || !setup_start(&setup, options, err) ||
        !setup_sweep(&setup, err))
        return false;
    if (options->dry_run)
        return dry_run(&setup, err);
    if (options->dump && setup.run.sweep.count != 1)
        return FAIL(
            err, ERROR_USAGE,
            "--dump takes one configuration, and this sweep has %zu; narrow it with -m and -a",
            setup.run.sweep.count);
    return (!options->dump || folder_create(options->dump, err)) && measure(&setup, err);
}
