/* Finds methods and reads their descriptions. */
#include "sweep/catalog.h"

#include "base/text.h"
#include "platform/file.h"
#include "platform/system.h"
#include "script/script.h"

#include <string.h>

#define HOST_METHOD "cpu"

struct Loaded {
    struct Loaded *next;
    Method method;
};

static const char *method_folder(const Catalog *catalog, const char *root, const Problem *problem,
                                 const char *name) {
    const char *folder = arena_format(catalog->arena, "%s/%s/%s", root, problem->name, name);
    return file_exists(arena_format(catalog->arena, "%s/method.lua", folder)) ? folder : NULL;
}

static void add_names(const Catalog *catalog, const char *root, const Problem *problem,
                      json_t *names) {
    const json_t *entries =
        folder_list(catalog->arena, arena_format(catalog->arena, "%s/%s", root, problem->name));
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *name = json_text_at(entries, i);
        if (method_folder(catalog, root, problem, name) && !json_list_has(names, name))
            json_append_text(names, name);
    }
}

bool catalog_open(Catalog *catalog, Arena *arena, const json_t *extra, Error *err) {
    *catalog = (Catalog){.arena = arena, .home = system_home(arena, err)};
    if (!catalog->home)
        return false;
    catalog->roots = arena_json(arena, json_array());
    for (size_t i = 0; i < json_array_size(extra); i++) {
        const char *root = json_text_at(extra, i);
        json_t *names = arena_json(arena, json_array());
        for (size_t p = 0; p < PROBLEM_COUNT; p++)
            add_names(catalog, root, PROBLEMS[p], names);
        if (!json_array_size(names))
            return FAIL(err, ERROR_USAGE, "--kernels %s: %s", root,
                        folder_exists(root) ? "it holds no PROBLEM/METHOD/method.lua"
                                            : "no such folder");
        json_append_text(catalog->roots, root);
    }
    json_append_text(catalog->roots, arena_format(arena, "%s/kernels", catalog->home));
    return true;
}

json_t *catalog_names(const Catalog *catalog, const Problem *problem) {
    json_t *names = arena_json(catalog->arena, json_array());
    for (size_t i = json_array_size(catalog->roots); i-- > 0;)
        add_names(catalog, json_text_at(catalog->roots, i), problem, names);
    if (problem->solve && !json_list_has(names, HOST_METHOD))
        json_append_text(names, HOST_METHOD);
    return names;
}

static bool is_function(const json_t *table, const char *field) {
    return strcmp(json_get_text(table, field), SCRIPT_FUNCTION) == 0;
}

static bool check_tunable(Arena *arena, const char *name, const json_t *values, Error *err) {
    static const char SEPARATORS[] = " ,;=\r\n";
    if (axis_find(name) != AXIS_COUNT || !*name || strpbrk(name, SEPARATORS))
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

static bool read_description(Arena *arena, const json_t *table, Method *method, Error *err) {
    const json_t *kinds = text_split(arena, "global subgroup workgroup none", ' ');
    json_t *tunables = json_object_get(table, "tunables"), *values;
    const char *name;
    method->summary = json_get_text(table, "summary");
    method->atomics = json_object_get(table, "atomics") ? json_get_text(table, "atomics") : "none";
    method->has_defaults = is_function(table, "defaults");
    method->program = json_string_value(json_object_get(table, "program"));
    method->kind = method->program ? METHOD_PEER : METHOD_PLAN;
    method->tunables = json_is_object(tunables) ? tunables : arena_json(arena, json_object());
    if (!text_check_fields(table, "summary atomics ordered dynamic tunables defaults plan program",
                           err))
        return false;
    if (!method->program && !is_function(table, "plan"))
        return FAIL(err, ERROR_USAGE, "a method needs a plan function");
    if (!json_list_has(kinds, method->atomics))
        return text_unknown("atomics", method->atomics, kinds, err);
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
    json_object_foreach(tunables, name, values)
        if (!check_tunable(arena, name, values, err))
            return false;
    return true;
}

/* A user's common/ is for users' methods: a file of the same name must not change a shipped one. */
static bool load_method(const Catalog *catalog, const char *folder, bool shipped, Method *method,
                        Error *err) {
    Arena *arena = catalog->arena;
    json_t *folders = arena_json(arena, json_array());
    json_append_text(folders, folder);
    size_t roots = json_array_size(catalog->roots);
    for (size_t i = shipped ? roots - 1 : 0; i < roots; i++)
        json_append_text(folders,
                         arena_format(arena, "%s/common", json_text_at(catalog->roots, i)));
    method->folders = folders;
    method->path = arena_format(arena, "%s/method.lua", folder);
    const json_t *table =
        script_run(arena, &(ScriptCall){.path = method->path, .folders = folders}, err);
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
    const Problem *problem = method->problem;
    const json_t *names = catalog_names(catalog, problem);
    if (!json_list_has(names, method->name))
        return text_unknown(arena_format(catalog->arena, "%s method", problem->name), method->name,
                            names, err);
    for (size_t i = 0; i < json_array_size(catalog->roots); i++) {
        const char *folder =
            method_folder(catalog, json_text_at(catalog->roots, i), problem, method->name);
        if (folder)
            return load_method(catalog, folder, i + 1 == json_array_size(catalog->roots), method,
                               err);
    }
    method->kind = METHOD_HOST;
    method->summary = "A plain C loop on one core, timed on the host";
    method->atomics = "none";
    method->ordered = method->dynamic = true;
    method->tunables = arena_json(catalog->arena, json_object());
    return true;
}

const Method *catalog_method(Catalog *catalog, const Problem *problem, const char *name,
                             Error *err) {
    for (struct Loaded *known = catalog->loaded; known; known = known->next)
        if (known->method.problem == problem && strcmp(known->method.name, name) == 0)
            return &known->method;
    struct Loaded *loaded = arena_allocate(catalog->arena, 1, sizeof *loaded);
    loaded->method = (Method){.problem = problem, .name = arena_format(catalog->arena, "%s", name)};
    if (!find_method(catalog, &loaded->method, err))
        return NULL;
    loaded->next = catalog->loaded;
    catalog->loaded = loaded;
    return &loaded->method;
}

json_t *method_axes(Arena *arena, const Method *method) {
    json_t *names = json_keys(arena, method->tunables);
    for (AxisId axis = 0; axis < AXIS_COUNT; axis++)
        if ((method->problem->axes | AXES_OF_MEASURING) >> axis & 1)
            json_append_text(names, AXES[axis].name);
    return names;
}

bool method_is_available(const Method *method) {
    Arena arena = {0};
    bool available = method->kind != METHOD_PEER || system_find_program(&arena, method->program);
    arena_free(&arena);
    return available;
}

json_t *method_to_json(const Method *method) {
    static const char *const KINDS[] = {"plan", "host", "peer"};
    return json_pack("{s:o, s:s, s:s, s:s, s:b, s:b, s:b, s:O, s:O*}", "name",
                     json_text(method->name), "kind", KINDS[method->kind], "summary",
                     method->summary, "atomics", method->atomics, "ordered", method->ordered,
                     "dynamic", method->dynamic, "available", method_is_available(method),
                     "tunables", method->tunables, "folders", method->folders);
}
