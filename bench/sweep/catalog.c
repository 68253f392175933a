/* Finds methods and reads their descriptions. */
#include "sweep/catalog.h"

#include "base/text.h"
#include "platform/file.h"
#include "platform/system.h"
#include "problem/python.h"
#include "script/script.h"

#include <ctype.h>
#include <string.h>

#define HOST_METHOD "cpu"

static bool holds_method(Arena *arena, const char *folder) {
    return file_exists(arena_format(arena, "%s/method.lua", folder));
}

static Texts methods_in(Arena *arena, const char *root, const char *problem) {
    const char *folder = arena_format(arena, "%s/%s", root, problem);
    Texts names = {0}, entries = folder_list(arena, folder);
    LIST_EACH(entry, entries)
        if (holds_method(arena, arena_format(arena, "%s/%s", folder, *entry)))
            LIST_ADD(arena, names, *entry);
    return names;
}

static const char *definition_in(Arena *arena, const char *root, const char *problem) {
    const char *path = arena_format(arena, "%s/%s/problem.py", root, problem);
    return file_exists(path) ? path : NULL;
}

/* It becomes a word of a configuration's name, and `run` must take it for nothing else. */
static bool check_problem_name(const Catalog *catalog, const char *name, Error *err) {
    bool taken =
        strcmp(name, "common") == 0 ||
        file_exists(arena_format(catalog->arena, "%s/scripts/presets/%s.lua", catalog->home, name));
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        taken |= strcmp(PROBLEMS[i]->name, name) == 0;
    if (taken)
        return FAIL(err, ERROR_USAGE, "tilesweep has a '%s' of its own; rename the folder", name);
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-_.", *at))
            return FAIL(err, ERROR_USAGE,
                        "a problem's folder needs a name of letters, digits, '-' and '_'");
    return true;
}

/* A method or a problem that lies where none is looked for gets a note. */
static bool check_root(const Catalog *catalog, const char *root, Error *err) {
    Arena *arena = catalog->arena;
    Texts entries = folder_list(arena, root);
    Texts problems = catalog_problem_names(catalog);
    bool has_any = false;
    if (definition_in(arena, root, "."))
        note("%s/problem.py is left out: --kernels takes the folder above a problem's", root);
    LIST_EACH(entry, entries) {
        const char *folder = arena_format(arena, "%s/%s", root, *entry);
        const char *definition = definition_in(arena, root, *entry);
        Error unknown;
        if (holds_method(arena, folder))
            note("%s/method.lua is left out: it belongs in %s/PROBLEM/METHOD/", folder, root);
        if (definition && !check_problem_name(catalog, *entry, err))
            return FAIL_IN(err, "%s", definition);
        if (!definition && !methods_in(arena, root, *entry).count)
            continue;
        if (texts_has(problems, *entry) || texts_unknown("problem", *entry, problems, &unknown))
            has_any = true;
        else
            note("%s is left out: %s", folder, unknown.text);
    }
    return has_any ||
           FAIL(err, ERROR_USAGE, "--kernels %s: %s", root,
                folder_exists(root) ? "it holds no PROBLEM/METHOD/method.lua" : "no such folder");
}

bool catalog_open(Catalog *catalog, Arena *arena, Texts extra, double patience_s, Error *err) {
    *catalog = (Catalog){.arena = arena, .home = system_home(arena, err), .patience_s = patience_s};
    if (!catalog->home)
        return false;
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        LIST_ADD(arena, catalog->problems, PROBLEMS[i]);
    LIST_EACH(root, extra)
        LIST_ADD(arena, catalog->roots, *root);
    LIST_ADD(arena, catalog->roots, arena_format(arena, "%s/kernels", catalog->home));
    LIST_EACH(root, extra)
        if (!check_root(catalog, *root, err))
            return false;
    return true;
}

Texts catalog_problem_names(const Catalog *catalog) {
    Arena *arena = catalog->arena;
    Texts names = {0};
    for (size_t i = 0; i < PROBLEM_COUNT; i++)
        LIST_ADD(arena, names, PROBLEMS[i]->name);
    for (size_t i = 0; i + 1 < catalog->roots.count; i++) {
        Texts entries = folder_list(arena, catalog->roots.items[i]);
        LIST_EACH(entry, entries)
            if (definition_in(arena, catalog->roots.items[i], *entry) && !texts_has(names, *entry))
                LIST_ADD(arena, names, *entry);
    }
    return names;
}

const Problem *catalog_problem(Catalog *catalog, const char *name, Error *err) {
    Arena *arena = catalog->arena;
    LIST_EACH(problem, catalog->problems)
        if (strcmp((*problem)->name, name) == 0)
            return *problem;
    Texts names = catalog_problem_names(catalog);
    const char *path = NULL;
    for (size_t i = 0; texts_has(names, name) && !path && i < catalog->roots.count; i++)
        path = definition_in(arena, catalog->roots.items[i], name);
    if (!path) {
        texts_unknown("problem", name, names, err);
        return NULL;
    }
    const Problem *own =
        python_problem(arena, arena_format(arena, "%s", name), path, catalog->patience_s, err);
    if (own)
        LIST_ADD(arena, catalog->problems, own);
    return own;
}

