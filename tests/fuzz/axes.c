/* The options of `run`, one argument a line, expanded into configurations. */
#include "fuzz.h"

#include "cli/options.h"
#include "sweep/sweep.h"

#include <getopt.h>

/* Both bound the size of a sweep, and so the time that an input takes. */
enum { MOST_ARGUMENTS = 12, MOST_COMMAS = 12 };

#define METHOD                                                                         \
    "return { plan = print, tunables = { workgroup = { 64, 32 }, share = { 0.5, 1 }, " \
    "wide = { true, false }, style = { 'plain', 2 } } }"

/* Every problem, with one method that has each type of tunable. */
static const SweepParams *prepare(const json_t **entries) {
    static Arena lasting;
    static Catalog catalog;
    static SweepParams params;
    static json_t *list;
    if (!list) {
        Error err;
        list = json_array();
        for (size_t i = 0; i < PROBLEM_COUNT; i++) {
            put_text(&lasting, arena_format(&lasting, "%s/it/method.lua", PROBLEMS[i]->name),
                     METHOD);
            json_array_append_new(
                list, json_pack("{s:s, s:s}", "problem", PROBLEMS[i]->name, "methods", "it"));
        }
        Texts roots = {0};
        LIST_ADD(&lasting, roots, fuzz_folder(&lasting));
        REQUIRE(catalog_open(&catalog, &lasting, roots, 1, &err));
        for (size_t i = 0; i < PROBLEM_COUNT; i++)
            REQUIRE(catalog_method(&catalog, PROBLEMS[i], "it", &err));
        params = (SweepParams){.catalog = &catalog, .device = limits_assumed()};
    }
    *entries = list;
    return &params;
}

static void require_reads_back(Arena *arena, const Config *config) {
    Error err;
    REQUIRE(strcmp(config->name, text_printable(arena, config->name)) == 0);
    LIST_EACH(each, config->job.axes) {
        const Axis *axis = *each;
        Job again = config->job;
        const char *text = job_text(arena, &config->job, axis);
        REQUIRE(axis == &AXIS_DATASET || job_read(arena, &again, axis, text, &err));
        REQUIRE(strcmp(text, job_text(arena, &again, axis)) == 0);
    }
}

static bool expand(Arena *arena, int count, char **arguments, Error *err) {
    const json_t *entries;
    SweepParams params = *prepare(&entries);
    Catalog catalog = *params.catalog;
    Options options;
    Sweep sweep;
    optind = 0;
    if (!options_parse(&options, arena, COMMAND_RUN, count, arguments, err))
        return false;
    catalog.arena = arena;
    params.catalog = &catalog;
    params.methods = options.methods;
    params.axes = options.axes;
    params.limits = options.limits;
    if (!sweep_expand(&params, entries, &sweep, err))
        return false;
    REQUIRE(sweep.count > 0);
    require_reads_back(arena, &sweep.configs[0]);
    require_reads_back(arena, &sweep.configs[sweep.count - 1]);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t commas = 0;
    for (size_t i = 0; i < size; i++)
        commas += data[i] == ',';
    if (commas > MOST_COMMAS)
        return 0;
    Arena arena = {0};
    Error err = {0};
    Input input = {(const char *)data, size};
    char *arguments[MOST_ARGUMENTS + 1] = {arena_format(&arena, "run")};
    int count = 1;
    while (input.size && count < MOST_ARGUMENTS)
        arguments[count++] = take_text(&arena, &input, '\n');
    REQUIRE(expand(&arena, count, arguments, &err) || (err.kind == ERROR_USAGE && *err.text));
    arena_free(&arena);
    return 0;
}
