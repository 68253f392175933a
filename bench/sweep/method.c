/* Calls a method's Lua functions. */
#include "sweep/catalog.h"

#include "base/json.h"
#include "script/script.h"

json_t *method_call(Arena *arena, const Method *method, const char *function, const json_t *job,
                    const json_t *tune, const Limits *limits, Error *err) {
    json_t *arguments =
        arena_json(arena, json_pack("[O, O, o]", job, tune, limits_to_json(limits)));
    return script_run(arena,
                      &(ScriptCall){.path = method->path,
                                    .folders = method->folders,
                                    .function = function,
                                    .arguments = arguments},
                      err);
}

bool method_complete(const Method *method, const Job *job, const Limits *limits, json_t *tune,
                     Error *err) {
    if (json_object_size(tune) == json_object_size(method->tunables))
        return true;
    Arena arena = {0};
    const json_t *table = job_table(&arena, job, method->dynamic);
    const json_t *chosen = method->has_defaults
                               ? method_call(&arena, method, "defaults", table, tune, limits, err)
                               : NULL;
    bool ok = chosen || !method->has_defaults;
    const char *name;
    json_t *values;
    json_object_foreach((json_t *)method->tunables, name, values) {
        json_t *value = json_object_get(chosen, name);
        if (!json_object_get(tune, name))
            json_object_set(tune, name,
                            json_scalar_text(&arena, value) ? value : json_array_get(values, 0));
    }
    arena_free(&arena);
    if (!ok)
        err->kind = ERROR_USAGE;
    return ok;
}

bool method_accepts(const Method *method, const Scene *scene, Error *err) {
    LIST_EACH(axis, scene->job.axes)
        if ((*axis)->traits & AXIS_OPTIONAL && !job_is_default(&scene->job, *axis) &&
            !texts_has(method->handles, (*axis)->name))
            return FAIL(err, ERROR_UNSUPPORTED, "its `handles` does not list %s", (*axis)->name);
    return method->dynamic || scene->is_exact ||
           FAIL(err, ERROR_UNSUPPORTED,
                "it is not dynamic, so each maximum must be the real value");
}

json_t *method_job(const Method *method, const Scene *scene) {
    return method->dynamic ? scene->dynamic_table : scene->table;
}