bool catalog_load_problems(Catalog *catalog, Error *err) {
    Texts names = catalog_problem_names(catalog);
    LIST_EACH(name, names)
        if (!catalog_problem(catalog, *name, err))
            return false;
    return true;
}

Texts catalog_names(const Catalog *catalog, const Problem *problem) {
    Arena *arena = catalog->arena;
    Texts names = {0};
    for (size_t i = catalog->roots.count; i-- > 0;)
        texts_merge(arena, &names, methods_in(arena, catalog->roots.items[i], problem->name));
    if (problem->solve && !texts_has(names, HOST_METHOD))
        LIST_ADD(arena, names, HOST_METHOD);
    return names;
}

static bool is_function(const json_t *table, const char *field) {
    return strcmp(json_get_text(table, field), SCRIPT_FUNCTION) == 0;
}

static bool check_tunable(Arena *arena, const Job *job, const char *name, const json_t *values,
                          Error *err) {
    static const char SEPARATORS[] = " ,;=\r\n";
    if (job_axis(job, name) || !*name || strpbrk(name, SEPARATORS))
        return FAIL(err, ERROR_USAGE, "a tunable cannot be called '%s'", name);
    bool ok = json_array_size(values) > 0;
    for (size_t i = 0; ok && i < json_array_size(values); i++) {
        const char *text = json_scalar_text(arena, json_array_get(values, i));
        ok = text && *text && !strpbrk(text, SEPARATORS) && strcmp(text, SCRIPT_FUNCTION) != 0;
    }
    return ok || FAIL(err, ERROR_USAGE,
                      "tunable '%s' must be a list of numbers, booleans or single words", name);
}

static bool read_flag(const json_t *table, const char *field, bool *flag, Error *err) {
    const json_t *value = json_object_get(table, field);
    *flag = json_is_true(value);
    return !value || json_is_boolean(value) ||
           FAIL(err, ERROR_USAGE, "%s must be true or false", field);
}

static bool read_names(Arena *arena, const json_t *table, const char *field, const char *whose,
                       Texts *names, Error *err) {
    const json_t *list = json_object_get(table, field), *name;
    bool is_list = !list || json_is_array(list);
    size_t i;
    json_array_foreach(list, i, name)
        is_list &= json_is_string(name);
    if (!is_list)
        return FAIL(err, ERROR_USAGE, "%s must be a list of %s names", field, whose);
    *names = texts_from_json(arena, list);
    return true;
}

static bool read_bakes(Arena *arena, const json_t *table, Method *method, Error *err) {
    return read_names(arena, table, "bakes", "inputs'", &method->bakes, err) &&
           (!method->bakes.count || !method->dynamic ||
            FAIL(err, ERROR_USAGE,
                 "a method that bakes an input is right for that one frame, and so cannot be "
                 "dynamic"));
}

static bool read_handles(Arena *arena, const json_t *table, const Job *job, Method *method,
                         Error *err) {
    Texts optional = {0};
    LIST_EACH(axis, job->axes)
        if ((*axis)->traits & AXIS_OPTIONAL)
            LIST_ADD(arena, optional, (*axis)->name);
    return read_names(arena, table, "handles", "axes'", &method->handles, err) &&
           texts_check("optional axis", method->handles, optional, err);
}

static bool read_description(Arena *arena, const json_t *table, Method *method, Error *err) {
    Texts kinds = texts_split(arena, "global subgroup workgroup none", ' ');
    json_t *tunables = json_object_get(table, "tunables"), *values;
    const char *name;
    method->summary = json_get_text(table, "summary");
    method->atomics = json_object_get(table, "atomics") ? json_get_text(table, "atomics") : "none";
    method->has_defaults = is_function(table, "defaults");
    const char *script = json_string_value(json_object_get(table, "script"));
    method->program = script ? script : json_string_value(json_object_get(table, "program"));
    method->kind = script ? METHOD_SCRIPT : method->program ? METHOD_PEER : METHOD_PLAN;
    method->tunables = json_is_object(tunables) ? tunables : arena_json(arena, json_object());
    if (!text_check_fields(
            table,
            "summary atomics ordered dynamic bakes handles tunables defaults plan program script",
            err))
        return false;
    if (!method->program && !is_function(table, "plan"))
        return FAIL(err, ERROR_USAGE, "a method needs a plan function");
    if (!texts_has(kinds, method->atomics))
        return texts_unknown("atomics", method->atomics, kinds, err);
    if (!read_flag(table, "ordered", &method->ordered, err) ||
        !read_flag(table, "dynamic", &method->dynamic, err))
        return false;
    if (method->dynamic && method->program)
        return FAIL(err, ERROR_USAGE, "a peer cannot be dynamic");
    if (method->dynamic && !method->problem->block)
        return FAIL(err, ERROR_USAGE, "a method of %s cannot be dynamic: no block holds its count",
                    method->problem->name);
    if (tunables && !json_is_object(tunables) &&
        (!json_is_array(tunables) || json_array_size(tunables)))
        return FAIL(err, ERROR_USAGE, "tunables must be a table of names and lists");
    Job job = job_create(arena, method->problem);
    json_object_foreach(tunables, name, values)
        if (!check_tunable(arena, &job, name, values, err))
            return false;
    return read_bakes(arena, table, method, err) && read_handles(arena, table, &job, method, err);
}

