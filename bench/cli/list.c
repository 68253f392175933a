/* tilesweep list */
#include "base/json.h"
#include "cli/commands.h"
#include "sweep/sweep.h"

/* Adds to `all` the axes that it lacks. */
static void gather_axes(Arena *arena, const Problem *problem, Axes *all) {
    Job job = job_create(arena, problem);
    LIST_EACH(axis, job.axes) {
        bool is_new = true;
        LIST_EACH(known, *all)
            is_new &= *known != *axis;
        if (is_new)
            LIST_ADD(arena, *all, *axis);
    }
}

static const char *default_of(Arena *arena, const Axis *axis) {
    return texts_split(arena, axis->initial, ',').items[0];
}

static json_t *describe_problem(const Catalog *catalog, const Problem *problem) {
    json_t *axes = json_array(), *defaults = json_object(), *methods = json_array();
    Job job = job_create(catalog->arena, problem);
    LIST_EACH(axis, job.axes) {
        json_array_append_new(axes, json_text((*axis)->name));
        json_set_text(defaults, (*axis)->name, default_of(catalog->arena, *axis));
    }
    LIST_EACH(method, catalog->loaded)
        if ((*method)->problem == problem)
            json_array_append_new(methods, method_to_json(*method));
    return json_pack("{s:s, s:s, s:o, s:o, s:o}", "name", problem->name, "summary",
                     problem->summary, "axes", axes, "defaults", defaults, "methods", methods);
}

static void print_json(const Catalog *catalog, Axes all, Presets found) {
    json_t *problems = json_array(), *axes = json_array(), *presets = json_array();
    LIST_EACH(problem, catalog->problems)
        json_array_append_new(problems, describe_problem(catalog, *problem));
    LIST_EACH(axis, all)
        json_array_append_new(axes, json_pack("{s:s, s:s, s:s}", "name", (*axis)->name, "values",
                                              (*axis)->initial, "help", (*axis)->help));
    LIST_EACH(preset, found)
        json_array_append_new(presets, json_pack("{s:s, s:o}", "name", preset->name, "summary",
                                                 json_text(preset->summary)));
    json_print(arena_json(catalog->arena, json_pack("{s:o, s:o, s:o}", "problems", problems, "axes",
                                                    axes, "presets", presets)));
}

static void print_method(Arena *arena, const Method *method) {
    printf("  %-14s %s%s%s%s\n", method->name, method->summary, method->ordered ? " [ordered]" : "",
           method->dynamic ? " [dynamic]" : "",
           method->kind == METHOD_SCRIPT        ? " [WebGPU devices]"
           : method_is_available(method, false) ? ""
                                                : " [not installed]");
    Texts settings = {0};
    const char *name;
    json_t *values;
    json_object_foreach((json_t *)method->tunables, name, values) {
        Texts texts = {0};
        for (size_t i = 0; i < json_array_size(values); i++)
            LIST_ADD(arena, texts, json_scalar_text(arena, json_array_get(values, i)));
        LIST_ADD(arena, settings,
                 arena_format(arena, "%s=%s", name, texts_join(arena, texts, ",")));
    }
    if (settings.count)
        printf("  %-14s   %s\n", "", texts_join(arena, settings, "  "));
}

static void print_text(const Catalog *catalog, Axes all, Presets presets) {
    Arena *arena = catalog->arena;
    LIST_EACH(problem, catalog->problems) {
        Texts axes = method_axes(arena, &(Method){.problem = *problem});
        printf("%s: %s (%s)\n", (*problem)->name, (*problem)->summary,
               texts_join(arena, axes, ", "));
        LIST_EACH(method, catalog->loaded)
            if ((*method)->problem == *problem)
                print_method(arena, *method);
        putchar('\n');
    }
    puts("Axes (the first value is the default):");
    LIST_EACH(axis, all)
        printf("  %-32s %s\n", arena_format(arena, "%s=%s", (*axis)->name, (*axis)->initial),
               (*axis)->help);
    puts("\nPresets:");
    LIST_EACH(preset, presets)
        printf("  %-14s %s\n", preset->name, preset->summary);
}

/* Users' other problems stay unread, so that a fault in one of them is not in the way. */
static bool keep_only(Catalog *catalog, const char *named, Error *err) {
    Problems kept = {0};
    Texts names = {0};
    texts_merge(catalog->arena, &names, texts_split(catalog->arena, named, ','));
    LIST_EACH(name, names) {
        const Problem *problem = catalog_problem(catalog, *name, err);
        if (!problem)
            return false;
        LIST_ADD(catalog->arena, kept, problem);
    }
    catalog->problems = kept;
    return true;
}

bool command_list(const Options *options, Error *err) {
    Arena *arena = options->arena;
    Catalog catalog;
    Axes axes = {0};
    if (!catalog_open(&catalog, arena, options->kernels, options->timeout, err) ||
        !(options->operands.count ? keep_only(&catalog, options->operands.items[0], err)
                                  : catalog_load_problems(&catalog, err)))
        return false;
    LIST_EACH(problem, catalog.problems) {
        gather_axes(arena, *problem, &axes);
        Texts names = catalog_names(&catalog, *problem);
        LIST_EACH(name, names)
            if (!catalog_method(&catalog, *problem, *name, err))
                return false;
    }
    (options->json ? print_json : print_text)(&catalog, axes, sweep_presets(&catalog));
    return true;
}
