/* tilesweep list */
#include "base/text.h"
#include "cli/commands.h"
#include "sweep/sweep.h"

static json_t *describe_problem(Catalog *catalog, const Problem *problem, Error *err) {
    json_t *axes = json_array(), *methods = json_array();
    json_t *out = arena_json(catalog->arena,
                             json_pack("{s:s, s:s, s:o, s:o}", "name", problem->name, "summary",
                                       problem->summary, "axes", axes, "methods", methods));
    for (AxisId axis = 0; axis < AXIS_COUNT; axis++)
        if ((problem->axes | AXES_OF_MEASURING) >> axis & 1)
            json_append_text(axes, AXES[axis].name);
    const json_t *names = catalog_names(catalog, problem);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const Method *method = catalog_method(catalog, problem, json_text_at(names, i), err);
        if (!method)
            return NULL;
        json_array_append_new(methods, method_to_json(method));
    }
    return out;
}

static void print_method(Arena *arena, const json_t *method) {
    printf("  %-14s %s%s%s%s\n", json_get_text(method, "name"), json_get_text(method, "summary"),
           json_is_true(json_object_get(method, "ordered")) ? " [ordered]" : "",
           json_is_true(json_object_get(method, "dynamic")) ? " [dynamic]" : "",
           json_is_true(json_object_get(method, "available")) ? "" : " [not installed]");
    json_t *settings = arena_json(arena, json_array()), *values;
    const char *name;
    json_object_foreach(json_object_get(method, "tunables"), name, values) {
        json_t *texts = arena_json(arena, json_array());
        for (size_t i = 0; i < json_array_size(values); i++)
            json_append_text(texts, json_scalar_text(arena, json_array_get(values, i)));
        json_append_text(settings,
                         arena_format(arena, "%s=%s", name, text_join(arena, texts, ",")));
    }
    if (json_array_size(settings))
        printf("  %-14s   %s\n", "", text_join(arena, settings, "  "));
}

static void print_listing(Arena *arena, const json_t *listing) {
    size_t i, k;
    json_t *item, *method;
    json_array_foreach(json_object_get(listing, "problems"), i, item) {
        printf("%s: %s (%s)\n", json_get_text(item, "name"), json_get_text(item, "summary"),
               text_join(arena, json_object_get(item, "axes"), ", "));
        json_array_foreach(json_object_get(item, "methods"), k, method)
            print_method(arena, method);
        putchar('\n');
    }
    puts("Axes (the first value is the default):");
    json_array_foreach(json_object_get(listing, "axes"), i, item)
        printf("  %-32s %s\n",
               arena_format(arena, "%s=%s", json_get_text(item, "name"),
                            json_get_text(item, "values")),
               json_get_text(item, "help"));
    puts("\nPresets:");
    json_array_foreach(json_object_get(listing, "presets"), i, item)
        printf("  %-14s %s\n", json_get_text(item, "name"), json_get_text(item, "summary"));
}

bool command_list(const Options *options, Error *err) {
    Arena *arena = options->arena;
    Catalog catalog;
    if (!catalog_open(&catalog, arena, options->kernels, err))
        return false;
    json_t *problems = json_array(), *axes = json_array(), *presets = json_array(), *summary;
    json_t *listing = arena_json(arena, json_pack("{s:o, s:o, s:o}", "problems", problems, "axes",
                                                  axes, "presets", presets));
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        if (json_array_append(problems, describe_problem(&catalog, PROBLEMS[i], err)) != 0)
            return false;
    for (const Axis *axis = AXES; axis < AXES + AXIS_COUNT; axis++)
        json_array_append_new(axes, json_pack("{s:s, s:s, s:s}", "name", axis->name, "values",
                                              axis->initial, "help", axis->help));
    const char *name;
    json_t *found = sweep_presets(&catalog);
    json_object_foreach(found, name, summary)
        json_array_append_new(presets, json_pack("{s:s, s:O}", "name", name, "summary", summary));
    if (options->json)
        json_print(listing);
    else
        print_listing(arena, listing);
    return true;
}