/* A user's common/ is for users' methods: a file of the same name must not change a shipped one. */
static bool load_method(const Catalog *catalog, const char *folder, bool shipped, Method *method,
                        Error *err) {
    Arena *arena = catalog->arena;
    Texts folders = {0}, roots = catalog->roots;
    LIST_ADD(arena, folders, folder);
    if (method->problem->code)
        LIST_ADD(arena, folders, path_folder(arena, folder));
    for (size_t i = shipped ? roots.count - 1 : 0; i < roots.count; i++)
        LIST_ADD(arena, folders, arena_format(arena, "%s/common", roots.items[i]));
    method->folders = folders;
    method->path = arena_format(arena, "%s/method.lua", folder);
    const json_t *table =
        script_run(arena, &(ScriptCall){.path = method->path, .folders = method->folders}, err);
    bool ok =
        table && (read_description(arena, table, method, err) || FAIL_IN(err, "%s", method->path));
    if (!ok)
        err->kind = ERROR_USAGE;
    const char *beside =
        method->program ? arena_format(arena, "%s/%s", folder, method->program) : "";
    if (file_exists(beside))
        method->program = beside;
    return ok;
}

static bool find_method(const Catalog *catalog, Method *method, Error *err) {
    Arena *arena = catalog->arena;
    const char *problem = method->problem->name;
    Texts names = catalog_names(catalog, method->problem), roots = catalog->roots;
    if (!texts_has(names, method->name))
        return texts_unknown(arena_format(arena, "%s method", problem), method->name, names, err);
    for (size_t i = 0; i < roots.count; i++) {
        const char *folder = arena_format(arena, "%s/%s/%s", roots.items[i], problem, method->name);
        if (holds_method(arena, folder))
            return load_method(catalog, folder, i + 1 == roots.count, method, err);
    }
    method->kind = METHOD_HOST;
    method->summary = "A plain C loop on one core, timed on the host";
    method->atomics = "none";
    method->ordered = method->dynamic = true;
    for (const Axis *const *axis = method->problem->axes; *axis; axis++)
        if ((*axis)->traits & AXIS_OPTIONAL)
            LIST_ADD(catalog->arena, method->handles, (*axis)->name);
    method->tunables = arena_json(catalog->arena, json_object());
    return true;
}

const Method *catalog_method(Catalog *catalog, const Problem *problem, const char *name,
                             Error *err) {
    LIST_EACH(known, catalog->loaded)
        if ((*known)->problem == problem && strcmp((*known)->name, name) == 0)
            return *known;
    Method *method = arena_allocate(catalog->arena, 1, sizeof *method);
    *method = (Method){.problem = problem, .name = arena_format(catalog->arena, "%s", name)};
    if (!find_method(catalog, method, err))
        return NULL;
    LIST_ADD(catalog->arena, catalog->loaded, method);
    return method;
}

Texts method_axes(Arena *arena, const Method *method) {
    Texts names = texts_of_keys(arena, method->tunables);
    Job job = job_create(arena, method->problem);
    LIST_EACH(axis, job.axes)
        LIST_ADD(arena, names, (*axis)->name);
    return names;
}

bool method_is_available(const Method *method, bool on_webgpu) {
    if (method->kind != METHOD_PEER)
        return method->kind != METHOD_SCRIPT || on_webgpu;
    Arena arena = {0};
    bool available = !on_webgpu && system_find_program(&arena, method->program);
    arena_free(&arena);
    return available;
}

json_t *method_to_json(const Method *method) {
    static const char *const KINDS[] = {"plan", "host", "peer", "script"};
    return json_pack("{s:o, s:s, s:s, s:s, s:b, s:b, s:b, s:O, s:o*}", "name",
                     json_text(method->name), "kind", KINDS[method->kind], "summary",
                     method->summary, "atomics", method->atomics, "ordered", method->ordered,
                     "dynamic", method->dynamic, "available", method_is_available(method, false),
                     "tunables", method->tunables, "folders",
                     method->folders.count ? texts_to_json(method->folders) : NULL);
}
